//! Reading and changing the settings of a running pool.

use crate::protocol::Core;
use crate::{BuildError, Growth, Job, Policy, Pool, StartError};
use core::time::Duration;

/// Settings. A change is checked as in [`Builder::build`](crate::Builder::build), and either applies
/// at once, to sleeping workers too, or changes nothing.
impl<J: Job> Pool<J> {
    /// Sets core and max size together. Unless the pool is shut down, growing starts workers for
    /// the tasks already queued, up to core size, or to max size if growth is eager. Shrinking
    /// interrupts nothing: a worker above max size starts one more task at most.
    ///
    /// ```
    /// let pool = tidypool::Pool::builder().max_size(1).build()?;
    /// pool.resize(2, 8)?;
    /// assert!(pool.resize(3, 2).is_err());
    /// assert_eq!((pool.core_size(), pool.max_size()), (2, 8));
    /// # Ok::<(), tidypool::BuildError>(())
    /// ```
    pub fn resize(&self, core_size: usize, max_size: usize) -> Result<(), BuildError> {
        Core::reconfigure(&self.core, |it| (it.core_size, it.max_size) = (core_size, max_size))
    }

    /// The core size now in force.
    pub fn core_size(&self) -> usize {
        self.core.settings().core_size
    }

    /// The max size now in force.
    pub fn max_size(&self) -> usize {
        self.core.settings().max_size
    }

    /// Time already spent idle counts towards the new keep-alive.
    pub fn set_keep_alive(&self, keep_alive: Duration) -> Result<(), BuildError> {
        Core::reconfigure(&self.core, |it| it.keep_alive = keep_alive)
    }

    /// The keep-alive now in force.
    pub fn keep_alive(&self) -> Duration {
        self.core.settings().keep_alive
    }

    /// Sets whether keep-alive applies to core workers too.
    pub fn set_core_timeout(&self, core_timeout: bool) -> Result<(), BuildError> {
        Core::reconfigure(&self.core, |it| it.core_timeout = core_timeout)
    }

    /// Whether keep-alive applies to core workers too.
    pub fn core_timeout(&self) -> bool {
        self.core.settings().core_timeout
    }

    /// A submitter that is already blocked goes on waiting.
    pub fn set_policy(&self, policy: Policy<J>) -> Result<(), BuildError> {
        // A clone, so that a refused policy is not dropped under the pool's lock.
        Core::reconfigure(&self.core, |it| it.policy = policy.clone())
    }

    /// The policy now in force.
    pub fn policy(&self) -> Policy<J> {
        self.core.policy()
    }

    /// How many tasks the queue holds: 0 for hand-off, `None` for unbounded.
    pub fn queue_capacity(&self) -> Option<usize> {
        self.core.fixed.capacity
    }

    /// See [`Builder::growth`](crate::Builder::growth).
    pub fn growth(&self) -> Growth {
        self.core.fixed.growth
    }

    /// See [`Builder::spin`](crate::Builder::spin).
    pub fn spin(&self) -> u32 {
        self.core.fixed.spin
    }

    /// See [`Builder::thread_name`](crate::Builder::thread_name).
    pub fn thread_name(&self) -> &str {
        &self.core.fixed.thread_name
    }

    /// See [`Builder::stack_size`](crate::Builder::stack_size).
    pub fn stack_size(&self) -> Option<usize> {
        self.core.fixed.stack_size
    }

    /// Starts a core worker ahead of any task, and waits until it is ready for one. Returns false if
    /// the pool is at core size or shut down.
    pub fn prestart_core_worker(&self) -> Result<bool, StartError> {
        Core::prestart(&self.core).map_err(|refusal| StartError(refusal.of(())))
    }

    /// Starts every missing core worker, and returns how many that was.
    ///
    /// ```
    /// let pool = tidypool::Pool::fixed(3)?;
    /// assert_eq!(pool.prestart_core_workers()?, 3);
    /// assert_eq!(pool.stats().idle, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prestart_core_workers(&self) -> Result<usize, StartError> {
        // Bounded, since with core time-out they may leave as fast as they come.
        let core_size = self.core_size();
        for started in 0..core_size {
            if !self.prestart_core_worker()? {
                return Ok(started);
            }
        }
        Ok(core_size)
    }
}
