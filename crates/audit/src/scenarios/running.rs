//! A running pool starts every task, in order, and knows when it is idle.

use super::{Pace::*, Scenario, scenario, unwinding};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*, threads};
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

pub const ALL: &[Scenario] = &[
    scenario("one-at-a-time", Race, &[G5, G2], &[], one_at_a_time),
    scenario("burst", Race, &[G5], &[], burst),
    scenario("last-worker-expires", Race, &[G5, G13], &[KeepAlive], last_worker_expires),
    scenario("panics", Gated, &[G5, G2], &[], panics),
    scenario("failed-start", Gated, &[G5], &[FailingSpawner], failed_start),
    scenario("order", Gated, &[G13], &[], |t| order(t, false)),
    scenario("order-across-panics", Gated, &[G13], &[], |t| {
        unwinding().and_then(|()| order(t, true))
    }),
    scenario("order-from-a-task", Gated, &[G13], &[], order_from_a_task),
    scenario("wait-idle", Gated, &[G12], &[WaitIdle], wait_idle),
    scenario("wait-idle-race", Race, &[G12, G5], &[WaitIdle], wait_idle_race),
];

/// Each task arrives about when the worker of the one before goes to sleep.
fn one_at_a_time(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    for _ in 0..10 {
        t.await_drop(t.execute(t.quick())?);
    }
    Some(())
}

/// One task for each worker, all at once, and none ends until all have started.
fn burst(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(2..=4)))?.max_size;
    // The first burst leaves a pool that starts its workers lazily with only some of them.
    for size in [t.pick(1..=workers), workers, workers] {
        let gate = t.gate();
        t.await_start((0..size).filter_map(|_| t.execute(t.held(gate))).collect::<Vec<_>>());
        t.drain();
        thread::sleep(Duration::from_micros(t.pick(0..=100) as u64));
    }
    Some(())
}

/// Tasks arrive about when the only worker gives up.
fn last_worker_expires(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1).shrinking_to(0, Duration::from_micros(100)))?;
    for _ in 0..20 {
        t.offer(t.pick(1..=2));
        t.drain();
        thread::sleep(Duration::from_micros(t.pick(50..=120) as u64));
    }
    Some(())
}

/// Every worker panics with tasks queued behind it, and the pool must then be at full strength.
fn panics(t: &'static Trial) -> Option<()> {
    unwinding()?;
    let (workers, gate) = (t.build(t.fixed(t.pick(1..=3)))?.max_size, t.gate());
    (0..workers).for_each(|_| t.await_start(t.execute(t.held(gate).panicking(true))));
    t.offer(2);
    t.drain();
    t.occupy(workers);
    Some(())
}

/// A task that is accepted while no thread can start must run without further help.
fn failed_start(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    for spawns_fail in [true, false] {
        t.spawns_fail.store(spawns_fail, SeqCst);
        t.offer(1);
        t.spawns_fail.store(false, SeqCst);
        t.drain();
    }
    Some(())
}

/// More tasks arrive while one worker goes through a backlog.
fn order(t: &'static Trial, panics: bool) -> Option<()> {
    t.build(t.fixed(1))?;
    let gate = t.occupy(1);
    for count in 0..24 {
        t.execute(t.quick().panicking(panics && t.one_in(2)));
        if count == 8 {
            gate.open();
        }
    }
    Some(())
}

fn order_from_a_task(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(1))?;
    t.execute(t.task(|| t.reenter(|| t.offer(3))));
    Some(())
}

/// Two threads wait while the queue is empty and tasks still run, and again with a backlog.
fn wait_idle(t: &'static Trial) -> Option<()> {
    let workers = t.build(t.fixed(t.pick(2..=3)))?.max_size;
    for backlog in [0, 3] {
        let (first, _last) = (t.occupy(workers - 1), t.occupy(1));
        t.offer(backlog);
        (0..2).for_each(|_| t.aside(|| t.wait_idle()));
        first.open();
        threads::settle();
        t.drain();
    }
    Some(())
}

/// The wait begins about when a worker takes the task, or finishes it.
fn wait_idle_race(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(t.pick(1..=2)))?;
    let rounds = || {
        for _ in 0..40 {
            t.offer(1);
            t.wait_idle();
        }
    };
    t.race(&[&rounds as _, &rounds as _][..t.pick(1..=2)]);
    Some(())
}
