//! Holding tasks and threads where a scenario wants them.

use super::Trial;
use crate::history::{Answer, Call, Span, TaskId, ThreadId};
use crate::{Guarantee, Task, threads};
use std::collections::BTreeSet;
use std::sync::{Barrier, OnceLock};
use std::time::{Duration, Instant};
use std::{hint, thread};

/// Tasks wait here until it is opened, by the scenario or at the end of the trial.
#[derive(Default)]
pub struct Gate(OnceLock<()>);

impl Gate {
    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }

    pub fn wait(&self) {
        self.0.wait();
    }
}

impl Trial {
    pub fn gate(&self) -> &'static Gate {
        let gate = Box::leak(Box::default());
        self.gates.lock().unwrap().push(gate);
        gate
    }

    pub fn held(&'static self, gate: &'static Gate) -> Task {
        self.task(|| gate.wait())
    }

    /// Gives `workers` workers a task each, one after another, and holds them at the gate.
    pub fn occupy(&'static self, workers: usize) -> &'static Gate {
        let gate = self.gate();
        (0..workers).for_each(|_| self.await_start(self.execute(self.held(gate))));
        gate
    }

    /// Executes `count` quick tasks.
    pub fn offer(&'static self, count: usize) {
        (0..count).for_each(|_| _ = self.execute(self.quick()));
    }

    /// Waits for tasks that have a free worker each.
    pub fn await_start(&self, tasks: impl IntoIterator<Item = TaskId>) {
        for task in tasks {
            // One that is dropped will never start, and the history checker will say so.
            let is_sign = |it: &Span| it.call == Call::Run(task) || it.call == Call::Destroy(task);
            self.expect(Guarantee::G5, "a task to start, with a worker to spare", || {
                self.log.wait(|spans| spans.iter().any(is_sign));
            });
        }
    }

    pub fn await_drop(&self, task: TaskId) {
        self.log.record(Call::AwaitDrop(task), || {
            self.log.wait(|spans| spans.iter().any(|it| it.call == Call::Destroy(task)));
            Answer::Done
        });
    }

    /// The threads that have run a task.
    pub fn workers(&self) -> BTreeSet<ThreadId> {
        let runs = self.log.spans().into_iter().filter(|it| matches!(it.call, Call::Run(_)));
        runs.map(|it| it.thread).filter(|&it| it != threads::current()).collect()
    }

    /// Waits until no more than `count` of the threads that have run a task are alive.
    pub fn await_exits(&self, count: usize, guarantee: Guarantee, what: &'static str) {
        let workers = self.workers();
        self.expect(guarantee, what, || {
            while workers.iter().filter(|&&it| threads::is_alive(it)).count() > count {
                thread::sleep(Duration::from_millis(1));
            }
        });
    }

    /// Starts calls that may block on a thread of their own, and lets them get as far as they can.
    pub fn aside(&self, calls: impl FnOnce() + Send + 'static) {
        self.asides.lock().unwrap().push(thread::spawn(calls));
        threads::settle();
    }

    /// Runs each on a thread of its own, all starting together.
    pub fn race(&self, racers: &[&(dyn Fn() + Sync)]) {
        let start = &Barrier::new(racers.len());
        thread::scope(|scope| {
            for racer in racers {
                scope.spawn(move || {
                    start.wait();
                    racer();
                });
            }
        });
    }

    /// In a race, spins for up to 30 µs, each order of magnitude being about as likely as the next.
    pub fn jitter(&self) {
        if self.is_race {
            let most = 1 << self.pick(5..=15);
            let end = Instant::now() + Duration::from_nanos(self.pick(0..=most) as u64);
            while Instant::now() < end {
                hint::spin_loop();
            }
        }
    }
}
