//! Panics that the soak plants, each of which must be collected once. Any other is a failure.

use crate::events::{Event, note};
use std::panic::{self, AssertUnwindSafe};
use std::process;
use tidypool::Panic;

struct Planted;

/// A failed assertion must end the run even inside a task, where the pool would catch it.
pub fn exit_unless_planted() {
    panic::set_hook(Box::new(|failure| {
        eprintln!("{failure}");
        process::exit(1);
    }));
}

/// Unwinds without calling the panic hook.
pub fn raise() -> ! {
    note(Event::PanicRaised);
    panic::resume_unwind(Box::new(Planted))
}

pub fn collect(panic: Panic) {
    assert!(panic.into_payload().is::<Planted>(), "a panic has changed its payload");
    note(Event::PanicCollected);
}

/// For a call that may run a task or a destructor on this thread. `None` if that panics.
pub fn catch<R>(call: impl FnOnce() -> R) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(call)).map_err(|_| note(Event::PanicCollected)).ok()
}
