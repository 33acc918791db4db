//! Building and running. The standard library's abort for lack of memory is allowed; no panic is.

#![no_std]
#![no_main]
#![feature(alloc_error_handler)]

use tidypool_links::{building, halt, running};

#[alloc_error_handler]
fn out_of_memory(_: core::alloc::Layout) -> ! {
    halt()
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    if let Ok(pool) = building::build() {
        running::everything(pool);
    }
    halt()
}
