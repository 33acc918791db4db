//! A worker of the small pool.

use super::faults::Fault::*;
use super::pool::{Guard, Job, Pool};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{process, thread};
use tidypool_audit::State;

impl Pool {
    pub fn work(&self) {
        let (mut inner, mut idle_since, mut is_interrupted) = (self.lock(), Instant::now(), false);
        while inner.workers <= inner.max_size {
            let queue = &mut inner.queue;
            let job = if self.has(NewestFirst) { queue.pop_back() } else { queue.pop_front() };
            let is_spare = inner.workers > inner.core_size && !self.has(NeverRetires);
            let time_left = self.setup.keep_alive.saturating_sub(idle_since.elapsed());
            if let Some(job) = job {
                let number = job.number;
                inner.running.insert(number, is_interrupted && self.has(InterruptStays));
                drop(inner);
                self.changed.notify_all();
                self.run(job);
                (inner, idle_since) = (self.lock(), Instant::now());
                is_interrupted = inner.running.remove(&number) == Some(true);
                self.changed.notify_all();
            } else if inner.state != State::Running {
                break;
            } else if is_spare && time_left.is_zero() {
                inner = self.gap_if(LastWorkerLeavesLate, inner);
                break;
            } else {
                inner = self.sleep(inner, is_spare.then_some(time_left));
            }
        }
        inner.workers -= 1;
        // A wake-up may have been meant for this worker.
        if !inner.queue.is_empty() {
            inner.wake_all();
        }
        let may_end = inner.workers == 0 || self.has(EndsBeforeTheTasks);
        self.end_if(may_end, inner);
    }

    fn run(&self, Job { number, task, outcome }: Job) {
        let run = || task.run_with(|| self.lock().running[&number]);
        let returned = catch_unwind(AssertUnwindSafe(run)).is_ok();
        if !returned && self.has(AbortsOnPanic) {
            process::abort();
        }
        _ = outcome.send(returned);
    }

    fn sleep<'a>(&'a self, inner: Guard<'a>, limit: Option<Duration>) -> Guard<'a> {
        let mut inner = self.gap_if(LostWakeUp, inner);
        if inner.state != State::Running {
            return inner;
        }
        inner.sleepers.push(thread::current());
        drop(inner);
        match if self.has(Polls) { Some(Duration::from_millis(1)) } else { limit } {
            Some(limit) => thread::park_timeout(limit),
            None => thread::park(),
        }
        let mut inner = self.lock();
        inner.sleepers.retain(|it| it.id() != thread::current().id());
        inner
    }
}
