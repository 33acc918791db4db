//! What a user writes: how to build a pool and how to call it.

use crate::{Handle, Setup, Task, wire};

/// A pool under audit. Implement [`build`](Self::build) and [`execute`](Self::execute), and one more
/// method or setting for each [`Ability`] that you declare.
///
/// Methods are called from several threads at once, and from the pool's own tasks. Each should be
/// one call to the pool: a lock of the adapter's own hides races, and can deadlock.
pub trait Adapter: Send + Sync + 'static {
    /// What the pool can do besides running tasks.
    fn abilities() -> Vec<Ability>
    where
        Self: Sized,
    {
        Vec::new()
    }

    /// A new pool, or `None` if it cannot have these settings, which skips the trial.
    fn build(setup: &Setup) -> Option<Self>
    where
        Self: Sized;

    /// Gives the pool a closure that calls [`Task::run`]. Returns whether the pool accepted it.
    fn execute(&self, task: Task) -> bool;

    /// As `execute`, but returns a handle, or `None` for a refusal. A handle that gives no value may
    /// also stand for a refusal after shutdown.
    fn submit(&self, _task: Task) -> Option<Handle> {
        missing(Ability::Handles, "`submit`")
    }

    /// Refuses new tasks and lets the accepted ones finish. It may wait for them.
    fn shutdown(&self) {
        missing(Ability::Shutdown, "`shutdown`")
    }

    /// Refuses new tasks and gives up the queued ones. Drop any that the pool hands back.
    fn stop(&self) {
        missing(Ability::Stop, "`stop`")
    }

    /// Waits, with no time limit, for the pool to end. It is called only after `shutdown` or `stop`.
    fn await_termination(&self) {
        missing(Ability::AwaitTermination, "`await_termination`")
    }

    /// Waits until no task is queued or running, and leaves the pool running.
    fn wait_idle(&self) {
        missing(Ability::WaitIdle, "`wait_idle`")
    }

    /// Sets both core and max size. Only one thread calls it at a time.
    fn resize(&self, _workers: usize) {
        missing(Ability::Resize, "`resize`")
    }

    /// Where the pool says that it is in its life.
    fn state(&self) -> State {
        missing(Ability::State, "`state`")
    }
}

/// Something that not every pool can do. What an adapter does not declare is never asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// [`Adapter::shutdown`] is implemented.
    Shutdown,
    /// [`Adapter::stop`] is implemented.
    Stop,
    /// Dropping the pool lets accepted tasks finish and ends its threads. It need not wait.
    ShutdownOnDrop,
    /// [`Adapter::await_termination`] is implemented.
    AwaitTermination,
    /// `build` installs [`Setup::terminated_hook`].
    TerminatedHook,
    /// [`Adapter::state`] is implemented.
    State,
    /// [`Adapter::wait_idle`] is implemented.
    WaitIdle,
    /// [`Adapter::submit`] is implemented.
    Handles,
    /// `submit` returns a [`Handle::cancellable`].
    Cancel,
    /// Tasks can see an interrupt, and are run by [`Task::run_with`].
    Interrupts,
    /// `submit` returns a [`Handle::interruptible`].
    InterruptOne,
    /// `build` obeys [`Queue::Refusing`](crate::Queue::Refusing).
    Bounds,
    /// `build` obeys [`Queue::Blocking`](crate::Queue::Blocking).
    Blocking,
    /// `build` obeys [`Setup::core_size`] and [`Setup::keep_alive`].
    KeepAlive,
    /// [`Adapter::resize`] is implemented.
    Resize,
    /// The pool asks [`Setup::spawn_permit`] before it starts a thread.
    FailingSpawner,
}

impl Ability {
    /// For a pool that has them all.
    #[rustfmt::skip]
    pub const ALL: [Self; 16] = {
        use Ability::*;
        [
            Shutdown, Stop, ShutdownOnDrop, AwaitTermination, TerminatedHook, State, WaitIdle, Handles,
            Cancel, Interrupts, InterruptOne, Bounds, Blocking, KeepAlive, Resize, FailingSpawner,
        ]
    };
}

/// A run state, in the order of a pool's life. A pool may show every later one as `Shutdown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// Tasks are accepted.
    Running,
    /// New tasks are refused.
    Shutdown,
    /// New tasks are refused, and queued ones given up.
    Stop,
    /// Every task has ended, and the terminated hook may be running.
    Tidying,
    /// The pool has ended.
    Terminated,
}

/// A mistake in the adapter says nothing about the pool, so it ends the audit with an error.
pub(crate) fn missing(ability: Ability, what: &str) -> ! {
    wire::give_up(format!("the adapter declares `Ability::{ability:?}`, which needs {what}"))
}
