//! The pool as its owner sees it.

use crate::memory::Shared;
use crate::platform::Deadline;
use crate::protocol::Core;
use crate::{Drain, Job, RunState, Spawner, Stats, Task, WorkerStats, WouldDeadlock};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;
use core::time::Duration;

/// A pool of worker threads. It dereferences to a [`Spawner`], whose methods submit tasks.
///
/// Dropping it shuts it down, lets the accepted tasks finish and joins every thread that it started.
/// Inside one of its own tasks or callbacks, dropping it shuts it down without waiting.
///
/// ```
/// let pool = tidypool::Pool::fixed(4)?;
/// let squares = (1..=10).map(|n| pool.submit(move || n * n)).collect::<Result<Vec<_>, _>>()?;
/// let sum = squares.into_iter().map(|square| square.join()).sum::<Result<u32, _>>()?;
/// assert_eq!(sum, 385);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pool<J: Job = Task> {
    spawner: Spawner<J>,
    detached: bool,
}

#[cfg(feature = "std")]
impl Pool {
    /// Settings for a pool of closures.
    pub fn builder() -> crate::Builder {
        crate::Builder::new()
    }

    /// `workers` workers and an unbounded queue.
    pub fn fixed(workers: usize) -> Result<Self, crate::BuildError> {
        Self::builder().max_size(workers).queue(crate::Queue::unbounded()).build()
    }

    /// One worker and an unbounded queue, so each submitter's tasks run in order.
    pub fn single() -> Result<Self, crate::BuildError> {
        Self::fixed(1)
    }

    /// As many workers as there are tasks at once. Each leaves after 60 s idle.
    pub fn cached() -> Result<Self, crate::BuildError> {
        let builder = Self::builder().core_size(0).max_size(crate::MAX_WORKERS);
        builder.queue(crate::Queue::handoff()).build()
    }
}

impl<J: Job> Pool<J> {
    pub(crate) fn new(core: Shared<Core<J>>) -> Self {
        Self { spawner: Spawner { core, policy: None }, detached: false }
    }

    /// A way to submit that can be moved into tasks.
    pub fn spawner(&self) -> Spawner<J> {
        self.spawner.clone()
    }

    /// Where the pool is in its life.
    pub fn state(&self) -> RunState {
        self.core.state()
    }

    /// Counts of workers and tasks.
    pub fn stats(&self) -> Stats {
        self.core.stats()
    }

    /// Counts for each worker that has not left, in the order in which they started.
    pub fn worker_stats(&self) -> Vec<WorkerStats> {
        self.core.worker_stats()
    }

    /// Waits for a moment when no task is queued or running, and leaves the pool as it is. What the
    /// tasks did happens before this returns.
    ///
    /// ```
    /// let pool = tidypool::Pool::fixed(2)?;
    /// pool.execute(|| ())?;
    /// pool.wait_idle()?;
    /// assert_eq!(pool.stats().completed, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn wait_idle(&self) -> Result<(), WouldDeadlock> {
        self.may_wait().map(|()| self.core.wait_idle())
    }

    /// Refuses new tasks and lets the accepted ones finish. It neither waits nor interrupts.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let pool = tidypool::Pool::fixed(2)?;
    /// pool.execute(|| println!("still runs"))?;
    /// pool.shutdown();
    /// assert!(pool.await_termination(Duration::from_secs(30)));
    /// assert_eq!(pool.state(), tidypool::RunState::Terminated);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shutdown(&self) {
        self.core.shut_down(RunState::Shutdown);
    }

    /// Refuses new tasks, interrupts the running ones and hands back the queued ones. It does not wait.
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// pool.execute_with(|cx| drop(cx.sleep(std::time::Duration::MAX)))?;
    /// pool.execute(|| println!("queued"))?;
    /// assert_eq!(pool.shutdown_now().count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shutdown_now(&self) -> Drain<J> {
        self.core.shut_down(RunState::Stop);
        self.drain()
    }

    /// Waits up to `timeout` for [`RunState::Terminated`], and returns whether it came. Inside one of
    /// the pool's own tasks or callbacks it does not wait.
    pub fn await_termination(&self, timeout: Duration) -> bool {
        let timeout = if self.core.is_inside() { Duration::ZERO } else { timeout };
        self.core.await_termination(Deadline::after(self.core.platform(), timeout))
    }

    /// Waits for [`RunState::Terminated`], however long that takes.
    pub fn wait_terminated(&self) -> Result<(), WouldDeadlock> {
        self.may_wait().map(|()| _ = self.core.await_termination(Deadline::NEVER))
    }

    fn may_wait(&self) -> Result<(), WouldDeadlock> {
        if self.core.is_inside() { Err(WouldDeadlock) } else { Ok(()) }
    }

    /// Shuts down and waits up to `grace`. Then it stops whatever is left, as
    /// [`shutdown_now`](Self::shutdown_now) does.
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// pool.execute(|| ())?;
    /// assert_eq!(pool.close(std::time::Duration::from_secs(30)).count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn close(&self, grace: Duration) -> Drain<J> {
        self.shutdown();
        self.await_termination(grace);
        self.shutdown_now()
    }

    /// Shuts down, and leaves the accepted tasks to finish in the background.
    pub fn detach(mut self) {
        self.detached = true;
    }
}

impl<J: Job> Deref for Pool<J> {
    type Target = Spawner<J>;

    #[inline]
    fn deref(&self) -> &Spawner<J> {
        &self.spawner
    }
}

impl<J: Job> Drop for Pool<J> {
    fn drop(&mut self) {
        self.shutdown();
        if !self.detached && self.wait_terminated().is_ok() {
            self.core.join_threads();
        }
    }
}

impl<J: Job> fmt::Debug for Pool<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("state", &self.state()).field("stats", &self.stats()).finish()
    }
}
