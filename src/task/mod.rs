//! What a pool runs: jobs, the closures among them, their handles and their context.

mod cell;
mod context;
mod handle;
mod host;
mod inline;
mod panic;
mod spent;
mod state;

pub(crate) use cell::{Call, Claimed, Completion, Prepared, Remote, Ticket};
pub use context::{Context, Interrupted};
pub use handle::{Canceller, Handle, JoinError, TaskState};
pub(crate) use host::{Host, PanicHook};
pub(crate) use inline::{Fitting, unboxing};
pub use panic::Panic;
pub(crate) use panic::Uncollected;
pub(crate) use spent::Bin;

use crate::platform::Platform;
use alloc::boxed::Box;
use core::any::Any;
use core::fmt;
use inline::InlineFn;

/// What a pool runs. The default is [`Task`], a closure. A pool of your own type moves it through
/// the queue as it is, so hooks, policies and `shutdown_now` see the real job.
///
/// ```
/// use tidypool::{Builder, Context, Job};
///
/// struct Greet(&'static str);
///
/// impl Job for Greet {
///     fn run(&mut self, _: &Context<'_>) {
///         println!("hello, {}", self.0);
///     }
/// }
///
/// let pool = Builder::<Greet>::new().build()?;
/// pool.execute_job(Greet("world"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Job: Send + 'static {
    /// Does the work. The pool calls this at most once, and then drops the job.
    fn run(&mut self, cx: &Context<'_>);
}

/// A closure that has not run: the default [`Job`]. One of up to 48 bytes is stored in place.
///
/// [`Pool::shutdown_now`](crate::Pool::shutdown_now) hands these back. Run one, give it to another
/// pool, or drop it; if it has a [`Handle`], that resolves in each case.
///
/// ```
/// let task = tidypool::Task::new(|| println!("on this thread"));
/// task.run();
/// ```
pub struct Task(Repr);

enum Repr {
    Plain(InlineFn),
    /// `None` once the task has been run.
    WithHandle(Option<Ticket>),
}

impl Task {
    /// Wraps a closure. A large one is boxed, and like `Box::new` this aborts if memory runs out;
    /// [`Spawner::execute`](crate::Spawner::execute) does not.
    pub fn new(work: impl FnOnce() + Send + 'static) -> Self {
        Self::with_context(|_| work())
    }

    /// As [`Task::new`], for a closure that takes the [`Context`].
    pub fn with_context(work: impl FnOnce(&Context<'_>) + Send + 'static) -> Self {
        fn call(work: impl FnOnce(&Context<'_>), cx: &Context<'_>) {
            work(cx);
        }
        match Fitting::new(work) {
            Ok(work) => work.into_task(call),
            Err(large) => Fitting::from(Box::new(large)).into_task(unboxing(call)),
        }
    }

    /// Runs the task on this thread. A panic goes to its handle, or without one, to the caller.
    #[cfg(feature = "std")]
    pub fn run(self) {
        self.run_on(crate::platform::DEFAULT);
    }

    /// As `run`, where there is no default platform.
    pub fn run_on(mut self, platform: &'static dyn Platform) {
        Context::standalone(platform, |cx| Job::run(&mut self, cx));
    }

    /// A task that does nothing.
    pub(crate) fn spent() -> Self {
        Self(Repr::WithHandle(None))
    }
}

impl Job for Task {
    #[inline]
    fn run(&mut self, cx: &Context<'_>) {
        match &mut self.0 {
            Repr::Plain(work) => work.call(cx),
            Repr::WithHandle(ticket) => ticket.take().into_iter().for_each(|ticket| ticket.run(cx)),
        }
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}

/// The job's link to its handle, if it is a [`Task`] with one. The type test is a constant.
#[inline]
pub(crate) fn ticket_of<J: Job>(job: &J) -> Option<&Ticket> {
    match &(job as &dyn Any).downcast_ref::<Task>()?.0 {
        Repr::WithHandle(ticket) => ticket.as_ref(),
        Repr::Plain(_) => None,
    }
}

/// As [`ticket_of`], leaving a spent task.
#[inline]
pub(crate) fn take_ticket<J: Job>(job: &mut J) -> Option<Ticket> {
    match &mut (job as &mut dyn Any).downcast_mut::<Task>()?.0 {
        Repr::WithHandle(ticket) => ticket.take(),
        Repr::Plain(_) => None,
    }
}
