//! What the pool needs from the system: threads, parking, a clock, a lock and panic catching.
//!
//! Implement [`Platform`] and pass it to [`Builder::on`](crate::Builder::on) to run a pool where
//! there is no `std`. The `conformance` feature tests an implementation, and on Linux the `posix`
//! feature supplies one.

mod brief;
#[cfg(feature = "conformance")]
pub mod conformance;
mod line;
#[cfg(loom)]
mod loom;
mod mutex;
#[cfg(all(feature = "posix", target_os = "linux", not(loom)))]
mod posix;
mod roster;
#[cfg(feature = "std")]
mod std;
mod thread;
mod thrift;
mod wait;

#[cfg(loom)]
pub use self::loom::Loom;
#[cfg(feature = "std")]
pub use self::std::Std;
#[cfg(all(feature = "posix", target_os = "linux", not(loom)))]
pub use posix::{Posix, PosixError, Scheduling};
pub use thread::{SpawnError, Thread, WorkerStart};
pub(crate) use {brief::BriefLock, line::Line, mutex::Mutex, roster::Roster, thrift::*, wait::*};

#[cfg(loom)]
pub(crate) mod parts {
    pub use super::{line::Line, wait::Deadline};
}

use alloc::boxed::Box;
use core::any::Any;
use core::num::NonZeroUsize;
use core::task::Waker;
use core::time::Duration;

/// What a panic carries.
pub type Payload = Box<dyn Any + Send>;

/// The platform of [`Pool::builder`](crate::Pool::builder).
#[cfg(all(feature = "std", not(loom)))]
pub(crate) const DEFAULT: &dyn Platform = &Std;
#[cfg(all(feature = "std", loom))]
pub(crate) const DEFAULT: &dyn Platform = &Loom;

/// The system's services. A task's way through a busy pool calls only [`catch`](Self::catch).
///
/// The pool's memory safety rests on [`Lock`] alone; its guarantees rest on all of the contracts
/// below. No method may panic or call the pool.
pub trait Platform: Sync {
    /// Starts a thread that calls [`WorkerStart::run`], and returns without waiting for it.
    ///
    /// A leaving worker gives up its place before its thread ends, so this may be called while as
    /// many threads as the pool's max size still exist.
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError>;

    /// Tells the calling thread from every other that is running. The number of a thread that can be
    /// joined must not be used again.
    fn thread_id(&self) -> NonZeroUsize;

    /// A waker that ends the calling thread's [`park`](Self::park), or its next one. What precedes
    /// the wake happens before that `park` returns. It may outlive the thread.
    fn waker(&self) -> Waker;

    /// Blocks until the thread is woken or `timeout` has passed. It may return early now and then.
    fn park(&self, timeout: Option<Duration>);

    /// Offers the core to another thread during a spin. Nothing depends on its doing so.
    fn yield_now(&self) {}

    /// Blocks briefly, so that a thread of any priority can finish a few instructions.
    fn nap(&self) {
        self.park(Some(Duration::from_micros(20)));
    }

    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// Makes a lock. This is called only while a pool, or a context without one, is made.
    fn new_lock(&self) -> Box<dyn Lock>;

    /// Calls `body` once and catches its panic. Where panics abort, a plain call will do.
    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        body();
        Ok(())
    }

    /// Reports a panic that nobody collected, given its message.
    fn report_panic(&self, _message: Option<&str>) {}

    /// The default pool size, if the platform knows how many cores it has.
    fn cores(&self) -> Option<NonZeroUsize> {
        None
    }

    /// The default for [`Builder::spin`](crate::Builder::spin).
    fn spin(&self) -> u32 {
        0
    }
}

/// Mutual exclusion. The pool takes one lock under another, but never one that it holds, and runs no
/// task under one.
///
/// Other threads must be able to run during a section: one that takes tasks out of the queue may
/// [`nap`](Platform::nap) and [`park`](Platform::park) until a slot is filled.
///
/// # Safety
/// [`with`](Self::with) must call `section` exactly once, and each section must happen before
/// the next one on the same lock begins. It must not catch a section's panic, nor unwind otherwise.
pub unsafe trait Lock: Send + Sync {
    /// Runs `section` under the lock. While it waits it must block, after a bounded spin at most.
    fn with(&self, section: &mut dyn FnMut());
}
