//! Sizes and bounds.

use super::{Pace::*, Scenario, scenario};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*, Queue, threads};
use std::time::Duration;

pub const ALL: &[Scenario] = &[
    scenario("backlog", Gated, &[G4, G2], &[], backlog),
    scenario("first-tasks-race", Race, &[G4], &[], first_tasks_race),
    scenario("full-queue", Gated, &[G4], &[Bounds], full_queue),
    scenario("full-queue-race", Race, &[G4, G2], &[Bounds], |t| flood(t, Queue::Refusing)),
    scenario("blocked-submitters", Gated, &[G5, G4], &[Blocking], blocked_submitters),
    scenario("blocked-submitters-race", Race, &[G5], &[Blocking], |t| flood(t, Queue::Blocking)),
    scenario("shrink", Gated, &[G4, G6], &[Resize], shrink),
    scenario("shrink-and-grow", Gated, &[G4], &[Resize], shrink_and_grow),
];

/// More tasks than workers, and every chance to start too many.
fn backlog(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(1..=4)))?.max_size;
    t.occupy(workers);
    t.offer(3);
    threads::settle();
    Some(())
}

/// Three threads each find that a new pool needs a worker.
fn first_tasks_race(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    let gate = t.gate();
    let submit = || _ = t.execute(t.held(gate));
    t.race(&[&submit, &submit, &submit]);
    threads::settle();
    Some(())
}

/// With every worker held, the queue takes exactly its bound. Twice, so that a ring wraps.
fn full_queue(t: &'static Trial) -> Option<()> {
    let (workers, capacity) = (t.pick(1..=2), t.pick(2..=5));
    t.build(t.fixed(workers).with_queue(Queue::Refusing(capacity)))?;
    for _ in 0..2 {
        t.occupy(workers);
        t.offer(capacity + 2);
        t.drain();
    }
    Some(())
}

/// Three threads keep a small queue about full, in a pool that may grow.
fn flood(t: &'static Trial, queue: fn(usize) -> Queue) -> Option<()> {
    let mut setup = t.fixed(2).with_queue(queue(t.pick(2..=3)));
    if t.can(KeepAlive) && t.one_in(2) {
        setup = setup.shrinking_to(1, Duration::from_micros(100));
    }
    t.build(setup)?;
    let submit = || t.offer(6);
    t.race(&[&submit, &submit, &submit]);
    Some(())
}

fn blocked_submitters(t: &'static Trial) -> Option<()> {
    let capacity = t.pick(1..=3);
    t.build(t.fixed(1).with_queue(Queue::Blocking(capacity)))?;
    t.occupy(1);
    t.offer(capacity);
    (0..3).for_each(|_| t.aside(|| t.offer(1)));
    Some(())
}

/// Four busy workers are cut to fewer, and then go through a backlog in waves.
fn shrink(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(4))?;
    let gates = [t.occupy(4), t.gate(), t.gate()];
    for gate in &gates[1..] {
        (0..4).for_each(|_| _ = t.execute(t.held(gate)));
    }
    t.aside(|| t.resize(t.pick(1..=2)));
    for gate in gates {
        gate.open();
        threads::settle();
    }
    Some(())
}

/// Idle workers that were told to leave must not be counted out before they do.
fn shrink_and_grow(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(2..=4)))?.max_size;
    t.occupy(workers);
    t.drain();
    threads::settle();
    t.resize(1);
    t.resize(workers);
    threads::settle();
    t.occupy(workers);
    t.offer(2);
    threads::settle();
    Some(())
}
