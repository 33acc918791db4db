//! Runs a pool on `posix` with no `std`, and exits with 0 if it gave the right answers.
//!
//! The panic handler calls a function that does not exist, so this links only if the optimiser has
//! found no way to a panic. Running out of memory while building is the exception, and aborts.
//! Build it with `--release -Zbuild-std=core,alloc --target x86_64-unknown-linux-gnu`.

#![no_std]
#![no_main]
#![feature(alloc_error_handler)]

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_int;
use core::hint::black_box;
use core::time::Duration;
use tidypool::platform::{Posix, Scheduling};
use tidypool::{Builder, Pool, Reason};

static WORKING: Posix = Posix::new().stack_size(64 << 10).scheduling(Scheduling::Other);
static FAILING: Posix = Posix::new().scheduling(Scheduling::Fifo(0));

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    c_int::from(run() != Some(true))
}

fn run() -> Option<bool> {
    // Hidden from the optimiser, so that the code for every setting is linked.
    let pool = |platform: &'static Posix| Builder::on(black_box(platform)).build().ok();
    let (working, failing): (Pool, Pool) = (pool(&WORKING)?, pool(&FAILING)?);
    let slept = working.submit_with(|cx| cx.sleep(Duration::from_millis(1)).map(|()| 42)).ok()?;
    let refused = failing.execute(|| ()).err()?;
    Some(slept.join().ok()? == Ok(42) && refused.reason() == Reason::SpawnFailed)
}

#[link(name = "c")]
unsafe extern "C" {
    safe fn the_pool_can_panic() -> !;
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    the_pool_can_panic()
}

#[alloc_error_handler]
fn out_of_memory(_: Layout) -> ! {
    abort()
}

struct Malloc;

#[global_allocator]
static HEAP: Malloc = Malloc;

// SAFETY: `memalign` gives null or a block of that size and alignment, which `free` takes back.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the alignment is a power of two.
        unsafe { libc::memalign(layout.align(), layout.size()).cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: it came from `alloc`.
        unsafe { libc::free(block.cast()) }
    }
}
