//! The user's own way of starting threads, and its ways of failing (G10).

use crate::support::*;
use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use tidypool::platform::Platform;
use tidypool::{Policy, Pool, Queue, Reason, WouldDeadlock};

#[test]
fn the_factory_is_told_the_name_the_number_and_the_stack_size() {
    sim::run(|| {
        let log = Log::new();
        let starts = log.clone();
        let pool = builder().max_size(2).thread_name("io").stack_size(1 << 20);
        let pool = pool.thread_factory(move |start| {
            starts.push((start.name().to_string(), start.number(), start.stack_size()));
            sim::Sim.spawn(start)
        });
        pool.build().unwrap().prestart_core_workers().unwrap();
        assert_eq!(log.take(), [1, 2].map(|n| (format!("io-{n}"), n, Some(1 << 20))));
    });
}

#[test]
fn a_thread_whose_factory_then_fails_ends_without_becoming_a_worker() {
    for (panics, lets_it_run) in [(false, false), (false, true), (true, false), (true, true)] {
        sim::run(move || {
            let log = Log::new();
            let pool =
                builder().on_worker_start(log.task("start")).on_worker_stop(log.task("stop"));
            let pool = pool.max_size(1).thread_factory(move |start| {
                let is_first = start.number() == 1;
                let thread = sim::Sim.spawn(start);
                if lets_it_run {
                    sim::settle();
                }
                match is_first {
                    true if panics => explode("factory"),
                    true => Err("could not pin it".into()),
                    false => thread,
                }
            });
            let pool = pool.build().unwrap();
            let rejected = pool.execute(log.task("task")).unwrap_err();
            sim::settle();
            assert_eq!((rejected.reason(), sim::other_threads()), (Reason::SpawnFailed, 0));
            pool.execute(rejected.into_task()).unwrap();
            drop(pool);
            assert_eq!(log.take(), ["start", "task", "stop"]);
        });
    }
}

#[test]
fn a_failed_prestart_gives_the_cause_and_can_be_repeated() {
    sim::run(|| {
        let pool = fixed(3);
        pool.prestart_core_worker().unwrap();
        sim::fail_spawns(true);
        let error = pool.prestart_core_workers().unwrap_err();
        assert_eq!(error.source().unwrap().to_string(), "no more threads");
        sim::fail_spawns(false);
        assert_eq!(pool.prestart_core_workers().unwrap(), 2);
    });
}

/// An error with a destructor.
struct Loaded(#[expect(dead_code, reason = "only dropped")] Mutex<OnDrop>);

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("loaded")
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Error for Loaded {}

/// The second worker fails to start, with an error that calls `on_drop`, and the task goes to the
/// queue instead: at once, or after a wait for room.
fn survives_an_error_that(on_drop: fn(&Pool)) {
    for backlog in [0, 1] {
        sim::run(move || {
            let (errors, probe) = (Log::new(), Probe::default());
            let next = errors.clone();
            let pool = builder().max_size(2).queue(Queue::bounded(1)).policy(Policy::Block);
            let pool = pool.thread_factory(move |start| match next.take().pop() {
                Some(error) => Err(Box::new(Loaded(Mutex::new(error)))),
                None => sim::Sim.spawn(start),
            });
            let pool = Arc::new(pool.build().unwrap());
            pool.execute(|| sim::sleep(secs(1))).unwrap();
            sim::fail_spawns(true);
            (0..backlog).for_each(|_| pool.execute(|| ()).unwrap());
            let (own, capture) = (pool.clone(), probe.capture());
            errors.push(OnDrop::new(move || {
                drop(capture);
                on_drop(&own);
            }));
            // The panic may reach the submitter, but not before its task has a place.
            _ = catch_unwind(AssertUnwindSafe(|| pool.execute(probe.task()).unwrap()));
            pool.shutdown();
            assert!(pool.await_termination(secs(2)));
            assert_eq!(probe.runs_and_drops(), (1, 2));
        });
    }
}

#[test]
fn an_error_whose_destructor_panics_strands_nothing() {
    survives_an_error_that(|_| explode("destructor"));
}

#[test]
fn an_error_whose_destructor_waits_for_the_pool_strands_nothing() {
    survives_an_error_that(|pool| pool.wait_idle().unwrap());
}

/// Starts a second worker, with a factory that calls `inside` first.
fn in_the_second_start<R: Send + 'static>(inside: fn(&Pool) -> R) -> R {
    let (slot, log) = (Log::<Arc<Pool>>::new(), Log::new());
    let (own, results) = (slot.clone(), log.clone());
    let sized = builder().max_size(3).queue(Queue::bounded(1)).policy(Policy::Block);
    let pool = sized.thread_factory(move |start| {
        own.take().iter().for_each(|pool| results.push(inside(pool)));
        sim::Sim.spawn(start)
    });
    let pool = Arc::new(pool.build().unwrap());
    let busy = occupy(&pool, 1);
    slot.push(pool.clone());
    assert!(pool.prestart_core_worker().unwrap());
    busy.open();
    log.take().remove(0)
}

#[test]
fn a_factory_starts_no_worker_from_inside() {
    sim::run(|| assert!(!in_the_second_start(|pool| pool.prestart_core_worker().unwrap())));
}

/// G14
#[test]
fn a_factory_may_queue_a_task_but_not_wait_for_room() {
    sim::run(|| {
        let overfill =
            |pool: &Pool| [(); 2].map(|()| pool.execute(|| ()).map_err(|it| it.reason()));
        assert_eq!(in_the_second_start(overfill), [Ok(()), Err(Reason::WouldDeadlock)]);
    });
}

/// G14
#[test]
fn a_factory_may_not_wait_for_the_pool() {
    sim::run(|| assert_eq!(in_the_second_start(|pool| pool.wait_idle()), Err(WouldDeadlock)));
}
