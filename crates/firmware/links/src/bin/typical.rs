//! What a typical program links, for its size. Every kind of queue and every policy is in it.

#![no_std]
#![no_main]
#![feature(alloc_error_handler)]

use tidypool_links::{halt, running, unknown};

#[alloc_error_handler]
fn out_of_memory(_: core::alloc::Layout) -> ! {
    halt()
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    let builder = tidypool::Builder::on(unknown()).core_size(unknown()).max_size(unknown());
    if let Ok(pool) = builder.queue(unknown::<tidypool::Queue>()).policy(unknown()).build() {
        running::essentials(&pool);
    }
    halt()
}
