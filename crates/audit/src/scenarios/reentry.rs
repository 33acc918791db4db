//! Code that the pool runs calls the pool. That deadlocks if the pool holds a lock meanwhile.

use super::{Pace::*, Scenario, scenario};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*, Queue, Task};
use std::sync::atomic::Ordering::SeqCst;

pub const ALL: &[Scenario] = &[
    scenario("task-calls", Gated, &[G14], &[], task_calls),
    scenario("task-shuts-down", Gated, &[G14, G6], &[Shutdown], task_shuts_down),
    scenario("hook-calls", Gated, &[G14], &[TerminatedHook, AwaitTermination], hook_calls),
    scenario("destructor-when-full", Gated, &[G14], &[Bounds], when_full),
    scenario("destructor-when-shut-down", Gated, &[G14], &[Shutdown], |t| late(t, Trial::shutdown)),
    scenario("destructor-when-stopped", Gated, &[G14], &[Stop], |t| late(t, Trial::stop)),
    scenario("destructor-in-stop", Gated, &[G14], &[Stop], in_stop),
    scenario("destructor-in-cancel", Gated, &[G14], &[Handles, Cancel], in_cancel),
];

/// A task whose destructor calls the pool.
fn loaded(t: &'static Trial) -> Task {
    t.quick().on_drop(|| t.reenter(|| t.poke()))
}

fn task_calls(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(1..=2)))?.max_size;
    t.execute(t.task(move || {
        t.reenter(|| {
            t.poke();
            t.resize(workers);
        });
    }));
    Some(())
}

fn task_shuts_down(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    t.execute(t.task(|| t.reenter(|| _ = t.shutdown())));
    Some(())
}

fn hook_calls(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.hook_reenters.store(true, SeqCst);
    // With a task under way the hook runs on a worker, and otherwise perhaps on the caller.
    t.occupy((t.seed % 2) as usize);
    t.aside(|| {
        if t.close() {
            t.await_termination();
        }
    });
    Some(())
}

fn when_full(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1).with_queue(Queue::Refusing(2)))?;
    t.occupy(1);
    t.offer(2);
    t.execute(loaded(t));
    Some(())
}

/// The task comes after the pool was closed.
fn late(t: &'static Trial, close: fn(&Trial) -> bool) -> Option<()> {
    t.build(t.fixed(1))?;
    close(t);
    t.execute(loaded(t));
    Some(())
}

fn in_stop(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.occupy(1);
    t.execute(loaded(t));
    t.aside(|| _ = t.stop());
    Some(())
}

fn in_cancel(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.occupy(1);
    t.cancel(&t.submit(loaded(t))?);
    Some(())
}
