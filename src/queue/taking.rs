//! The consumers' side of the queue. The cursors' orderings pair as the head of `mod.rs` says.

use super::custom::Pick;
use super::signals::BLOCKED;
use super::{JobQueue, Position, Slot, Storage};
use crate::memory::extend_reserved;
use crate::platform::stand_back;
use crate::sync::{AcqRel, Acquire, Relaxed};
use crate::task::{Job, Ticket};
use alloc::vec::Vec;

impl<J: Job> JobQueue<J> {
    /// Whether a producer has claimed `position`.
    #[inline(always)]
    pub(super) fn holds(&self, position: Position) -> bool {
        self.head.allows(position, || self.tail.position())
    }

    /// Takes the oldest job, and waits for it if its slot is claimed but not yet filled.
    pub fn pop(&self) -> Option<J> {
        self.take(Pick::Next)
    }

    /// As `pop`, for a job that is to be discarded.
    pub fn evict(&self) -> Option<J> {
        self.take(Pick::Victim)
    }

    /// As `pop`, into an empty `hand`. Returning the job would cost a third of a task in copies.
    #[inline(always)]
    pub fn pop_into(&self, hand: &mut Option<J>) {
        self.take_into(hand, Pick::Next);
    }

    fn take(&self, pick: Pick) -> Option<J> {
        let mut hand = None;
        self.take_into(&mut hand, pick);
        hand
    }

    /// The CAS in `advance` gives each job to one consumer (G2).
    #[inline(always)]
    fn take_into(&self, hand: &mut Option<J>, pick: Pick) {
        while hand.is_none() {
            let head = self.head.word.load(Acquire);
            if !self.holds(Position::of(head)) {
                return;
            }
            match self.advance(head, 1) {
                // SAFETY: just claimed.
                true => unsafe { self.read_into(hand, Position::of(head), pick) },
                false => stand_back(),
            }
        }
    }

    /// Takes every job in one step, and makes sure of room to put them back while the queue stays
    /// guarded. Takes none if memory runs out, or from the user's container, whose order is its own.
    pub fn take_all(&self) -> Vec<J> {
        let (mut jobs, tail) = (Vec::new(), self.tail.position());
        loop {
            let head = self.head.word.load(Relaxed);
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
                let read = |n| unsafe { self.read(first.plus(n)) };
                extend_reserved(&mut jobs, (0..count).filter_map(read));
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
            if !self.holds(position)
                || !ring.slot(position).peek(position, self.platform, is_cancelled)
            {
                return None;
            }
            if self.advance(head, 1) {
                // SAFETY: just claimed.
                return unsafe { self.read(position) };
            }
        }
    }

    /// Claims `count` positions from `head` on, which producers must have claimed.
    #[inline]
    fn advance(&self, head: usize, count: usize) -> bool {
        let next = Position::of(head).plus(count).with(0);
        let claimed = self.head.word.compare_exchange(head, next, AcqRel, Relaxed).is_ok();
        if claimed && head & BLOCKED != 0 {
            self.room.wake_first();
        }
        claimed
    }

    /// # Safety
    /// As for `read_into`.
    unsafe fn read(&self, position: Position) -> Option<J> {
        let mut hand = None;
        // SAFETY: passed on.
        unsafe { self.read_into(&mut hand, position, Pick::Next) };
        hand
    }

    /// `hand` stays empty only if the user's container has lost a job.
    ///
    /// # Safety
    /// The caller must have claimed `position` by `advance`.
    #[inline(always)]
    unsafe fn read_into(&self, hand: &mut Option<J>, position: Position, pick: Pick) {
        let (slot, next) = match &self.storage {
            Storage::Ring(ring) => (ring.slot(position) as _, ring.next_lap(position)),
            Storage::List(list) => (list.slot_to_read(position), position),
            Storage::Custom(custom) => return *hand = custom.read(pick),
        };
        // SAFETY: passed on.
        unsafe { Slot::read(slot, position, next, self.platform, hand) };
        if let Storage::List(list) = &self.storage {
            list.after_read(position);
        }
    }
}

impl<J: Job> Drop for JobQueue<J> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
