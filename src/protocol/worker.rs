//! A worker's life: taking tasks, running them, and leaving.

use super::{Call, Core, Worker};
use crate::journal::step;
use crate::memory::Shared;
use crate::platform::{Thrift, spin, stand_back};
use crate::queue::Watch;
use crate::sync::Relaxed;
use crate::task::{Bin, Claimed, Completion, Context, Job, Uncollected, take_ticket};
use core::time::Duration;

/// What only the worker's own thread knows.
pub(super) struct Shift<'a, J: Job> {
    pub core: &'a Core<J>,
    pub worker: &'a Shared<Worker<J>>,
    pub watch: Option<Watch>,
    /// When it first rested after its last task. A wake-up that brings no task does not reset this.
    pub idle_since: Option<Duration>,
    /// It has no first task, and `prestart` may be waiting for it to rest.
    pub is_awaited: bool,
    pub thrift: Thrift,
    pub bin: &'a Bin,
    locked: bool,
}

pub(super) enum Next<J> {
    Run(J),
    GetTask,
    Rest,
    /// Its place in `ctl` has been given up.
    Leave,
}

pub(super) fn run_worker<J: Job>(core: &Core<J>, worker: &Shared<Worker<J>>) {
    #[cfg(loom)]
    super::views::act_as(worker);
    worker.thread_id.set(core.platform().thread_id().get());
    worker.mailbox.open(core.platform().waker());
    let bin = Bin::default();
    let mut shift = Shift {
        core,
        worker,
        watch: None,
        idle_since: None,
        is_awaited: false,
        thrift: Thrift::default(),
        bin: &bin,
        locked: true,
    };
    let mut next = match shift.await_call() {
        Call::Abandon => return,
        call => shift.answer(call),
    };
    core.announce("worker started", &core.fixed.hooks.on_worker_start);
    let is_stopping = || worker.lock.is_interrupted();
    let cx = Context::new(&core.host, &is_stopping).with_bin(&bin);
    loop {
        next = match next {
            Next::Run(job) => shift.run_task(&mut Some(job), &cx),
            Next::GetTask => shift.get_task(&cx),
            Next::Rest => shift.rest(None),
            Next::Leave => break,
        };
    }
    shift.release_watch();
    core.announce("worker stopped", &core.fixed.hooks.on_worker_stop);
    core.process_worker_exit(worker);
}

impl<J: Job> Shift<'_, J> {
    /// False once the pool is stopping or may have too many workers (G4).
    #[inline]
    fn may_take(&self) -> bool {
        let ctl = self.core.ctl.load();
        let may_take = !ctl.is_stopping() && ctl.count() <= self.core.max.load(Relaxed);
        step("GetTask");
        may_take
    }

    /// Runs tasks from the queue for as long as there are any, and then spins and rests.
    fn get_task(&mut self, cx: &Context<'_>) -> Next<J> {
        let mut streak = 0_u32;
        while self.may_take() {
            let mut hand = None;
            self.take(&mut hand);
            match hand {
                Some(_) => match self.run_task(&mut hand, cx) {
                    Next::GetTask => streak = streak.saturating_add(1),
                    next => return next,
                },
                None if self.spin_for_work(streak > 1) => streak = 0,
                None => break,
            }
        }
        self.rest(None)
    }

    #[inline(always)]
    pub fn take(&self, hand: &mut Option<J>) {
        self.core.queue.pop_into(hand);
        step(if hand.is_some() { "Take" } else { "FindEmpty" });
    }

    /// Whether a worker must be on the idle stack as soon as it is free, because submitters or
    /// callers of `wait_idle` look for it there.
    #[inline]
    fn rests_at_once(&self) -> bool {
        self.core.fixed.hands_off() || !self.core.quiet.is_empty()
    }

    fn spin_for_work(&mut self, was_streaming: bool) -> bool {
        let core = self.core;
        if core.fixed.spin == 0 || self.rests_at_once() || !self.thrift.should_spin() {
            return false;
        }
        self.unlock();
        self.try_watch();
        if was_streaming {
            // Let the submitter get ahead.
            stand_back();
        }
        let poll = || match core.queue.is_empty() {
            true => (self.rests_at_once() || !core.ctl.load().is_running()).then_some(false),
            false => Some(true),
        };
        let found = spin(core.platform(), core.fixed.spin, poll);
        self.thrift.record(found.is_some());
        found.filter(|&has_work| has_work).inspect(|_| step("SpinFinds")).is_some()
    }

    fn try_watch(&mut self) {
        if self.watch.is_none() {
            self.watch = self.core.queue.try_watch();
        }
    }

    #[inline(always)]
    fn release_watch(&mut self) {
        if let Some(watch) = self.watch.take() {
            self.core.release_watch(watch);
        }
    }

    pub fn unlock(&mut self) {
        if core::mem::take(&mut self.locked) {
            self.worker.lock.unlock();
        }
        step("Unlock");
    }

    #[inline(always)]
    fn run_task(&mut self, hand: &mut Option<J>, cx: &Context<'_>) -> Next<J> {
        self.release_watch();
        if !self.locked {
            self.worker.lock.lock(&self.core.ctl);
            (self.locked, self.idle_since) = (true, None);
        }
        let completion = self.run_job(hand, cx);
        step("EndTask");
        // The worker is seen to be free before the joiner can submit again.
        let is_last = completion.is_some() && self.core.queue.is_empty();
        if is_last && self.rests_at_once() {
            return self.rest(completion);
        }
        if let Some(completion) = completion {
            if is_last {
                self.try_watch();
            }
            completion.publish().wake(&self.core.host);
        }
        Next::GetTask
    }

    /// All the user code of the task in `hand`. Whatever panics, the same thread carries on.
    #[inline(always)]
    fn run_job(&self, hand: &mut Option<J>, cx: &Context<'_>) -> Option<Completion> {
        let (host, hooks, tally) = (&self.core.host, &self.core.fixed.hooks, &self.worker.tally);
        let job = hand.as_mut()?;
        let (mut claimed, mut is_cancelled) = (None, false);
        if let Some(ticket) = take_ticket(job) {
            claimed = ticket.claim();
            is_cancelled = claimed.is_none();
        }
        step("StartTask");
        if is_cancelled {
            tally.cancelled.bump();
            return None;
        }
        if let Some(before) = &hooks.before_task {
            host.contain(|| before(job));
        }
        let outcome = host.attempt(|| match &mut claimed {
            Some(claimed) => claimed.call(cx),
            None => job.run(cx),
        });
        // Two calls, so that the usual one is compiled with no panic to move about.
        match outcome {
            Ok(()) => self.end_job(hand, claimed, None, cx),
            Err(payload) => self.end_job(hand, claimed, Some(Uncollected::new(payload, host)), cx),
        }
    }

    #[inline(always)]
    fn end_job(
        &self,
        hand: &mut Option<J>,
        claimed: Option<Claimed>,
        panic: Option<Uncollected>,
        cx: &Context<'_>,
    ) -> Option<Completion> {
        let (host, tally) = (&self.core.host, &self.worker.tally);
        if let (Some(after), Some(job)) = (&self.core.fixed.hooks.after_task, &*hand) {
            let panic = panic.as_ref().and_then(Uncollected::panic);
            host.contain(|| after(job, panic));
        }
        host.drop_job(hand.take());
        let fate = if panic.is_some() { &tally.panicked } else { &tally.completed };
        let completion = claimed.map(move |claimed| claimed.settle(panic, cx));
        fate.bump();
        completion
    }
}
