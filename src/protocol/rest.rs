//! A worker with nothing to do: the one place that decides whether it sleeps or leaves.

use super::ctl::RunState;
use super::worker::{Next, Shift};
use super::{Call, Core, Main, Phase};
use crate::journal::step;
use crate::memory::extend_reserved;
use crate::platform::{Deadline, spin};
use crate::queue::Watch;
use crate::task::{Completion, Job};
use core::time::Duration;

enum Verdict {
    Sleep(Deadline),
    /// Someone has taken this worker off the idle stack, and its call is on the way.
    Called,
    Look,
    Leave,
}

impl<J: Job> Shift<'_, J> {
    /// The last task's outcome is published in the same step, so whoever has seen it finds the
    /// worker free.
    #[inline(never)]
    pub fn rest(&mut self, mut completion: Option<Completion>) -> Next<J> {
        let core = self.core;
        self.unlock();
        self.bin.empty(&core.host.returns);
        let mut has_slept = false;
        loop {
            let now = core.platform().now();
            let (verdict, published) = core.main.with(|main| {
                let verdict = self.decide(main, has_slept, now);
                let published = completion.take().map(Completion::publish);
                core.note_if_quiet(main);
                (verdict, published)
            });
            published.into_iter().for_each(|published| published.wake(&core.host));
            let deadline = match verdict {
                Verdict::Sleep(deadline) => deadline,
                Verdict::Called => return self.answer(self.await_call()),
                Verdict::Look => {
                    let mut hand = None;
                    self.take(&mut hand);
                    return hand.map_or(Next::GetTask, Next::Run);
                }
                Verdict::Leave => return Next::Leave,
            };
            match self.sleep(deadline, has_slept) {
                Some(call) => return self.answer(call),
                None => has_slept = true,
            }
        }
    }

    /// `None` after an interrupt or at the deadline.
    fn sleep(&mut self, deadline: Deadline, has_slept: bool) -> Option<Call<J>> {
        let (core, worker) = (self.core, self.worker);
        let poll = || match worker.mailbox.take() {
            None if worker.lock.take_interrupt() => {
                step("TakeInterrupt");
                Some(None)
            }
            None => None,
            call => Some(call),
        };
        // Any other worker has just spun on the queue.
        if core.fixed.hands_off() && !has_slept && self.thrift.should_spin() {
            let found = spin(core.platform(), core.fixed.spin, poll);
            self.thrift.record(found.is_some());
            if let Some(call) = found {
                return call;
            }
        }
        deadline.wait(core.platform(), 0, poll).unwrap_or_else(|| {
            step("TimeOut");
            None
        })
    }

    fn decide(&mut self, main: &mut Main<J>, has_slept: bool, now: Duration) -> Verdict {
        let (core, number) = (self.core, self.worker.number);
        if has_slept && !main.idle.iter().any(|idle| idle.number == number) {
            step("RestCalled");
            return Verdict::Called;
        }
        if core::mem::take(&mut self.is_awaited)
            && let Some(member) = main.member(number)
        {
            member.has_rested = true;
            core.changes.wake_all();
        }
        let idle_since = *self.idle_since.get_or_insert(now);
        let deadline = match main.settings.core_timeout || main.live > main.settings.core_size {
            true => Deadline::at(idle_since, main.settings.keep_alive),
            false => Deadline::NEVER,
        };
        let state = core.ctl.load().state();
        let must_leave = main.live > main.settings.max_size
            || match state {
                // In one step, so that no task slips in as the last worker goes (G5).
                RunState::Running => deadline.has_passed(now) && core.queue.guard_if_empty(),
                RunState::Shutdown => core.queue.is_empty(),
                _ => true,
            };
        if !must_leave && state == RunState::Running && core.queue.sleep_if_empty(&mut self.watch) {
            if !has_slept {
                extend_reserved(&mut main.idle, [self.worker.clone()]);
                if core.fixed.hands_off() {
                    core.patience.note_away(false);
                    core.queue.room.wake_first();
                }
            }
            main.step("RestSleep");
            return Verdict::Sleep(deadline);
        }
        if has_slept {
            main.idle.retain(|idle| idle.number != number);
        }
        main.step(if must_leave { "RestLeave" } else { "RestLook" });
        if must_leave { self.leave(main) } else { Verdict::Look }
    }

    fn leave(&self, main: &mut Main<J>) -> Verdict {
        if let Some(member) = main.member(self.worker.number) {
            member.phase = Phase::Left;
        }
        self.core.tally.absorb(&self.worker.tally);
        main.live = main.live.wrapping_sub(1);
        main.holds = main.holds.wrapping_add(1);
        self.core.ctl.release();
        self.core.update_guard(main);
        main.step("Leave");
        // The first may now start a worker, and any may be the last worker's own task.
        self.core.queue.room.wake_all();
        Verdict::Leave
    }

    pub fn await_call(&self) -> Call<J> {
        loop {
            match self.worker.mailbox.take() {
                Some(call) => return call,
                None => self.core.platform().park(None),
            }
        }
    }

    pub fn answer(&mut self, call: Call<J>) -> Next<J> {
        step("AwaitCall");
        match call {
            Call::Run(job) => Next::Run(job),
            Call::Look(watch) => {
                self.watch = Some(watch);
                Next::GetTask
            }
            Call::Rest | Call::Abandon => {
                self.is_awaited = true;
                Next::Rest
            }
        }
    }
}

impl<J: Job> Core<J> {
    #[inline(never)]
    pub(super) fn release_watch(&self, watch: Watch) {
        if let Some(watch) = self.queue.release(watch) {
            self.wake_next(watch);
        }
        // A shutdown that found the queue not yet empty left the sleepers to the watcher.
        self.try_terminate();
    }

    /// Gives the watch to the most recently idle worker, so that the others can expire (G16).
    #[cold]
    pub(super) fn wake_next(&self, watch: Watch) {
        let called = self.main.with(|main| match main.idle.pop() {
            Some(worker) => {
                main.step("WakeNext");
                Some((worker, watch))
            }
            None => {
                self.queue.note_no_sleepers(watch);
                None
            }
        });
        if let Some((worker, watch)) = called {
            worker.mailbox.send(Call::Look(watch));
        }
    }

    /// Nothing is queued, running or unpublished. With no worker, what is queued is handed back.
    fn is_quiet(&self, main: &Main<J>) -> bool {
        main.idle.len() == main.live && (main.live == 0 || self.queue.is_empty())
    }

    fn note_if_quiet(&self, main: &mut Main<J>) {
        if !self.quiet.is_empty() && self.is_quiet(main) {
            main.quiet_moments = main.quiet_moments.wrapping_add(1);
            self.quiet.wake_all();
        }
    }

    /// Returns after any quiet moment, even if new tasks have come since.
    pub fn wait_idle(&self) {
        let mut first_seen = None;
        let mut was_quiet = |main: &mut Main<J>| {
            *first_seen.get_or_insert(main.quiet_moments) != main.quiet_moments
                || self.is_quiet(main)
        };
        self.quiet.wait(Deadline::NEVER, || self.main.with(&mut was_quiet).then_some(()));
    }
}
