//! What each signal promises to order. In a whole pool a lock often orders the same accesses, and
//! would hide an ordering that is missing here.

use crate::harness::*;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use tidypool::parts::{AtomicU32, Ctl, Deadline, Line, Mailbox, WorkerLock, with_handle};
use tidypool::platform::Loom;
use tidypool::{Policy, Queue, RunState, TaskState};

/// If `observe` finds the change made, it must see all that came before the change.
fn publishes(change: impl FnOnce() + 'static, observe: impl FnOnce() -> bool) -> bool {
    let data = Data::default();
    let changer = race(&data, |data| (data.set(1), change()));
    let is_seen = observe();
    assert!(!is_seen || data.get() == 1);
    changer.join().unwrap();
    is_seen
}

/// For a part that `prepare` has set up.
fn part_publishes<P: Default + 'static>(prepare: fn(&P), change: fn(&P), observe: fn(&P) -> bool) {
    part([false, true], move || {
        let part = Arc::<P>::default();
        prepare(&part);
        let other = part.clone();
        publishes(move || change(&other), || observe(&part))
    });
}

fn shut_down(ctl: &Ctl) {
    assert!(ctl.advance_run_state(RunState::Shutdown));
}

/// G12
#[test]
fn seeing_a_new_state() {
    part_publishes(|_| (), shut_down, |ctl| !ctl.load().is_running());
}

/// G12
#[test]
fn seeing_that_a_worker_has_left() {
    part_publishes(|ctl| assert!(ctl.reserve(1)), Ctl::release, |ctl| ctl.load().count() == 0);
}

/// G9, G12
#[test]
fn seeing_tidying() {
    let tidy = |ctl: &Ctl| assert!(ctl.tidy(ctl.load()));
    part_publishes(shut_down, tidy, |ctl| ctl.load().state() == RunState::Tidying);
}

#[test]
fn seeing_a_workers_interrupt() {
    part_publishes(|_| (), WorkerLock::interrupt, WorkerLock::is_interrupted);
}

#[test]
fn taking_an_idle_interrupt() {
    let interrupt = |lock: &WorkerLock| assert!(lock.interrupt_if_idle());
    part_publishes(WorkerLock::unlock, interrupt, WorkerLock::take_interrupt);
}

/// G7: a worker that clears two interrupts at once must see the cause of the second too.
#[test]
fn taking_an_idle_interrupt_against_a_stop() {
    part([false, true], || {
        let worker = Arc::<(WorkerLock, Ctl)>::default();
        worker.0.unlock();
        assert!(worker.0.interrupt_if_idle());
        let stopper =
            race(&worker, |it| (it.1.advance_run_state(RunState::Stop), it.0.interrupt()));
        assert!(worker.0.take_interrupt());
        let has_seen = worker.1.load().is_stopping();
        stopper.join().unwrap();
        assert!(has_seen || worker.0.is_interrupted());
        has_seen
    });
}

#[test]
fn seeing_that_a_task_has_started() {
    part([false, true], || {
        let (task, handle) = with_handle(|_| ()).unwrap();
        publishes(|| task.run(), || handle.state() != TaskState::Queued)
    });
}

#[test]
fn being_too_late_to_cancel() {
    part([false, true], || {
        let (task, handle) = with_handle(|_| ()).unwrap();
        publishes(|| task.run(), || !handle.cancel())
    });
}

#[test]
fn seeing_that_a_task_is_cancelled() {
    part([false, true], || {
        let (task, handle) = with_handle(|_| ()).unwrap();
        publishes(|| drop(task), || handle.state() == TaskState::Cancelled)
    });
}

#[test]
fn seeing_a_tasks_interrupt() {
    part([None, Some(0), Some(1)], || {
        let data = Data::default();
        let read = data.clone();
        let work = with_handle(move |cx| if cx.is_interrupted() { read.get() } else { 0 });
        let (task, handle) = work.unwrap();
        let runner = spawn(|| task.run());
        data.set(1);
        handle.interrupt();
        runner.join().unwrap();
        handle.join().ok()
    });
}

/// G7
#[test]
fn seeing_a_stop_from_a_task_that_its_submitter_runs() {
    whole([0, 1], || {
        let (gate, data, seen) = (Gate::default(), Data::default(), Data::default());
        let builder = sized(1, 1).queue(Queue::handoff()).policy(Policy::CallerRuns);
        let pool = Arc::new(builder.build().unwrap());
        unexplored(|| pool.execute(gate.waiter()).unwrap());
        let written = data.clone();
        let stopper = race(&pool, move |pool| (written.set(1), pool.shutdown_now().count()));
        let result = seen.clone();
        _ = pool
            .execute_with(move |cx| result.set(if cx.is_interrupted() { data.get() } else { 0 }));
        stopper.join().unwrap();
        unexplored(|| (gate.open(), drop(pool)));
        seen.get()
    });
}

/// The second message uses the first one's cell, or is dropped if that is not yet free.
#[test]
fn sending_against_taking_the_last_message() {
    part([None, Some(2)], || {
        let mailbox = Arc::new(Mailbox::default());
        mailbox.send(1);
        let sender = race(&mailbox, |mailbox| mailbox.send(2));
        assert_eq!(mailbox.take(), Some(1));
        sender.join().unwrap();
        mailbox.take()
    });
}

/// A line, and a condition that orders nothing itself.
type Condition = Arc<(Line, AtomicU32)>;

fn condition() -> Condition {
    Arc::new((Line::new(&Loom, 0), AtomicU32::new(0)))
}

fn is_met(condition: &Condition) -> Option<()> {
    (condition.1.load(Relaxed) == 1).then_some(())
}

fn waking_one_in_line(wake: fn(&Line)) {
    part([()], move || {
        let (condition, mut waker) = (condition(), None);
        let meet = move |it: Condition| (it.1.store(1, Relaxed), wake(&it.0));
        condition.0.wait(Deadline::NEVER, || {
            waker.get_or_insert_with(|| race(&condition, meet));
            is_met(&condition)
        });
        waker.unwrap().join().unwrap();
    });
}

/// G5
#[test]
fn being_woken_as_the_first_in_line() {
    waking_one_in_line(Line::wake_first);
}

/// G5
#[test]
fn being_woken_with_the_whole_line() {
    waking_one_in_line(Line::wake_all);
}

/// G5: one that joins is woken by the one that leaves, or sees what that one did.
#[test]
fn joining_the_line_against_another_leaving() {
    part([()], || {
        let condition = condition();
        let joiner = condition.0.wait(Deadline::NEVER, || {
            let joiner = race(&condition, |it| it.0.wait(Deadline::NEVER, || is_met(&it)));
            condition.1.store(1, Relaxed);
            Some(joiner)
        });
        joiner.unwrap().join().unwrap().unwrap();
    });
}

/// G2: whichever handle goes last drops the hooks, after all that the other's thread did.
#[test]
fn two_spawners_for_the_last_reference() {
    struct Reader(Data);
    impl Drop for Reader {
        fn drop(&mut self) {
            assert_eq!(self.0.get(), 1);
        }
    }
    part([()], || {
        let data = Data::default();
        let reader = Reader(data.clone());
        let builder = sized(1, 1).on_shutdown(move || _ = std::hint::black_box(&reader));
        let mine = unexplored(|| builder.build().unwrap().spawner());
        let theirs = mine.clone();
        let other = spawn(move || (data.set(1), drop(theirs)));
        drop(mine);
        other.join().unwrap();
    });
}
