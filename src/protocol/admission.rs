//! Finding a place for a task. The task stays with its submitter until there is one, so a refusal
//! never has to take it back (G2).

use super::{Core, Main, Worker};
use crate::error::{Reason, Refusal};
use crate::journal::step;
use crate::memory::Shared;
use crate::platform::Deadline;
use crate::queue::{Claim, ClaimError};
use crate::sync::Relaxed;
use crate::task::Job;

/// A task with a place is accepted. The place must be filled, since a worker will wait for that.
#[must_use]
pub enum Place<'a, J: Job> {
    Slot(Claim<'a, J>),
    Worker(Shared<Worker<J>>),
}

/// What a submission has been through so far.
#[derive(Default)]
pub(super) struct Attempt {
    /// Why its start failed. This is the user's error, so it must not be dropped while a place waits.
    pub failure: Option<Refusal>,
    /// It is counted in some member's `hold_ups`.
    pub holds_up_worker: bool,
}

enum Plan<'a, J: Job> {
    Fill(Place<'a, J>),
    /// Start a worker, if there are still fewer than this many.
    Start(usize),
    /// There are only reservations, which may fail. Wait until more than this many have settled.
    AwaitStart(usize),
    /// The queue is full. If it may, start a worker up to this limit.
    Full(Option<usize>),
    Refuse(Reason),
}

impl<J: Job> Core<J> {
    /// The whole of admission for a busy pool. The queue is unguarded only while the pool is running
    /// and has all the live workers that a submission would start.
    #[inline(always)]
    pub fn claim(&self) -> Option<Claim<'_, J>> {
        // The state comes first: it changes before the guard does (G3).
        let is_running = self.ctl.load().is_running();
        step("Execute");
        if !is_running {
            return None;
        }
        let claim = self.queue.claim().ok();
        step(if claim.is_some() { "Claim" } else { "ClaimFails" });
        claim
    }

    #[inline(always)]
    pub fn fill_slot<R>(&self, claim: Claim<'_, J>, make: impl FnOnce() -> (J, R)) -> R {
        let (watch, rest) = claim.fill_with(make);
        if let Some(watch) = watch {
            self.wake_next(watch);
        }
        rest
    }

    /// Whether the pool is full and at max size, which is quicker to see than to plan under the lock.
    pub(super) fn is_plainly_full(&self) -> bool {
        if self.fixed.hands_off() || !self.queue.is_open_and_full() {
            return false;
        }
        step("FindFull");
        // The guard comes after the state, so an open queue does not show that the pool runs (G3).
        let ctl = self.ctl.load();
        let is_full = ctl.is_running()
            && ctl.count() >= self.max.load(Relaxed)
            && !self.clear_cancelled(false);
        if is_full {
            step("IsPlainlyFull");
        }
        is_full
    }

    /// Tries all that does not need the policy, with one failed start at most. `None` is "full".
    pub(super) fn find_place<'a>(
        this: &'a Shared<Self>,
        attempt: &mut Attempt,
    ) -> Result<Option<Place<'a, J>>, Refusal> {
        if let Some(earlier) = attempt.failure.take() {
            this.host.contain(|| drop(earlier));
        }
        loop {
            let plan = this.main.with(|main| {
                let plan = this.plan(main, attempt.failure.is_some());
                if matches!(plan, Plan::Fill(_)) {
                    this.let_go(main, attempt);
                }
                plan
            });
            let limit = match plan {
                Plan::Fill(place) => return Ok(Some(place)),
                Plan::Start(limit) => limit,
                Plan::AwaitStart(settled) => {
                    this.await_change(|main| main.starts_settled != settled);
                    continue;
                }
                Plan::Full(_) if this.clear_cancelled(false) => continue,
                Plan::Full(Some(limit)) => limit,
                Plan::Full(None) => {
                    step("PlanFull");
                    return Ok(None);
                }
                Plan::Refuse(reason) => {
                    step("PlanRefuse");
                    let cause = attempt.failure.take_if(|_| reason == Reason::SpawnFailed);
                    return Err(cause.unwrap_or(reason.into()));
                }
            };
            step("PlanStart");
            match Self::add_worker(this, limit, true) {
                Ok(Some(worker)) => return Ok(Some(Place::Worker(worker))),
                Ok(None) => {}
                Err(refusal) => attempt.failure = Some(refusal),
            }
        }
    }

    fn plan(&self, main: &mut Main<J>, start_failed: bool) -> Plan<'_, J> {
        let ctl = self.ctl.load();
        if !ctl.is_running() {
            return Plan::Refuse(Reason::ShutDown);
        }
        let in_factory = ctl.count() > main.live && main.is_in_factory(self.platform().thread_id());
        let may_start = |limit| ctl.count() < limit && !start_failed && !in_factory;
        if may_start(main.settings.core_size) {
            return Plan::Start(main.settings.core_size);
        }
        // Only past an empty queue, or this task would overtake (G13).
        if self.fixed.hands_off()
            && self.queue.is_empty()
            && let Some(worker) = main.idle.pop()
        {
            main.handed_off = main.handed_off.wrapping_add(1);
            self.patience.note_away(true);
            main.step("PlanHandOff");
            return Plan::Fill(Place::Worker(worker));
        }
        let (target, max) = (self.target(main), main.settings.max_size);
        if may_start(target) {
            return Plan::Start(target);
        }
        // Only a live worker is bound to look at the queue. A reservation may back out (G5, G10).
        if main.live == 0 {
            if in_factory {
                return Plan::Refuse(Reason::WouldDeadlock);
            } else if ctl.count() == 0 {
                return Plan::Refuse(Reason::SpawnFailed);
            } else if self.fixed.capacity != Some(0) {
                return Plan::AwaitStart(main.starts_settled);
            }
        }
        match self.queue.claim_past_guard() {
            Ok(claim) => {
                step("PlanQueue");
                Plan::Fill(Place::Slot(claim))
            }
            Err(ClaimError::OutOfMemory) => Plan::Refuse(Reason::OutOfMemory),
            Err(_) => {
                main.is_start_wanted |= !start_failed && main.live < max && ctl.count() >= max;
                Plan::Full(may_start(max).then_some(max))
            }
        }
    }

    /// Waits until a start has come as far as `is_over` says, or the pool is shut down.
    pub(super) fn await_change(&self, is_over: impl Fn(&mut Main<J>) -> bool) {
        let is_over = |main: &mut Main<J>| is_over(main) || !self.ctl.load().is_running();
        self.changes.wait(Deadline::NEVER, || self.main.with(is_over).then_some(()));
    }

    /// Frees the place at the head of the queue, if its task has been cancelled.
    pub(super) fn clear_cancelled(&self, listen: bool) -> bool {
        let Some(husk) = self.queue.pop_cancelled(listen) else { return false };
        step("ClearCancelled");
        drop(husk);
        self.tally.cancelled.add(1);
        self.try_terminate();
        true
    }
}
