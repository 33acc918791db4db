//! `try_terminate`, and what happens before the pool has ended.

use crate::harness::*;
use std::sync::Arc;
use tidypool::{Builder, RunState};

/// Counts runs of the terminated hook, which checks that `data` was written before it.
fn with_hook(builder: Builder, hook: &Probe, data: &Data) -> Builder {
    let (capture, data) = (hook.capture(), data.clone());
    builder.on_terminated(move || (capture.run(), data.set(data.get() + 1)).1)
}

/// G1, G9
#[test]
fn shutdown_against_stop_with_no_worker() {
    whole([1], || {
        let (data, [hook]) = (Data::default(), probes());
        let pool = Arc::new(with_hook(sized(1, 1), &hook, &data).build().unwrap());
        let closers =
            [race(&pool, |pool| pool.shutdown()), race(&pool, |pool| drop(pool.shutdown_now()))];
        assert_ends(&pool);
        let seen = data.get();
        closers.into_iter().for_each(|closer| closer.join().unwrap());
        assert_eq!(pool.state(), RunState::Terminated);
        drop(pool);
        hook.assert_ran(true);
        seen
    });
}

/// G9, G10, G12: the task, the hook and the waiter come in that order.
#[test]
fn last_worker_leaving_against_shutdown_and_stop() {
    whole([2], || {
        let (data, [probe, hook]) = (Data::default(), probes());
        let pool = Arc::new(with_hook(sized(1, 1), &hook, &data).build().unwrap());
        let written = data.clone();
        pool.execute(probe.then(move || written.set(1))).unwrap();
        let stopper = race(&pool, |pool| pool.shutdown_now().count());
        pool.shutdown();
        assert_ends(&pool);
        let seen = data.get();
        assert_eq!(stopper.join().unwrap(), 0);
        drop(pool);
        probe.assert_ran(true);
        hook.assert_ran(true);
        seen
    });
}

/// G9, G10: `shutdown` reaches one sleeper at most, which must pass the signal on.
#[test]
fn passing_the_signal_between_two_workers() {
    whole([1], || {
        let (data, [a, b, hook]) = (Data::default(), probes());
        let pool = with_hook(sized(2, 2), &hook, &data).build().unwrap();
        [&a, &b].iter().for_each(|probe| pool.execute(probe.task()).unwrap());
        drop(pool);
        [a, b, hook].iter().for_each(|probe| probe.assert_ran(true));
        data.get()
    });
}

/// G9: a worker that has expired is still in its stop hook.
#[test]
fn worker_stop_hook_against_shutdown() {
    whole([2], || {
        let (data, [probe, hook]) = (Data::default(), probes());
        let written = data.clone();
        let builder = sized(0, 1).keep_alive(std::time::Duration::ZERO);
        let builder = with_hook(builder, &hook, &data).on_worker_stop(move || written.set(1));
        let pool = builder.build().unwrap();
        pool.execute(probe.task()).unwrap();
        drop(pool);
        [probe, hook].iter().for_each(|probe| probe.assert_ran(true));
        data.get()
    });
}

/// G9, G10: the second caller must not end the pool while the first is in the shutdown hook.
#[test]
fn shutdown_hook_against_a_second_shutdown() {
    whole([2], || {
        let (data, [first, last]) = (Data::default(), probes());
        let (written, capture) = (data.clone(), first.capture());
        let builder = sized(1, 1).on_shutdown(move || (capture.run(), written.set(1)).1);
        let pool = Arc::new(with_hook(builder, &last, &data).build().unwrap());
        let closer = race(&pool, |pool| pool.shutdown());
        pool.shutdown();
        assert_ends(&pool);
        closer.join().unwrap();
        drop(pool);
        [first, last].iter().for_each(|probe| probe.assert_ran(true));
        data.get()
    });
}

/// G3, G10, G14: whichever thread drops the pool, the queue is finished.
#[test]
fn task_against_owner_for_the_last_reference() {
    whole([()], || {
        let (ended, [first, second]) = (Gate::default(), probes());
        let hook = ended.clone();
        let pool = Arc::new(sized(1, 1).on_terminated(move || hook.open()).build().unwrap());
        let own = pool.clone();
        pool.execute(first.then(move || drop(own))).unwrap();
        pool.execute(second.task()).unwrap();
        drop(pool);
        ended.wait();
        first.assert_ran(true);
        second.assert_ran(true);
    });
}

/// G10, G11: a panic reaches the hook exactly once, whichever side drops it.
#[test]
fn panic_against_dropping_its_handle() {
    whole([()], || {
        let [report, next] = probes();
        let capture = report.capture();
        let pool = sized(1, 1).on_panic(move |_| capture.run()).build().unwrap();
        drop(pool.submit(fail).unwrap());
        pool.execute(next.task()).unwrap();
        drop(pool);
        report.assert_ran(true);
        next.assert_ran(true);
    });
}
