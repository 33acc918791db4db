//! The submitter's side of a task.

use super::cell::{Receipt, Remote};
use super::{Job, Panic, ticket_of};
use crate::platform::{Deadline, Platform, spin};
use core::fmt;
use core::pin::Pin;
use core::task::{self, Poll};
use core::time::Duration;

/// The outcome of a submitted task: join it, or await it on any runtime. It always resolves, to a
/// value, a panic or "cancelled". Dropping it leaves the task to run.
///
/// ```
/// let pool = tidypool::Pool::fixed(2)?;
/// let answer = pool.submit(|| 6 * 7)?;
/// assert_eq!(answer.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Handle<T> {
    receipt: Receipt<T>,
    platform: &'static dyn Platform,
    spin: u32,
}

impl<T> Handle<T> {
    #[inline]
    pub(crate) fn new(receipt: Receipt<T>, platform: &'static dyn Platform, spin: u32) -> Self {
        Self { receipt, platform, spin }
    }

    /// Waits for the task to end. All that it did happens before this returns.
    #[inline]
    pub fn join(mut self) -> Result<T, JoinError> {
        loop {
            match self.receipt.try_take() {
                Some(outcome) => return outcome,
                None => self.wait(Deadline::NEVER),
            }
        }
    }

    /// As [`join`](Self::join), but gives the handle back if the task has not ended after `timeout`.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let pool = tidypool::Pool::single()?;
    /// let slow = pool.submit_with(|cx| cx.sleep(Duration::MAX))?;
    /// if let Err(unfinished) = slow.join_timeout(Duration::from_millis(1)) {
    ///     unfinished.interrupt();
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn join_timeout(mut self, timeout: Duration) -> Result<Result<T, JoinError>, Self> {
        if !timeout.is_zero() && !self.is_finished() {
            self.wait(Deadline::after(self.platform, timeout));
        }
        self.try_join()
    }

    /// The outcome if the task has ended, and otherwise the handle.
    pub fn try_join(mut self) -> Result<Result<T, JoinError>, Self> {
        self.receipt.try_take().ok_or(self)
    }

    fn wait(&mut self, deadline: Deadline) {
        if spin(self.platform, self.spin, || self.is_finished().then_some(())).is_none() {
            self.receipt.set_joiner(&self.platform.waker());
            deadline.wait(self.platform, 0, || self.is_finished().then_some(()));
        }
    }

    /// How far the task has come.
    pub fn state(&self) -> TaskState {
        self.receipt.state().progress()
    }

    /// A way to cancel the task from elsewhere, while this handle is joined or awaited.
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// let slow = pool.submit_with(|cx| cx.sleep(std::time::Duration::MAX))?;
    /// let canceller = slow.canceller();
    /// std::thread::spawn(move || canceller.interrupt());
    /// assert!(!matches!(slow.join(), Ok(Ok(()))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn canceller(&self) -> Canceller<T> {
        Canceller(self.receipt.remote().clone())
    }

    pub(crate) fn remote(&self) -> &Remote<T> {
        self.receipt.remote()
    }

    pub(crate) fn platform_and_spin(&self) -> (&'static dyn Platform, u32) {
        (self.platform, self.spin)
    }

    /// Has `waker` woken once, when the task ends. If it has ended, returns false instead.
    pub(crate) fn wake_when_finished(&mut self, waker: &task::Waker) -> bool {
        // SAFETY: `self` is borrowed mutably.
        unsafe { self.receipt.state().set_joiner(waker) }
    }

    /// A test for this handle's task, which runs no user code.
    pub(crate) fn is_for(&self, job: &impl Job) -> bool {
        ticket_of(job).is_some_and(|ticket| ticket.is_for(self.receipt.state()))
    }

    /// Whether [`join`](Self::join) would return at once.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.receipt.state().is_published()
    }

    /// Cancels the task if it has not started, and returns whether this call did so. The closure is
    /// then dropped here and now.
    ///
    /// ```
    /// # let pool = tidypool::Pool::single()?;
    /// # let (open, gate) = std::sync::mpsc::channel::<()>();
    /// # pool.execute(move || drop(gate.recv()))?;
    /// let queued = pool.submit(|| "never")?;
    /// assert!(queued.cancel());
    /// assert!(queued.join().unwrap_err().is_cancelled());
    /// # drop(open);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cancel(&self) -> bool {
        self.receipt.remote().cancel()
    }

    /// Cancels the task, or if it is running, interrupts it; see [`Context`](crate::Context).
    /// Returns false if it was too late for either.
    ///
    /// An interrupted task still ends in its own time, and `join` gives what it returns.
    pub fn interrupt(&self) -> bool {
        self.receipt.remote().interrupt()
    }
}

impl<T> Future for Handle<T> {
    type Output = Result<T, JoinError>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        self.receipt.set_joiner(cx.waker());
        self.receipt.try_take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Unpin for Handle<T> {}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("finished", &self.is_finished()).finish()
    }
}

/// How far a task has come, from [`Handle::state`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskState {
    /// It has not started, and can be cancelled.
    Queued,
    /// It has started.
    Running,
    /// It has returned or panicked.
    Finished,
    /// It will never run.
    Cancelled,
}

/// Cancels or interrupts one task, from [`Handle::canceller`].
pub struct Canceller<T>(Remote<T>);

impl<T> Canceller<T> {
    /// See [`Handle::cancel`].
    pub fn cancel(&self) -> bool {
        self.0.cancel()
    }

    /// See [`Handle::interrupt`].
    pub fn interrupt(&self) -> bool {
        self.0.interrupt()
    }
}

impl<T> Clone for Canceller<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Canceller<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canceller").finish_non_exhaustive()
    }
}

/// Why a task gave no value.
#[derive(Debug)]
pub enum JoinError {
    /// It never ran: it was cancelled, discarded, or handed back and dropped.
    Cancelled,
    /// It panicked.
    Panicked(Panic),
}

impl JoinError {
    /// Whether the task never ran.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled)
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("the task was cancelled before it started"),
            Self::Panicked(panic) => write!(f, "the task panicked: {panic}"),
        }
    }
}

impl core::error::Error for JoinError {}
