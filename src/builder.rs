//! Choosing a pool's settings.

use crate::error::BuildError;
use crate::memory::Shared;
use crate::platform::{Platform, SpawnError, Thread, WorkerStart};
use crate::protocol::Core;
use crate::queue::{JobQueue, Position};
use crate::settings::{CustomQueue, Fixed, Growth, Hooks, Policy, Queue, Settings};
use crate::task::{Host, PanicHook};
use crate::{Job, Panic, Pool, Task};
use alloc::alloc::{Layout, handle_alloc_error};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::time::Duration;

/// Settings for a [`Pool`]. Nothing is checked until [`build`](Self::build).
///
/// Hooks may call the pool. A panic in one is reported like a task's, and changes nothing else.
///
/// ```
/// use std::time::Duration;
/// use tidypool::{Policy, Pool, Queue};
///
/// let pool = Pool::builder()
///     .core_size(3)
///     .max_size(6)
///     .keep_alive(Duration::from_secs(5))
///     .queue(Queue::bounded(10))
///     .policy(Policy::CallerRuns)
///     .thread_name("io")
///     .build()?;
/// # Ok::<(), tidypool::BuildError>(())
/// ```
#[must_use]
pub struct Builder<J = Task> {
    platform: &'static dyn Platform,
    core_size: Option<usize>,
    max_size: Option<usize>,
    keep_alive: Duration,
    core_timeout: bool,
    queue: CustomQueue<J>,
    growth: Growth,
    policy: Policy<J>,
    spin: u32,
    thread_name: Arc<str>,
    stack_size: Option<usize>,
    hooks: Hooks<J>,
    on_panic: Option<PanicHook>,
}

#[cfg(feature = "std")]
impl<J: Job> Default for Builder<J> {
    fn default() -> Self {
        Self::on(crate::platform::DEFAULT)
    }
}

impl<J: Job> Builder<J> {
    /// The defaults, for a pool of any [`Job`] type. For closures, [`Pool::builder`] is shorter.
    #[cfg(feature = "std")]
    pub fn new() -> Self {
        Self::default()
    }

    /// The defaults, on the given platform.
    pub fn on(platform: &'static dyn Platform) -> Self {
        Self {
            platform,
            core_size: None,
            max_size: None,
            keep_alive: Duration::from_secs(60),
            core_timeout: false,
            queue: Queue::bounded(1024).into(),
            growth: Growth::QueueFirst,
            policy: Policy::Abort,
            spin: platform.spin(),
            thread_name: copy_name("tidypool"),
            stack_size: None,
            hooks: Hooks::default(),
            on_panic: None,
        }
    }

    /// Up to this size, each task starts a new worker, and idle workers stay. The default is max size
    /// if that is set, and otherwise the number of cores.
    pub fn core_size(self, workers: usize) -> Self {
        Self { core_size: Some(workers), ..self }
    }

    /// The most workers there may be. The default is core size.
    pub fn max_size(self, workers: usize) -> Self {
        Self { max_size: Some(workers), ..self }
    }

    /// How long a worker above core size stays idle before it leaves. The default is 60 s.
    pub fn keep_alive(self, keep_alive: Duration) -> Self {
        Self { keep_alive, ..self }
    }

    /// Whether keep-alive applies to core workers too. The default is no.
    pub fn core_timeout(self, core_timeout: bool) -> Self {
        Self { core_timeout, ..self }
    }

    /// A [`Queue`], or one [stored in](Queue::stored_in) your own container. The default is
    /// `Queue::bounded(1024)`.
    pub fn queue(self, queue: impl Into<CustomQueue<J>>) -> Self {
        Self { queue: queue.into(), ..self }
    }

