//! What a scope or a batch does to the tasks that it waits for.

use super::{Remote, TaskCell, Ticket, cancel, settle};
use crate::task::{Context, Host};
use alloc::sync::Arc;

impl Ticket {
    /// Cancels a tied task, whose waiter must not depend on what the user does with it next.
    pub fn hand_back(&self) {
        if self.0.state.hand_back() {
            cancel(&self.0);
        }
    }
}

impl<T> Remote<T> {
    /// Has the task cancelled if it is handed back, or has been.
    pub fn tie(&self, host: &Host) {
        if self.0.state.tie() {
            host.contain(|| _ = self.cancel());
        }
    }

    /// Runs the task on this thread, after `on_claim`, unless someone has claimed it.
    ///
    /// To the pool it is cancelled, so its place in the queue can be cleared. Its context leaves
    /// the holder's waker alone, because a blocked submitter may be storing one.
    pub fn run_here(
        &self,
        host: &Arc<Host>,
        is_stopping: &(dyn Fn() -> bool + Sync),
        on_claim: impl FnOnce(),
    ) {
        let TaskCell { state, body } = &*self.0;
        if !state.cancel() {
            return;
        }
        on_claim();
        let is_interrupted = || is_stopping() || state.is_interrupted();
        // SAFETY: this thread is the claimant, and has not settled.
        let panic = host.catch(|| unsafe { body.call(&Context::new(host, &is_interrupted)) });
        // SAFETY: as above.
        unsafe { settle(&self.0, panic, host) };
        if let Some(joiner) = state.publish() {
            host.contain(|| joiner.wake());
        }
    }

    /// Interrupts a task that has started, even by `run_here`. Returns whether it had yet to end.
    pub fn interrupt_anywhere(&self, host: &Host) -> bool {
        let is_in_time = !self.0.state.is_published();
        self.0.state.interrupt();
        host.ring();
        is_in_time
    }
}
