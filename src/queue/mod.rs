//! The queue between submitters and workers; `tla/Queue.tla` is its specification.
//!
//! Two cursors decide everything: a CAS on the tail gives a producer a position, and one on the head
//! gives it to a consumer. The storage moves the job afterwards, so "empty" and "full" count claimed
//! slots. The cursors' low bits carry flags that must change in one step with the queue; see
//! `signals.rs`.
//!
//! Every change of a cursor is `AcqRel` and pairs with that cursor's other accesses. Jobs themselves
//! are ordered by their slots.

mod list;
mod mailbox;
mod position;
mod ring;
mod signals;
mod slot;

pub use mailbox::Mailbox;
pub use position::Position;
pub use signals::Watch;

use crate::memory::OutOfMemory;
use crate::platform::{Line, Platform, stand_back};
use crate::sync::{AcqRel, Acquire, AtomicUsize, Release};
use crate::task::{Job, Ticket};
use alloc::sync::Arc;
use crossbeam_utils::CachePadded;
use list::List;
use ring::Ring;
use signals::{BLOCKED, GUARDED, SLEEPERS, WATCHED};

struct Cursor {
    word: AtomicUsize,
    /// The cursor may advance up to here without a look at the other side. It may lag.
    limit: AtomicUsize,
}

impl Cursor {
    fn new(start: Position, flags: usize) -> CachePadded<Self> {
        let (word, limit) = (AtomicUsize::new(start.with(flags)), AtomicUsize::new(start.with(0)));
        CachePadded::new(Self { word, limit })
    }

    #[inline]
    fn position(&self) -> Position {
        Position::of(self.word.load(Acquire))
    }

    #[inline]
    fn allows(&self, position: Position) -> bool {
        position.is_before(Position::of(self.limit.load(Acquire)))
    }

    /// Returns whether the new limit allows `position`.
    fn raise_limit(&self, position: Position, limit: Position) -> bool {
        let allowed = position.is_before(limit);
        if allowed {
            self.limit.store(limit.with(0), Release);
        }
        allowed
    }
}

#[expect(clippy::large_enum_variant, reason = "there is one for each pool")]
enum Storage<J> {
    Ring(Ring<J>),
    List(List<J>),
}

pub struct JobQueue<J: Job> {
    tail: CachePadded<Cursor>,
    head: CachePadded<Cursor>,
    storage: Storage<J>,
    platform: &'static dyn Platform,
    /// Submitters that wait for a place.
    pub room: Arc<Line>,
}

/// Why a position could not be claimed.
#[derive(Debug, PartialEq, Eq)]
pub enum ClaimError {
    Guarded,
    Full,
    OutOfMemory,
}

/// A position that a consumer will wait on until it is filled.
#[must_use]
pub struct Claim<'a, J: Job> {
    queue: &'a JobQueue<J>,
    position: Position,
    watch: Option<Watch>,
}

impl<J: Job> Claim<'_, J> {
    /// Returns the watch if a sleeping worker must now be woken with it.
    #[inline(always)]
    #[must_use]
    pub fn fill(self, job: J) -> Option<Watch> {
        // SAFETY: the CAS on the tail gave this position to this claim alone.
        unsafe {
            match &self.queue.storage {
                Storage::Ring(ring) => ring.write(self.position, job, self.queue.platform),
                Storage::List(list) => list.write(self.position, job),
            }
        }
        self.watch
    }
}

impl<J: Job> JobQueue<J> {
    /// A guarded queue. A capacity of 0 is always full, and `None` never.
    pub fn new(
        capacity: Option<usize>,
        start: Position,
        platform: &'static dyn Platform,
        spin: u32,
    ) -> Result<Self, OutOfMemory> {
        let storage = match capacity {
            Some(capacity) => Storage::Ring(Ring::new(capacity, start)?),
            None => Storage::List(List::new(start, platform)),
        };
        let (tail, head) = (Cursor::new(start, GUARDED), Cursor::new(start, 0));
        Ok(Self { tail, head, storage, platform, room: Arc::new(Line::new(platform, spin)) })
    }

