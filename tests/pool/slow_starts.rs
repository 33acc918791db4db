//! What happens while a worker's start is under way, and may yet fail.

use crate::support::*;
use std::ops::RangeInclusive;
use tidypool::platform::Platform;
use tidypool::{Builder, Handle, Policy, Pool, Queue, Reason};

const SUCCEEDS: RangeInclusive<usize> = 0..=0;

/// A pool whose start with this number waits at the gate, and whose `failing` starts fail.
fn with_slow_start(
    builder: Builder,
    number: usize,
    failing: RangeInclusive<usize>,
) -> (Pool, Gate) {
    let gate = Gate::default();
    let in_factory = gate.clone();
    let builder = builder.thread_factory(move |start| {
        if start.number() == number {
            in_factory.wait();
        }
        if failing.contains(&start.number()) {
            Err("no thread".into())
        } else {
            sim::Sim.spawn(start)
        }
    });
    (builder.build().unwrap(), gate)
}

#[test]
fn a_task_is_queued_only_once_the_first_worker_has_started() {
    sim::run(|| {
        let (pool, slow_start) = with_slow_start(builder().max_size(1), 1, SUCCEEDS);
        let submitters = [pool.spawner(), pool.spawner()]
            .map(|spawner| sim::spawn(move || spawner.execute(|| ()).unwrap()));
        assert!(submitters.iter().all(sim::Joiner::is_blocked));
        slow_start.open();
        submitters.into_iter().for_each(sim::Joiner::join);
    });
}

/// G16
#[test]
fn a_worker_that_fell_asleep_at_core_size_expires_once_another_has_started() {
    sim::run(|| {
        let sized = builder().core_size(1).max_size(2).keep_alive(secs(1));
        let (pool, slow_start) = with_slow_start(sized.queue(Queue::handoff()), 2, SUCCEEDS);
        let (first, second, spawner) = (occupy(&pool, 1), Gate::default(), pool.spawner());
        let task = second.task();
        let submitter = sim::spawn(move || spawner.execute(task).unwrap());
        for gate in [first, slow_start] {
            sim::settle();
            gate.open();
        }
        submitter.join();
        sim::advance(secs(2));
        assert_eq!(sim::other_threads(), 1);
        second.open();
    });
}

#[test]
fn a_submitter_that_only_a_reservation_kept_waiting_goes_on_when_that_fails() {
    sim::run(|| {
        let sized = builder().max_size(2).queue(Queue::handoff());
        let (pool, slow_start) = with_slow_start(sized.policy(Policy::Block), 2, 2..=2);
        let busy = occupy(&pool, 1);
        let (first, second) = (pool.with_policy(Policy::Abort), pool.spawner());
        let failing = sim::spawn(move || first.execute(|| ()).unwrap_err().reason());
        assert!(failing.is_blocked());
        let task = busy.task();
        let waiting = sim::spawn(move || second.execute(task).unwrap());
        assert!(waiting.is_blocked());
        slow_start.open();
        assert_eq!(failing.join(), Reason::SpawnFailed);
        waiting.join();
        busy.open();
    });
}

/// The one live worker's task overfills the queue, while another thread starts a second worker.
/// `meanwhile` is called before that start settles.
fn overfill_during_a_start(
    policy: Policy,
    failing: RangeInclusive<usize>,
    meanwhile: impl FnOnce(&Pool, &Handle<Result<(), Reason>>),
) -> Result<(), Reason> {
    let sized = builder().max_size(2).queue(Queue::bounded(1)).policy(policy);
    let (pool, slow_start) = with_slow_start(sized, 2, failing);
    let (own, other) = (pool.spawner(), pool.with_policy(Policy::Abort));
    let overfill = move || {
        sim::sleep(secs(1));
        (0..2).try_for_each(|_| own.execute(|| ())).map_err(|it| it.reason())
    };
    let task = pool.submit(overfill).unwrap();
    let starter = sim::spawn(move || _ = other.execute(|| ()));
    sim::sleep(secs(2));
    assert!(!task.is_finished());
    meanwhile(&pool, &task);
    slow_start.open();
    starter.join();
    task.join().unwrap()
}

#[test]
fn a_task_that_blocks_on_its_own_pool_is_refused_only_if_no_worker_can_be_started() {
    let refused = Err(Reason::WouldDeadlock);
    for (failing, outcome) in [(SUCCEEDS, Ok(())), (2..=2, Ok(())), (2..=usize::MAX, refused)] {
        sim::run(move || {
            assert_eq!(overfill_during_a_start(Policy::Block, failing.clone(), |_, _| ()), outcome);
        });
    }
}

#[test]
fn a_task_that_waits_for_a_start_takes_room_that_comes_sooner() {
    sim::run(|| {
        let outcome = overfill_during_a_start(Policy::Block, SUCCEEDS, |pool, task| {
            drop(pool.drain().next());
            sim::settle();
            assert!(task.is_finished());
        });
        assert_eq!(outcome, Ok(()));
    });
}

#[test]
fn a_task_that_waits_for_a_start_keeps_its_time_limit() {
    sim::run(|| {
        let outcome = overfill_during_a_start(Policy::BlockFor(secs(2)), SUCCEEDS, |_, task| {
            sim::sleep(secs(2));
            assert!(task.is_finished());
        });
        assert_eq!(outcome, Err(Reason::TimedOut));
    });
}

#[test]
fn a_task_that_waits_for_a_start_is_refused_at_shutdown() {
    sim::run(|| {
        let outcome = overfill_during_a_start(Policy::Block, SUCCEEDS, |pool, task| {
            pool.shutdown();
            sim::settle();
            assert!(task.is_finished());
        });
        assert_eq!(outcome, Err(Reason::ShutDown));
    });
}
