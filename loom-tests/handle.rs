//! A task against its handle, with no pool between them.

use crate::harness::*;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use tidypool::parts::with_handle;
use tidypool::{Handle, Interrupted, Task};

fn probed<T: Send + 'static>(
    probe: &Probe,
    work: impl FnOnce() -> T + Send + 'static,
) -> (Task, Handle<T>) {
    let work = probe.then(work);
    with_handle(|_| work()).unwrap()
}

/// G11, G12
#[test]
fn join_against_run() {
    part([1], || {
        let (data, [probe]) = (Data::default(), probes());
        let written = data.clone();
        let (task, handle) = probed(&probe, move || written.set(1));
        let runner = spawn(|| task.run());
        handle.join().unwrap();
        probe.assert_ran(true);
        let seen = data.get();
        runner.join().unwrap();
        seen
    });
}

/// G2, G11
#[test]
fn cancel_against_run() {
    part([false, true], || {
        let [probe] = probes();
        let (task, handle) = probed(&probe, || ());
        let runner = spawn(|| task.run());
        let cancelled = handle.cancel();
        assert_eq!(handle.join().is_err_and(|error| error.is_cancelled()), cancelled);
        probe.assert_ran(!cancelled);
        runner.join().unwrap();
        cancelled
    });
}

/// G2, G11: a discarded task resolves its handle, whoever drops the closure.
#[test]
fn cancel_and_join_against_dropping_the_task() {
    part([false, true], || {
        let [probe] = probes();
        let (task, handle) = probed(&probe, || ());
        let dropper = spawn(|| drop(task));
        let cancelled = handle.cancel();
        assert!(handle.join().unwrap_err().is_cancelled());
        probe.assert_ran(false);
        dropper.join().unwrap();
        cancelled
    });
}

/// G2
#[test]
fn dropping_the_handle_against_the_result() {
    part([()], || {
        let [probe, result] = probes();
        let value = result.capture();
        let (task, handle) = probed(&probe, || value);
        let runner = spawn(|| task.run());
        drop(handle);
        runner.join().unwrap();
        probe.assert_ran(true);
        result.assert_ran(false);
    });
}

struct CountWakes(Capture);

impl Wake for CountWakes {
    fn wake(self: Arc<Self>) {
        self.0.run();
    }
}

/// G11: the last waker given to a pending poll is woken, and every waker is dropped.
#[test]
fn changing_the_waker_against_publication() {
    part([0, 1, 2], || {
        let [probe, wakers @ ..] = probes::<3>();
        let (task, mut handle) = probed(&probe, || ());
        let runner = spawn(|| task.run());
        let mut is_pending = |waker: Capture| {
            let waker = Waker::from(Arc::new(CountWakes(waker)));
            matches!(
                Pin::new(&mut handle).poll(&mut task::Context::from_waker(&waker)),
                Poll::Pending
            )
        };
        let pending = wakers.iter().take_while(|waker| is_pending(waker.capture())).count();
        runner.join().unwrap();
        drop(handle);
        probe.assert_ran(true);
        assert!(pending < 2 || wakers[1].runs() == 1);
        wakers.iter().take(pending + 1).for_each(|waker| waker.assert_ran(waker.runs() > 0));
        pending
    });
}

/// G7, G11: however late the task starts to sleep, it is cancelled or woken.
#[test]
fn interrupt_against_sleep() {
    part([false, true], || {
        let [probe] = probes();
        let capture = probe.capture();
        let (task, handle) = with_handle(move |cx| (capture.run(), cx.sleep(FOREVER)).1).unwrap();
        let runner = spawn(|| task.run());
        assert!(handle.interrupt());
        runner.join().unwrap();
        let ran = handle.join().is_ok_and(|slept| slept == Err(Interrupted));
        probe.assert_ran(ran);
        ran
    });
}

/// G12: the callback borrows from the task, so it must be over when `on_interrupt` returns.
#[test]
fn interrupt_callback_against_its_scope_ending() {
    part([None, Some(0), Some(1)], || {
        let [callback] = probes();
        let capture = callback.capture();
        let (task, handle) = with_handle(move |cx| {
            let calls = Data::default();
            cx.on_interrupt(|| (capture.run(), calls.set(1)).1, || ());
            calls.get()
        })
        .unwrap();
        let runner = spawn(|| task.run());
        handle.interrupt();
        runner.join().unwrap();
        let calls = handle.join().ok();
        callback.assert_ran(calls == Some(1));
        calls
    });
}

/// G8: an inner scope, such as a sleep's, must not make the outer one miss the interrupt. It has
/// the bounds of a whole pool, since the search takes minutes without them.
#[test]
fn interrupt_against_a_nested_callback() {
    whole([false, true], || {
        let gate = Gate::default();
        let (open, wait) = (gate.opener(), gate.waiter());
        let (task, handle) = with_handle(move |cx| {
            cx.on_interrupt(open, || (cx.on_interrupt(|| (), || ()), wait()))
        })
        .unwrap();
        let runner = spawn(|| task.run());
        assert!(handle.interrupt());
        runner.join().unwrap();
        handle.join().is_ok()
    });
}
