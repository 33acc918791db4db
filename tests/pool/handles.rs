//! Joining, cancelling and awaiting (G11).

use crate::support::*;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use tidypool::{Handle, Interrupted, JoinError, Policy, Queue, TaskState};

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

#[test]
fn a_timed_join_gives_the_handle_back_until_the_task_ends() {
    sim::run(|| {
        let pool = fixed(1);
        let handle = pool.submit_with(|cx| cx.sleep(secs(5)).map(|()| 42)).unwrap();
        let (handle, waited) = sim::timed(|| {
            let handle = handle.try_join().unwrap_err().join_timeout(secs(0)).unwrap_err();
            handle.join_timeout(secs(3)).unwrap_err()
        });
        assert_eq!(waited, secs(3));
        let join = || handle.join_timeout(Duration::MAX).unwrap().unwrap();
        assert_eq!(sim::timed(join), (Ok(42), secs(2)));
    });
}

#[test]
fn the_state_follows_the_task() {
    use TaskState::*;
    sim::run(|| {
        let (pool, gate) = (fixed(1), Gate::default());
        let handles = [pool.submit(gate.task()), pool.submit(gate.task())].map(Result::unwrap);
        let panics = pool.submit(|| explode::<()>("it")).unwrap();
        let states = || {
            sim::settle();
            [&handles[0], &handles[1], &panics].map(Handle::state)
        };
        assert_eq!(states(), [Running, Queued, Queued]);
        assert!(handles[1].cancel());
        assert_eq!(states(), [Running, Cancelled, Queued]);
        gate.open();
        assert_eq!(states(), [Finished, Cancelled, Finished]);
        assert!(matches!(panics.try_join(), Ok(Err(JoinError::Panicked(_)))));
    });
}

#[test]
fn a_canceller_ends_a_join_on_another_thread() {
    sim::run(|| {
        let pool = fixed(1);
        let handles = [(); 2].map(|()| pool.submit_with(|cx| cx.sleep(secs(9))).unwrap());
        let cancellers = handles.each_ref().map(Handle::canceller);
        let [running, queued] =
            handles.map(|it| sim::spawn(|| sim::timed(|| it.join_timeout(secs(5)).unwrap().ok())));
        sim::advance(secs(1));
        assert_eq!(cancellers.clone().map(|it| it.cancel()), [false, true]);
        assert_eq!(queued.join(), (None, secs(1)));
        assert!(cancellers[0].interrupt());
        assert_eq!(running.join(), (Some(Err(Interrupted)), secs(1)));
        assert_eq!(cancellers.map(|it| it.interrupt()), [false; 2]);
    });
}

#[test]
fn a_canceller_outlives_its_handle_and_keeps_no_outcome_alive() {
    sim::run(|| {
        let (pool, value) = (fixed(1), Probe::default());
        let gate = occupy(&pool, 1);
        let [runs, cancelled] = [value.clone(), value.clone()]
            .map(|value| pool.submit(move || value.capture()).unwrap().canceller());
        let panics = pool.submit(|| explode::<()>("unheard")).unwrap().canceller();
        assert!(cancelled.cancel());
        gate.open();
        pool.wait_idle().unwrap();
        assert_eq!((value.runs_and_drops().1, sim::reports()), (1, vec!["unheard".into()]));
        assert!(!runs.cancel() && !panics.cancel());
    });
}

/// The waker runs on a worker that has promised to look at the queue, so pushes wake nobody else.
#[test]
fn a_waker_that_blocks_for_room_wakes_another_worker_to_make_it() {
    sim::run(|| {
        let pool = builder().max_size(2).queue(Queue::bounded(1)).policy(Policy::Block);
        let (pool, gate, log) = (pool.build().unwrap(), Gate::default(), Log::new());
        pool.prestart_core_workers().unwrap();
        let mut handle = pool.submit(gate.task()).unwrap();
        let (spawner, events) = (pool.spawner(), log.clone());
        let on_wake = move || (0..2).for_each(|n| spawner.execute(events.task(n)).unwrap());
        assert!(poll(&mut handle, on_wake).is_pending());
        sim::settle();
        gate.open();
        sim::settle();
        assert_eq!((log.take().len(), sim::reports().len()), (2, 0));
    });
}
