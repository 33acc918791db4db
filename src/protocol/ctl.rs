//! The control word: the run state in the top 3 bits and the worker count in the other 29, so that
//! one CAS checks the first and changes the second.

use crate::sync::{Acquire, AtomicU32, Relaxed, Release};
use static_assertions::{const_assert, const_assert_eq};

const COUNT_BITS: u32 = 29;
const COUNT_MASK: u32 = (1 << COUNT_BITS) - 1;

/// The most workers that a pool can count, and so the largest max size.
pub const MAX_WORKERS: usize = COUNT_MASK as usize;

/// Where a pool is in its life. The state only moves forward, and compares in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RunState {
    /// Accepts tasks and runs them.
    Running = -1,
    /// Refuses new tasks and runs the queued ones.
    Shutdown = 0,
    /// Refuses new tasks, hands back the queued ones and interrupts the running ones.
    Stop = 1,
    /// No worker is left, and the terminated hook is running.
    Tidying = 2,
    /// The terminated hook has returned.
    Terminated = 3,
}

/// One value of the control word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot(u32);

impl Snapshot {
    const fn new(state: RunState, count: u32) -> Self {
        Self((state as u32) << COUNT_BITS | count)
    }

    #[inline]
    pub fn state(self) -> RunState {
        match self.0 as i32 >> COUNT_BITS {
            ..0 => RunState::Running,
            0 => RunState::Shutdown,
            1 => RunState::Stop,
            2 => RunState::Tidying,
            3.. => RunState::Terminated,
        }
    }

    #[inline]
    pub fn is_running(self) -> bool {
        self.state() == RunState::Running
    }

    #[inline]
    pub fn is_stopping(self) -> bool {
        self.state() >= RunState::Stop
    }

    /// Live workers, and reservations for new ones.
    #[inline]
    pub fn count(self) -> usize {
        (self.0 & COUNT_MASK) as usize
    }
}

const_assert_eq!(Snapshot::new(RunState::Running, 0).0, 0b111 << 29);
const_assert_eq!(Snapshot::new(RunState::Running, COUNT_MASK).0, u32::MAX);
const_assert_eq!(Snapshot::new(RunState::Shutdown, 0).0, 0);
const_assert_eq!(Snapshot::new(RunState::Terminated, 0).0, 0b011 << 29);
const_assert!(is_before(RunState::Running, RunState::Shutdown));
const_assert!(is_before(RunState::Shutdown, RunState::Stop));
const_assert!(is_before(RunState::Stop, RunState::Tidying));
const_assert!(is_before(RunState::Tidying, RunState::Terminated));

/// As signed numbers, every word of one state is below every word of the next.
#[allow(dead_code, reason = "used by the assertions alone")]
const fn is_before(earlier: RunState, later: RunState) -> bool {
    (Snapshot::new(earlier, COUNT_MASK).0 as i32) < (Snapshot::new(later, 0).0 as i32)
}

/// Every change is a `Release` and pairs with every later `load`, so whoever sees a state sees all
/// that the workers who left before it did (G12). A change acquires nothing: its caller holds the
/// main lock, or takes it next.
pub struct Ctl(AtomicU32);

impl Default for Ctl {
    fn default() -> Self {
        Self(AtomicU32::new(Snapshot::new(RunState::Running, 0).0))
    }
}

impl Ctl {
    /// A running pool that already counts `count` workers.
    #[cfg(test)]
    pub fn with_count(count: u32) -> Self {
        Self(AtomicU32::new(Snapshot::new(RunState::Running, count).0))
    }

    #[inline]
    pub fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    /// The CAS loop behind every transition. Returns whether `change` gave a new value.
    fn update(&self, change: impl Fn(Snapshot) -> Option<Snapshot>) -> bool {
        self.0.fetch_update(Release, Relaxed, |old| change(Snapshot(old)).map(|new| new.0)).is_ok()
    }

    /// Counts one more worker, if the pool is running and has fewer than `limit` (G4).
    #[must_use]
    pub fn reserve(&self, limit: usize) -> bool {
        self.update(|old| {
            let allowed = old.is_running() && old.count() < limit.min(MAX_WORKERS);
            allowed.then_some(Snapshot(old.0.wrapping_add(1)))
        })
    }

    /// Undoes one `reserve`.
    pub fn release(&self) {
        self.0.fetch_sub(1, Release);
    }

    /// Moves to `target` unless the state is there or beyond (G1). Returns whether it moved.
    pub fn advance_run_state(&self, target: RunState) -> bool {
        self.update(|old| {
            (old.state() < target).then_some(Snapshot::new(target, old.0 & COUNT_MASK))
        })
    }

    /// Moves from `seen`, a shut-down state with no worker, to TIDYING. One caller at most wins (G9).
    #[must_use]
    pub fn tidy(&self, seen: Snapshot) -> bool {
        let tidying = Snapshot::new(RunState::Tidying, 0);
        self.0.compare_exchange(seen.0, tidying.0, Release, Relaxed).is_ok()
    }
}
