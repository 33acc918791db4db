//! Counts of what has happened in this lifetime, apart from the fates of tasks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Declares an enum with a list of its variants.
macro_rules! listed {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];
        }
    };
}
pub(crate) use listed;

listed!(Event {
    PanicRaised,
    PanicCollected,
    DestructorPanicked,
    SpawnFailed,
    WorkerStarted,
    WorkerStopped,
    BeforeTask,
    AfterTask,
    Interrupted,
    Resized,
    Purged,
    Drained,
    Scope,
    ScopeInsideTask,
    FoundIdle,
    ShutdownHook,
    ShutdownNow,
    Terminated,
});

/// Relaxed, like the ledger, so that counting orders nothing that the pool has to.
static COUNTS: [AtomicU64; Event::ALL.len()] = [const { AtomicU64::new(0) }; Event::ALL.len()];

pub fn note(event: Event) {
    COUNTS[event as usize].fetch_add(1, Relaxed);
}

pub fn count(event: Event) -> u64 {
    COUNTS[event as usize].load(Relaxed)
}

pub fn take(event: Event) -> u64 {
    COUNTS[event as usize].swap(0, Relaxed)
}
