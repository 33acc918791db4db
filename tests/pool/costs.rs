//! When threads take locks and when they spin. Other tests would see the same results either way.

use crate::support::*;
use tidypool::{Builder, Policy, Queue, Reason};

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
        let _handle = pool.submit(count()).unwrap();
        pool.execute(count()).unwrap();
        gate.open();
        pool.wait_idle().unwrap();
        let counts = log.take();
        assert_eq!(counts, [counts[0]; 3]);
    });
}

/// A spin of this length yields once, unless it ends early.
fn one_yield_a_spin(queue: Queue) -> Builder {
    builder().max_size(1).queue(queue).spin(12)
}

/// G15
#[test]
fn an_idle_worker_spins_and_then_skips_more_after_each_spin_in_vain() {
    let queues = [Queue::bounded(1), Queue::handoff()];
    for (queue, has_handle) in queues.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        sim::run(move || {
            let (pool, log) = (one_yield_a_spin(queue).build().unwrap(), Log::new());
            for spins in std::iter::repeat_n(log.clone(), 9) {
                let task = move || spins.push(sim::yields());
                if has_handle { pool.submit(task).map(drop) } else { pool.execute(task) }.unwrap();
                sim::settle();
            }
            assert_eq!(log.take(), [0, 1, 2, 2, 3, 3, 3, 3, 4]);
        });
    }
}

#[test]
fn a_worker_does_not_spin_once_the_pool_is_shut_down() {
    sim::run(|| {
        let log = Log::new();
        let yields = log.clone();
        let pool = one_yield_a_spin(Queue::bounded(1));
        let pool = pool.on_worker_stop(move || yields.push(sim::yields())).build().unwrap();
        let gate = occupy(&pool, 1);
        pool.shutdown();
        gate.open();
        drop(pool);
        assert_eq!(log.take(), [0]);
    });
}

/// G15
#[test]
fn a_blocked_submitter_spins_on_the_queue_if_there_is_one_and_then_in_the_line() {
    for (queue, room, spins) in [(Queue::bounded(1), 1, 2), (Queue::handoff(), 0, 1)] {
        sim::run(move || {
            let pool = one_yield_a_spin(queue).policy(Policy::BlockFor(secs(1))).build().unwrap();
            let gate = occupy(&pool, 1);
            (0..room).for_each(|_| pool.execute(|| ()).unwrap());
            assert_eq!(pool.execute(|| ()).unwrap_err().reason(), Reason::TimedOut);
            assert_eq!(sim::yields(), spins);
            gate.open();
        });
    }
}

const BLOCK: usize = 256;

#[test]
fn an_unbounded_queue_takes_a_few_locks_for_each_block() {
    sim::run(|| {
        let pool = builder().max_size(1).queue(Queue::unbounded()).build().unwrap();
        let (gate, before) = (occupy(&pool, 1), pool.submit(sim::locks_taken).unwrap());
        let fill = || (0..4 * BLOCK).for_each(|_| pool.execute(|| ()).unwrap());
        let by_submitter = sim::locks_taken_by(fill);
        let after = pool.submit(sim::locks_taken).unwrap();
        gate.open();
        let by_worker = after.join().unwrap() - before.join().unwrap();
        assert_eq!((by_submitter, by_worker), (4 * 3, 4));
    });
}

#[test]
fn a_submitter_yields_once_for_each_block_that_it_adds_to_a_long_queue() {
    sim::run(|| {
        let pool = builder().max_size(1).queue(Queue::unbounded()).build().unwrap();
        let gate = occupy(&pool, 1);
        let yields_so_far = |blocks| {
            (0..blocks * BLOCK).for_each(|_| pool.execute(|| ()).unwrap());
            sim::yields()
        };
        assert_eq!([9, 2].map(yields_so_far), [0, 2]);
        gate.open();
    });
}
