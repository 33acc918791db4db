//! A pool's settings, and the one validator of them.

use crate::error::BuildError;
use crate::platform::{SpawnError, Thread, WorkerStart};
use crate::protocol::ctl::MAX_WORKERS;
use crate::queue::Container;
use crate::task::{Panic, Task};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::mem::discriminant;
use core::time::Duration;

/// Where tasks wait for a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(pub(crate) Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bounded(usize),
    Unbounded,
    Handoff,
}

impl Queue {
    /// The largest capacity of a bounded queue: 1 GiB of slots.
    pub const MAX_CAPACITY: usize = 1 << 24;

    /// Holds exactly `capacity` tasks, first in, first out. Its slots are allocated when the pool is
    /// built: 64 bytes each for closures, and their number rounded up to a power of two.
    pub fn bounded(capacity: usize) -> Self {
        Self(Kind::Bounded(capacity))
    }

    /// Grows and shrinks with its contents, first in, first out. It is never full, so the policy
    /// never applies.
    pub fn unbounded() -> Self {
        Self(Kind::Unbounded)
    }

    /// Holds nothing: a task goes to an idle worker or a new one, or the policy applies.
    pub fn handoff() -> Self {
        Self(Kind::Handoff)
    }

    /// How many tasks it holds, or `None` if it is unbounded.
    pub fn capacity(&self) -> Option<usize> {
        match self.0 {
            Kind::Bounded(capacity) => Some(capacity),
            Kind::Unbounded => None,
            Kind::Handoff => Some(0),
        }
    }

    /// A queue of this capacity whose tasks `container` keeps, in an order of its own.
    ///
    /// A cancelled task keeps its place in it until its turn; `purge` and `remove` leave it alone.
    pub fn stored_in<J>(self, container: impl Container<J>) -> CustomQueue<J> {
        CustomQueue { bound: self, container: Some(Box::new(container)) }
    }

    pub(crate) fn validate(&self) -> Result<(), BuildError> {
        match self.0 {
            Kind::Bounded(capacity) if !(1..=Self::MAX_CAPACITY).contains(&capacity) => {
                Err(BuildError::Capacity { capacity })
            }
            _ => Ok(()),
        }
    }
}

/// A [`Queue`] with the user's own [`Container`], from [`Queue::stored_in`].
pub struct CustomQueue<J> {
    pub(crate) bound: Queue,
    pub(crate) container: Option<Box<dyn Container<J>>>,
}

impl<J> From<Queue> for CustomQueue<J> {
    fn from(bound: Queue) -> Self {
        Self { bound, container: None }
    }
}

impl<J> fmt::Debug for CustomQueue<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bound.fmt(f)
    }
}

/// When a pool grows past its core size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Growth {
    /// Only when the queue is full, as in Java.
    #[default]
    QueueFirst,
    /// Whenever no worker is idle. Tasks are queued only at max size.
    Eager,
}

/// What to do with a task when the queue is full and no worker can be added. A pool that is shut
/// down refuses the task, whatever the policy.
///
/// ```
/// use tidypool::{Policy, Pool, Queue};
///
/// let pool = Pool::builder().queue(Queue::bounded(8)).policy(Policy::Block).build()?;
/// for n in 0..1000 {
///     pool.execute(move || drop(n))?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[non_exhaustive]
pub enum Policy<J = Task> {
    /// Refuse it.
    #[default]
    Abort,
    /// Run it on the submitting thread, without the hooks. A panic goes to its handle, or without
    /// one, to the submitter.
    CallerRuns,
    /// Drop it. Its handle resolves as cancelled.
    Discard,
    /// Drop the oldest queued task to make room. That task's handle resolves as cancelled.
    DiscardOldest,
    /// Wait for room. A task is refused if it would wait on its own pool with no other worker free
    /// to make room.
    Block,
    /// As `Block`, but refuse it after this long.
    BlockFor(Duration),
    /// Ask a function; see [`Policy::custom`].
    Custom(Arc<Decide<J>>),
}

/// Boxed twice to be one word, so that a closure that holds a `Spawner` still fits its slot.
type Decide<J> = Box<dyn Fn(&J) -> Policy<J> + Send + Sync>;

impl<J> Policy<J> {
    /// Has `decide` look at the job and choose a policy for it. It runs on the submitting thread,
    /// and again if `DiscardOldest` made room that another submitter took.
    pub fn custom(decide: impl Fn(&J) -> Self + Send + Sync + 'static) -> Self {
        Self::Custom(Arc::new(Box::new(decide)))
    }

