//! A thread pool with the model of Java's `ThreadPoolExecutor`, for `std` and for `no_std` with
//! `alloc`. The code that ships is model-checked under loom and mirrored in TLA+.
//!
//! ```
//! use tidypool::{Policy, Pool, Queue};
//!
//! let pool = Pool::builder()
//!     .core_size(2)
//!     .max_size(4)
//!     .queue(Queue::bounded(100))
//!     .policy(Policy::Block)
//!     .build()?;
//!
//! pool.execute(|| println!("on a worker"))?;
//! let answer = pool.submit(|| 6 * 7)?;
//! assert_eq!(answer.join()?, 42);
//! // Dropping the pool finishes its tasks and joins its threads.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A task starts a new worker while there are fewer than the core size. Otherwise it waits in the
//! [`Queue`]. If that is full it starts a worker up to the max size, and failing that the [`Policy`]
//! decides. Start at [`Pool`] and [`Builder`].
//!
//! Without the default `std` feature, give [`Builder::on`] a [`platform::Platform`]. The `posix`
//! feature supplies one for Linux, and the `conformance` feature a test for your own.
//!
//! The `tracing` feature emits lifecycle events at debug level under the target `tidypool`, and runs
//! each closure in the span in which it was submitted.
//!
//! Comments in the source cite the guarantees G1 to G16 of `docs/guarantees.md`.

#![no_std]
#![cfg_attr(not(loom), warn(missing_docs))]
// Only the user's code may panic.
#![cfg_attr(
    not(test),
    deny(
        clippy::arithmetic_side_effects,
        clippy::expect_used,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::unwrap_used
    )
)]

extern crate alloc;
#[cfg(any(feature = "std", loom, test))]
extern crate std;

mod builder;
mod drain;
mod error;
mod exclusive;
mod executor;
mod invoke;
mod journal;
mod live;
mod memory;
pub mod platform;
mod pool;
#[cfg(all(test, not(loom)))]
mod properties;
mod protocol;
mod queue;
mod scope;
mod settings;
pub mod sizing;
mod spawner;
mod stats;
mod sync;
mod task;
mod trace;
mod waiting;

pub use builder::Builder;
pub use drain::Drain;
pub use error::{BuildError, Reason, Rejected, StartError, WouldDeadlock};
pub use executor::Executor;
pub use invoke::{Completions, Failure, InvokeAnyError};
pub use pool::Pool;
pub use protocol::ctl::{MAX_WORKERS, RunState};
pub use queue::Container;
pub use scope::{Scope, ScopeError, ScopedHandle};
pub use settings::{CustomQueue, Growth, Policy, Queue};
pub use spawner::Spawner;
pub use stats::{Stats, WorkerStats};
pub use task::{Canceller, Context, Handle, Interrupted, Job, JoinError, Panic, Task, TaskState};

/// The parts that `loom-tests/` checks on their own. Not a stable interface.
#[cfg(loom)]
#[doc(hidden)]
pub mod parts {
    pub use crate::journal::recorder;
    pub use crate::platform::parts::*;
    pub use crate::protocol::{ctl::Ctl, worker_lock::WorkerLock};
    pub use crate::queue::{ClaimError, JobQueue, Mailbox, Position};
    pub use crate::sync::checked::{AtomicU32, limit_stale_reads, unexplored};
    use crate::{Context, Handle, Task, platform::Loom, task::Prepared};

    /// Records the steps of a pool that has just been built.
    pub fn begin_journal(pool: &crate::Pool) {
        crate::protocol::Core::begin_journal(&pool.core);
    }

    /// What `submit_with` makes, without a pool.
    pub fn with_handle<F, T: Send + 'static>(work: F) -> Option<(Task, Handle<T>)>
    where
        F: FnOnce(&Context<'_>) -> T + Send + 'static,
    {
        let call = |work: F, cx: &Context<'_>| work(cx);
        let (task, receipt) = Prepared::try_new(work, call).ok()?.split();
        Some((task, Handle::new(receipt, &Loom, 0)))
    }
}

mod thread_safety {
    use super::*;
    use core::cell::Cell;
    use core::error::Error;
    use static_assertions::{assert_impl_all, assert_not_impl_any, assert_obj_safe};

    assert_impl_all!(Pool: Send, Sync);
    assert_impl_all!(Spawner: Send, Sync, Clone);
    static_assertions::const_assert!(size_of::<Spawner>() <= 24);
    assert_impl_all!(Builder: Send);
    assert_impl_all!(Drain: Send);
    assert_impl_all!(Task: Send);
    assert_impl_all!(Handle<Cell<u8>>: Send, Sync, Unpin);
    assert_impl_all!(Rejected<Cell<u8>>: Error, Send, Sync);
    assert_impl_all!(JoinError: Error, Send, Sync);
    assert_impl_all!(BuildError: Error, Send, Sync);
    assert_not_impl_any!(Rejected<*const u8>: Send);
    assert_not_impl_any!(Task: Sync);
    assert_not_impl_any!(Context<'_>: Sync);
    assert_obj_safe!(Executor, platform::Platform);
}

/// The manual's code is tested too.
#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/guide.md")]
struct Manual;
