//! One pool's life under strict priorities.
//!
//! Busy threads are nearly always inside the pool, and the others wake on timers to preempt them there.
//! Each has a fixed amount to do, so starving a lower priority only delays the end.

use super::{DIRECTOR, POSIX, set_priority};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;
use tidypool::platform::{Platform, Scheduling};
use tidypool::{Builder, Canceller, Growth, Policy, Pool, Queue, Reason, Rejected};

/// A number below `limit` that depends only on `key`, so a round's number names its settings.
fn draw(key: impl Hash, limit: usize) -> usize {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish() as usize % limit
}

fn priority(key: impl Hash) -> u8 {
    1 + draw(key, usize::from(DIRECTOR) - 1) as u8
}

fn build(round: usize) -> Pool {
    let queues = [Queue::bounded(2), Queue::bounded(64), Queue::unbounded(), Queue::handoff()];
    let queue = queues[round % queues.len()];
    let is_eager = queue == Queue::unbounded() || draw((round, "growth"), 2) == 0;
    let briefly = Policy::BlockFor(Duration::from_micros(50));
    let policies = [Policy::Abort, Policy::Block, briefly, Policy::CallerRuns];
    let builder = Builder::on(&POSIX)
        .core_size(2)
        .max_size(3)
        .keep_alive(Duration::from_micros(200))
        .queue(queue)
        .growth(if is_eager { Growth::Eager } else { Growth::QueueFirst })
        .policy(policies[draw((round, "policy"), policies.len())].clone())
        .spin([0, 100][draw((round, "spin"), 2)])
        // Workers inherit the core.
        .thread_factory(move |start| {
            POSIX.scheduling(Scheduling::Fifo(priority((round, start.number())))).spawn(start)
        });
    builder.build().unwrap()
}

static RAN: AtomicUsize = AtomicUsize::new(0);

fn task() {
    RAN.fetch_add(1, Relaxed);
}

struct Round {
    pool: Pool,
    accepted: AtomicUsize,
    cancelled: AtomicUsize,
    latest: Mutex<Option<Canceller<()>>>,
}

impl Round {
    fn count<T, F>(&self, outcome: Result<T, Rejected<F>>) -> Option<T> {
        match &outcome {
            Ok(_) => _ = self.accepted.fetch_add(1, Relaxed),
            Err(refusal) => assert!(matches!(refusal.reason(), Reason::Full | Reason::TimedOut)),
        }
        outcome.ok()
    }

    fn execute(&self, _: usize) {
        self.count(self.pool.execute(task));
    }

    fn submit(&self, step: usize) {
        let Some(handle) = self.count(self.pool.submit(task)) else { return };
        *self.latest.lock().unwrap() = Some(handle.canceller());
        if step.is_multiple_of(8) {
            _ = handle.join();
        }
    }

    fn cancel(&self, step: usize) {
        let latest = self.latest.lock().unwrap().take();
        self.cancelled.fetch_add(latest.is_some_and(|it| it.cancel()).into(), Relaxed);
        match step % 8 {
            0 => _ = self.pool.purge(),
            1 => self.pool.resize(step / 8 % 3, 3).unwrap(),
            _ => {}
        }
    }

    fn scope(&self, _: usize) {
        self.pool.scope(|scope| (0..2).for_each(|_| _ = self.count(scope.spawn(task)))).unwrap();
    }
}

/// Returns how many tasks were accepted.
pub fn play(number: usize) -> usize {
    type Act = fn(&Round, usize);
    const BUSY: [(Act, usize); 2] = [(Round::execute, 5000), (Round::submit, 2000)];
    const TIMED: [Act; 5] =
        [Round::execute, Round::submit, Round::cancel, Round::cancel, Round::scope];

    let (accepted, cancelled, latest) = Default::default();
    let round = &Round { pool: build(number), accepted, cancelled, latest };
    thread::scope(|scope| {
        for (actor, (act, steps)) in BUSY.into_iter().enumerate() {
            scope.spawn(move || {
                set_priority(priority((number, "busy", actor)).div_ceil(2));
                (0..steps).for_each(|step| act(round, step));
            });
        }
        for (actor, act) in TIMED.into_iter().enumerate() {
            scope.spawn(move || {
                set_priority(priority((number, "timed", actor)));
                for step in 0..100 {
                    thread::sleep(Duration::from_micros(draw((number, actor, step), 200) as u64));
                    (0..4).for_each(|_| act(round, step));
                }
            });
        }
    });
    let handed_back = match draw((number, "end"), 2) {
        0 => round.pool.close(Duration::MAX).count(),
        _ => round.pool.shutdown_now().count(),
    };
    round.pool.wait_terminated().unwrap();
    let settled = RAN.swap(0, Relaxed) + round.cancelled.load(Relaxed) + handed_back;
    assert_eq!(settled, round.accepted.load(Relaxed), "in round {number}");
    settled
}
