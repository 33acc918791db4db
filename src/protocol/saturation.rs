//! What the policies do when there is no place for a task.

use super::admission::{Attempt, Place};
use super::{Call, Core, Main, Phase};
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

    /// Runs `wait`, which ends only when other tasks have. On a worker it counts as blocked meanwhile,
    /// since those tasks may be waiting for the room that this worker would make.
    pub fn while_waiting_for_tasks<R>(&self, wait: impl FnOnce() -> R) -> R {
        let (me, mut attempt) = (self.platform().thread_id(), Attempt::default());
        self.main.with(|main| {
            if main.phase_of(me) == Some(&Phase::Live) {
                main.hold_up(&mut attempt);
                self.queue.room.wake_all();
            }
        });
        let result = wait();
        if attempt.holds_up_worker {
            self.main.with(|main| main.unblock(&mut attempt));
        }
        result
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
        // The task of an interrupt callback waits for it, and so does that task's worker.
        let (me, is_in_callback) = (this.platform().thread_id(), this.host.is_in_callback());
        this.main.with(|main| {
            if main.is_in_factory(me) {
                return Err(Reason::WouldDeadlock);
            }
            if is_in_callback || main.phase_of(me) == Some(&Phase::Live) {
                main.hold_up(attempt);
            }
            Ok(())
        })?;
        let outcome = this.queue.room.wait(deadline, || {
            loop {
                if let Some(outcome) = Self::find_place(this, attempt).transpose() {
                    return Some(outcome);
                }
                if this.queue.request_room() && !this.clear_cancelled(true) {
                    let is_stuck =
                        attempt.holds_up_worker && this.main.with(|it| it.is_stuck(attempt));
                    return is_stuck.then(|| Err(Reason::WouldDeadlock.into()));
                }
            }
        });
        if attempt.holds_up_worker {
            this.main.with(|main| main.unblock(attempt));
        }
        outcome.unwrap_or(Err(Reason::TimedOut.into()))
    }
}

impl<J> Main<J> {
    fn hold_up(&mut self, attempt: &mut Attempt) {
        attempt.holds_up_worker = true;
        self.blocked_workers = self.blocked_workers.wrapping_add(1);
    }

    pub(super) fn unblock(&mut self, attempt: &mut Attempt) {
        let was_counted = core::mem::take(&mut attempt.holds_up_worker);
        self.blocked_workers = self.blocked_workers.wrapping_sub(was_counted.into());
    }

    /// Whether no other worker could make room. It then stops counting as blocked in the same step,
    /// so that of two such workers only one is refused.
    fn is_stuck(&mut self, attempt: &mut Attempt) -> bool {
        let is_stuck = self.blocked_workers >= self.live;
        if is_stuck {
            self.unblock(attempt);
        } else {
            // A worker that is in a joiner's waker may have the watch, so it cannot rely on that.
            self.interrupt_idle_workers();
        }
        is_stuck
    }
}
