//! The consumers' side of the queue.

use super::custom::Pick;
use super::signals::BLOCKED;
use super::{JobQueue, Position, Storage};
use crate::platform::stand_back;
use crate::sync::{AcqRel, Acquire};
use crate::task::{Job, Ticket};
use alloc::vec::Vec;

impl<J: Job> JobQueue<J> {
    /// Whether a producer has claimed `position`.
    #[inline(always)]
    pub(super) fn holds(&self, position: Position) -> bool {
        self.head.allows(position, || self.tail.position())
    }

    /// Takes the oldest job, and waits for it if its slot is claimed but not yet filled.
    #[inline(always)]
    pub fn pop(&self) -> Option<J> {
        self.take(Pick::Next)
    }

    /// As `pop`, for a job that is to be discarded.
    pub fn evict(&self) -> Option<J> {
        self.take(Pick::Victim)
    }

    #[inline(always)]
    fn take(&self, pick: Pick) -> Option<J> {
        loop {
            let head = self.head.word.load(Acquire);
            if !self.holds(Position::of(head)) {
                return None;
            }
            if !self.advance(head, 1) {
                stand_back();
            // SAFETY: just claimed.
            } else if let job @ Some(_) = unsafe { self.read(Position::of(head), pick) } {
                return job;
            }
        }
    }

    /// Takes every job in one step, and makes sure of room to put them back while the queue stays
    /// guarded. Takes none if memory runs out, or from the user's container, whose order is its own.
    pub fn take_all(&self) -> Vec<J> {
        let (mut jobs, tail) = (Vec::new(), self.tail.position());
        loop {
            let head = self.head.word.load(Acquire);
            let (first, count) = (Position::of(head), tail.since(Position::of(head)));
            let has_room = match &self.storage {
                Storage::Ring(_) => true,
                Storage::List(_) => (0..count).all(|n| self.make_room(tail.plus(n)).is_ok()),
                Storage::Custom(_) => false,
            };
            if !has_room || jobs.try_reserve(count).is_err() {
                return jobs;
            }
            if self.advance(head, count) {
                // SAFETY: just claimed.
                jobs.extend(
                    (0..count).filter_map(|n| unsafe { self.read(first.plus(n), Pick::Next) }),
                );
                return jobs;
            }
        }
    }

    /// Takes the oldest job of a bounded queue if it has been cancelled. Otherwise, with `listen`,
    /// has its cancellation wake the first submitter that waits for room.
    pub fn pop_cancelled(&self, listen: bool) -> Option<J> {
        let Storage::Ring(ring) = &self.storage else { return None };
        let is_cancelled = |ticket: &Ticket| match listen {
            true => !ticket.wake_on_cancel(&self.room.clone().into()),
            false => ticket.is_cancelled(),
        };
        loop {
            let head = self.head.word.load(Acquire);
            let position = Position::of(head);
            if !self.holds(position) || !ring.peek(position, self.platform, is_cancelled) {
                return None;
            }
            if self.advance(head, 1) {
                // SAFETY: just claimed.
                return unsafe { self.read(position, Pick::Next) };
            }
        }
    }

    /// Claims `count` positions from `head` on, which producers must have claimed.
    #[inline]
    fn advance(&self, head: usize, count: usize) -> bool {
        let next = Position::of(head).plus(count).with(0);
        let claimed = self.head.word.compare_exchange(head, next, AcqRel, Acquire).is_ok();
        if claimed && head & BLOCKED != 0 {
            self.room.wake_first();
        }
        claimed
    }

    /// `None` only if the user's container has lost a job.
    ///
    /// # Safety
    /// The caller must have claimed `position` by `advance`.
    #[inline(always)]
    unsafe fn read(&self, position: Position, pick: Pick) -> Option<J> {
        // SAFETY: passed on.
        unsafe {
            match &self.storage {
                Storage::Ring(ring) => Some(ring.read(position, self.platform)),
                Storage::List(list) => Some(list.read(position)),
                Storage::Custom(custom) => custom.read(pick),
            }
        }
    }
}

impl<J: Job> Drop for JobQueue<J> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