    /// A number from which `from_code` restores a policy that carries no data.
    pub(crate) fn code(&self) -> usize {
        let is_same = |other: Self| discriminant(&other) == discriminant(self);
        (1..=5).find(|&code| Self::from_code(code).is_some_and(is_same)).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn from_code(code: usize) -> Option<Self> {
        match code {
            1 => Some(Self::Abort),
            2 => Some(Self::CallerRuns),
            3 => Some(Self::Discard),
            4 => Some(Self::DiscardOldest),
            5 => Some(Self::Block),
            _ => None,
        }
    }
}

impl<J> Clone for Policy<J> {
    fn clone(&self) -> Self {
        match self {
            Self::Abort => Self::Abort,
            Self::CallerRuns => Self::CallerRuns,
            Self::Discard => Self::Discard,
            Self::DiscardOldest => Self::DiscardOldest,
            Self::Block => Self::Block,
            Self::BlockFor(wait) => Self::BlockFor(*wait),
            Self::Custom(decide) => Self::Custom(decide.clone()),
        }
    }
}

impl<J> fmt::Debug for Policy<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Abort => "Abort",
            Self::CallerRuns => "CallerRuns",
            Self::Discard => "Discard",
            Self::DiscardOldest => "DiscardOldest",
            Self::Block => "Block",
            Self::BlockFor(wait) => return write!(f, "BlockFor({wait:?})"),
            Self::Custom(_) => "Custom(..)",
        })
    }
}

pub type Hook = Box<dyn Fn() + Send + Sync>;
type BeforeTask<J> = Box<dyn Fn(&J) + Send + Sync>;
type AfterTask<J> = Box<dyn Fn(&J, Option<&Panic>) + Send + Sync>;
type ThreadFactory = Box<dyn Fn(WorkerStart) -> Result<Thread, SpawnError> + Send + Sync>;

pub struct Hooks<J> {
    pub before_task: Option<BeforeTask<J>>,
    pub after_task: Option<AfterTask<J>>,
    pub on_worker_start: Option<Hook>,
    pub on_worker_stop: Option<Hook>,
    pub on_shutdown: Option<Hook>,
    pub on_terminated: Option<Hook>,
    pub thread_factory: Option<ThreadFactory>,
}

impl<J> Default for Hooks<J> {
    fn default() -> Self {
        Self {
            before_task: None,
            after_task: None,
            on_worker_start: None,
            on_worker_stop: None,
            on_shutdown: None,
            on_terminated: None,
            thread_factory: None,
        }
    }
}

/// The settings that stay as they were built.
pub struct Fixed<J> {
    /// 0 for hand-off, `None` for unbounded.
    pub capacity: Option<usize>,
    pub growth: Growth,
    pub spin: u32,
    pub thread_name: Arc<str>,
    pub stack_size: Option<usize>,
    pub hooks: Hooks<J>,
}

impl<J> Fixed<J> {
    /// Whether submitters give tasks straight to idle workers.
    #[inline]
    pub fn hands_off(&self) -> bool {
        self.growth == Growth::Eager || self.capacity == Some(0)
    }
}

/// The settings that can change while the pool runs.
pub struct Settings<J> {
    pub core_size: usize,
    pub max_size: usize,
    pub keep_alive: Duration,
    pub core_timeout: bool,
    pub policy: Policy<J>,
}

impl<J> Clone for Settings<J> {
    fn clone(&self) -> Self {
        Self { policy: self.policy.clone(), ..*self }
    }
}

impl<J> Settings<J> {
    pub fn validate(&self, fixed: &Fixed<J>) -> Result<(), BuildError> {
        let Self { core_size, max_size, .. } = *self;
        let never_grows = fixed.capacity.is_none() && fixed.growth == Growth::QueueFirst;
        if !(1..=MAX_WORKERS).contains(&max_size) {
            Err(BuildError::MaxSize { max_size })
        } else if core_size > max_size {
            Err(BuildError::CoreAboveMax { core_size, max_size })
        } else if never_grows && max_size > core_size.max(1) {
            Err(BuildError::UnreachableMax { core_size, max_size })
        } else if fixed.capacity == Some(0) && matches!(self.policy, Policy::DiscardOldest) {
            Err(BuildError::NothingToDiscard)
        } else if fixed.thread_name.contains('\0') {
            Err(BuildError::ThreadName)
        } else {
            Ok(())
        }
    }
}
