//! A worker's lock and its interrupt, in one word. Nobody ever waits for this lock.
//!
//! The worker holds it from its start, and from each task to the next, until it finds nothing to do.
//! While it is free an interrupt means "look at the pool again"; while it is held, "stop".

use super::ctl::Ctl;
use crate::journal::step;
use crate::sync::{Acquire, AtomicU32, Relaxed, Release};

const BUSY: u32 = 1;
const INTERRUPTED: u32 = 2;

/// Every change is a read-modify-write, so an interrupt's `Release` pairs with the `Acquire` of
/// whoever sees or clears it, who then sees what caused it.
pub struct WorkerLock(AtomicU32);

impl Default for WorkerLock {
    fn default() -> Self {
        Self(AtomicU32::new(BUSY))
    }
}

impl WorkerLock {
    /// Clears a stale interrupt (G8), and sets it again if the pool is stopping (G7).
    pub fn lock(&self, ctl: &Ctl) {
        self.0.swap(BUSY, Acquire);
        step("Lock");
        if ctl.load().is_stopping() {
            self.interrupt();
        }
        step("RecheckStop");
    }

    pub fn unlock(&self) {
        self.0.fetch_and(!BUSY, Relaxed);
    }

    /// Never reaches a task, not even the caller's own (G6).
    #[must_use]
    pub fn interrupt_if_idle(&self) -> bool {
        self.0.compare_exchange(0, INTERRUPTED, Release, Relaxed).is_ok()
    }

    /// Only for a pool that is stopping.
    pub fn interrupt(&self) {
        self.0.fetch_or(INTERRUPTED, Release);
    }

    #[cfg(loom)]
    pub fn is_busy(&self) -> bool {
        self.0.load(Relaxed) & BUSY != 0
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.load(Acquire) & INTERRUPTED != 0
    }

    /// For the worker, while idle.
    pub fn take_interrupt(&self) -> bool {
        self.is_interrupted() && self.0.swap(0, Acquire) != 0
    }
}
