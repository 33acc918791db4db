//! Why a setting, a task or a wait was refused.

use crate::exclusive::Exclusive;
use crate::memory::OutOfMemory;
use crate::platform::SpawnError;
use crate::{MAX_WORKERS, Queue};
use core::error::Error;
use core::fmt;

/// A setting that cannot work, given to the builder or to a running pool. Nothing was changed.
///
/// ```
/// let error = tidypool::Pool::builder().core_size(4).max_size(2).build().unwrap_err();
/// assert_eq!(error.to_string(), "core_size is 4; it must be at most max_size, which is 2");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is the setting of that name")]
pub enum BuildError {
    /// Max size is 0, or above [`MAX_WORKERS`].
    MaxSize { max_size: usize },
    /// Core size is above max size.
    CoreAboveMax { core_size: usize, max_size: usize },
    /// An unbounded queue is never full, so queue-first growth would never reach max size.
    UnreachableMax { core_size: usize, max_size: usize },
    /// No size was given, and the platform does not know its cores.
    SizeRequired,
    /// A bounded queue's capacity is 0, or above [`Queue::MAX_CAPACITY`].
    Capacity { capacity: usize },
    /// There was not enough memory for the pool and its queue.
    OutOfMemory { capacity: usize },
    /// Discard-oldest was paired with a hand-off queue.
    NothingToDiscard,
    /// The thread name contains a NUL.
    ThreadName,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::MaxSize { max_size } => write!(
                f,
                "max_size is {max_size}; it must be from 1 to {MAX_WORKERS} (unless set, it is core_size)"
            ),
            Self::CoreAboveMax { core_size, max_size } => {
                write!(
                    f,
                    "core_size is {core_size}; it must be at most max_size, which is {max_size}"
                )
            }
            Self::UnreachableMax { core_size, max_size } => write!(
                f,
                "max_size is {max_size}, but with an unbounded queue the pool would never grow past {}; \
                 use Queue::bounded or Growth::Eager",
                core_size.max(1)
            ),
            Self::SizeRequired => f.write_str("this platform has no default size; set max_size"),
            Self::Capacity { capacity } => write!(
                f,
                "the queue's capacity is {capacity}; it must be from 1 to {}, or use Queue::handoff or \
                 Queue::unbounded",
                Queue::MAX_CAPACITY
            ),
            Self::OutOfMemory { capacity } => {
                write!(
                    f,
                    "not enough memory for a queue of capacity {capacity}; choose a smaller one"
                )
            }
            Self::NothingToDiscard => f.write_str(
                "Policy::DiscardOldest needs a queue that holds tasks; use Queue::bounded or \
                 Policy::Discard",
            ),
            Self::ThreadName => f.write_str("thread_name must not contain a NUL character"),
        }
    }
}

impl Error for BuildError {}

/// Why a task was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The pool has been shut down.
    ShutDown,
    /// The queue is full and the pool is at max size.
    Full,
    /// It stayed so for as long as the submitter would wait.
    TimedOut,
    /// The task needed a new worker, whose thread did not start. The error's source says why.
    SpawnFailed,
    /// Memory ran out.
    OutOfMemory,
    /// The submitter would have had to wait for itself.
    WouldDeadlock,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ShutDown => "the pool is shut down",
            Self::Full => "the pool is full; raise its capacity or max_size, or use Policy::Block",
            Self::TimedOut => {
                "the pool stayed full; wait longer, or raise its capacity or max_size"
            }
            Self::SpawnFailed => "a worker's thread could not be started",
            Self::OutOfMemory => "memory ran out",
            Self::WouldDeadlock => {
                "the pool's own task or thread factory would wait for itself; use \
                 Policy::CallerRuns or a larger queue"
            }
        })
    }
}

pub struct Refusal {
    reason: Reason,
    cause: Option<SpawnError>,
}

impl Refusal {
    pub fn spawn_failed(cause: SpawnError) -> Self {
        Self { reason: Reason::SpawnFailed, cause: Some(cause) }
    }

    #[inline]
    pub fn of<F>(self, task: F) -> Rejected<F> {
        // Field by field, since copying the padding would stall on the store of the reason.
        let Self { reason, cause } = self;
        Rejected { refusal: Self { reason, cause }, task: Exclusive::new(task) }
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self { reason, cause: None }
    }
}

impl From<OutOfMemory> for Refusal {
    fn from(_: OutOfMemory) -> Self {
        Reason::OutOfMemory.into()
    }
}

/// A task that the pool refused, given back untouched.
///
/// ```
/// use tidypool::{Pool, Reason};
///
/// let pool = Pool::single()?;
/// pool.shutdown();
/// let rejected = pool.submit(|| 6 * 7).unwrap_err();
/// assert_eq!(rejected.reason(), Reason::ShutDown);
/// assert_eq!(rejected.into_task()(), 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rejected<F> {
    refusal: Refusal,
    task: Exclusive<F>,
}

impl<F> Rejected<F> {
    /// For an [`Executor`](crate::Executor) of your own.
    pub fn new(task: F, reason: Reason) -> Self {
        Refusal::from(reason).of(task)
    }

    /// Why it was refused.
    pub fn reason(&self) -> Reason {
        self.refusal.reason
    }

    /// The task, as it was submitted.
    pub fn into_task(self) -> F {
        self.task.into_inner()
    }

    pub(crate) fn map<G>(self, change: impl FnOnce(F) -> G) -> Rejected<G> {
        self.refusal.of(change(self.task.into_inner()))
    }
}

impl<F> fmt::Debug for Rejected<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Refusal { reason, cause } = &self.refusal;
        f.debug_struct("Rejected")
            .field("reason", reason)
            .field("cause", cause)
            .finish_non_exhaustive()
    }
}

impl<F> fmt::Display for Rejected<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task refused: {}", self.reason())
    }
}

impl<F> Error for Rejected<F> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.refusal.cause.as_deref().map(|cause| cause as _)
    }
}

/// A worker could not be started ahead of its first task. The error's source says why, unless memory
/// ran out or the thread factory panicked.
#[derive(Debug)]
pub struct StartError(pub(crate) Rejected<()>);

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.reason().fmt(f)
    }
}

impl Error for StartError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()
    }
}

/// One of a pool's own tasks or callbacks tried to wait for the pool, and so for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WouldDeadlock;

impl fmt::Display for WouldDeadlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "a pool's own task or callback cannot wait for the pool; wait on another thread",
        )
    }
}

impl Error for WouldDeadlock {}