    pub fn capacity(&self) -> Option<usize> {
        match &self.storage {
            Storage::Ring(ring) => Some(ring.capacity),
            Storage::List(_) => None,
        }
    }

    pub fn len(&self) -> usize {
        let tail = self.tail.position();
        tail.since(self.head.position())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.holds(self.head.position())
    }

    /// How many jobs have been queued beyond the first `count`, which may have wrapped.
    pub fn queued_beyond(&self, count: usize) -> usize {
        self.tail.position().since(Position::ZERO.plus(count))
    }

    #[inline(always)]
    pub fn claim(&self) -> Result<Claim<'_, J>, ClaimError> {
        self.claim_unless(GUARDED)
    }

    /// For the holder of the main lock.
    pub fn claim_past_guard(&self) -> Result<Claim<'_, J>, ClaimError> {
        self.claim_unless(0)
    }

    #[inline(always)]
    fn claim_unless(&self, guard: usize) -> Result<Claim<'_, J>, ClaimError> {
        loop {
            let tail = self.tail.word.load(Acquire);
            let position = Position::of(tail);
            if tail & guard != 0 {
                return Err(ClaimError::Guarded);
            }
            if !self.tail.allows(position) {
                self.make_room(position)?;
            }
            let must_wake = tail & (SLEEPERS | WATCHED) == SLEEPERS;
            let flags = Position::flags(tail) | if must_wake { WATCHED } else { 0 };
            let next = position.plus(1).with(flags);
            if self.tail.word.compare_exchange(tail, next, AcqRel, Acquire).is_ok() {
                return Ok(Claim { queue: self, position, watch: must_wake.then_some(Watch(())) });
            }
            stand_back();
        }
    }

    #[inline(never)]
    fn make_room(&self, position: Position) -> Result<(), ClaimError> {
        let limit = match &self.storage {
            Storage::Ring(ring) => self.head.position().plus(ring.capacity),
            Storage::List(list) => list.extend(position).map_err(|_| ClaimError::OutOfMemory)?,
        };
        if self.tail.raise_limit(position, limit) { Ok(()) } else { Err(ClaimError::Full) }
    }

    /// Whether a producer has claimed `position`.
    #[inline]
    fn holds(&self, position: Position) -> bool {
        self.head.allows(position) || self.head.raise_limit(position, self.tail.position())
    }

    /// Takes the oldest job, and waits for it if its slot is claimed but not yet filled.
    #[inline(always)]
    pub fn pop(&self) -> Option<J> {
        loop {
            let head = self.head.word.load(Acquire);
            if !self.holds(Position::of(head)) {
                return None;
            }
            if self.advance(head) {
                // SAFETY: just claimed.
                return Some(unsafe { self.read(Position::of(head)) });
            }
            stand_back();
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
            if self.advance(head) {
                // SAFETY: just claimed.
                return Some(unsafe { self.read(position) });
            }
        }
    }

    /// Claims the position of `head`, which a producer must have claimed.
    #[inline]
    fn advance(&self, head: usize) -> bool {
        let next = Position::of(head).plus(1).with(0);
        let claimed = self.head.word.compare_exchange(head, next, AcqRel, Acquire).is_ok();
        if claimed && head & BLOCKED != 0 {
            self.room.wake_first();
        }
        claimed
    }

    /// # Safety
    /// The caller must have claimed `position` by `advance`.
    #[inline(always)]
    unsafe fn read(&self, position: Position) -> J {
        // SAFETY: passed on.
        unsafe {
            match &self.storage {
                Storage::Ring(ring) => ring.read(position, self.platform),
                Storage::List(list) => list.read(position, self.platform),
            }
        }
    }
}

impl<J: Job> Drop for JobQueue<J> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
