//! The contracts by name, and the report of a broken one.

use super::rig::Fault;
use core::error::Error;
use core::fmt;

/// One promise of a [`Platform`](crate::platform::Platform). It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contract {
    /// `now` advances and never goes back, even from one thread to another.
    Clock,
    /// `spawn` runs the worker on another thread, and does not wait for it.
    Spawn,
    /// `spawn` succeeds while the threads of workers that have left are still ending.
    Respawn,
    /// Joining a thread, if it can be joined, returns once it has ended.
    Join,
    /// `thread_id` is constant, differs between threads, and is never that of an earlier joinable one.
    ThreadId,
    /// `park` returns after its time-out.
    TimeOut,
    /// A waker ends its thread's `park` or the next one, and may outlive the thread.
    Wake,
    /// `park` blocks until then as a rule, however long the time-out.
    Park,
    /// A lock runs each section once and alone, even one that naps.
    Lock,
    /// One lock can be taken under another.
    NestedLocks,
    /// `catch` calls its body once, and returns its panic if panics unwind.
    Catch,
}

impl Contract {
    /// Every contract. The test of each relies on those before it.
    pub const ALL: &[Self] = &[
        Self::Clock,
        Self::Spawn,
        Self::Respawn,
        Self::Join,
        Self::ThreadId,
        Self::TimeOut,
        Self::Wake,
        Self::Park,
        Self::Lock,
        Self::NestedLocks,
        Self::Catch,
    ];
}

impl fmt::Display for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A broken contract, and what was seen. If `spawn` failed, its error is the source.
#[derive(Debug)]
pub struct Violation {
    pub(super) contract: Contract,
    pub(super) fault: Fault,
}

impl Violation {
    /// The contract that was being tested.
    pub fn contract(&self) -> Contract {
        self.contract
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the platform breaks the contract {}: {}", self.contract, self.fault.seen)
    }
}

impl Error for Violation {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.fault.cause.as_deref().map(|cause| cause as _)
    }
}
