//! What passes between the pool and whoever starts its threads.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::error::Error;
use core::fmt;

/// Why a thread could not be started. It reaches the submitter as the source of a
/// [`Rejected`](crate::Rejected).
pub type SpawnError = Box<dyn Error + Send + Sync>;

/// A worker that needs a thread.
pub struct WorkerStart {
    pub(crate) main: Box<dyn FnOnce() + Send>,
    pub(crate) prefix: Arc<str>,
    pub(crate) number: usize,
    pub(crate) stack_size: Option<usize>,
}

impl WorkerStart {
    /// The worker's whole life. Call it on the new thread.
    pub fn run(self) {
        (self.main)();
    }

    /// The pool's thread name and the worker's number, as in `io-3`.
    pub fn name(&self) -> impl fmt::Display {
        struct Name<'a>(&'a WorkerStart);
        impl fmt::Display for Name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}-{}", self.0.prefix, self.0.number)
            }
        }
        Name(self)
    }

    /// Counts the pool's attempts to start a worker, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The stack size in bytes, if the user chose one.
    pub fn stack_size(&self) -> Option<usize> {
        self.stack_size
    }
}

impl fmt::Debug for WorkerStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WorkerStart({})", self.name())
    }
}

/// A started thread, and the way to wait for its end if there is one.
#[derive(Default)]
pub struct Thread(Option<Box<dyn FnOnce() + Send>>);

impl Thread {
    /// A thread that cannot be joined.
    pub fn detached() -> Self {
        Self(None)
    }

    /// A thread whose end `join` waits for. The pool calls it on another thread, or drops it.
    pub fn joined_by(join: Box<dyn FnOnce() + Send>) -> Self {
        Self(Some(join))
    }

    pub(crate) fn is_joinable(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn join(self) {
        if let Some(join) = self.0 {
            join();
        }
    }
}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Thread").field("joinable", &self.is_joinable()).finish()
    }
}
