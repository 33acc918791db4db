//! The locks that the quick paths do without. A slow path would give the same results.

use crate::support::*;
use tidypool::{Policy, Queue, Reason};

#[test]
fn a_busy_pool_queues_a_task_without_a_lock() {
    sim::run(|| {
        let pool = tiny(Policy::Abort);
        let gate = occupy(&pool, 1);
        assert_eq!(sim::locks_taken_by(|| pool.execute(|| ()).unwrap()), 0);
        gate.open();
    });
}

#[test]
fn a_full_pool_refuses_a_task_without_a_lock() {
    sim::run(|| {
        let (pool, gate, _queued) = saturated(Policy::Abort);
        let refuse = || assert_eq!(pool.execute(|| ()).unwrap_err().reason(), Reason::Full);
        assert_eq!(sim::locks_taken_by(refuse), 0);
        gate.open();
    });
}

#[test]
fn a_worker_goes_from_one_queued_task_to_the_next_without_a_lock() {
    sim::run(|| {
        let (pool, log) =
            (builder().max_size(1).queue(Queue::bounded(4)).build().unwrap(), Log::new());
        let gate = occupy(&pool, 1);
        let count = || {
            let log = log.clone();
            move || log.push(sim::locks_taken())
        };
        pool.execute(count()).unwrap();
        let handle = pool.submit(count()).unwrap();
        pool.execute(count()).unwrap();
        gate.open();
        handle.join().unwrap();
        sim::settle();
        let counts = log.take();
        assert_eq!(counts, [counts[0]; 3]);
    });
}
