//! Shutting down, stopping and dropping a pool.

use super::{Pace::*, Scenario, scenario, unwinding};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*, threads};
use std::sync::atomic::Ordering::SeqCst;

pub const ALL: &[Scenario] = &[
    scenario("shutdown", Gated, &[G10, G1, G3, G6, G9], &[Shutdown], |t| busy(t, Trial::shutdown)),
    scenario("stop", Gated, &[G10, G1, G2, G3, G7, G9], &[Stop], |t| busy(t, Trial::stop)),
    scenario("shutdown-idle", Gated, &[G10, G9], &[Shutdown], |t| idle(t, Trial::shutdown)),
    scenario("stop-idle", Gated, &[G10, G9], &[Stop], |t| idle(t, Trial::stop)),
    scenario("shutdown-race", Race, &[G3, G1, G6, G9, G10], &[Shutdown], |t| {
        race(t, Trial::shutdown)
    }),
    scenario("stop-race", Race, &[G3, G1, G2, G7, G9, G10], &[Stop], |t| race(t, Trial::stop)),
    scenario("stop-and-shutdown", Gated, &[G1, G7], &[Shutdown, Stop], stop_and_shutdown),
    scenario("drop", Gated, &[G10, G3], &[ShutdownOnDrop], drop_busy),
    scenario("end-after-panics", Gated, &[G10], &[AwaitTermination], after_panics),
    scenario("end-after-failed-start", Gated, &[G10], &[AwaitTermination, FailingSpawner], |t| {
        t.build(t.fixed(t.pick(1..=2)))?;
        t.spawns_fail.store(true, SeqCst);
        t.offer(1);
        t.spawns_fail.store(false, SeqCst);
        Some(())
    }),
];

type Close = fn(&Trial) -> bool;

fn threads_end(t: &Trial) -> Option<()> {
    t.finish();
    t.await_exits(0, G10, "the workers of a pool that has ended to exit");
    Some(())
}

/// The pool is closed with every worker held and tasks queued. The workers then end one by one.
fn busy(t: &'static Trial, close: Close) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(1..=3)))?.max_size;
    let gates: Vec<_> = (0..workers).map(|_| t.occupy(1)).collect();
    t.offer(t.pick(1..=3));
    t.state();
    // Closing twice must be harmless, and every waiter must wait.
    for _ in 0..2 {
        t.aside(move || {
            close(t);
            t.poke();
            t.await_termination();
            t.poke();
        });
    }
    for gate in gates {
        t.state();
        gate.open();
        threads::settle();
    }
    threads_end(t)
}

/// The pool is closed with its workers asleep, or with none yet.
fn idle(t: &'static Trial, close: Close) -> Option<()> {
    t.build(t.fixed(3))?;
    t.occupy((t.seed % 4) as usize);
    t.drain();
    threads::settle();
    close(t);
    t.await_termination();
    threads_end(t)
}

/// Two submitters meet the closing of a pool that is new, or has just been at work.
fn race(t: &'static Trial, close: Close) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    let head_start = t.pick(0..=2);
    let submit = || (0..3).for_each(|_| t.poke());
    let end = || {
        t.offer(head_start);
        close(t);
        t.await_termination();
    };
    t.race(&[&submit, &submit, &end]);
    Some(())
}

/// A shutdown does not prevent a stop, nor undo one.
fn stop_and_shutdown(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.occupy(1);
    t.offer(1);
    for close in [Trial::shutdown, Trial::stop, Trial::shutdown] {
        t.aside(move || _ = close(t));
        t.state();
    }
    Some(())
}

fn drop_busy(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(1..=3)))?.max_size;
    t.occupy(workers);
    t.offer(3);
    t.aside(|| t.drop_pool());
    threads_end(t)
}

/// One worker panics after the pool was closed, while another still runs a task.
fn after_panics(t: &'static Trial) -> Option<()> {
    unwinding()?;
    t.build(t.fixed(2))?;
    let gate = t.gate();
    t.await_start(t.execute(t.held(gate).panicking(true)));
    t.occupy(1);
    t.aside(|| {
        if t.close() {
            t.await_termination();
        }
    });
    gate.open();
    threads::settle();
    threads_end(t)
}
