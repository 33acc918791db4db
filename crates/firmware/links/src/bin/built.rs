//! Running a pool that was built elsewhere. Not even an abort for lack of memory is allowed, so in
//! `whole` only building can reach it.

#![no_std]
#![no_main]
#![feature(alloc_error_handler)]

use tidypool_links::{halt, running, the_pool_can_abort_for_lack_of_memory, unknown};

#[alloc_error_handler]
fn out_of_memory(_: core::alloc::Layout) -> ! {
    the_pool_can_abort_for_lack_of_memory()
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    running::everything(unknown());
    halt()
}
