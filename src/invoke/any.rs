//! Waiting for the first task of a batch that succeeds.

use super::batch::Batch;
use super::{Failure, InvokeAnyError};
use crate::memory::{Shared, try_collect};
use crate::platform::Deadline;
use crate::sync::{Acquire, AtomicU32, Release};
use crate::{Context, Reason, Spawner};
use alloc::vec::Vec;
use core::time::Duration;

/// The winner itself interrupts the others, because the caller may be held up by one of them: it
/// may be waiting for room behind it, or running it.
struct Race {
    /// The winner's `Release` pairs with the `Acquire` of each loser that it interrupts.
    is_won: AtomicU32,
}

impl Race {
    fn is_won(&self) -> bool {
        self.is_won.load(Acquire) != 0
    }

    /// `None` for a task that lost. What it returns once interrupted must not pass for the winner's.
    fn run<T, E>(
        &self,
        task: impl FnOnce(&Context<'_>) -> Result<T, E>,
        cx: &Context<'_>,
    ) -> Option<Result<T, E>> {
        if self.is_won() {
            return None;
        }
        let result = cx.also_interrupted_by(&|| self.is_won(), task);
        if result.is_ok() {
            if self.is_won.fetch_or(1, Release) != 0 {
                return None;
            }
            cx.host.ring();
        }
        Some(result)
    }
}

impl Spawner {
    /// Runs `tasks` until one returns `Ok`, and returns that value. It cancels or interrupts the
    /// others, and does not wait for them. Their panics go to
    /// [`Builder::on_panic`](crate::Builder::on_panic), and all else of them is dropped.
    ///
    /// ```
    /// use std::time::Duration;
    /// use tidypool::{Context, Pool};
    ///
    /// let mirrors = [("far", Duration::MAX), ("near", Duration::from_millis(1))];
    /// let tasks = mirrors.map(|(name, delay)| move |cx: &Context| cx.sleep(delay).map(|()| name));
    /// assert_eq!(Pool::fixed(2)?.invoke_any(tasks)?, "near");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// Tasks are submitted as by [`invoke_all`](Self::invoke_all), until one has won. If the caller
    /// is then waiting for room or running a task, it returns when that is over. So from inside a
    /// task on a full pool, where the caller runs tasks itself, each must end without an interrupt.
    pub fn invoke_any<F, T, E>(
        &self,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<T, InvokeAnyError<F, E>>
    where
        F: FnOnce(&Context<'_>) -> Result<T, E> + Send + 'static,
        T: Send + 'static,
        E: Send + 'static,
    {
        self.invoke_any_within(Duration::MAX, tasks)
    }

    /// As [`invoke_any`](Self::invoke_any), with the deadline of
    /// [`invoke_all_within`](Self::invoke_all_within).
    ///
    /// ```
    /// use std::time::Duration;
    /// use tidypool::{Context, InvokeAnyError, Pool};
    ///
    /// let tasks = [|cx: &Context| cx.sleep(Duration::MAX); 2];
    /// let outcome = Pool::fixed(2)?.invoke_any_within(Duration::from_millis(10), tasks);
    /// assert!(matches!(outcome, Err(InvokeAnyError::TimedOut(_))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn invoke_any_within<F, T, E>(
        &self,
        timeout: Duration,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<T, InvokeAnyError<F, E>>
    where
        F: FnOnce(&Context<'_>) -> Result<T, E> + Send + 'static,
        T: Send + 'static,
        E: Send + 'static,
    {
        let deadline = Deadline::after(self.core.platform(), timeout);
        let tasks = Vec::from_iter(tasks);
        if tasks.is_empty() {
            return Err(InvokeAnyError::NoTasks);
        }
        let prepared = Batch::new(self, deadline, tasks.len()).and_then(|batch| {
            let race = Shared::try_new(Race { is_won: AtomicU32::new(0) });
            let failures = try_collect(tasks.iter().map(|_| Failure::TimedOut));
            race.and_then(|race| Ok((batch, race, failures?))).map_err(|_| Reason::OutOfMemory)
        });
        let (mut batch, race, mut failures) = match prepared {
            Ok(prepared) => prepared,
            Err(reason) => return Err(InvokeAnyError::Refused(self.refuse_batch(tasks, reason))),
        };
        let entrants = tasks.into_iter().zip(&mut failures).take_while(|_| !race.is_won());
        for (index, (task, failure)) in entrants.enumerate() {
            let run = |(task, race): (F, Shared<Race>), cx: &Context<'_>| race.run(task, cx);
            if let Err(rejected) = batch.submit(index, (task, race.clone()), run) {
                *failure = Failure::Refused(rejected.map(|(task, _)| task));
            }
        }
        let winner = batch.outcomes().find_map(|(index, outcome)| {
            *failures.get_mut(index)? = match outcome.transpose()? {
                Ok(Ok(value)) => return Some(value),
                Ok(Err(error)) => Failure::Returned(error),
                Err(error) => error.into(),
            };
            None
        });
        let Some(value) = winner else {
            return Err(match failures.iter().any(Failure::is_late) {
                true => InvokeAnyError::TimedOut(failures),
                false => InvokeAnyError::AllFailed(failures),
            });
        };
        for failure in failures {
            if let Failure::Panicked(panic) = failure {
                self.core.host.report(panic);
            }
        }
        Ok(value)
    }
}
