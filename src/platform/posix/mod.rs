//! The platform of pthreads on Linux, which needs no `std`.

mod attributes;
mod clock;
mod error;
mod identity;
mod lock;
mod parker;
mod thread;

pub use attributes::Scheduling;
pub use error::PosixError;

use super::{Lock, Platform, SpawnError, Thread, WorkerStart};
use alloc::boxed::Box;
use core::num::NonZeroUsize;
use core::task::Waker;
use core::time::Duration;

/// Threads and priority-inheriting locks from pthreads, and the monotonic clock. It exists on Linux
/// only, and needs no `std`.
///
/// ```
/// use tidypool::Builder;
/// use tidypool::platform::{Posix, Scheduling};
///
/// static PLATFORM: Posix = Posix::new().stack_size(256 << 10).scheduling(Scheduling::Other);
///
/// let pool: tidypool::Pool = Builder::on(&PLATFORM).max_size(2).build()?;
/// assert_eq!(pool.submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// - A setting that the system refuses makes each start of a worker fail, with a [`PosixError`] as the
///   source. [`Pool::prestart_core_workers`](crate::Pool::prestart_core_workers) finds out early.
/// - Waiting and waking allocate nothing, on any thread. Starting a worker fails if memory runs out.
/// - With the `std` feature, a panic is caught and reported as on `Std`. Without it, a panic that
///   unwinds on a worker aborts the process.
/// - A worker has the signal mask of the thread that started it. A pool does not survive `fork`.
/// - Every thread that has called a pool runs this crate's code as it ends, so a shared library that
///   holds it must not be unloaded. Link it with `-z nodelete`.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Posix {
    stack_size: Option<usize>,
    scheduling: Scheduling,
    affinity: Option<&'static [usize]>,
}

impl Posix {
    /// The system's stack size, and the scheduling and affinity of whichever thread starts the worker.
    pub const fn new() -> Self {
        Self { stack_size: None, scheduling: Scheduling::Inherited, affinity: None }
    }

    /// The default for [`Builder::stack_size`](crate::Builder::stack_size). Either is rounded up to
    /// whole pages and to the system's minimum.
    pub const fn stack_size(self, bytes: usize) -> Self {
        Self { stack_size: Some(bytes), ..self }
    }

    /// The workers' scheduling policy and priority.
    pub const fn scheduling(self, scheduling: Scheduling) -> Self {
        Self { scheduling, ..self }
    }

    /// The cores on which each worker may run, by the kernel's numbers, which must be below 1,024.
    /// How many there are is then the default pool size. Only glibc has this.
    #[cfg(target_env = "gnu")]
    pub const fn affinity(self, cores: &'static [usize]) -> Self {
        Self { affinity: Some(cores), ..self }
    }
}

// `yield_now` does nothing: `sched_yield` never lets a lower priority run, and puts the caller behind
// its equals for as long as they like.
impl Platform for Posix {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        // `new_lock` cannot fail, so this is what keeps a pool from running without inheritance.
        lock::check_inheritance().map_err(PosixError::boxed)?;
        let stack_size = start.stack_size().or(self.stack_size);
        thread::spawn(Self { stack_size, ..*self }, start)
    }

    fn thread_id(&self) -> NonZeroUsize {
        identity::current()
    }

    fn waker(&self) -> Waker {
        parker::waker()
    }

    fn park(&self, timeout: Option<Duration>) {
        parker::park(timeout);
    }

    fn nap(&self) {
        clock::nap();
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(clock::now())
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        lock::new()
    }

    #[cfg(feature = "std")]
    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), super::Payload> {
        super::Std.catch(body)
    }

    #[cfg(feature = "std")]
    fn report_panic(&self, message: Option<&str>) {
        super::Std.report_panic(message);
    }

    fn cores(&self) -> Option<NonZeroUsize> {
        attributes::count_cores(self.affinity)
    }

    fn spin(&self) -> u32 {
        100
    }
}
