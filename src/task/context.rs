//! A running task's view of interruption.

use super::state::State;
use super::{Bin, Host};
use crate::platform::{Deadline, Platform};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

/// Lets a task learn that it should stop, because of
/// [`Pool::shutdown_now`](crate::Pool::shutdown_now) or [`Handle::interrupt`](crate::Handle::interrupt).
/// An interrupt stays set until the task ends, and no other task sees it.
///
/// ```
/// use std::time::Duration;
///
/// let pool = tidypool::Pool::single()?;
/// pool.execute_with(|cx| {
///     while cx.sleep(Duration::from_secs(60)).is_ok() {
///         println!("another minute");
///     }
/// })?;
/// pool.shutdown_now();
/// assert!(pool.await_termination(Duration::from_secs(30)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Context<'a> {
    pub(crate) host: &'a Arc<Host>,
    is_stopping: &'a (dyn Fn() -> bool + Sync),
    task: Option<&'a State>,
    bin: Option<&'a Bin>,
    /// Only one thread may store a waker in `task`.
    _not_sync: PhantomData<Cell<()>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(host: &'a Arc<Host>, is_stopping: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { host, is_stopping, task: None, bin: None, _not_sync: PhantomData }
    }

    pub(crate) fn with_bin(self, bin: &'a Bin) -> Self {
        Self { bin: Some(bin), ..self }
    }

    #[inline]
    pub(super) fn unbox<F: Send + 'static>(&self, work: Box<F>) -> F {
        match self.bin {
            Some(bin) => bin.unbox(work, &self.host.returns),
            None => *work,
        }
    }

    /// # Safety
    /// The caller must have claimed the task, and make one context for it.
    #[inline]
    pub(super) unsafe fn for_task(&self, task: &'a State) -> Self {
        Self { task: Some(task), ..*self }
    }

    /// Gives `body` a context that belongs to no pool, to run a [`Job`](crate::Job) by hand.
    pub fn standalone<R>(
        platform: &'static dyn Platform,
        body: impl FnOnce(&Context<'_>) -> R,
    ) -> R {
        body(&Context::new(&Host::new(platform, None), &|| false))
    }

    /// Gives `body` this context, interrupted also once `is_due` holds. Whoever makes that true must
    /// ring the host.
    pub(crate) fn also_interrupted_by<R>(
        &self,
        is_due: &(dyn Fn() -> bool + Sync),
        body: impl FnOnce(&Context<'_>) -> R,
    ) -> R {
        let is_stopping = self.is_stopping;
        body(&Context { is_stopping: &|| is_stopping() || is_due(), ..*self })
    }

    fn condition(&self) -> impl Fn() -> bool + Sync + use<'a> {
        let (is_stopping, task) = (self.is_stopping, self.task);
        move || is_stopping() || task.is_some_and(State::is_interrupted)
    }

    /// Whether the task has been interrupted.
    pub fn is_interrupted(&self) -> bool {
        self.condition()()
    }

    /// As [`is_interrupted`](Self::is_interrupted), for use with `?`.
    pub fn check(&self) -> Result<(), Interrupted> {
        if self.is_interrupted() { Err(Interrupted) } else { Ok(()) }
    }

    /// Sleeps for `duration`, or until the task is interrupted.
    pub fn sleep(&self, duration: Duration) -> Result<(), Interrupted> {
        let platform = self.host.platform;
        let deadline = Deadline::after(platform, duration);
        self.on_interrupt(|| {}, || deadline.wait(platform, 0, || self.check().err()))
            .map_or(Ok(()), Err)
    }

    /// Runs `body`, and if the task is interrupted meanwhile, `callback` on the thread that
    /// interrupts it. Use it to end a blocking call, by closing a socket, say.
    ///
    /// If the task is already interrupted, `callback` runs first. It runs at most once, and this
    /// call does not return while it runs.
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// pool.execute_with(|cx| {
    ///     let (sender, receiver) = std::sync::mpsc::channel::<()>();
    ///     let _ = cx.on_interrupt(|| drop(sender), || receiver.recv());
    /// })?;
    /// pool.shutdown_now();
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_interrupt<R>(&self, callback: impl FnOnce() + Send, body: impl FnOnce() -> R) -> R {
        // Only once: while a waker is being replaced, an interrupt would miss an outer callback.
        if let Some(task) = self.task.filter(|task| task.begin_listening()) {
            // SAFETY: this is the claimant's only context, and it is not `Sync`.
            unsafe { task.set_holder(&self.host.clone().into()) };
        }
        let mut callback = Some(callback);
        self.host.listen(&self.condition(), &mut || callback.take().map_or((), |it| it()), body)
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("interrupted", &self.is_interrupted()).finish()
    }
}

/// The task was interrupted and should return soon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the task was interrupted")
    }
}

impl core::error::Error for Interrupted {}
