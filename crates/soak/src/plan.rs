//! What a seed decides about one lifetime.

use fastrand::Rng;
use std::time::Duration;
use tidypool::platform::{Platform, Std};
use tidypool::{Growth, Policy, Queue};

pub const MOST_WORKERS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub enum System {
    Std,
    /// `Std` again, where there is no `Posix`.
    Posix,
}

impl System {
    pub fn platform(self) -> &'static dyn Platform {
        match self {
            #[cfg(target_os = "linux")]
            Self::Posix => &const { tidypool::platform::Posix::new() },
            _ => &Std,
        }
    }
}

#[derive(Debug)]
pub struct Plan {
    pub seed: u64,
    pub system: System,
    pub queue: Queue,
    pub has_container: bool,
    pub growth: Growth,
    pub policy: Policy,
    pub changes_policy: bool,
    pub core_size: usize,
    pub max_size: usize,
    pub keep_alive: Duration,
    pub core_timeout: bool,
    pub spin: u32,
    pub has_task_hooks: bool,
    /// One call in this many, or with 0 none.
    pub hook_panics: u32,
    pub spawn_failures: u32,
    pub submitters: u32,
    /// For each submitter.
    pub steps: u32,
    /// One step in this many is more than a plain task.
    pub oddities: u32,
    /// One plain task in this many has a handle.
    pub handles: u32,
    /// One plain task in this many is too large for a slot.
    pub large_tasks: u32,
    /// The step at which the first submitter shuts the pool down under the others, and how.
    pub early_shutdown: Option<(u32, Shutdown)>,
    pub waits_until_idle: bool,
    /// Without it, dropping the pool has to shut it down.
    pub last_shutdown: Option<Shutdown>,
    pub detaches: bool,
    /// Whether `purge` and `remove` are called.
    pub purges: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Shutdown {
    Gentle,
    Now,
    Close,
}

pub fn pick<T, const N: usize>(rng: &mut Rng, options: [T; N]) -> T {
    rng.choice(options).expect("there are options")
}

pub fn one_in(rng: &mut Rng, count: u32) -> bool {
    count > 0 && rng.u32(..count) == 0
}

impl Plan {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        // Most lifetimes are short and eventful. A flood is long, with a queue that lets it be fast.
        let is_flood = one_in(rng, 16);
        let capacity = if is_flood { rng.usize(200..=3000) } else { pick(rng, [1, 2, 3, 8, 50]) };
        let queue = match rng.u32(..5) {
            0 if !is_flood => Queue::handoff(),
            1 | 2 => Queue::unbounded(),
            _ => Queue::bounded(capacity),
        };
        let growth = pick(rng, [Growth::QueueFirst, Growth::QueueFirst, Growth::Eager]);
        let (core_size, max_size) = sizes(rng, queue, growth);
        let submitters = rng.u32(1..=3);
        let steps = if is_flood { rng.u32(..500_000) / submitters } else { rng.u32(..150) };
        let shutdown =
            |rng: &mut Rng| pick(rng, [Shutdown::Gentle, Shutdown::Now, Shutdown::Close]);
        Self {
            seed,
            system: pick(rng, [System::Std, System::Posix]),
            queue,
            has_container: queue != Queue::handoff() && one_in(rng, if is_flood { 16 } else { 4 }),
            growth,
            policy: if is_flood && !one_in(rng, 4) { Policy::Block } else { policy(rng, queue) },
            changes_policy: one_in(rng, if is_flood { 16 } else { 4 }),
            core_size,
            max_size,
            keep_alive: keep_alive(rng),
            core_timeout: one_in(rng, 3),
            spin: pick(rng, [0, 1, 100, 100]),
            has_task_hooks: one_in(rng, if is_flood { 16 } else { 2 }),
            hook_panics: if is_flood { 0 } else { pick(rng, [0, 0, 1, 10]) },
            spawn_failures: pick(rng, if is_flood { [0, 0, 0, 0, 4] } else { [0, 0, 2, 4, 10] }),
            submitters,
            steps,
            oddities: if is_flood { rng.u32(1000..10_000) } else { rng.u32(1..=8) },
            handles: pick(rng, if is_flood { [0, 0, 100, 10] } else { [1, 2, 2, 10] }),
            large_tasks: pick(rng, if is_flood { [0, 0, 100, 10] } else { [0, 1, 4, 4] }),
            early_shutdown: one_in(rng, 3).then(|| (rng.u32(..=steps), shutdown(rng))),
            waits_until_idle: rng.bool(),
            last_shutdown: (!one_in(rng, 4)).then(|| shutdown(rng)),
            detaches: one_in(rng, 4),
            purges: rng.bool(),
        }
    }

    pub fn may_discard(&self) -> bool {
        use Policy::{Custom, Discard, DiscardOldest};
        self.changes_policy || matches!(self.policy, Discard | DiscardOldest | Custom(_))
    }
}

/// A core size and a max size that the pool accepts.
pub fn sizes(rng: &mut Rng, queue: Queue, growth: Growth) -> (usize, usize) {
    let max_size = pick(rng, [1, 1, 2, 2, 3, MOST_WORKERS]);
    let core_size = rng.usize(..=max_size);
    let never_grows = queue == Queue::unbounded() && growth == Growth::QueueFirst;
    (core_size, if never_grows { core_size.max(1) } else { max_size })
}

pub fn keep_alive(rng: &mut Rng) -> Duration {
    let (brief, longer) = (Duration::from_micros(20), Duration::from_millis(1));
    pick(rng, [Duration::ZERO, brief, longer, longer, Duration::MAX, Duration::MAX])
}

pub fn policy(rng: &mut Rng, queue: Queue) -> Policy {
    match rng.u32(..8) {
        0 => Policy::Abort,
        1 => Policy::CallerRuns,
        2 => Policy::Discard,
        3 if queue != Queue::handoff() => Policy::DiscardOldest,
        4 => Policy::BlockFor(Duration::from_micros(rng.u64(..50))),
        5 => {
            let dice = crate::setup::Dice::new(rng.u64(..));
            Policy::custom(move |_| policy(&mut dice.roll(), queue))
        }
        _ => Policy::Block,
    }
}
