//! Refusing a wait for room that no worker could end. `tla/Pool.tla` leaves this out.
//!
//! A thread that waits holds up its own worker, if it is one, and the worker of each task whose
//! interrupt callback it is running.

use super::admission::Attempt;
use super::{Core, Main, Phase};
use crate::task::Job;

pub(super) enum Outlook {
    /// A worker is free to make room, or another thread is starting one.
    Wait,
    /// There is now room for another worker, which this thread can start.
    Retry,
    Stuck,
}

impl<J: Job> Core<J> {
    /// Runs `wait`, which ends only when other tasks have. It holds up workers meanwhile, since
    /// those tasks may be waiting for the room that the workers would make.
    pub fn while_waiting_for_tasks<R>(&self, wait: impl FnOnce() -> R) -> R {
        let mut attempt = Attempt::default();
        self.main.with(|main| {
            if self.hold_up(main, &mut attempt) {
                self.queue.room.wake_all();
            }
        });
        let result = wait();
        if attempt.holds_up_worker {
            self.main.with(|main| self.let_go(main, &mut attempt));
        }
        result
    }

    /// Returns whether the calling thread holds up any worker.
    pub(super) fn hold_up(&self, main: &mut Main<J>, attempt: &mut Attempt) -> bool {
        attempt.holds_up_worker = self.count_hold_ups(main, 1);
        attempt.holds_up_worker
    }

    pub(super) fn let_go(&self, main: &mut Main<J>, attempt: &mut Attempt) {
        if core::mem::take(&mut attempt.holds_up_worker) {
            self.count_hold_ups(main, -1);
        }
    }

    /// It finds the same workers each time, since none can leave its task while it is held up.
    fn count_hold_ups(&self, main: &mut Main<J>, change: isize) -> bool {
        let (me, mut has_found) = (self.platform().thread_id().get(), false);
        let is_in_callback = self.host.is_in_callback();
        for member in main.members.iter_mut().filter(|member| member.phase == Phase::Live) {
            let thread = member.worker.thread_id.get();
            if thread == me || (is_in_callback && self.host.is_in_callback_for(thread)) {
                member.hold_ups = member.hold_ups.wrapping_add_signed(change);
                has_found = true;
            }
        }
        has_found
    }

    /// For a thread that holds up a worker, and has found no room.
    pub(super) fn outlook(&self, main: &mut Main<J>, attempt: &mut Attempt) -> Outlook {
        if main.members.iter().any(|it| it.phase == Phase::Live && it.hold_ups == 0) {
            // A worker that is in a joiner's waker may have the watch, so it cannot rely on that.
            main.interrupt_idle_workers();
            Outlook::Wait
        } else if main.live >= main.settings.max_size || attempt.failure.is_some() {
            // In the same step, so that of two such threads only one is refused.
            self.let_go(main, attempt);
            Outlook::Stuck
        } else if self.ctl.load().count() > main.live {
            main.is_start_relied_on = true;
            Outlook::Wait
        } else {
            Outlook::Retry
        }
    }
}
