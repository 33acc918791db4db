//! Ending a task, and ending the pool.

use super::tools::{Fate, Gate, Record, builder, execute, poll_until};
use crate::harts::{Harts, WORKERS};
use alloc::sync::Arc;
use core::time::Duration;
use tidypool::{Handle, Interrupted, Pool, Reason, RunState, TaskState};

/// A task that has started, and sleeps until it is interrupted.
fn sleeper(pool: &Pool) -> Handle<Result<(), Interrupted>> {
    let handle = pool.submit_with(|cx| cx.sleep(Duration::MAX)).unwrap();
    poll_until(|| handle.state() == TaskState::Running);
    handle
}

pub fn cancelling() {
    let pool = builder().max_size(1).build().unwrap();
    let running = sleeper(&pool);
    let (cancelled, task) = Record::with_task();
    let (queued, last) = (pool.submit(task).unwrap(), execute(&pool));

    assert!(queued.cancel());
    assert_eq!(cancelled.fate(), Fate::Dropped);
    assert!(queued.join().unwrap_err().is_cancelled());
    assert!(!running.cancel());
    assert!(running.interrupt());
    assert_eq!(running.join().unwrap(), Err(Interrupted));
    pool.wait_idle().unwrap();
    assert_eq!([cancelled, last].map(|it| it.fate()), [Fate::Dropped, Fate::Ran]);
}

pub fn shutdown() {
    let pool = builder().build().unwrap();
    let gate = Gate::holding(&pool);
    let queued = [(); 10].map(|()| execute(&pool));

    pool.shutdown();
    assert_eq!(pool.execute(|| {}).unwrap_err().reason(), Reason::ShutDown);
    assert!(!pool.await_termination(Duration::from_millis(2)));
    gate.open();
    assert!(pool.await_termination(Duration::MAX));
    assert_eq!(pool.state(), RunState::Terminated);
    assert_eq!(queued.map(|it| it.fate()), [Fate::Ran; 10]);
}

pub fn shutdown_now() {
    let pool = builder().build().unwrap();
    let running = [(); WORKERS - 1].map(|()| sleeper(&pool));
    // Only its interrupt's callback can end this one.
    let gate = Arc::new(Gate::default());
    let own = gate.clone();
    pool.execute_with(move |cx| cx.on_interrupt(|| own.open(), || own.pass())).unwrap();
    gate.await_arrivals(1);
    let queued = [(); 3].map(|()| execute(&pool));

    let mut handed_back = pool.shutdown_now();
    assert!(pool.await_termination(Duration::MAX));
    assert_eq!(running.map(|it| it.join().unwrap()), [Err(Interrupted); WORKERS - 1]);
    assert!(queued.iter().all(|it| it.fate() == Fate::Pending));
    handed_back.next().unwrap().run_on(&Harts);
    assert_eq!(handed_back.count(), 2);
    assert_eq!(queued.map(|it| it.fate()), [Fate::Ran, Fate::Dropped, Fate::Dropped]);
}
