//! What the policies do when there is no place for a task.

use super::admission::{NoPlace, Place};
use super::{Call, Core, Main, Phase};
use crate::error::{Reason, Refusal};
use crate::memory::Shared;
use crate::platform::{Deadline, spin, stand_back};
use crate::settings::Policy;
use crate::sync::Acquire;
use crate::task::{Context, Job};

#[must_use]
pub enum Admission<'a, J: Job> {
    Fill(Place<'a, J>),
    RunHere,
    Discard,
}

impl<J: Job> Core<J> {
    /// Decides the fate of `job`, for which `claim` found no slot.
    pub fn admit<'a>(this: &'a Shared<Self>, job: &J) -> Result<Admission<'a, J>, Refusal> {
        let admission = Self::apply_policy(this, job);
        match admission {
            Ok(Admission::Fill(_)) => {}
            Ok(Admission::RunHere) => this.tally.ran_by_caller.add(1),
            Ok(Admission::Discard) => this.tally.discarded.add(1),
            Err(_) => this.count_rejection(),
        }
        admission
    }

    pub fn count_rejection(&self) {
        self.tally.rejected.add(1);
    }

    fn apply_policy<'a>(this: &'a Shared<Self>, job: &J) -> Result<Admission<'a, J>, Refusal> {
        loop {
            let (mut policy, refusal) = match Self::find_place(this) {
                Ok(place) => return Ok(Admission::Fill(place)),
                Err(NoPlace::Refused(refusal)) => return Err(refusal),
                Err(NoPlace::Saturated(policy, refusal)) => (policy, refusal),
            };
            while let Policy::Custom(decide) = policy {
                policy = decide(job);
            }
            let deadline = match policy {
                Policy::CallerRuns => return Ok(Admission::RunHere),
                Policy::Discard => return Ok(Admission::Discard),
                Policy::DiscardOldest if this.fixed.capacity != Some(0) => {
                    this.discard_oldest();
                    continue;
                }
                Policy::Block => Deadline::NEVER,
                Policy::BlockFor(wait) => Deadline::after(this.platform(), wait),
                _ => return Err(refusal),
            };
            return Self::block(this, deadline).map(Admission::Fill);
        }
    }

    #[inline(never)]
    pub fn carry_out(&self, admission: Admission<'_, J>, mut job: J) {
        // A task that its submitter runs sees `shutdown_now` like any other (G7).
        let is_stopping = || self.callers_interrupted.load(Acquire) != 0;
        match admission {
            Admission::Fill(Place::Slot(claim)) => self.fill_slot(claim, job),
            Admission::Fill(Place::Worker(worker)) => worker.mailbox.send(Call::Run(job)),
            Admission::RunHere => job.run(&Context::new(&self.host, &is_stopping)),
            Admission::Discard => drop(job),
        }
    }

    fn discard_oldest(&self) {
        if let Some(oldest) = self.queue.pop() {
            self.tally.count_removal(&oldest, &self.tally.evicted);
            self.try_terminate();
            self.host.contain(|| drop(oldest));
        }
    }

    fn block(this: &Shared<Self>, deadline: Deadline) -> Result<Place<'_, J>, Refusal> {
        if this.fixed.spin > 0 && this.fixed.capacity != Some(0) {
            stand_back();
            if let Some(claim) = spin(this.platform(), this.fixed.spin, || this.claim()) {
                return Ok(Place::Slot(claim));
            }
        }
        let me = this.platform().thread_id();
        let mut is_worker = this.main.with(|main| {
            if main.is_in_factory(me) {
                return Err(Reason::WouldDeadlock);
            }
            let is_worker = main.phase_of(me) == Some(&Phase::Live);
            main.blocked_workers = main.blocked_workers.wrapping_add(is_worker.into());
            Ok(is_worker)
        })?;
        let outcome = this.queue.room.wait(deadline, || {
            loop {
                match Self::find_place(this) {
                    Ok(place) => return Some(Ok(place)),
                    Err(NoPlace::Refused(refusal)) => return Some(Err(refusal)),
                    Err(NoPlace::Saturated(..)) => {}
                }
                if this.queue.request_room() && !this.clear_cancelled(true) {
                    // In one step, so that of two such workers only one is refused.
                    let is_last =
                        |main: &mut Main<J>| main.blocked_workers >= main.live && main.unblock();
                    let would_deadlock = is_worker && this.main.with(is_last);
                    is_worker &= !would_deadlock;
                    return would_deadlock.then(|| Err(Reason::WouldDeadlock.into()));
                }
            }
        });
        if is_worker {
            this.main.with(Main::unblock);
        }
        outcome.unwrap_or(Err(Reason::TimedOut.into()))
    }
}

impl<J> Main<J> {
    fn unblock(&mut self) -> bool {
        self.blocked_workers = self.blocked_workers.wrapping_sub(1);
        true
    }
}
