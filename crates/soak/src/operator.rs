//! What is done to the pool as a whole while tasks flow.

use crate::events::{Event, note};
use crate::plan::{self, MOST_WORKERS, Plan, Shutdown};
use crate::task::Doing;
use fastrand::Rng;
use std::time::Duration;
use tidypool::{Drain, Pool, Task};

pub fn meddle(pool: &Pool, plan: &Plan, rng: &mut Rng) {
    let valid = "every setting is valid";
    match rng.u32(..12) {
        0..3 => {
            let (core_size, max_size) = plan::sizes(rng, plan.queue, plan.growth);
            pool.resize(core_size, max_size).expect(valid);
            note(Event::Resized);
        }
        3 => pool.set_keep_alive(plan::keep_alive(rng)).expect(valid),
        4 => pool.set_core_timeout(rng.bool()).expect(valid),
        5 if plan.changes_policy => pool.set_policy(plan::policy(rng, plan.queue)).expect(valid),
        6 => assert!(pool.prestart_core_worker().is_ok() || plan.spawn_failures > 0),
        7 | 8 if plan.purges => (0..pool.purge()).for_each(|_| note(Event::Purged)),
        // Dropping a drain takes the rest too, which would cut a flood short.
        9 if pool.stats().queued < 100 => take_back_all(rng, || pool.drain()),
        10 => pool.wait_idle().expect("this is not a worker"),
        _ => {
            let stats = pool.stats();
            assert!(stats.largest_pool_size <= MOST_WORKERS, "too many workers (G4): {stats}");
        }
    }
}

pub fn shut_down(pool: &Pool, how: Shutdown, rng: &mut Rng) {
    let grace = Duration::from_micros(rng.u64(..200));
    let mut stop = |stop: &dyn Fn() -> Drain| {
        note(Event::ShutdownNow);
        take_back_all(rng, stop);
    };
    match how {
        Shutdown::Gentle => pool.shutdown(),
        Shutdown::Now => stop(&|| pool.shutdown_now()),
        Shutdown::Close => stop(&|| pool.close(grace)),
    }
}

fn take_back_all(rng: &mut Rng, drain: impl FnOnce() -> Drain) {
    note(Event::Drained);
    let mut drain = drain();
    drain.by_ref().take(rng.usize(..8)).for_each(|task| take_back(task, rng));
    Doing::TakingBack.during(|| drop(drain));
}

pub fn take_back(task: Task, rng: &mut Rng) {
    Doing::TakingBack.catching(|| if rng.bool() { task.run() } else { drop(task) });
}
