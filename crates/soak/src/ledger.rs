//! One byte for each task of this lifetime: its fate, and which of its parts have been dropped.
//!
//! It is static so that a task needs no reference count to reach it. Every access is relaxed, so that
//! only the pool's own ordering makes an entry visible (G12).

use crate::events::listed;
use std::fmt;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

listed!(
    /// The first two are on a worker.
    Fate {
        Completed,
        Panicked,
        RanByCaller,
        /// Run by the worker that waited for its scope.
        TakenOver,
        /// Handed back, and run.
        RanByHand,
        /// Handed back, and dropped.
        HandedBack,
        Refused,
        Cancelled,
        Discarded,
        /// A scoped task that never started. Its scope checks why.
        Abandoned,
    }
);

impl Fate {
    pub fn is_a_run(self) -> bool {
        use Fate::*;
        matches!(self, Completed | Panicked | RanByCaller | TakenOver | RanByHand)
    }
}

/// These share the byte with the fate, which has the low four bits.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Dropped = 1 << 4,
    ValueMade = 1 << 5,
    ValueDropped = 1 << 6,
    InterruptSent = 1 << 7,
}

const FATE: u8 = 0b1111;
const MOST_TASKS: usize = 1 << 21;

static ENTRIES: [AtomicU8; MOST_TASKS] = [const { AtomicU8::new(0) }; MOST_TASKS];

#[repr(align(128))]
struct OwnLine(AtomicU32);
static ISSUED: OwnLine = OwnLine(AtomicU32::new(0));

#[derive(Clone, Copy, PartialEq)]
pub struct Id(u32);

impl Id {
    pub fn issue() -> Self {
        Self(ISSUED.0.fetch_add(1, Relaxed))
    }

    fn entry(self) -> &'static AtomicU8 {
        &ENTRIES[self.0 as usize]
    }

    pub fn meet(self, fate: Fate) {
        let before = self.entry().fetch_or(fate as u8 + 1, Relaxed);
        assert!(before & FATE == 0, "task {} is {fate:?} after {:?}", self.0, fate_in(before));
    }

    pub fn mark(self, mark: Mark) {
        let before = self.entry().fetch_or(mark as u8, Relaxed);
        assert!(before & mark as u8 == 0, "{self:?} is {mark:?} twice");
    }

    pub fn fate(self) -> Option<Fate> {
        fate_in(self.entry().load(Relaxed))
    }

    pub fn is(self, mark: Mark) -> bool {
        self.entry().load(Relaxed) & mark as u8 != 0
    }
}

fn fate_in(entry: u8) -> Option<Fate> {
    usize::from(entry & FATE).checked_sub(1).map(|index| Fate::ALL[index])
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} ({:?})", self.0, self.fate())
    }
}

/// How many tasks met each fate.
#[derive(Default)]
pub struct Fates([u64; Fate::ALL.len()]);

impl Fates {
    pub fn sum(&self, fates: &[Fate]) -> u64 {
        fates.iter().map(|&fate| self.0[fate as usize]).sum()
    }

    pub fn absorb(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, part)| *sum += part);
    }
}

impl fmt::Debug for Fates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(Fate::ALL.iter().zip(self.0)).finish()
    }
}

/// Checks that every task so far has met its fate, and that nothing of it is left (G2).
pub fn audit() -> Fates {
    let mut fates = Fates::default();
    for id in (0..ISSUED.0.load(Relaxed)).map(Id) {
        let Some(fate) = id.fate() else {
            panic!("{id:?} is lost: it was neither run nor dropped")
        };
        assert!(id.is(Mark::Dropped), "the captures of {id:?} were never dropped");
        assert!(id.is(Mark::ValueMade) == id.is(Mark::ValueDropped), "{id:?} kept its value");
        fates.0[fate as usize] += 1;
    }
    fates
}

pub fn clear() {
    (0..ISSUED.0.swap(0, Relaxed)).for_each(|id| Id(id).entry().store(0, Relaxed));
}
