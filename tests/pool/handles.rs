//! Joining, cancelling and awaiting (G11).

use crate::support::*;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use tidypool::{Handle, JoinError, Policy};

struct Calls<F>(F);

impl<F: Fn()> Wake for Calls<F> {
    fn wake(self: Arc<Self>) {
        self.0();
    }
}

fn poll<T>(
    handle: &mut Handle<T>,
    on_wake: impl Fn() + Send + Sync + 'static,
) -> Poll<Result<T, JoinError>> {
    Pin::new(handle).poll(&mut Context::from_waker(&Waker::from(Arc::new(Calls(on_wake)))))
}

#[test]
fn join_waits_for_the_value() {
    sim::run(|| {
        let pool = fixed(1);
        let handle = pool.submit_with(|cx| cx.sleep(secs(5)).map(|()| 42)).unwrap();
        assert!(!handle.is_finished());
        assert_eq!(sim::timed(|| handle.join().unwrap()), (Ok(42), secs(5)));
    });
}

#[test]
fn cancel_and_interrupt_drop_a_queued_task_at_once() {
    for stop in [Handle::cancel, Handle::interrupt] {
        sim::run(move || {
            let (pool, probe) = (fixed(1), Probe::default());
            let gate = occupy(&pool, 1);
            let handle = pool.submit(probe.task()).unwrap();
            assert_eq!((stop(&handle), stop(&handle)), (true, false));
            assert_eq!(probe.runs_and_drops(), (0, 1));
            assert!(handle.join().unwrap_err().is_cancelled());
            gate.open();
            pool.wait_idle().unwrap();
            assert_eq!((probe.runs_and_drops(), pool.stats().cancelled), ((0, 1), 1));
        });
    }
}

#[test]
fn cancel_is_too_late_once_started_and_interrupt_once_ended() {
    sim::run(|| {
        let pool = fixed(1);
        let handle = pool.submit_with(|cx| cx.sleep(secs(1))).unwrap();
        sim::settle();
        assert!(!handle.cancel());
        sim::advance(secs(1));
        assert!(handle.is_finished() && !handle.cancel() && !handle.interrupt());
        assert_eq!(handle.join().unwrap(), Ok(()));
    });
}

#[test]
fn a_dropped_handle_leaves_its_task_to_run_and_the_value_is_dropped_once() {
    sim::run(|| {
        let (pool, value) = (fixed(1), Probe::default());
        let gate = occupy(&pool, 1);
        let [early, late] = [value.clone(), value.clone()]
            .map(|value| pool.submit(move || value.capture()).unwrap());
        drop(early);
        gate.open();
        pool.wait_idle().unwrap();
        assert_eq!(value.runs_and_drops().1, 1);
        drop(late);
        assert_eq!(value.runs_and_drops().1, 2);
    });
}

#[test]
fn a_future_wakes_only_its_latest_waker() {
    for cancels in [false, true] {
        sim::run(move || {
            let ((_pool, gate, mut handle), log) = (saturated(Policy::Abort), Log::new());
            assert!(poll(&mut handle, log.task("old")).is_pending());
            assert!(poll(&mut handle, log.task("new")).is_pending());
            assert!(!cancels || handle.cancel());
            gate.open();
            sim::settle();
            let is_ok = poll(&mut handle, log.task("late")).map(|outcome| outcome.is_ok());
            assert_eq!((is_ok, log.take()), (Poll::Ready(!cancels), vec!["new"]));
        });
    }
}

#[test]
fn a_waker_may_submit_and_then_panic() {
    sim::run(|| {
        let ((pool, gate, mut handle), log) = (saturated(Policy::Abort), Log::new());
        let (spawner, events) = (pool.spawner(), log.clone());
        let on_wake = move || {
            spawner.execute(events.task("ran")).unwrap();
            explode("waker")
        };
        assert!(poll(&mut handle, on_wake).is_pending());
        gate.open();
        sim::settle();
        assert_eq!((log.take(), sim::reports()), (vec!["ran"], vec!["waker".into()]));
        handle.join().unwrap();
    });
}
