//! Submitting tasks and waiting for them under one deadline.

use super::Completions;
use crate::platform::Deadline;
use crate::task::Call;
use crate::{Context, JoinError, Policy, Reason, Rejected, RunState, Spawner};
use core::time::Duration;

/// Dropping it cancels or interrupts the tasks that are left, and does not wait for them.
pub struct Batch<'a, T> {
    spawner: &'a Spawner,
    deadline: Deadline,
    tasks: Completions<T>,
    /// This thread may be the only worker, and has no deadline that running a task could overrun.
    runs_tasks: bool,
    has_seen_stop: bool,
}

impl<'a, T: Send + 'static> Batch<'a, T> {
    /// Makes all the room that `count` tasks need, so that no accepted task is lost for want of it.
    pub fn new(spawner: &'a Spawner, deadline: Deadline, count: usize) -> Result<Self, Reason> {
        let (core, mut tasks) = (&spawner.core, Completions::new());
        if count > 0 && core.state() != RunState::Running {
            return Err(Reason::ShutDown);
        }
        tasks.reserve(count, core.platform(), core.fixed.spin).map_err(|_| Reason::OutOfMemory)?;
        let runs_tasks = deadline.is_never() && core.is_inside();
        Ok(Self { spawner, deadline, tasks, runs_tasks, has_seen_stop: false })
    }

    pub fn submit<F: Send + 'static>(
        &mut self,
        index: usize,
        task: F,
        call: impl FnOnce(F, &Context<'_>) -> T + Call<F, T>,
    ) -> Result<(), Rejected<F>> {
        let policy = match self.deadline.left(self.spawner.core.platform()) {
            Some(Duration::ZERO) => return Err(Rejected::new(task, Reason::TimedOut)),
            Some(left) => Policy::BlockFor(left),
            None if self.runs_tasks => Policy::CallerRuns,
            None => Policy::Block,
        };
        let handle = self.spawner.with_policy(policy).submit_by(task, call)?;
        handle.remote().tie(&self.spawner.core.host);
        self.tasks.insert(index, handle);
        Ok(())
    }

    /// The outcomes as they come, until there are no more or the time is up.
    pub fn outcomes(mut self) -> impl Iterator<Item = (usize, Result<T, JoinError>)> {
        if self.runs_tasks {
            self.take_over();
        }
        core::iter::from_fn(move || self.next())
    }

    fn next(&mut self) -> Option<(usize, Result<T, JoinError>)> {
        while !self.tasks.is_empty() {
            let (spawner, deadline) = (self.spawner, self.deadline);
            let poll = || match self.tasks.poll() {
                None => (!self.has_seen_stop && spawner.core.was_stopped()).then_some(None),
                outcome => Some(outcome),
            };
            if let Some(outcome) = spawner.wait_or_stop(deadline, poll)? {
                return Some(outcome);
            }
            self.has_seen_stop = true;
            self.take_over();
        }
        None
    }

    fn take_over(&self) {
        self.tasks.handles().for_each(|task| self.spawner.take_over(task.remote()));
    }
}

impl<T> Drop for Batch<'_, T> {
    fn drop(&mut self) {
        // Cancelling comes first, or an interrupted worker would start the next task.
        self.tasks.handles().for_each(|task| self.spawner.core.host.contain(|| _ = task.cancel()));
        self.tasks.interrupt_all();
    }
}
