//! Taking tasks out of the queue for the user.

use super::Core;
use crate::journal::step;
use crate::task::{Job, Ticket, ticket_of};
use alloc::vec::Vec;

impl<J: Job> Core<J> {
    /// How many entries `hand_back` must take to pass all that are queued now.
    pub fn backlog(&self) -> usize {
        self.main.with(|_| self.queue.len())
    }

    /// Takes the oldest task that is not cancelled, among the next `entries` at most. Termination
    /// does not wait for this.
    pub fn hand_back(&self, entries: &mut usize) -> Option<J> {
        loop {
            *entries = entries.checked_sub(1)?;
            let job = loop {
                match self.queue.pop() {
                    Some(job) => break job,
                    // Without the lock, the queue may seem empty in the middle of `remove_where`.
                    None if self.backlog() == 0 => return None,
                    None => {}
                }
            };
            step("HandBack");
            let is_alive = self.tally.count_removal(&job, &self.tally.handed_back);
            self.try_terminate();
            if is_alive {
                return Some(job);
            }
        }
    }

    /// Frees the places of cancelled tasks, and returns how many.
    pub fn purge(&self) -> usize {
        self.taken_over.set(0);
        self.remove_where(|job| ticket_of(job).is_some_and(Ticket::is_cancelled)).len()
    }

    /// A task that its waiter has run leaves its entry behind, which must not make the queue full.
    pub(super) fn purge_taken_over(&self) -> bool {
        self.taken_over.get() > 0 && self.purge() > 0
    }

    /// Takes out the tasks that pass `test`, which runs under the lock, and keeps the order of the
    /// rest. It takes none once the pool is stopping, or if memory runs out.
    pub fn remove_where(&self, test: impl Fn(&J) -> bool) -> Vec<J> {
        let (removed, watch) = self.main.with(|main| {
            if self.ctl.load().is_stopping() {
                step("PurgeTooLate");
                return (Vec::new(), None);
            }
            self.queue.set_guard(true);
            step("Purge");
            let (mut jobs, mut watch) = (self.queue.take_all(), None);
            step("TakeAll");
            for kept in jobs.extract_if(.., |job| !test(job)) {
                // `take_all` made sure of room, and the guard keeps it.
                let Ok(claim) = self.queue.claim_past_guard() else { continue };
                step("PutBack");
                watch = claim.fill(kept).or(watch);
                // The tail now counts this task twice.
                main.handed_off = main.handed_off.wrapping_sub(1);
            }
            self.update_guard(main);
            step("Reopen");
            jobs.iter().for_each(|job| _ = self.tally.count_removal(job, &self.tally.handed_back));
            (jobs, watch)
        });
        if let Some(watch) = watch {
            self.wake_next(watch);
        }
        self.try_terminate();
        removed
    }
}
