//! Taking queued tasks back.

use crate::memory::Shared;
use crate::protocol::Core;
use crate::task::ticket_of;
use crate::{Handle, Job, Pool, Task};
use core::fmt;

impl<J: Job> Pool<J> {
    /// Takes back queued tasks, at most as many as there are now, and leaves the pool running. Each
    /// stays in the queue, where a worker may take it, until the iterator reaches it.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// # let (open, gate) = std::sync::mpsc::channel::<()>();
    /// # pool.execute(move || drop(gate.recv()))?;
    /// let queued = pool.submit(|| 42)?;
    /// pool.drain().for_each(|task| task.run());
    /// assert_eq!(queued.join()?, 42);
    /// # drop(open);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn drain(&self) -> Drain<J> {
        Drain { core: self.core.clone(), entries: self.core.backlog() }
    }
}

impl Pool {
    /// Frees the places of all cancelled tasks in the queue, and returns how many there were.
    ///
    /// This and [`remove`](Self::remove) go through the whole queue, while submitters wait.
    pub fn purge(&self) -> usize {
        self.core.purge()
    }

    /// Takes the task of `handle` out of the queue, if it is there. Dropping it cancels it.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// # let (open, gate) = std::sync::mpsc::channel::<()>();
    /// # pool.execute(move || drop(gate.recv()))?;
    /// let queued = pool.submit(|| "never")?;
    /// assert!(pool.remove(&queued).is_some());
    /// assert_eq!(pool.stats().queued, 0);
    /// # drop(open);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn remove<T>(&self, handle: &Handle<T>) -> Option<Task> {
        self.core.remove_where(|task| handle.is_for(task)).pop()
    }
}

/// Tasks that a pool never started, in the queue's order. It allocates nothing, the pool can end
/// without waiting for it, and dropping it cancels the rest. A task of a scope or of an `invoke` call
/// is cancelled as it comes out, so running it does nothing.
pub struct Drain<J: Job = Task> {
    core: Shared<Core<J>>,
    entries: usize,
}

impl<J: Job> Iterator for Drain<J> {
    type Item = J;

    fn next(&mut self) -> Option<J> {
        let job = self.core.hand_back(&mut self.entries)?;
        if let Some(ticket) = ticket_of(&job) {
            self.core.host.contain(|| ticket.hand_back());
        }
        Some(job)
    }
}

impl<J: Job> Drop for Drain<J> {
    fn drop(&mut self) {
        while let Some(job) = self.next() {
            self.core.host.contain(|| drop(job));
        }
    }
}

impl<J: Job> fmt::Debug for Drain<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Drain").finish_non_exhaustive()
    }
}
