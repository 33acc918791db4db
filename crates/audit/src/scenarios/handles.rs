//! Joining, cancelling and interrupting one task.

use super::{Pace::*, Scenario, scenario, unwinding};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*};

pub const ALL: &[Scenario] = &[
    scenario("join", Gated, &[G11, G12], &[Handles], |t| join(t, false)),
    scenario("join-a-panic", Gated, &[G11], &[Handles], |t| {
        unwinding().and_then(|()| join(t, true))
    }),
    scenario("join-race", Race, &[G11, G12], &[Handles], join_race),
    scenario("join-after-stop", Gated, &[G11], &[Handles, Stop], join_after_stop),
    scenario("join-after-drop", Gated, &[G11], &[Handles, ShutdownOnDrop], join_after_drop),
    scenario("cancel", Gated, &[G2, G11], &[Handles, Cancel], cancel),
    scenario("cancel-race", Race, &[G2, G11], &[Handles, Cancel], cancel_race),
    scenario("interrupt", Gated, &[G8], &[Handles, InterruptOne], interrupt),
    scenario("interrupt-race", Race, &[G8, G11], &[Handles, InterruptOne], interrupt_race),
];

/// The joiner is asleep before the task ends.
fn join(t: &'static Trial, panics: bool) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    let ticket = t.submit(t.held(t.gate()).panicking(panics))?;
    t.aside(|| t.join(ticket));
    Some(())
}

fn join_race(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    for _ in 0..10 {
        t.join(t.submit(t.quick())?);
    }
    Some(())
}

/// Handles of tasks that were queued at the stop, and of one that came after it.
fn join_after_stop(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.occupy(1);
    let (early, late) = (t.submit(t.quick())?, t.submit(t.quick())?);
    t.aside(|| t.join(early));
    t.aside(|| {
        t.stop();
        t.join(late);
        t.submit(t.quick()).into_iter().for_each(|refused| t.join(refused));
    });
    Some(())
}

/// The handle of a task that was queued when the pool was dropped.
fn join_after_drop(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.occupy(1);
    let queued = t.submit(t.quick())?;
    t.aside(|| t.drop_pool());
    t.drain();
    t.join(queued);
    Some(())
}

/// A task that the pool says is cancelled lets go of its captures while the worker is still busy.
fn cancel(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    let running = t.submit(t.held(t.gate()))?;
    t.await_start([running.task]);
    t.offer(t.pick(0..=2));
    let queued = t.submit(t.quick())?;
    t.cancel(&running);
    if t.cancel(&queued) {
        t.await_drop(queued.task);
    }
    t.drain();
    t.join(running);
    t.join(queued);
    Some(())
}

/// The cancel comes about when a worker takes the task.
fn cancel_race(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    for _ in 0..10 {
        let ticket = t.submit(t.quick())?;
        t.cancel(&ticket);
        t.join(ticket);
    }
    Some(())
}

/// Neither the task beside the interrupted one nor the next on its worker may notice.
fn interrupt(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(2))?;
    let gate = t.gate();
    let target = t.submit(t.held(gate))?;
    t.await_start([target.task]);
    t.occupy(1);
    let next = t.execute(t.quick())?;
    t.interrupt(&target);
    gate.open();
    t.await_drop(next);
    t.join(target);
    Some(())
}

/// The interrupt comes about when the worker moves on to the next task.
fn interrupt_race(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    for _ in 0..10 {
        let target = t.submit(t.quick())?;
        t.offer(1);
        t.interrupt(&target);
        t.join(target);
    }
    Some(())
}
