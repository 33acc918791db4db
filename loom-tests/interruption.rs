//! Which tasks see an interrupt.

use crate::harness::*;
use std::sync::Arc;
use tidypool::{Context, Interrupted, Pool, Queue};

/// A task that fails if it is interrupted.
fn undisturbed(probe: &Probe) -> impl FnOnce(&Context<'_>) + Send + use<> {
    let capture = probe.capture();
    move |cx| (capture.run(), assert!(!cx.is_interrupted())).1
}

/// A task that ends only when it is interrupted.
fn sleeper(probe: &Probe) -> impl FnOnce(&Context<'_>) + Send + use<> {
    let capture = probe.capture();
    move |cx| (capture.run(), assert_eq!(cx.sleep(FOREVER), Err(Interrupted))).1
}

/// G6, G8: the sleeper is interrupted just as it is called.
#[test]
fn resize_and_shutdown_against_a_task_starting() {
    whole([()], || {
        let (pool, [probe]) = (asleep(sized(1, 1)), probes());
        pool.execute_with(undisturbed(&probe)).unwrap();
        pool.resize(1, 2).unwrap();
        drop(pool);
        probe.assert_ran(true);
    });
}

/// G6, G14
#[test]
fn resize_and_shutdown_from_inside_a_task() {
    whole([()], || {
        let (pool, [probe]) = (Arc::new(asleep(sized(1, 1))), probes());
        let (own, check) = (pool.clone(), undisturbed(&probe));
        let task = move |cx: &Context<'_>| (own.resize(1, 2).unwrap(), own.shutdown(), check(cx)).2;
        pool.execute_with(task).unwrap();
        assert_ends(&pool);
        probe.assert_ran(true);
    });
}

/// Returns whether the task ran.
fn stop_against_submission(pool: Pool) -> bool {
    let [probe] = probes();
    let task = sleeper(&probe);
    let submitter = race(&pool.spawner(), |spawner| spawner.execute_with(task).is_ok());
    let handed_back = pool.shutdown_now().count();
    let ran = submitter.join().unwrap() && handed_back == 0;
    assert_ends(&pool);
    probe.assert_ran(ran);
    ran
}

/// G2, G7
#[test]
fn stop_against_a_worker_starting() {
    whole([false, true], || stop_against_submission(sized(1, 1).build().unwrap()));
}

/// G2, G7
#[test]
fn stop_against_a_queued_task_starting() {
    whole([false, true], || stop_against_submission(asleep(sized(1, 1))));
}

/// G2, G7
#[test]
fn stop_against_a_hand_off() {
    whole([false, true], || stop_against_submission(asleep(sized(1, 1).queue(Queue::handoff()))));
}

/// G8
#[test]
fn interrupt_for_one_task_against_the_next() {
    whole([false, true], || {
        let (pool, [a, callback, b]) = (sized(1, 1).build().unwrap(), probes());
        let (capture, stray) = (a.capture(), callback.task());
        let first = pool.submit_with(move |cx| cx.on_interrupt(|| (), || capture.run())).unwrap();
        let check = undisturbed(&b);
        pool.execute_with(|cx| cx.on_interrupt(stray, || check(cx))).unwrap();
        first.interrupt();
        drop(pool);
        let ran = first.join().is_ok();
        a.assert_ran(ran);
        b.assert_ran(true);
        callback.assert_ran(false);
        ran
    });
}

/// G2, G11: of the worker, the canceller and the drain, one decides.
#[test]
fn cancel_against_stop_and_the_worker() {
    whole(["ran", "cancelled", "handed back"], || {
        let (pool, [probe]) = (asleep(sized(1, 1)), probes());
        let handle = pool.submit(probe.task()).unwrap();
        let canceller = spawn(|| (handle.cancel(), handle));
        let handed_back = pool.shutdown_now().count();
        let (cancelled, handle) = canceller.join().unwrap();
        let ran = handle.join().is_ok();
        probe.assert_ran(ran);
        match (ran, cancelled, handed_back) {
            (true, false, 0) => "ran",
            (false, true, _) => "cancelled",
            (false, false, 1) => "handed back",
            _ => "lost",
        }
    });
}
