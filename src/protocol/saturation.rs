//! What the policies do when there is no place for a task.

use super::admission::{Attempt, Place};
use super::hold_up::Outlook;
use super::{Call, Core};
use crate::error::{Reason, Refusal};
use crate::journal::step;
use crate::memory::Shared;
use crate::platform::{Deadline, spin, stand_back};
use crate::settings::Policy;
use crate::sync::Acquire;
use crate::task::{Context, Job};

/// A task's fate, for `carry_out`.
#[must_use]
pub struct Admission<'a, J: Job>(Fate<'a, J>, Attempt);

enum Fate<'a, J: Job> {
    Fill(Place<'a, J>),
    RunHere,
    Discard,
}

impl<J: Job> Core<J> {
    /// Decides the fate of `job`, for which `claim` found no slot. `policy` overrides the pool's.
    pub fn admit<'a>(
        this: &'a Shared<Self>,
        job: &J,
        policy: Option<&Policy<J>>,
    ) -> Result<Admission<'a, J>, Refusal> {
        if this.fixed.capacity == Some(0) {
            this.patience.wait(this.fixed.spin);
        }
        let mut attempt = Attempt::default();
        let fate = Self::apply_policy(this, job, policy, &mut attempt);
        match fate {
            Ok(Fate::Fill(_)) => {}
            Ok(Fate::RunHere) => this.tally.ran_by_caller.add(1),
            Ok(Fate::Discard) => this.tally.discarded.add(1),
            Err(_) => this.count_rejection(),
        }
        Ok(Admission(fate?, attempt))
    }

    /// Inline, so that the parts of `admission` are not copied as a whole, which stalls.
    #[inline(always)]
    pub fn carry_out(&self, admission: Admission<'_, J>, job: J) {
        match admission.0 {
            Fate::Discard => drop(job),
            Fate::RunHere => self.run_here(job),
            Fate::Fill(place) => self.fill(place, job),
        }
        if let Some(failure) = admission.1.failure {
            self.host.contain(|| drop(failure));
        }
    }

    #[inline(never)]
    fn fill(&self, place: Place<'_, J>, job: J) {
        match place {
            Place::Slot(claim) => self.fill_slot(claim, || (job, ())),
            Place::Worker(worker) => worker.deliver(Call::Run(job)),
        }
    }

    #[inline(never)]
    fn run_here(&self, mut job: J) {
        // A task that its submitter runs sees `shutdown_now` like any other (G7).
        job.run(&Context::new(&self.host, &|| self.was_stopped()));
    }

    /// Whether `shutdown_now` has been called. The host is rung after this becomes true.
    pub fn was_stopped(&self) -> bool {
        // Pairs with the store in `shut_down`.
        self.stopped.load(Acquire) != 0
    }

    pub fn count_rejection(&self) {
        self.tally.rejected.add(1);
    }

    fn apply_policy<'a>(
        this: &'a Shared<Self>,
        job: &J,
        policy: Option<&Policy<J>>,
        attempt: &mut Attempt,
    ) -> Result<Fate<'a, J>, Refusal> {
        loop {
            if !this.is_plainly_full()
                && let Some(place) = Self::find_place(this, attempt)?
            {
                return Ok(Fate::Fill(place));
            }
            if this.purge_taken_over() {
                continue;
            }
            let mut policy = policy.cloned().unwrap_or_else(|| this.policy());
            while let Policy::Custom(decide) = policy {
                policy = decide(job);
            }
            let deadline = match policy {
                Policy::CallerRuns => return Ok(Fate::RunHere),
                Policy::Discard => return Ok(Fate::Discard),
                Policy::DiscardOldest if this.fixed.capacity != Some(0) => {
                    this.discard_oldest();
                    let Some(claim) = this.claim() else { continue };
                    return Ok(Fate::Fill(Place::Slot(claim)));
                }
                Policy::Block => Deadline::NEVER,
                Policy::BlockFor(wait) => Deadline::after(this.platform(), wait),
                _ => return Err(attempt.failure.take().unwrap_or(Reason::Full.into())),
            };
            return Self::block(this, deadline, attempt).map(Fate::Fill);
        }
    }

    #[inline]
    pub fn policy(&self) -> Policy<J> {
        Policy::from_code(self.policy_code.get())
            .unwrap_or_else(|| self.main.with(|main| main.settings.policy.clone()))
    }

    fn discard_oldest(&self) {
        let oldest = self.queue.evict();
        step("DiscardOldest");
        if let Some(oldest) = oldest {
            self.tally.count_removal(&oldest, &self.tally.evicted);
            self.try_terminate();
            self.host.contain(|| drop(oldest));
        }
    }

    fn block<'a>(
        this: &'a Shared<Self>,
        deadline: Deadline,
        attempt: &mut Attempt,
    ) -> Result<Place<'a, J>, Refusal> {
        if this.fixed.spin > 0 && this.fixed.capacity != Some(0) {
            stand_back();
            if let Some(claim) = spin(this.platform(), this.fixed.spin, || this.claim()) {
                return Ok(Place::Slot(claim));
            }
        }
        this.main.with(|main| {
            if main.is_in_factory(this.platform().thread_id()) {
                return Err(Reason::WouldDeadlock);
            }
            this.hold_up(main, attempt);
            Ok(())
        })?;
        let outcome = this.queue.room.wait(deadline, || {
            loop {
                if let Some(outcome) = Self::find_place(this, attempt).transpose() {
                    return Some(outcome);
                }
                if !this.queue.request_room() || this.clear_cancelled(true) {
                    continue;
                }
                if !attempt.holds_up_worker {
                    return None;
                }
                if this.purge_taken_over() {
                    continue;
                }
                match this.main.with(|main| this.outlook(main, attempt)) {
                    Outlook::Wait => return None,
                    Outlook::Retry => {}
                    Outlook::Stuck => return Some(Err(Reason::WouldDeadlock.into())),
                }
            }
        });
        if attempt.holds_up_worker {
            this.main.with(|main| this.let_go(main, attempt));
        }
        outcome.unwrap_or(Err(Reason::TimedOut.into()))
    }
}
