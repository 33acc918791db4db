//! The mailbox of a hand-off, and the line in which other threads wait.

use crate::harness::*;
use loom::sync::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tidypool::parts::{Deadline, Line, Mailbox, WorkerLock};
use tidypool::platform::{Loom, Platform};

/// G2, G5, G12: a new worker may open its mailbox before or after its first task arrives.
#[test]
fn hand_off_against_opening_the_mailbox() {
    part([1], || {
        let (mailbox, data, [probe]) = (Arc::new(Mailbox::default()), Data::default(), probes());
        let (task, seen) = (probe.task(), data.clone());
        let sender = race(&mailbox, move |mailbox| (data.set(1), mailbox.send(task)));
        mailbox.open(Loom.waker());
        Deadline::NEVER.wait(&Loom, 0, || mailbox.take()).unwrap()();
        let seen = seen.get();
        assert!(mailbox.take().is_none());
        sender.join().unwrap();
        probe.assert_ran(true);
        seen
    });
}

/// G10
#[test]
fn idle_interrupt_against_parking() {
    part([()], || {
        let worker = Arc::<(WorkerLock, Mailbox<()>)>::default();
        worker.0.unlock();
        let interrupter = race(&worker, |it| (assert!(it.0.interrupt_if_idle()), it.1.nudge()));
        worker.1.open(Loom.waker());
        Deadline::NEVER.wait(&Loom, 0, || worker.0.take_interrupt().then_some(()));
        interrupter.join().unwrap();
    });
}

type Condition = Arc<(Line, Mutex<bool>)>;

fn condition() -> Condition {
    Arc::new((Line::new(&Loom, 0), Mutex::new(false)))
}

fn wait(condition: &Condition, deadline: Deadline) -> bool {
    condition.0.wait(deadline, || condition.1.lock().unwrap().then_some(())).is_some()
}

/// G5, G9
#[test]
fn joining_the_line_against_its_wake_up() {
    part([false, true], || {
        let condition = condition();
        let waker = race(&condition, |it| {
            *it.1.lock().unwrap() = true;
            it.0.wake_all();
        });
        let met = wait(&condition, Deadline::after(&Loom, Duration::from_secs(1)));
        waker.join().unwrap();
        met
    });
}

/// G5: the first in line is woken just as it leaves, and the wake-up must reach the second.
#[test]
fn wake_up_against_the_first_in_line_leaving() {
    part([true], || {
        let condition = condition();
        let second = condition.0.wait(Deadline::NEVER, || {
            let second = race(&condition, |it| wait(&it, Deadline::NEVER));
            *condition.1.lock().unwrap() = true;
            condition.0.wake_first();
            Some(second)
        });
        second.unwrap().join().unwrap()
    });
}
