//! From RUNNING to TERMINATED.

use super::Core;
use super::ctl::RunState;
use crate::journal::step;
use crate::platform::Deadline;
use crate::settings::Hook;
use crate::sync::Release;
use crate::task::Job;

impl<J: Job> Core<J> {
    pub fn state(&self) -> RunState {
        self.ctl.load().state()
    }

    /// `target` is SHUTDOWN or STOP. The state changes first, so that a submitter who meets the guard
    /// learns why; under the lock, so that whoever holds it next finds both.
    pub fn shut_down(&self, target: RunState) {
        let is_first = self.main.with(|main| {
            let is_first = self.ctl.load().is_running();
            self.ctl.advance_run_state(target);
            if is_first {
                main.holds = main.holds.wrapping_add(1);
                main.hook_thread = Some(self.platform().thread_id());
            }
            main.step("AdvanceRunState");
            self.update_guard(main);
            step("Close");
            if target == RunState::Stop {
                main.interrupt_workers();
                // Pairs with the load in `was_stopped`.
                self.stopped.store(1, Release);
            }
            self.queue.room.wake_all();
            self.changes.wake_all();
            is_first
        });
        if target == RunState::Stop {
            self.host.ring();
        }
        if is_first {
            self.announce("pool shut down", &self.fixed.hooks.on_shutdown);
            self.main.with(|main| {
                (main.holds, main.hook_thread) = (main.holds.wrapping_sub(1), None);
                main.step("OnShutdown");
            });
        }
        self.try_terminate();
    }

    /// Called after anything that may let the pool end (G10).
    #[inline]
    pub(super) fn try_terminate(&self) {
        let seen = self.ctl.load();
        step("TryTerminate");
        match seen.state() {
            RunState::Shutdown if !self.queue.is_guarded_and_empty() => return step("NotDrained"),
            RunState::Shutdown | RunState::Stop => {}
            _ => return,
        }
        if seen.count() > 0 {
            // This worker leaves and calls here in turn, which passes the signal on.
            self.main.with(|main| main.idle.last().map_or((), |it| it.interrupt_if_idle()));
            return step("SignalOne");
        }
        let is_tidier = self.main.with(|main| {
            let won = main.holds == 0 && self.ctl.tidy(seen);
            step("Tidy");
            if won {
                main.hook_thread = Some(self.platform().thread_id());
            }
            won
        });
        if is_tidier {
            self.announce("pool terminated", &self.fixed.hooks.on_terminated);
            self.main.with(|main| {
                main.hook_thread = None;
                self.ctl.advance_run_state(RunState::Terminated);
                step("Terminated");
                self.changes.wake_all();
            });
        }
    }

    pub(super) fn announce(&self, event: &'static str, hook: &Option<Hook>) {
        crate::trace::event(&self.host, &self.fixed.thread_name, event);
        if let Some(hook) = hook {
            self.host.contain(hook);
        }
    }

    /// Whether the pool may be waiting for the calling thread, which must then not wait for the pool.
    pub fn is_inside(&self) -> bool {
        let me = self.platform().thread_id();
        self.main.with(|main| {
            main.phase_of(me).is_some() || main.is_in_factory(me) || main.hook_thread == Some(me)
        }) || self.host.is_in_callback()
    }

    pub fn await_termination(&self, deadline: Deadline) -> bool {
        let has_ended = || self.main.with(|_| self.state() == RunState::Terminated).then_some(());
        self.changes.wait(deadline, has_ended).is_some()
    }
}
