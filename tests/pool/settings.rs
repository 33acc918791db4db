//! Reading the settings, and changing them while the pool runs. `workers` has the sizes.

use crate::support::*;
use std::sync::Arc;
use tidypool::{BuildError, Growth, Policy, Pool, Queue, Reason};

/// Three workers, of which one is core, that have just fallen idle.
fn three_idle() -> Pool {
    let pool = builder().core_size(1).max_size(3).growth(Growth::Eager).build().unwrap();
    occupy(&pool, 3).open();
    sim::settle();
    pool
}

fn size_after(pool: &Pool, seconds: u64) -> usize {
    sim::advance(secs(seconds));
    pool.stats().pool_size
}

#[test]
fn the_getters_give_the_defaults() {
    let pool = Pool::builder().build().unwrap();
    assert_eq!((pool.keep_alive(), pool.core_timeout()), (secs(60), false));
    assert_eq!((pool.queue_capacity(), pool.growth()), (Some(1024), Growth::QueueFirst));
    assert_eq!((pool.thread_name(), pool.stack_size()), ("tidypool", None));
    assert!(matches!(pool.policy(), Policy::Abort));
}

#[test]
fn the_getters_give_what_was_built_and_then_what_was_set() {
    let pool = Pool::builder().core_size(2).max_size(3).keep_alive(secs(4)).core_timeout(true);
    let pool = pool.queue(Queue::unbounded()).growth(Growth::Eager).policy(Policy::Discard);
    let pool = pool.spin(5).thread_name("io").stack_size(1 << 20).build().unwrap();
    assert_eq!((pool.queue_capacity(), pool.growth(), pool.spin()), (None, Growth::Eager, 5));
    assert_eq!((pool.thread_name(), pool.stack_size()), ("io", Some(1 << 20)));
    let live = || (pool.core_size(), pool.max_size(), pool.keep_alive(), pool.core_timeout());
    assert_eq!(live(), (2, 3, secs(4), true));
    assert!(matches!(pool.policy(), Policy::Discard));

    pool.resize(6, 7).unwrap();
    pool.set_keep_alive(secs(8)).unwrap();
    pool.set_core_timeout(false).unwrap();
    pool.set_policy(Policy::Block).unwrap();
    assert_eq!(live(), (6, 7, secs(8), false));
    assert!(matches!(pool.policy(), Policy::Block));
}

#[test]
fn sleepers_obey_a_new_keep_alive_and_count_the_time_already_idle() {
    for (keep_alive, time_left) in [(5, 0), (30, 20), (100, 90)] {
        sim::run(move || {
            let pool = three_idle();
            assert_eq!(size_after(&pool, 10), 3);
            pool.set_keep_alive(secs(keep_alive)).unwrap();
            if time_left > 0 {
                assert_eq!(size_after(&pool, time_left - 1), 3);
            }
            assert_eq!(size_after(&pool, time_left.min(1)), 1);
        });
    }
}

#[test]
fn sleepers_obey_core_time_out_when_it_is_turned_on_and_off() {
    sim::run(|| {
        let pool = three_idle();
        pool.set_core_timeout(true).unwrap();
        assert_eq!(size_after(&pool, 59), 3);
        pool.set_core_timeout(false).unwrap();
        assert_eq!(size_after(&pool, 1000), 1);
        pool.set_core_timeout(true).unwrap();
        assert_eq!(size_after(&pool, 0), 0);
    });
}

#[test]
fn a_new_policy_applies_to_the_next_submission_and_not_to_a_blocked_one() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::Block);
        let (early, late) = (pool.spawner(), pool.spawner());
        let submitter = sim::spawn(move || early.submit(|| 7).unwrap());
        assert!(submitter.is_blocked());
        pool.set_policy(Policy::Abort).unwrap();
        assert_eq!(late.execute(|| ()).unwrap_err().reason(), Reason::Full);
        assert!(submitter.is_blocked());
        gate.open();
        assert_eq!(submitter.join().join().unwrap(), 7);
    });
}

#[test]
fn a_policy_that_cannot_work_is_refused_and_the_old_one_stays() {
    let pool = Pool::cached().unwrap();
    assert_eq!(pool.set_policy(Policy::DiscardOldest), Err(BuildError::NothingToDiscard));
    assert!(matches!(pool.policy(), Policy::Abort));
}

#[test]
fn a_policy_may_replace_itself_and_its_destructor_may_call_the_pool() {
    sim::run(|| {
        let ((pool, gate, _), log) = (saturated(Policy::Abort), Log::new());
        let pool = Arc::new(pool);
        let (own, in_destructor, events) = (pool.clone(), pool.clone(), log.clone());
        let capture = Log::new();
        capture.push(OnDrop::new(move || events.push(in_destructor.stats().queued)));
        let once = Policy::custom(move |_| {
            let _keep = &capture;
            own.set_policy(Policy::Abort).unwrap();
            Policy::Discard
        });
        pool.set_policy(once).unwrap();
        assert_eq!([(); 2].map(|()| pool.execute(|| ()).is_ok()), [true, false]);
        assert_eq!(log.take(), [1]);
        gate.open();
    });
}