    /// The default is [`Growth::QueueFirst`].
    pub fn growth(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    /// The default is [`Policy::Abort`].
    pub fn policy(self, policy: Policy<J>) -> Self {
        Self { policy, ..self }
    }

    /// How many times an idle worker, a joiner or a blocked submitter looks again before it sleeps,
    /// about 0.1 µs apart. 0 never spins. Under `std` the default is 100.
    pub fn spin(self, spin: u32) -> Self {
        Self { spin, ..self }
    }

    /// Threads are named `name-1`, `name-2` and so on. The default is `tidypool`.
    pub fn thread_name(self, name: impl AsRef<str>) -> Self {
        Self { thread_name: copy_name(name.as_ref()), ..self }
    }

    /// Each worker's stack, in bytes. The default is the platform's.
    pub fn stack_size(self, bytes: usize) -> Self {
        Self { stack_size: Some(bytes), ..self }
    }

    /// Starts threads in place of the platform. If it returns `Ok`, another thread must be going to
    /// call [`WorkerStart::run`]. If it fails or panics, the start is rolled back. It must not wait
    /// for one of the pool's tasks, which may be blocked until this start is over.
    ///
    /// ```
    /// let pool = tidypool::Pool::builder()
    ///     .thread_factory(|start| {
    ///         let thread = std::thread::Builder::new().name(format!("db #{}", start.number()));
    ///         Ok(thread.spawn(|| start.run())?.into())
    ///     })
    ///     .build()?;
    /// # Ok::<(), tidypool::BuildError>(())
    /// ```
    pub fn thread_factory(
        mut self,
        factory: impl Fn(WorkerStart) -> Result<Thread, SpawnError> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.thread_factory = Some(Box::new(factory));
        self
    }

    /// Runs on the worker before each task.
    pub fn before_task(mut self, hook: impl Fn(&J) + Send + Sync + 'static) -> Self {
        self.hooks.before_task = Some(Box::new(hook));
        self
    }

    /// Runs on the worker after each task, with its panic if any, and before its handle resolves.
    pub fn after_task(mut self, hook: impl Fn(&J, Option<&Panic>) + Send + Sync + 'static) -> Self {
        self.hooks.after_task = Some(Box::new(hook));
        self
    }

    /// Runs on each worker before its first task.
    pub fn on_worker_start(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.hooks.on_worker_start = Some(Box::new(hook));
        self
    }

    /// Runs on each worker once it has given up its place, and before the pool can terminate.
    pub fn on_worker_stop(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.hooks.on_worker_stop = Some(Box::new(hook));
        self
    }

    /// Runs once, on the thread that first shuts the pool down, and before the pool can terminate.
    pub fn on_shutdown(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.hooks.on_shutdown = Some(Box::new(hook));
        self
    }

    /// Runs once, after every task has ended and before `await_termination` returns.
    pub fn on_terminated(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.hooks.on_terminated = Some(Box::new(hook));
        self
    }

    /// Receives each panic that nobody collects: from a task with no handle, a task whose handle is
    /// dropped, a hook or a destructor. Under `std` the default writes a line to standard error.
    pub fn on_panic(self, hook: impl Fn(Panic) + Send + Sync + 'static) -> Self {
        Self { on_panic: Some(Box::new(hook)), ..self }
    }

    /// Checks the settings and makes the pool. Workers start as tasks arrive.
    pub fn build(self) -> Result<Pool<J>, BuildError> {
        let Self { platform, keep_alive, core_timeout, policy, growth, spin, .. } = self;
        let Self { thread_name, stack_size, hooks, .. } = self;
        let max_size = self.max_size.or(self.core_size).or_else(|| Some(platform.cores()?.get()));
        let max_size = max_size.ok_or(BuildError::SizeRequired)?;
        let core_size = self.core_size.unwrap_or(max_size);
        self.queue.bound.validate()?;
        let capacity = self.queue.bound.capacity();

        let settings = Settings { core_size, max_size, keep_alive, core_timeout, policy };
        let fixed = Fixed { capacity, growth, spin, thread_name, stack_size, hooks };
        settings.validate(&fixed)?;

        let no_memory = |_| BuildError::OutOfMemory { capacity: capacity.unwrap_or(0) };
        let host = Host::new(platform, self.on_panic);
        let queue = match self.queue.container {
            Some(container) => JobQueue::custom(container, capacity, &host, spin),
            None => JobQueue::new(capacity, Position::ZERO, platform, spin).map_err(no_memory)?,
        };
        let core = Core::new(fixed, settings, queue, host);
        Ok(Pool::new(Shared::try_new(core).map_err(no_memory)?))
    }
}

/// Where the size would overflow, `Arc::from` panics. This reports it as the lack of memory that it is.
fn copy_name(name: &str) -> Arc<str> {
    const LONGEST: usize = isize::MAX as usize - 64;
    if name.len() > LONGEST {
        handle_alloc_error(Layout::for_value(name));
    }
    name.into()
}

impl<J> fmt::Debug for Builder<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("core_size", &self.core_size)
            .field("max_size", &self.max_size)
            .field("queue", &self.queue)
            .field("growth", &self.growth)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
