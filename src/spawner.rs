//! Submitting tasks.

use crate::error::{Refusal, Rejected};
use crate::memory::{OutOfMemory, Shared, try_box};
use crate::protocol::{Admission, Core};
use crate::task::{Call, Fitting, Prepared, unboxing};
use crate::{Context, Handle, Job, Policy, Task, trace};
use core::fmt;

/// Submits tasks to a pool. A [`Pool`](crate::Pool) dereferences to one; a clone is cheap, can move
/// into a task, and does not keep the pool running.
///
/// ```
/// let pool = tidypool::Pool::fixed(2)?;
/// let spawner = pool.spawner();
/// let outer = pool.submit(move || spawner.submit(|| 21).unwrap())?;
/// assert_eq!(outer.join()?.join()?, 21);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Spawner<J: Job = Task> {
    pub(crate) core: Shared<Core<J>>,
    /// In place of the pool's.
    pub(crate) policy: Option<Policy<J>>,
}

impl Spawner {
    /// Has `task` run on a worker. If it panics, that is reported and the worker carries on.
    ///
    /// ```
    /// let pool = tidypool::Pool::fixed(2)?;
    /// pool.execute(|| println!("on a worker"))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn execute<F>(&self, task: F) -> Result<(), Rejected<F>>
    where
        F: FnOnce() + Send + 'static,
    {
        self.execute_by(task, |task, _| task())
    }

    /// As [`execute`](Self::execute), for a task that takes a [`Context`].
    #[inline]
    pub fn execute_with<F>(&self, task: F) -> Result<(), Rejected<F>>
    where
        F: FnOnce(&Context<'_>) + Send + 'static,
    {
        self.execute_by(task, |task, cx| task(cx))
    }

    /// Has `task` run on a worker, and returns a [`Handle`] to its outcome.
    #[inline]
    pub fn submit<F, T>(&self, task: F) -> Result<Handle<T>, Rejected<F>>
    where
        F: FnOnce() -> T + Send + 'static,
        T: Send + 'static,
    {
        self.submit_by(task, |task, _| task())
    }

    /// As [`submit`](Self::submit), for a task that takes a [`Context`].
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// let slow = pool.submit_with(|cx| cx.sleep(std::time::Duration::MAX))?;
    /// slow.interrupt();
    /// assert!(!matches!(slow.join(), Ok(Ok(()))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn submit_with<F, T>(&self, task: F) -> Result<Handle<T>, Rejected<F>>
    where
        F: FnOnce(&Context<'_>) -> T + Send + 'static,
        T: Send + 'static,
    {
        self.submit_by(task, |task, cx| task(cx))
    }

    #[inline]
    fn execute_by<F: Send + 'static>(
        &self,
        task: F,
        call: impl FnOnce(F, &Context<'_>) + Call<F, ()>,
    ) -> Result<(), Rejected<F>> {
        match trace::Span::current() {
            None => self.store(task, call),
            Some(span) => {
                self.store((task, span), trace::within(call)).map_err(|it| it.map(|(task, _)| task))
            }
        }
    }

    #[inline]
    pub(crate) fn submit_by<F: Send + 'static, T: Send + 'static>(
        &self,
        task: F,
        call: impl FnOnce(F, &Context<'_>) -> T + Call<F, T>,
    ) -> Result<Handle<T>, Rejected<F>> {
        match trace::Span::current() {
            None => self.store_with_handle(task, call),
            Some(span) => self
                .store_with_handle((task, span), trace::within(call))
                .map_err(|it| it.map(|(task, _)| task)),
        }
    }

    #[inline]
    fn store<F: Send + 'static>(&self, task: F, call: impl Call<F, ()>) -> Result<(), Rejected<F>> {
        match Fitting::new(task) {
            Ok(task) => self.store_fitting(task, call),
            Err(large) => {
                self.core.host.returns.free();
                let boxed = try_box(large).map_err(|task| self.out_of_memory(task))?;
                self.store_fitting(boxed.into(), unboxing(call)).map_err(|it| it.map(|task| *task))
            }
        }
    }

    #[inline]
    fn store_fitting<F: Send + 'static>(
        &self,
        task: Fitting<F>,
        call: impl Call<F, ()>,
    ) -> Result<(), Rejected<F>> {
        self.offer(task, |_| self.admit_closure(), |task| (task.into_task(call), ()))
            .map_err(|it| it.map(Fitting::into_inner))
    }

    #[inline]
    fn store_with_handle<F: Send + 'static, T: Send + 'static>(
        &self,
        task: F,
        call: impl Call<F, T>,
    ) -> Result<Handle<T>, Rejected<F>> {
        let cell = Prepared::try_new(task, call).map_err(|task| self.out_of_memory(task))?;
        match self.offer(cell, |_| self.admit_closure(), Prepared::split) {
            Ok(receipt) => Ok(Handle::new(receipt, self.core.platform(), self.core.fixed.spin)),
            Err(rejected) => Err(rejected.map(Prepared::into_inner)),
        }
    }

    /// A policy can see nothing of a [`Task`], so any one will do to show it.
    #[inline(never)]
    fn admit_closure(&self) -> Result<Admission<'_, Task>, Refusal> {
        Core::admit(&self.core, &Task::spent(), self.policy.as_ref())
    }

    #[cold]
    pub(crate) fn out_of_memory<F>(&self, task: F) -> Rejected<F> {
        self.core.count_rejection();
        Refusal::from(OutOfMemory).of(task)
    }
}

impl<J: Job> Spawner<J> {
    /// A spawner that applies `policy` in place of the pool's. This is how one call chooses to block,
    /// to wait a while or not to wait.
    ///
    /// ```
    /// use tidypool::{Policy, Pool};
    ///
    /// let pool = Pool::builder().build()?;
    /// pool.with_policy(Policy::Block).execute(|| println!("never refused as full"))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_policy(&self, policy: Policy<J>) -> Self {
        Self { core: self.core.clone(), policy: Some(policy) }
    }

    /// Has `job` run on a worker.
    #[inline]
    pub fn execute_job(&self, job: J) -> Result<(), Rejected<J>> {
        self.offer(job, |job| Core::admit(&self.core, job, self.policy.as_ref()), |job| (job, ()))
    }

    /// The one way in. `offered` keeps its own type until its fate is known, so that a refusal can
    /// give it back.
    #[inline]
    fn offer<'a, S, R>(
        &'a self,
        offered: S,
        admit: impl FnOnce(&S) -> Result<Admission<'a, J>, Refusal>,
        into_job: impl FnOnce(S) -> (J, R),
    ) -> Result<R, Rejected<S>> {
        if let Some(claim) = self.core.claim() {
            return Ok(self.core.fill_slot(claim, || into_job(offered)));
        }
        let admission = match admit(&offered) {
            Ok(admission) => admission,
            Err(refusal) => return Err(refusal.of(offered)),
        };
        let (job, receipt) = into_job(offered);
        self.core.carry_out(admission, job);
        Ok(receipt)
    }
}

impl<J: Job> Clone for Spawner<J> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), policy: self.policy.clone() }
    }
}

impl<J: Job> fmt::Debug for Spawner<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").field("state", &self.core.state()).finish_non_exhaustive()
    }
}
