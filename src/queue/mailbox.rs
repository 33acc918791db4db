//! Hand-off: one message, straight to one worker.

use crate::sync::{AcqRel, Acquire, AtomicU32, Relaxed, Release, UnsafeCell};
use core::task::Waker;

/// A sender has the slot.
const WRITING: u32 = 1;
const FULL: u32 = 1 << 1;
/// The owner has begun to store its waker, and has stored it.
const OPENING: u32 = 1 << 2;
const OPEN: u32 = 1 << 3;

/// Every change of the state is a read-modify-write, so a `Release` pairs with every later `Acquire`:
///
/// - setting `OPEN` hands the waker to `send` and `nudge`, and takes what an earlier `nudge` was for;
/// - setting `FULL` hands the message to `take`;
/// - clearing `WRITING` hands its cell to the next `send`.
pub struct Mailbox<T> {
    state: AtomicU32,
    message: UnsafeCell<Option<T>>,
    owner: UnsafeCell<Option<Waker>>,
}

// SAFETY: the state gives the message to one thread at a time, and the waker is written once.
unsafe impl<T: Send> Sync for Mailbox<T> {}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self {
            state: AtomicU32::new(0),
            message: UnsafeCell::new(None),
            owner: UnsafeCell::new(None),
        }
    }
}

impl<T> Mailbox<T> {
    /// Names the thread to wake. The owner calls this once, before it first waits.
    pub fn open(&self, owner: Waker) {
        if self.state.fetch_or(OPENING, Relaxed) & OPENING == 0 {
            // SAFETY: only one call gets here, and nobody reads the waker before `OPEN`.
            self.owner.with_mut(|place| unsafe { *place = Some(owner) });
            self.state.fetch_or(OPEN, AcqRel);
        }
    }

    /// Leaves a message and wakes the owner. The protocol lets one thread at a time call a worker,
    /// so the mailbox is empty; were it not, the message would be dropped.
    pub fn send(&self, message: T) {
        if self.state.fetch_or(WRITING, Acquire) & WRITING == 0 {
            // SAFETY: `WRITING` keeps other senders out, and `take` waits for `FULL`.
            self.message.with_mut(|place| unsafe { *place = Some(message) });
            self.wake(self.state.fetch_or(FULL, AcqRel));
        }
    }

    /// Wakes the owner to look at something else. One that has not opened yet will see it anyway.
    pub fn nudge(&self) {
        self.wake(self.state.fetch_or(0, AcqRel));
    }

    fn wake(&self, state: u32) {
        if state & OPEN != 0 {
            // SAFETY: the waker is never written after `OPEN`.
            self.owner.with(|owner| unsafe { &*owner }.iter().for_each(Waker::wake_by_ref));
        }
    }

    pub fn take(&self) -> Option<T> {
        let claim = |state| (state & FULL != 0).then_some(state & !FULL);
        self.state.fetch_update(Acquire, Relaxed, claim).ok()?;
        // SAFETY: this call cleared `FULL`, and `WRITING` still keeps senders out.
        let message = self.message.with_mut(|place| unsafe { (*place).take() });
        self.state.fetch_and(!WRITING, Release);
        message
    }
}
