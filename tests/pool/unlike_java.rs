//! One test for each way in which Java's `ThreadPoolExecutor` is not followed.

use crate::support::*;
use std::error::Error;
use tidypool::platform::Platform;
use tidypool::{BuildError, Growth, Policy, Pool, Queue, Reason};

#[test]
fn no_task_is_accepted_on_the_strength_of_a_reservation() {
    for start_fails in [false, true] {
        sim::run(move || {
            let (in_factory, probe) = (Gate::default(), Probe::default());
            let gate = in_factory.clone();
            let pool = builder().max_size(1).thread_factory(move |start| {
                gate.wait();
                sim::Sim.spawn(start)
            });
            let pool = pool.build().unwrap();
            sim::fail_spawns(start_fails);
            let [a, b] = [(); 2].map(|()| {
                let (spawner, task) = (pool.spawner(), probe.task());
                let submitter = sim::spawn(move || spawner.execute(task).is_ok());
                assert!(submitter.is_blocked());
                submitter
            });
            pool.shutdown();
            assert!(!b.join());
            in_factory.open();
            let accepted = usize::from(a.join());
            assert!(pool.await_termination(secs(1)));
            assert_eq!(probe.runs_and_drops(), (accepted, 2));
        });
    }
}

#[test]
fn a_failed_start_with_no_worker_gives_the_task_back_with_the_cause() {
    sim::run(|| {
        let pool = tiny(Policy::Discard);
        sim::fail_spawns(true);
        let rejected = pool.submit(|| 7).unwrap_err();
        assert_eq!(rejected.reason(), Reason::SpawnFailed);
        assert_eq!(rejected.source().unwrap().to_string(), "no more threads");
        sim::fail_spawns(false);
        assert_eq!(pool.submit(rejected.into_task()).unwrap().join().unwrap(), 7);
    });
}

#[test]
fn the_handle_of_a_drained_task_resolves_whatever_becomes_of_it() {
    sim::run(|| {
        let (pool, other) = (fixed(1), fixed(1));
        let gate = occupy(&pool, 1);
        let handles = [0, 1, 2, 3].map(|n| pool.submit(move || n).unwrap());
        let mut drain = pool.shutdown_now();
        assert!(!handles[0].is_finished());
        drain.next().unwrap().run();
        other.execute_job(drain.next().unwrap()).unwrap();
        drop(drain.next());
        drop(drain);
        assert_eq!(handles.map(|it| it.join().ok()), [Some(0), Some(1), None, None]);
        gate.open();
    });
}

#[test]
fn discard_oldest_with_a_handoff_is_refused() {
    let pool = Pool::builder().queue(Queue::handoff()).policy(Policy::DiscardOldest).build();
    assert_eq!(pool.unwrap_err(), BuildError::NothingToDiscard);
    sim::run(|| {
        let pool = builder().max_size(1).queue(Queue::handoff());
        let pool = pool.policy(Policy::custom(|_| Policy::DiscardOldest)).build().unwrap();
        let gate = occupy(&pool, 1);
        assert_eq!(pool.execute(|| ()).unwrap_err().reason(), Reason::Full);
        gate.open();
    });
}

#[test]
fn a_cancelled_task_gives_up_its_place_at_the_head() {
    sim::run(|| {
        let (pool, gate, queued) = saturated(Policy::Abort);
        assert!(queued.cancel());
        pool.execute(|| ()).unwrap();
        assert_eq!((pool.stats().queued, pool.stats().cancelled), (1, 1));
        gate.open();
    });
}

#[test]
fn remove_and_purge_free_a_place_anywhere() {
    sim::run(|| {
        let pool = builder().max_size(1).queue(Queue::bounded(3)).build().unwrap();
        let (gate, probe) = (occupy(&pool, 1), Probe::default());
        let [_, middle, last] = [(); 3].map(|()| pool.submit(probe.task()).unwrap());
        let offer_two = || [(); 2].map(|()| pool.execute(|| ()).is_ok());
        assert!(middle.cancel());
        assert_eq!((probe.runs_and_drops(), offer_two()), ((0, 1), [false, false]));
        assert_eq!((pool.purge(), offer_two()), (1, [true, false]));
        assert_eq!((pool.remove(&last).is_some(), offer_two()), (true, [true, false]));
        gate.open();
    });
}

#[test]
fn a_trickle_keeps_one_worker_alive() {
    for queue in [Queue::handoff(), Queue::bounded(1)] {
        sim::run(move || {
            let pool = builder().core_size(0).max_size(4).queue(queue).keep_alive(secs(10));
            let pool = pool.build().unwrap();
            occupy(&pool, 4 + pool.stats().room.unwrap()).open();
            for _ in 0..10 {
                sim::advance(secs(1));
                pool.execute(|| ()).unwrap();
            }
            assert_eq!((pool.stats().largest_pool_size, pool.stats().pool_size), (4, 1));
        });
    }
}

#[test]
fn a_max_size_that_would_be_ignored_is_refused_with_both_cures() {
    let unbounded =
        |core, max| Pool::builder().core_size(core).max_size(max).queue(Queue::unbounded());
    let message = unbounded(2, 3).build().unwrap_err().to_string();
    let phrases = ["max_size is 3", "past 2", "Queue::bounded", "Growth::Eager"];
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
    assert!(unbounded(2, 3).growth(Growth::Eager).build().is_ok());
    assert!(unbounded(0, 1).build().is_ok());
}

#[test]
fn a_worker_is_free_before_its_handle_resolves() {
    sim::run(|| {
        let pool = builder().max_size(1).queue(Queue::handoff()).build().unwrap();
        (0..50).for_each(|n| assert_eq!(pool.submit(move || n).unwrap().join().unwrap(), n));
    });
}

#[test]
fn one_worker_keeps_the_order_across_panics_and_time_outs() {
    for growth in [Growth::QueueFirst, Growth::Eager] {
        sim::run(move || {
            let pool = builder().core_size(0).max_size(1).keep_alive(secs(0)).growth(growth);
            let (pool, log) = (pool.build().unwrap(), Log::new());
            for n in 0..40 {
                let record = log.task(n);
                let task = move || {
                    record();
                    explode("after each")
                };
                pool.execute(task).unwrap();
                if n % 8 == 7 {
                    pool.wait_idle().unwrap();
                }
            }
            assert_eq!(log.take(), Vec::from_iter(0..40));
        });
    }
}
