//! The spawner's side of a scoped task.

use super::node::Outcome;
use crate::memory::Shared;
use crate::platform::Deadline;
use crate::task::Remote;
use crate::{JoinError, Spawner};
use core::fmt;

/// The outcome of a task in a [`Scope`](crate::Scope). Dropping it leaves the task to run, and the
/// scope to report a failure.
///
/// ```
/// let pool = tidypool::Pool::fixed(2)?;
/// let text = String::from("borrowed");
/// let length = pool.scope(|scope| scope.spawn(|| text.len()).unwrap().join().unwrap())?;
/// assert_eq!(length, 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ScopedHandle<'scope, T> {
    pub(super) node: Shared<dyn Outcome<T> + 'scope>,
    pub(super) remote: Remote<()>,
    pub(super) spawner: &'scope Spawner,
}

impl<T> ScopedHandle<'_, T> {
    /// Waits for the task to end. A failure that this returns is not reported by the scope.
    ///
    /// Inside one of the pool's own tasks, it runs the task here if no worker has started it.
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// let outcome = pool.scope(|scope| scope.spawn(|| panic!("no luck")).unwrap().join())?;
    /// assert!(matches!(outcome, Err(tidypool::JoinError::Panicked(_))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn join(self) -> Result<T, JoinError> {
        let (core, me) = (&self.spawner.core, self.spawner.core.platform().waker());
        if !self.is_finished() && !core.is_inside() {
            // A worker will come to it, unless the pool is stopped first.
            let poll = || self.node.poll(&me).map(Some).or(core.was_stopped().then_some(None));
            if let Some(outcome) = self.spawner.wait_or_stop(Deadline::NEVER, poll).flatten() {
                return outcome;
            }
        }
        self.spawner.take_over(&self.remote);
        let outcome = self.spawner.wait_or_stop(Deadline::NEVER, || self.node.poll(&me));
        outcome.unwrap_or(Err(JoinError::Cancelled))
    }

    /// Whether [`join`](Self::join) would return at once.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// pool.scope(|scope| {
    ///     let forever = scope.spawn_with(|cx| cx.sleep(std::time::Duration::MAX)).unwrap();
    ///     assert!(!forever.is_finished());
    ///     forever.interrupt();
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_finished(&self) -> bool {
        self.node.has_ended()
    }

    /// Cancels the task if it has not started, and returns whether this call did so. The scope does
    /// not report such a task.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// # let (open, gate) = std::sync::mpsc::channel::<()>();
    /// # pool.execute(move || drop(gate.recv()))?;
    /// pool.scope(|scope| assert!(scope.spawn(|| "never").unwrap().cancel()))?;
    /// # drop(open);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cancel(&self) -> bool {
        let cancelled = self.remote.cancel();
        if cancelled {
            self.node.excuse();
        }
        cancelled
    }

    /// Cancels the task, or if it is running, interrupts it. Returns false if it was too late for
    /// either. The scope still waits for it to end.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// pool.scope(|scope| {
    ///     let forever = scope.spawn_with(|cx| cx.sleep(std::time::Duration::MAX)).unwrap();
    ///     assert!(forever.interrupt());
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interrupt(&self) -> bool {
        self.cancel() || self.remote.interrupt_anywhere(&self.spawner.core.host)
    }
}

impl<T> Drop for ScopedHandle<'_, T> {
    fn drop(&mut self) {
        self.node.release();
    }
}

impl<T> fmt::Debug for ScopedHandle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopedHandle").field("finished", &self.is_finished()).finish()
    }
}
