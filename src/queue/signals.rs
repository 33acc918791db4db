//! The flags in the cursors; `tla/Wake.tla` is their specification.
//!
//! Whoever stops looking at the queue sets a flag by a CAS that also finds it empty (or full). The
//! next push (or pop) is a CAS on the same word, so it cannot miss the flag, and no fence is needed.
//! The orderings pair as the head of `mod.rs` says.

use super::{JobQueue, Position};
use crate::sync::{AcqRel, Acquire};
use crate::task::Job;

/// In the tail: only the holder of the main lock may push. Set once the pool is shut down, and
/// while a submission might have to start a worker.
pub const GUARDED: usize = 1;
/// In the tail: a worker may be asleep.
pub const SLEEPERS: usize = 2;
/// In the tail: the [`Watch`] exists. Set only beside `SLEEPERS`.
pub const WATCHED: usize = 4;
/// In the head: a submitter waits for room. The next pop clears it.
pub const BLOCKED: usize = 1;

static_assertions::const_assert_eq!(GUARDED + SLEEPERS + WATCHED, super::position::FLAGS);

/// The duty to look at the queue. While workers sleep and jobs are queued, one thread has it (G5),
/// and submitters wake nobody. It must be given up before running a task.
#[must_use]
pub struct Watch(pub(super) ());

impl<J: Job> JobQueue<J> {
    /// Changes the tail's flags in one step, unless `change` says not to.
    #[inline]
    fn update_tail(&self, mut change: impl FnMut(usize) -> Option<usize>) -> bool {
        self.tail.word.fetch_update(AcqRel, Acquire, &mut change).is_ok()
    }

    fn is_empty_at(&self, tail: usize) -> bool {
        !self.head.position().is_before(Position::of(tail))
    }

    pub fn set_guard(&self, on: bool) {
        self.update_tail(|tail| (on != (tail & GUARDED != 0)).then_some(tail ^ GUARDED));
    }

    pub fn guard_if_empty(&self) -> bool {
        self.update_tail(|tail| self.is_empty_at(tail).then_some(tail | GUARDED))
    }

    #[cfg(loom)]
    pub fn is_guarded(&self) -> bool {
        self.tail.word.load(crate::sync::Relaxed) & GUARDED != 0
    }

    pub fn is_guarded_and_empty(&self) -> bool {
        let tail = self.tail.word.load(Acquire);
        tail & GUARDED != 0 && self.is_empty_at(tail)
    }

    pub fn is_open_and_full(&self) -> bool {
        let tail = self.tail.word.load(Acquire);
        let is_full = |capacity| Position::of(tail).since(self.head.position()) >= capacity;
        tail & GUARDED == 0 && self.capacity.is_some_and(is_full)
    }

    /// For a worker that is about to spin: takes the watch, if that spares a sleeper a wake-up.
    #[inline]
    pub fn try_watch(&self) -> Option<Watch> {
        self.update_tail(|tail| (tail & (SLEEPERS | WATCHED) == SLEEPERS).then_some(tail | WATCHED))
            .then_some(Watch(()))
    }

    /// Ends the watch, or returns it if a sleeper must be woken with it.
    #[must_use]
    pub fn release(&self, watch: Watch) -> Option<Watch> {
        let ended = self.update_tail(|tail| self.is_empty_at(tail).then_some(tail & !WATCHED));
        (!ended).then_some(watch)
    }

    /// Under the main lock, when there turns out to be nobody to wake.
    pub fn note_no_sleepers(&self, _: Watch) {
        self.tail.word.fetch_and(!(SLEEPERS | WATCHED), AcqRel);
    }

    /// Under the main lock: if the queue is empty, asks to be woken and ends the caller's watch.
    pub fn sleep_if_empty(&self, watch: &mut Option<Watch>) -> bool {
        let keep = if watch.is_some() { !WATCHED } else { !0 };
        let empty =
            self.update_tail(|tail| self.is_empty_at(tail).then_some(tail & keep | SLEEPERS));
        if empty {
            *watch = None;
        }
        empty
    }

    /// If the queue is full, has the next pop wake the first in `room`.
    pub fn request_room(&self) -> bool {
        let if_full = |head| {
            let queued = self.tail.position().since(Position::of(head));
            (queued >= self.capacity()?).then_some(head | BLOCKED)
        };
        self.head.word.fetch_update(AcqRel, Acquire, if_full).is_ok()
    }
}
