//! Workers falling asleep, being woken and retiring.

use crate::harness::*;
use std::time::Duration;
use tidypool::{Builder, Growth, Pool, Queue};

fn three_in_turn(builder: Builder) -> u32 {
    let (pool, data, probes) = (builder.build().unwrap(), Data::default(), probes::<3>());
    for probe in &probes {
        let (before, count) = (data.get(), data.clone());
        pool.submit(probe.then(move || count.set(before + 1))).unwrap().join().unwrap();
        probe.assert_ran(true);
    }
    data.get()
}

/// G5, G12
#[test]
fn push_against_the_worker_falling_asleep() {
    whole([3], || three_in_turn(sized(1, 1)));
}

/// G5, G12, G15
#[test]
fn push_against_the_worker_spinning() {
    whole([3], || three_in_turn(sized(1, 1).spin(1)));
}

/// The first task ends only once the second has run, on another worker.
fn first_waits_for_second(pool: Pool) {
    let (gate, [first, second]) = (Gate::default(), probes());
    let handle = pool.submit(first.then(gate.waiter())).unwrap();
    pool.execute(second.then(gate.opener())).unwrap();
    handle.join().unwrap();
    drop(pool);
    first.assert_ran(true);
    second.assert_ran(true);
}

/// G5: the watcher must pass the watch on before it runs a task that blocks.
#[test]
fn passing_the_watch_against_a_second_push() {
    whole([()], || first_waits_for_second(asleep(sized(2, 2))));
}

/// G5: one idle worker must not be counted for both.
#[test]
fn two_eager_submissions_for_one_idle_worker() {
    whole([()], || first_waits_for_second(asleep(sized(1, 2).growth(Growth::Eager))));
}

/// G5: the second task is queued behind a blocked one, or finds the pool already larger.
#[test]
fn push_against_growing_the_core_size() {
    whole([()], || {
        let (pool, gate, [first, second]) =
            (sized(1, 1).build().unwrap(), Gate::default(), probes());
        let handle = pool.submit(first.then(gate.waiter())).unwrap();
        let task = second.then(gate.opener());
        let submitter = race(&pool.spawner(), |spawner| spawner.execute(task).unwrap());
        pool.resize(2, 2).unwrap();
        handle.join().unwrap();
        submitter.join().unwrap();
        drop(pool);
        first.assert_ran(true);
        second.assert_ran(true);
    });
}

/// G4, G5: one of the two leaves, and if it was given the watch, it must not take that along.
#[test]
fn wake_up_against_a_surplus_worker_leaving() {
    whole([1], || {
        let (left, [first, second]) = (Gate::default(), probes());
        let hook = left.clone();
        let pool = asleep(sized(2, 2).on_worker_stop(move || hook.open()));
        pool.resize(1, 1).unwrap();
        pool.submit(first.task()).unwrap().join().unwrap();
        left.wait();
        unexplored(|| {
            pool.wait_idle().unwrap();
            pool.submit(second.task()).unwrap().join().unwrap();
            [first, second].iter().for_each(|probe| probe.assert_ran(true));
            let size = pool.stats().pool_size;
            drop(pool);
            size
        })
    });
}

/// G16: both are past keep-alive, and the core size is one.
#[test]
fn two_workers_expiring_at_once() {
    whole([1], || {
        let builder = sized(1, 2).queue(Queue::handoff()).keep_alive(Duration::ZERO);
        let (pool, probes) = (builder.build().unwrap(), probes::<2>());
        probes.iter().for_each(|probe| pool.execute(probe.task()).unwrap());
        pool.wait_idle().unwrap();
        probes.iter().for_each(|probe| probe.assert_ran(true));
        pool.stats().pool_size
    });
}

/// G16: the worker may fall asleep, with no timer, just as the setting changes.
#[test]
fn core_timeout_against_the_worker_falling_asleep() {
    whole([0], || {
        let (left, [probe]) = (Gate::default(), probes());
        let hook = left.clone();
        let builder = sized(1, 1).keep_alive(Duration::ZERO).on_worker_stop(move || hook.open());
        let pool = builder.build().unwrap();
        pool.execute(probe.task()).unwrap();
        pool.set_core_timeout(true).unwrap();
        left.wait();
        probe.assert_ran(true);
        pool.stats().pool_size
    });
}

/// G4: a prestarted worker is ready, so the hand-off is never refused.
#[test]
fn hand_off_against_a_prestarted_worker() {
    whole([()], || {
        let (pool, [probe]) = (sized(1, 1).queue(Queue::handoff()).build().unwrap(), probes());
        assert!(pool.prestart_core_worker().unwrap());
        pool.execute(probe.task()).unwrap();
        drop(pool);
        probe.assert_ran(true);
    });
}

/// G11, G12: a task that a task submits counts, and so does a result that is not yet published.
#[test]
fn wait_idle_against_a_task_that_submits() {
    whole([1], || {
        let (pool, data, [outer, inner]) =
            (sized(1, 1).build().unwrap(), Data::default(), probes());
        let (spawner, written) = (pool.spawner(), data.clone());
        let task = inner.then(move || written.set(1));
        let handle = pool.submit(outer.then(move || spawner.submit(task).unwrap())).unwrap();
        pool.wait_idle().unwrap();
        let seen = data.get();
        assert!(handle.is_finished() && handle.join().unwrap().is_finished());
        outer.assert_ran(true);
        inner.assert_ran(true);
        seen
    });
}

/// G2: the worker hands over a batch of emptied boxes, and takes it back when it rests.
#[test]
fn freeing_large_closures_boxes_against_the_worker_resting() {
    whole([()], || {
        let (pool, probes) = (asleep(sized(1, 1).queue(Queue::bounded(4))), probes::<3>());
        for probe in &probes {
            let ballast = [0_u8; 64];
            pool.execute(probe.then(move || _ = std::hint::black_box(ballast))).unwrap();
        }
        unexplored(|| drop(pool));
        probes.iter().for_each(|probe| probe.assert_ran(true));
    });
}
