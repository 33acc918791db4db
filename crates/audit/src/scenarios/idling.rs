//! A pool with little or nothing to do. These look at its threads, which the history does not show.
//!
//! A loaded machine stretches the sleeps here, which can hide a fault but not make one up.

use super::{Pace::*, Scenario, scenario};
use crate::history::{Call, Span};
use crate::threads::{self, Snapshot};
use crate::trial::Trial;
use crate::{Ability::*, Guarantee::*, Queue};
use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub const ALL: &[Scenario] = &[
    scenario("idle", Slow, &[G15], &[], idle),
    scenario("retire", Slow, &[G16], &[KeepAlive], |t| retire(t, 0, KEEP_ALIVE)),
    scenario("retire-to-core", Slow, &[G16], &[KeepAlive], |t| retire(t, 2, KEEP_ALIVE)),
    scenario("retire-race", Race, &[G16], &[KeepAlive], |t| {
        retire(t, t.pick(1..=3), Duration::from_micros(300))
    }),
    scenario("trickle", Slow, &[G16], &[KeepAlive], trickle),
];

const KEEP_ALIVE: Duration = Duration::from_millis(100);

/// The pool must fall silent before it has spent a second of processor time or 200 wake-ups.
fn idle(t: &'static Trial) -> Option<()> {
    t.build(t.fixed(2))?;
    t.occupy(2);
    t.drain();
    let look = || Snapshot::take().without(t.watchdog);
    let (mut spent, mut wakes) = (Duration::ZERO, 0);
    while spent < Duration::from_secs(1) && wakes < 200 {
        let before = look();
        sleep(Duration::from_millis(200));
        let after = look();
        if after.all_asleep() && after == before {
            return Some(());
        }
        // Capped, since a paused virtual machine can charge its whole pause to one thread.
        spent += after.processor_time_since(&before).min(Duration::from_millis(400));
        wakes += after.sleeps_since(&before);
        // The watchdog would take this wait for a stall.
        t.expect(G15, "the pool to fall silent", || ());
    }
    let claim =
        format!("with no task, the pool woke {wakes} times and used {spent:?} of processor");
    t.observe(G15, claim, runs(t));
    Some(())
}

/// Builds a pool and drives it to four workers. `None` if it stays smaller.
fn grown(t: &'static Trial, core_size: usize, keep_alive: Duration) -> Option<()> {
    // Some pools grow only when their queue is full.
    let queue = if t.can(Bounds) { Queue::Refusing(4) } else { Queue::Unbounded };
    t.build(t.fixed(4).shrinking_to(core_size, keep_alive).with_queue(queue))?;
    let gate = t.gate();
    for _ in 0..8 {
        t.execute(t.held(gate));
    }
    threads::settle();
    let has_grown = t.workers().len() == 4;
    t.drain();
    has_grown.then_some(())
}

/// The workers fall idle together, so they also expire together.
fn retire(t: &'static Trial, core_size: usize, keep_alive: Duration) -> Option<()> {
    let strangers: BTreeSet<_> = Snapshot::take().ids().collect();
    grown(t, core_size, keep_alive)?;
    t.await_exits(core_size, G16, "idle workers above core size to exit");
    sleep(2 * keep_alive);
    threads::settle();
    // A listing can miss a thread while another exits, so the known ones are asked for by number.
    let mut known = t.workers();
    known.extend(Snapshot::take().ids().filter(|it| !strangers.contains(it)));
    let left = known.into_iter().filter(|&it| threads::is_alive(it)).count();
    if left < core_size {
        t.observe(G16, format!("{left} threads were left, with core size {core_size}"), vec![]);
    }
    t.await_start(t.execute(t.quick()));
    Some(())
}

/// Each task comes when every worker is asleep, so one worker is enough.
fn trickle(t: &'static Trial) -> Option<()> {
    // Some pools cannot have core workers, and others cannot be without.
    if grown(t, 1, KEEP_ALIVE).is_none() {
        t.setup.get().is_none().then(|| grown(t, 0, KEEP_ALIVE))??;
    }
    let (workers, start) = (t.workers(), Instant::now());
    while start.elapsed() < 10 * KEEP_ALIVE {
        sleep(KEEP_ALIVE / 20);
        threads::settle().then_some(())?;
        t.await_drop(t.execute(t.quick())?);
    }
    // A worker that is on its way out is not asleep.
    threads::settle().then_some(())?;
    let left = workers.into_iter().filter(|&it| threads::is_alive(it)).count();
    if left > 2 {
        let claim =
            format!("one worker could carry the load, but {left} were alive after ten keep-alives");
        t.observe(G16, claim, runs(t).into_iter().rev().take(4).collect());
    }
    Some(())
}

fn runs(t: &Trial) -> Vec<Span> {
    t.log.spans().into_iter().filter(|it| matches!(it.call, Call::Run(_))).collect()
}
