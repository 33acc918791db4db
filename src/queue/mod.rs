//! The queue between submitters and workers; `tla/Queue.tla` is its specification.
//!
//! Two cursors decide everything: a CAS on the tail gives a producer a position, and one on the head
//! gives it to a consumer. The storage moves the job afterwards, so "empty" and "full" count claimed
//! slots. The cursors' low bits carry flags that must change in one step with the queue; see
//! `signals.rs`.
//!
//! Every change of a cursor is `AcqRel` and pairs with that cursor's later changes and `Acquire` loads,
//! so whoever reads one cursor finds the other at least as far on as its mover did. Jobs themselves are
//! ordered by their slots.

mod custom;
mod list;
mod mailbox;
mod position;
mod ring;
mod signals;
mod slot;
mod taking;

pub use custom::Container;
pub use mailbox::Mailbox;
pub use position::Position;
pub use signals::Watch;

use crate::memory::OutOfMemory;
use crate::platform::{Line, Platform, stand_back};
use crate::sync::{AcqRel, Acquire, AtomicUsize, Relaxed, Release};
use crate::task::{Host, Job};
use alloc::boxed::Box;
use alloc::sync::Arc;
use crossbeam_utils::CachePadded;
use custom::Custom;
use list::List;
use ring::Ring;
use signals::{GUARDED, SLEEPERS, WATCHED};
use slot::Slot;

struct Cursor {
    word: AtomicUsize,
    /// The cursor may advance up to here without a look at the other side. It may lag. Raising it
    /// pairs with its load, which so stands in for that look.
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

    /// Whether the cursor may pass `position`, by its limit or else by the one that `find` gives.
    #[inline(always)]
    fn allows(&self, position: Position, find: impl FnOnce() -> Position) -> bool {
        let seen = self.limit.load(Acquire);
        position.is_before(Position::of(seen)) || {
            let limit = find();
            // Not a store, or a thread that was long preempted could put back a limit from another lap.
            let raise = || self.limit.compare_exchange(seen, limit.with(0), Release, Relaxed);
            position.is_before(limit).then(raise).is_some()
        }
    }
}

#[allow(clippy::large_enum_variant, reason = "there is one for each pool")]
enum Storage<J> {
    Ring(Ring<J>),
    List(List<J>),
    Custom(Custom<J>),
}

pub struct JobQueue<J: Job> {
    tail: CachePadded<Cursor>,
    head: CachePadded<Cursor>,
    storage: Storage<J>,
    capacity: Option<usize>,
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
    #[must_use]
    pub fn fill(self, job: J) -> Option<Watch> {
        self.fill_with(|| (job, ())).0
    }

    /// As `fill`. The job is made last, so that it is written straight into its slot.
    #[inline(always)]
    #[must_use]
    pub fn fill_with<R>(self, make: impl FnOnce() -> (J, R)) -> (Option<Watch>, R) {
        let slot = match &self.queue.storage {
            Storage::Ring(ring) => ring.await_vacancy(self.position, self.queue.platform),
            Storage::List(list) => list.slot_to_write(self.position),
            Storage::Custom(custom) => {
                let (job, rest) = make();
                custom.write(job);
                return (self.watch, rest);
            }
        };
        let (job, rest) = make();
        // SAFETY: the CAS on the tail gave this position to this claim alone, and the slot is vacant.
        unsafe { Slot::write(slot, self.position, job, self.queue.capacity.is_some()) };
        (self.watch, rest)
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
        Ok(Self::over(storage, capacity, start, platform, spin))
    }

    /// A guarded queue whose jobs the user's container keeps.
    pub fn custom(
        container: Box<dyn Container<J>>,
        capacity: Option<usize>,
        host: &Arc<Host>,
        spin: u32,
    ) -> Self {
        let storage = Storage::Custom(Custom::new(container, capacity, host.clone()));
        Self::over(storage, capacity, Position::ZERO, host.platform, spin)
    }

    fn over(
        storage: Storage<J>,
        capacity: Option<usize>,
        start: Position,
        platform: &'static dyn Platform,
        spin: u32,
    ) -> Self {
        let (tail, head) = (Cursor::new(start, GUARDED), Cursor::new(start, 0));
        Self { tail, head, storage, capacity, platform, room: Arc::new(Line::new(platform, spin)) }
    }

    pub fn capacity(&self) -> Option<usize> {
        self.capacity
    }

    /// How many jobs the user's container has lost.
    pub fn lost(&self) -> usize {
        if let Storage::Custom(custom) = &self.storage { custom.lost.get() } else { 0 }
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
            self.make_room(position)?;
            let must_wake = tail & (SLEEPERS | WATCHED) == SLEEPERS;
            let flags = Position::flags(tail) | if must_wake { WATCHED } else { 0 };
            let next = position.plus(1).with(flags);
            if self.tail.word.compare_exchange(tail, next, AcqRel, Relaxed).is_ok() {
                return Ok(Claim { queue: self, position, watch: must_wake.then_some(Watch(())) });
            }
            stand_back();
        }
    }

    #[inline(always)]
    fn make_room(&self, position: Position) -> Result<(), ClaimError> {
        match (self.tail.allows(position, || self.room_limit(position)), self.capacity) {
            (true, _) => Ok(()),
            (false, Some(_)) => Err(ClaimError::Full),
            (false, None) => Err(ClaimError::OutOfMemory),
        }
    }

    #[inline(never)]
    fn room_limit(&self, position: Position) -> Position {
        match &self.storage {
            Storage::List(list) => list.extend(position).unwrap_or(position),
            _ => self.head.position().plus(self.capacity.unwrap_or(Position::MAX_DISTANCE)),
        }
    }
}
