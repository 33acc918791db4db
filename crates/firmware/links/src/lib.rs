//! Programs that link only if the pool cannot panic. They are never run.
//!
//! The panic handler calls a function that does not exist, so the linker fails unless the optimiser
//! has found the handler unreachable. Whatever a user would choose or supply is [`unknown`], so no
//! branch of the pool is dropped for want of a caller.

#![no_std]

extern crate alloc;

pub mod building;
pub mod running;

use core::alloc::{GlobalAlloc, Layout};
use core::hint::black_box;

unsafe extern "C" {
    safe fn the_pool_can_panic() -> !;
    pub safe fn the_pool_can_abort_for_lack_of_memory() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    the_pool_can_panic()
}

/// A value about which the optimiser knows only the type.
#[inline(always)]
pub fn unknown<T>() -> T {
    // SAFETY: this is never run.
    unsafe { black_box(core::ptr::dangling::<T>()).read() }
}

/// Makes the optimiser compute `value`, and keep the code that drops it.
#[inline(always)]
pub fn keep<T>(mut value: T) {
    black_box(&mut value);
}

/// The end of every program.
pub fn halt() -> ! {
    loop {
        core::hint::spin_loop();
    }
}

/// Any allocation may fail.
struct UnknownHeap;

#[global_allocator]
static HEAP: UnknownHeap = UnknownHeap;

// SAFETY: this is never run.
unsafe impl GlobalAlloc for UnknownHeap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        keep(layout);
        unknown()
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        keep((block, layout));
    }
}
