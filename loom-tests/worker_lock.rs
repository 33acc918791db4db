//! The worker lock against the two kinds of interrupt.

use crate::harness::*;
use std::sync::Arc;
use tidypool::RunState;
use tidypool::parts::{Ctl, WorkerLock};

fn idle_worker() -> Arc<(WorkerLock, Ctl)> {
    let worker = Arc::<(WorkerLock, Ctl)>::default();
    worker.0.unlock();
    worker
}

/// G6, G8
#[test]
fn idle_interrupt_against_two_tasks() {
    part([false, true], || {
        let worker = idle_worker();
        let interrupter = race(&worker, |worker| worker.0.interrupt_if_idle());
        let (lock, ctl) = &*worker;
        for _ in 0..2 {
            lock.lock(ctl);
            assert!(!lock.is_interrupted());
            lock.unlock();
        }
        interrupter.join().unwrap()
    });
}

fn stop(worker: Arc<(WorkerLock, Ctl)>) {
    worker.1.advance_run_state(RunState::Stop);
    worker.0.interrupt();
}

/// G7: clearing a stale interrupt must not clear the stop.
#[test]
fn stop_against_lock() {
    part([false, true], || {
        let worker = idle_worker();
        let stopper = race(&worker, stop);
        worker.0.lock(&worker.1);
        let at_start = worker.0.is_interrupted();
        stopper.join().unwrap();
        assert!(worker.0.is_interrupted());
        at_start
    });
}

/// G7: nor must the sleeper's taking it as a wake-up.
#[test]
fn stop_against_unlock_wake_up_and_lock() {
    part([false, true], || {
        let worker = Arc::<(WorkerLock, Ctl)>::default();
        let stopper = race(&worker, stop);
        worker.0.unlock();
        let woken = worker.0.take_interrupt();
        worker.0.lock(&worker.1);
        stopper.join().unwrap();
        assert!(worker.0.is_interrupted());
        woken
    });
}
