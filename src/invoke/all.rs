//! Waiting for every task of a batch.

use super::Failure;
use super::batch::Batch;
use crate::memory::try_collect;
use crate::platform::Deadline;
use crate::{Context, Reason, Rejected, Spawner};
use alloc::vec::Vec;
use core::time::Duration;

#[allow(clippy::type_complexity, reason = "an alias would hide the result from the reader")]
impl Spawner {
    /// Runs all of `tasks`, waits for them, and returns their outcomes in the order given.
    ///
    /// ```
    /// use tidypool::{Context, Pool};
    ///
    /// let pool = Pool::fixed(4)?;
    /// let outcomes = pool.invoke_all((1..=3).map(|n| move |_: &Context| n * n))?;
    /// assert_eq!(outcomes.into_iter().collect::<Result<Vec<_>, _>>()?, [1, 4, 9]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// - When the pool is full it waits for room, whatever the policy.
    /// - If the pool is already shut down or memory is short, the error holds all the tasks. One
    ///   that is refused later comes back as [`Failure::Refused`], and the others go on.
    /// - `shutdown_now` and `drain` cancel the tasks that have not started, even if they are kept.
    /// - Inside one of the pool's own tasks it runs here, in no set order, the tasks that find no
    ///   room or no worker, so one worker is enough. It does so without the hooks, and
    ///   [`Stats`](crate::Stats) counts those that it takes from the queue as cancelled.
    /// - Given a `Vec`, it never aborts for want of memory. Anything else is first collected into
    ///   one, which does abort if that fails, since a refusal needs the `Vec` to give the tasks back.
    pub fn invoke_all<F, T>(
        &self,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<Vec<Result<T, Failure<F>>>, Rejected<Vec<F>>>
    where
        F: FnOnce(&Context<'_>) -> T + Send + 'static,
        T: Send + 'static,
    {
        self.invoke_all_within(Duration::MAX, tasks)
    }

    /// As [`invoke_all`](Self::invoke_all), but returns after `timeout` at most, which includes any
    /// wait for room. It cancels or interrupts the tasks that are left, and does not wait for them.
    ///
    /// To keep the deadline it never runs a task itself. Inside one of the pool's own tasks, the
    /// batch therefore times out or is refused unless there is another worker.
    ///
    /// ```
    /// use std::time::Duration;
    /// use tidypool::{Context, Pool};
    ///
    /// let tasks = [|cx: &Context| cx.sleep(Duration::MAX); 3];
    /// let outcomes = Pool::fixed(2)?.invoke_all_within(Duration::from_millis(10), tasks)?;
    /// assert!(outcomes.iter().all(Result::is_err));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn invoke_all_within<F, T>(
        &self,
        timeout: Duration,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<Vec<Result<T, Failure<F>>>, Rejected<Vec<F>>>
    where
        F: FnOnce(&Context<'_>) -> T + Send + 'static,
        T: Send + 'static,
    {
        let deadline = Deadline::after(self.core.platform(), timeout);
        let tasks = Vec::from_iter(tasks);
        let prepared = Batch::new(self, deadline, tasks.len()).and_then(|batch| {
            let outcomes = try_collect(tasks.iter().map(|_| Err(Failure::TimedOut)));
            Ok((batch, outcomes.map_err(|_| Reason::OutOfMemory)?))
        });
        let (mut batch, mut outcomes) = match prepared {
            Ok(prepared) => prepared,
            Err(reason) => return Err(self.refuse_batch(tasks, reason)),
        };
        for (index, (task, outcome)) in tasks.into_iter().zip(&mut outcomes).enumerate() {
            if let Err(rejected) = batch.submit(index, task, |task, cx| task(cx)) {
                *outcome = Err(Failure::Refused(rejected));
            }
        }
        for (index, outcome) in batch.outcomes() {
            if let Some(place) = outcomes.get_mut(index) {
                *place = outcome.map_err(Failure::from);
            }
        }
        Ok(outcomes)
    }

    pub(super) fn refuse_batch<F>(&self, tasks: Vec<F>, reason: Reason) -> Rejected<Vec<F>> {
        self.core.count_rejection();
        Rejected::new(tasks, reason)
    }
}
