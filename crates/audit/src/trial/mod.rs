//! One pool, from `build` to its drop, and everything that a scenario does with it.
//!
//! No wait here has a time limit. The watchdog in `child` notices one that cannot end. A trial is
//! leaked, since the pool's threads may outlive it; its process ends with the scenario.

mod calls;
mod log;
mod staging;

use crate::audit::Subject;
use crate::check::Violation;
use crate::history::{Answer, Call, NEVER, Span, ThreadId};
use crate::{Ability, Adapter, Guarantee, Queue, Setup, Task, wire};
use log::Log;
use staging::Gate;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

pub struct Trial {
    pub log: Log,
    pub seed: u64,
    /// The one thread that wakes by itself.
    pub watchdog: ThreadId,
    pub setup: OnceLock<Setup>,
    /// What a scenario saw that is not in the history.
    pub observed: OnceLock<Violation>,
    pub spawns_fail: AtomicBool,
    pub hook_reenters: AtomicBool,
    subject: &'static Subject,
    is_race: bool,
    rng: Mutex<fastrand::Rng>,
    pool: Mutex<Option<Arc<dyn Adapter>>>,
    tasks: AtomicUsize,
    gates: Mutex<Vec<&'static Gate>>,
    asides: Mutex<Vec<JoinHandle<()>>>,
}

impl Trial {
    pub fn new(
        subject: &'static Subject,
        seed: u64,
        is_race: bool,
        watchdog: ThreadId,
        trace: bool,
    ) -> &'static Self {
        Box::leak(Box::new(Self {
            log: Log::new(trace),
            seed,
            watchdog,
            setup: OnceLock::new(),
            observed: OnceLock::new(),
            spawns_fail: AtomicBool::new(false),
            hook_reenters: AtomicBool::new(false),
            subject,
            is_race,
            rng: Mutex::new(fastrand::Rng::with_seed(seed)),
            pool: Mutex::default(),
            tasks: AtomicUsize::new(0),
            gates: Mutex::default(),
            asides: Mutex::default(),
        }))
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.subject.abilities.contains(&ability)
    }

    pub fn pick(&self, range: RangeInclusive<usize>) -> usize {
        self.rng.lock().unwrap().usize(range)
    }

    pub fn one_in(&self, chances: usize) -> bool {
        self.pick(1..=chances) == 1
    }

    /// The settings of a pool of fixed size with no bound.
    pub fn fixed(&'static self, workers: usize) -> Setup {
        Setup {
            name: &self.subject.name,
            max_size: workers,
            core_size: workers,
            keep_alive: Duration::from_secs(3600),
            queue: Queue::Unbounded,
            trial: self,
        }
    }

    /// Builds the pool. `None` skips the trial.
    pub fn build(&self, setup: Setup) -> Option<Setup> {
        let pool = catch_unwind(AssertUnwindSafe(|| (self.subject.build)(&setup)));
        let pool = pool.unwrap_or_else(|_| {
            let settings = crate::check::describe(&setup);
            wire::give_up(format!("`build` panicked for {settings}; return `None` to skip those"))
        });
        *self.pool.lock().unwrap() = Some(pool?);
        Some(*self.setup.get_or_init(|| setup))
    }

    pub fn task(&'static self, body: impl Fn() + Sync + 'static) -> Task {
        Task::new(self, 1 + self.tasks.fetch_add(1, SeqCst), body)
    }

    /// A task that ends at once, or in a race after a short while.
    pub fn quick(&'static self) -> Task {
        self.task(|| self.jitter())
    }

    pub fn observe(&self, guarantee: Guarantee, claim: String, proof: Vec<Span>) {
        self.observed.get_or_init(|| Violation { guarantee, claim, proof });
    }

    /// Lets everything run to its end, and leaves the pool as it is.
    pub fn drain(&self) {
        self.gates.lock().unwrap().iter().for_each(|gate| gate.open());
        let asides = std::mem::take(&mut *self.asides.lock().unwrap());
        asides.into_iter().for_each(|aside| aside.join().expect("a scenario does not panic"));
        self.expect(Guarantee::G2, "every task to be dropped", || {
            self.log.wait(|spans| {
                let is_drop = |it: &&Span| matches!(it.call, Call::Destroy(_)) && it.end != NEVER;
                spans.iter().filter(is_drop).count() >= self.tasks.load(SeqCst)
            });
        });
    }

    /// Drains the pool, ends it in the gentlest way that it has, and drops it.
    pub fn finish(&self) {
        self.drain();
        if self.pool.lock().unwrap().is_some() {
            if self.close() {
                self.await_termination();
                self.state();
            }
            self.drop_pool();
        }
    }

    /// Runs `wait`. If it never ends, that counts against `guarantee`.
    pub fn expect(&self, guarantee: Guarantee, what: &'static str, wait: impl FnOnce()) {
        self.log.record(Call::Await(guarantee, what), || {
            wait();
            Answer::Done
        });
    }
}
