//! A submission against shutdown, failing starts and the last worker's time-out.

use crate::harness::*;
use std::sync::Arc;
use std::time::Duration;
use tidypool::{Builder, Growth, Policy, Pool, Queue, Reason};

fn submitter(pool: &Pool, probe: &Probe) -> loom::thread::JoinHandle<Option<Reason>> {
    let task = probe.task();
    race(&pool.spawner(), |spawner| spawner.execute(task).err().map(|error| error.reason()))
}

fn submit_against_shutdown(pool: Pool) -> Option<Reason> {
    let [early, late] = probes();
    let submitter = submitter(&pool, &early);
    pool.shutdown();
    assert_eq!(pool.execute(late.task()).unwrap_err().reason(), Reason::ShutDown);
    assert_ends(&pool);
    let ran_before_the_end = early.runs();
    let refusal = submitter.join().unwrap();
    assert_eq!(ran_before_the_end, refusal.is_none().into());
    early.assert_ran(refusal.is_none());
    late.assert_ran(false);
    refusal
}

const RUNS_OR_IS_REFUSED: [Option<Reason>; 2] = [None, Some(Reason::ShutDown)];

/// G3, G9, G10
#[test]
fn first_start_against_shutdown() {
    whole(RUNS_OR_IS_REFUSED, || submit_against_shutdown(sized(1, 1).build().unwrap()));
}

/// G3, G9, G10
#[test]
fn bounded_push_against_shutdown() {
    whole(RUNS_OR_IS_REFUSED, || submit_against_shutdown(asleep(sized(1, 1))));
}

/// G3, G9, G10
#[test]
fn unbounded_push_against_shutdown() {
    whole(RUNS_OR_IS_REFUSED, || {
        submit_against_shutdown(asleep(sized(1, 1).queue(Queue::unbounded())))
    });
}

/// G3, G9, G10
#[test]
fn hand_off_against_shutdown() {
    whole(RUNS_OR_IS_REFUSED, || {
        submit_against_shutdown(asleep(sized(1, 1).queue(Queue::handoff())))
    });
}

/// G3: the state changes before the queue is guarded.
#[test]
fn submission_after_seeing_a_shutdown_in_progress() {
    whole([false, true], || {
        let (pool, [probe]) = (Arc::new(asleep(sized(1, 1))), probes());
        let closer = race(&pool, |pool| pool.shutdown());
        let seen = pool.state() > tidypool::RunState::Running;
        let accepted = pool.execute(probe.task()).is_ok();
        assert!(!(seen && accepted));
        closer.join().unwrap();
        drop(pool);
        probe.assert_ran(accepted);
        seen
    });
}

/// G3: a full queue is still open just after the state has changed, and no policy may apply then.
#[test]
fn overload_after_seeing_a_shutdown_in_progress() {
    whole([false, true], || {
        let (gate, [probe]) = (Gate::default(), probes());
        let pool = unexplored(|| {
            let builder = sized(1, 1).queue(Queue::bounded(1)).policy(Policy::CallerRuns);
            let pool = Arc::new(builder.build().unwrap());
            pool.execute(gate.waiter()).unwrap();
            pool.execute(|| ()).unwrap();
            pool
        });
        let closer = race(&pool, |pool| pool.shutdown());
        let seen = pool.state() > tidypool::RunState::Running;
        let accepted = pool.execute(probe.task()).is_ok();
        assert!(!(seen && accepted));
        closer.join().unwrap();
        unexplored(|| drop((gate.open(), pool)));
        probe.assert_ran(accepted);
        seen
    });
}

/// G5, G10. In Java, A reserves the only worker, B's task is queued on the strength of that, the pool
/// is shut down and A backs out; `tla/configs/Pool-java-admission.cfg` is the same race.
#[test]
fn queueing_against_a_reservation_that_backs_out_at_shutdown() {
    whole([(false, false), (false, true), (true, false), (true, true)], || {
        let (pool, [a, b]) = (sized(1, 1).build().unwrap(), probes());
        let submitters = [submitter(&pool, &a), submitter(&pool, &b)];
        pool.shutdown();
        let [a_accepted, b_accepted] = submitters.map(|it| it.join().unwrap().is_none());
        assert_ends(&pool);
        a.assert_ran(a_accepted);
        b.assert_ran(b_accepted);
        (a_accepted, b_accepted)
    });
}

/// G2, G5: whoever did not meet the failure has its task run, with no shutdown to help.
#[test]
fn queueing_against_a_failing_start() {
    whole([false, true], || {
        let (pool, [a, b]) = (failing_start(sized(1, 1), 1).build().unwrap(), probes());
        let other = submitter(&pool, &a);
        let mine = pool.execute(b.task()).err().map(|error| error.reason());
        let theirs = other.join().unwrap();
        pool.wait_idle().unwrap();
        assert!([mine, theirs].iter().flatten().all(|&reason| reason == Reason::SpawnFailed));
        assert!(mine.is_none() || theirs.is_none());
        a.assert_ran(theirs.is_none());
        b.assert_ran(mine.is_none());
        mine.is_none()
    });
}

/// G10: the roll-back may be what ends the pool.
#[test]
fn failing_start_against_shutdown() {
    whole([Some(Reason::ShutDown), Some(Reason::SpawnFailed)], || {
        submit_against_shutdown(failing_start(sized(1, 1), 1).build().unwrap())
    });
}

/// Returns how many threads it took.
fn submit_against_time_out(builder: Builder) -> usize {
    let (threads, [first, second]) = (Probe::default(), probes());
    let counter = threads.capture();
    let builder = builder.keep_alive(Duration::from_secs(1)).on_worker_start(move || counter.run());
    let pool = builder.build().unwrap();
    pool.submit(first.task()).unwrap().join().unwrap();
    pool.submit(second.task()).unwrap().join().unwrap();
    first.assert_ran(true);
    second.assert_ran(true);
    threads.runs()
}

/// G5, G16
#[test]
fn push_against_the_last_workers_time_out() {
    whole([1, 2], || submit_against_time_out(sized(0, 1)));
}

/// G5, G16: a worker is free before its handle resolves, so this is never refused.
#[test]
fn hand_off_against_the_last_workers_time_out() {
    whole([1, 2], || submit_against_time_out(sized(0, 1).queue(Queue::handoff())));
}

/// G4
#[test]
fn two_starts_for_the_last_place() {
    whole([false, true], || {
        let (pool, gate) = (sized(0, 1).queue(Queue::handoff()).build().unwrap(), Gate::default());
        let [a, b] = probes();
        let task = a.then(gate.waiter());
        let other = race(&pool.spawner(), |spawner| spawner.execute(task).is_ok());
        let mine = pool.execute(b.then(gate.waiter())).is_ok();
        assert_ne!(mine, other.join().unwrap());
        gate.open();
        drop(pool);
        a.assert_ran(!mine);
        b.assert_ran(mine);
        mine
    });
}

/// G13: a task may go straight to an idle worker, but not past one that is queued.
#[test]
fn hand_off_against_a_queued_task_on_one_eager_worker() {
    whole([()], || {
        let pool = asleep(sized(1, 1).growth(Growth::Eager).policy(Policy::Block));
        let (last, [a, b, c]) = (Data::default(), probes());
        let other = submitter(&pool, &a);
        for (n, probe) in [(1, &b), (2, &c)] {
            let last = last.clone();
            pool.execute(probe.then(move || (assert_eq!(last.get(), n - 1), last.set(n)).1))
                .unwrap();
        }
        assert_eq!(other.join().unwrap(), None);
        drop(pool);
        [a, b, c].iter().for_each(|probe| probe.assert_ran(true));
    });
}
