//! Counts of what became of tasks.

use crate::sync::Unordered;
use crate::task::{Job, Ticket, ticket_of};
use core::fmt;

/// One thread's counts, or a sum of them.
#[derive(Default)]
pub struct Tally {
    pub completed: Unordered,
    pub panicked: Unordered,
    pub cancelled: Unordered,
    pub evicted: Unordered,
    pub handed_back: Unordered,
    // These three never had a place in the pool.
    pub discarded: Unordered,
    pub ran_by_caller: Unordered,
    pub rejected: Unordered,
}

impl Tally {
    fn all(&self) -> [&Unordered; 8] {
        let Self { completed, panicked, cancelled, evicted, handed_back, .. } = self;
        let Self { discarded, ran_by_caller, rejected, .. } = self;
        [completed, panicked, cancelled, evicted, handed_back, discarded, ran_by_caller, rejected]
    }

    pub fn absorb(&self, other: &Self) {
        self.all().into_iter().zip(other.all()).for_each(|(sum, part)| sum.add(part.get()));
    }

    /// Tasks that had a place and have met their fate.
    pub fn settled(&self) -> usize {
        [&self.completed, &self.panicked, &self.cancelled, &self.evicted, &self.handed_back]
            .iter()
            .fold(0, |sum, count| sum.wrapping_add(count.get()))
    }

    /// Counts a job that was taken out of the queue under `fate`, unless it had been cancelled.
    /// Returns whether it had not.
    pub fn count_removal(&self, job: &impl Job, fate: &Unordered) -> bool {
        let is_alive = !ticket_of(job).is_some_and(Ticket::is_cancelled);
        if is_alive { fate } else { &self.cancelled }.add(1);
        is_alive
    }
}

/// A pool's figures. They are exact on a quiet pool, and otherwise read at slightly different
/// moments. Totals wrap at `usize::MAX`. Always,
///
/// `accepted = queued + active + completed + panicked + cancelled + discarded + handed_back +
/// ran_by_caller`.
///
/// ```
/// let pool = tidypool::Pool::fixed(2)?;
/// pool.submit(|| ())?.join()?;
/// assert_eq!(pool.stats().completed, 1);
/// println!("{}", pool.stats());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Workers that have started and not left.
    pub pool_size: usize,
    /// Workers that have a task.
    pub active: usize,
    /// Workers that have none.
    pub idle: usize,
    /// The largest that `pool_size` has been.
    pub largest_pool_size: usize,
    /// Entries in the queue. A cancelled task is one until it is taken out.
    pub queued: usize,
    /// Free places in the queue, or `None` if it is unbounded.
    pub room: Option<usize>,
    /// Submissions that returned `Ok`.
    pub accepted: usize,
    /// Submissions that returned `Err`.
    pub rejected: usize,
    /// Tasks that returned, on a worker.
    pub completed: usize,
    /// Tasks that panicked, on a worker.
    pub panicked: usize,
    /// Entries that left the queue with nothing to run: cancelled, or run by their waiter.
    pub cancelled: usize,
    /// Tasks dropped by a discard policy.
    pub discarded: usize,
    /// Tasks taken out of the queue for the user.
    pub handed_back: usize,
    /// Tasks run by their submitter, under [`Policy::CallerRuns`](crate::Policy::CallerRuns).
    pub ran_by_caller: usize,
}

impl Stats {
    /// `pending` tasks have a place and no fate yet; `queued` of those are in the queue.
    pub(crate) fn new(
        total: &Tally,
        pool_size: usize,
        largest_pool_size: usize,
        pending: usize,
        queued: usize,
        capacity: Option<usize>,
    ) -> Self {
        // Tasks may have ended since they were tallied. Those are left for the next reading.
        let active = pending.saturating_sub(queued).min(pool_size);
        let (discarded, ran_by_caller) = (total.discarded.get(), total.ran_by_caller.get());
        let parts = [queued, active, discarded, ran_by_caller];
        Self {
            pool_size,
            active,
            idle: pool_size.saturating_sub(active),
            largest_pool_size,
            queued,
            room: capacity.map(|capacity| capacity.saturating_sub(queued)),
            accepted: parts.into_iter().fold(total.settled(), usize::wrapping_add),
            rejected: total.rejected.get(),
            completed: total.completed.get(),
            panicked: total.panicked.get(),
            cancelled: total.cancelled.get(),
            discarded: discarded.wrapping_add(total.evicted.get()),
            handed_back: total.handed_back.get(),
            ran_by_caller,
        }
    }
}

/// One worker's figures, from [`Pool::worker_stats`](crate::Pool::worker_stats).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkerStats {
    /// The number in its thread's name.
    pub number: usize,
    /// Its tasks that returned.
    pub completed: usize,
    /// Its tasks that panicked.
    pub panicked: usize,
}

impl WorkerStats {
    pub(crate) fn new(number: usize, tally: &Tally) -> Self {
        Self { number, completed: tally.completed.get(), panicked: tally.panicked.get() }
    }
}

/// One line. Fates that no task has met are left out, apart from `completed`.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pool_size, active, largest_pool_size, queued, accepted, completed, .. } = self;
        write!(f, "workers {pool_size} (active {active}, largest {largest_pool_size}), ")?;
        write!(f, "queued {queued}, accepted {accepted}, completed {completed}")?;
        let rare = [
            ("panicked", self.panicked),
            ("cancelled", self.cancelled),
            ("discarded", self.discarded),
            ("handed back", self.handed_back),
            ("ran by caller", self.ran_by_caller),
            ("rejected", self.rejected),
        ];
        rare.iter().filter(|(_, n)| *n > 0).try_for_each(|(fate, n)| write!(f, ", {fate} {n}"))
    }
}
