//! Workers come and go.

use super::tools::{Fate, Gate, builder, execute, poll_until, sleep};
use crate::board::{self, WAKE_UPS};
use crate::harts::WORKERS;
use alloc::sync::Arc;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use tidypool::Queue;

pub fn each_has_a_hart() {
    let (pool, gate) = (builder().build().unwrap(), Arc::new(Gate::default()));
    let handles = [(); WORKERS].map(|()| {
        let gate = gate.clone();
        let task = move || {
            gate.pass();
            board::hart()
        };
        pool.submit(task).unwrap()
    });
    gate.await_arrivals(WORKERS);
    gate.open();
    let mut harts = handles.map(|it| it.join().unwrap());
    harts.sort_unstable();
    assert_eq!(harts, [1, 2, 3]);
}

pub fn idle_harts_sleep() {
    let pool = builder().build().unwrap();
    assert_eq!(pool.prestart_core_workers().unwrap(), WORKERS);
    let before = WAKE_UPS.load(Relaxed);
    sleep(Duration::from_millis(50));
    // A few rings may have been on their way. Harts that cannot sleep wake thousands of times.
    let wake_ups = WAKE_UPS.load(Relaxed) - before;
    assert!(wake_ups < 50, "idle harts woke {wake_ups} times");
}

pub fn resizing() {
    let pool = builder().max_size(1).build().unwrap();
    pool.resize(WORKERS, WORKERS).unwrap();
    Gate::holding(&pool).open();
    pool.set_keep_alive(Duration::MAX).unwrap();
    pool.resize(1, 2).unwrap();
    poll_until(|| pool.stats().pool_size == 2);
    pool.set_keep_alive(Duration::from_millis(20)).unwrap();
    poll_until(|| pool.stats().pool_size == 1);
    assert_eq!(pool.submit(|| 6 * 7).unwrap().join().unwrap(), 42);
}

pub fn succession() {
    let exit = Arc::new(Gate::default());
    let linger = exit.clone();
    let builder = builder().queue(Queue::handoff()).on_worker_stop(move || linger.pass());
    let pool = builder.core_timeout(true).keep_alive(Duration::ZERO).build().unwrap();
    Gate::holding(&pool).open();
    exit.await_arrivals(WORKERS);

    assert_eq!(pool.stats().pool_size, 0, "every worker has left, and still has its hart");
    let record = execute(&pool);
    assert_eq!(record.fate(), Fate::Pending);
    exit.open();
    drop(pool);
    assert_eq!(record.fate(), Fate::Ran);
}
