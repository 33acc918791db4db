//! Interruption, as a task sees it (G6, G7, G8).

use crate::support::*;
use tidypool::platform::Platform;
use tidypool::{Context, Handle, Interrupted, Policy, Pool};

/// A task that waits at the gate, and then says whether it was interrupted.
fn witness(gate: &Gate) -> impl FnOnce(&Context<'_>) -> bool + use<> {
    let wait = gate.task();
    move |cx| {
        wait();
        assert_eq!(cx.check().is_err(), cx.is_interrupted());
        cx.is_interrupted()
    }
}

fn start<T: Send + 'static>(
    pool: &Pool,
    task: impl FnOnce(&Context<'_>) -> T + Send + 'static,
) -> Handle<T> {
    let handle = pool.submit_with(task).unwrap();
    sim::settle();
    handle
}

#[test]
fn sleep_lasts_its_time_unless_interrupted() {
    sim::run(|| {
        let pool = fixed(1);
        let twice = |cx: &Context<'_>| [(); 2].map(|()| sim::timed(|| cx.sleep(secs(10))));
        assert_eq!(start(&pool, twice).join().unwrap(), [(Ok(()), secs(10)); 2]);
        let sleeper = start(&pool, twice);
        sim::advance(secs(3));
        assert!(sleeper.interrupt());
        let cut_short = [(Err(Interrupted), secs(3)), (Err(Interrupted), secs(0))];
        assert_eq!(sleeper.join().unwrap(), cut_short);
    });
}

#[test]
fn what_wakes_an_idle_worker_does_not_reach_its_next_task() {
    sim::run(|| {
        let pool = fixed(1);
        for _ in 0..4 {
            pool.wait_idle().unwrap();
            pool.resize(1, 1).unwrap();
            assert_eq!(pool.submit_with(|cx| cx.check()).unwrap().join().unwrap(), Ok(()));
        }
    });
}

#[test]
fn a_task_that_its_submitter_runs_is_interrupted_by_shutdown_now_alone() {
    for stops in [false, true] {
        sim::run(move || {
            let ((pool, busy, _), gate) = (saturated(Policy::CallerRuns), Gate::default());
            let (spawner, task) = (pool.spawner(), witness(&gate));
            let submitter = sim::spawn(move || spawner.submit_with(task).unwrap());
            assert!(submitter.is_blocked());
            busy.open();
            pool.shutdown();
            assert!(pool.await_termination(secs(1)));
            if stops {
                pool.shutdown_now();
            }
            gate.open();
            assert_eq!(submitter.join().join().unwrap(), stops);
        });
    }
}

#[test]
fn a_callback_runs_once_on_the_thread_that_interrupts() {
    sim::run(|| {
        let (pool, gate, log) = (fixed(1), Gate::default(), Log::new());
        let (wait, threads) = (gate.task(), log.clone());
        let callback = move || threads.push(sim::Sim.thread_id());
        let task = start(&pool, |cx| cx.on_interrupt(callback, wait));
        task.interrupt();
        task.interrupt();
        pool.shutdown_now();
        gate.open();
        task.join().unwrap();
        assert_eq!(log.take(), [sim::Sim.thread_id()]);
    });
}

#[test]
fn a_callback_runs_first_if_already_interrupted_and_never_after_its_scope() {
    sim::run(|| {
        let (pool, gate, log) = (fixed(1), Gate::default(), Log::new());
        let (wait, events) = (gate.task(), log.clone());
        start(&pool, move |cx| {
            cx.on_interrupt(events.task("too late"), || ());
            wait();
            cx.on_interrupt(events.task("callback"), events.task("body"));
        });
        pool.shutdown_now();
        gate.open();
        drop(pool);
        assert_eq!(log.take(), ["callback", "body"]);
    });
}

#[test]
fn the_scope_outlasts_its_callback() {
    sim::run(|| {
        let (pool, in_body, in_callback) = (fixed(1), Gate::default(), Gate::default());
        let (callback, body) = (in_callback.task(), in_body.task());
        let task = start(&pool, |cx| cx.on_interrupt(callback, body));
        let stopper = sim::spawn(move || drop(pool.shutdown_now()));
        assert!(stopper.is_blocked());
        in_body.open();
        sim::settle();
        assert!(!task.is_finished());
        in_callback.open();
        task.join().unwrap();
    });
}

#[test]
fn nested_callbacks_all_run_though_one_panics() {
    sim::run(|| {
        let (pool, gate) = (fixed(1), Gate::default());
        let task = start(&pool, move |cx| {
            let inner = || cx.on_interrupt(|| gate.open(), gate.task());
            cx.on_interrupt(|| explode("callback"), inner);
        });
        assert!(task.interrupt());
        task.join().unwrap();
        assert_eq!(sim::reports(), ["callback"]);
    });
}
