//! A pool on bare metal. `board`, `lock` and `harts` are the port; `checks` uses it.
//!
//! A failed check panics, which prints its message and ends QEMU with a failure.

#![no_std]
#![no_main]

extern crate alloc;

mod board;
mod checks;
mod harts;
mod lock;

use core::mem::MaybeUninit;
use linked_list_allocator::LockedHeap;
use riscv::register::{mcause, mepc};
use semihosting::{println, process};

const HEAP_BYTES: usize = 1 << 20;

#[global_allocator]
static HEAP: LockedHeap = LockedHeap::empty();

#[riscv_rt::entry]
fn main() -> ! {
    board::init_hart();
    if board::hart() != 0 {
        harts::serve();
    }

    static mut MEMORY: MaybeUninit<[u8; HEAP_BYTES]> = MaybeUninit::uninit();
    // SAFETY: only one hart comes here, once, and nothing else can name the memory.
    unsafe { HEAP.lock().init((&raw mut MEMORY).cast(), HEAP_BYTES) };
    board::ring_all();

    for (name, check) in checks::ALL {
        println!("  {name}");
        check();
        harts::await_all_free();
        let leaked = HEAP.lock().used();
        assert_eq!(leaked, 0, "bytes are still allocated");
    }
    println!("{} checks passed on {} harts", checks::ALL.len(), board::HARTS);
    process::exit(0)
}

#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn exception(_: &riscv_rt::TrapFrame) -> ! {
    panic!("exception {} at {:#x}", mcause::read().code(), mepc::read());
}
