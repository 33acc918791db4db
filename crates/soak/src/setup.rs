//! Builds the pool of a plan, with hooks that count and panic, and a thread factory that fails.

use crate::events::{Event, count, note};
use crate::panics;
use crate::plan::{Plan, one_in};
use crate::task::Doing;
use fastrand::Rng;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use tidypool::platform::{Platform, SpawnError, Thread, WorkerStart};
use tidypool::{Builder, Container, Pool, Task};

/// Seeded chance that threads share, with no lock to order them.
pub struct Dice(AtomicU64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(AtomicU64::new(seed))
    }

    pub fn roll(&self) -> Rng {
        Rng::with_seed(self.0.fetch_add(1, Relaxed))
    }
}

struct NewestFirst(Vec<Task>);

impl Container<Task> for NewestFirst {
    fn push(&mut self, task: Task) {
        self.0.push(task);
    }

    fn pop(&mut self) -> Option<Task> {
        let task = self.0.pop();
        // Its memory must not pass for the pool's.
        self.0.shrink_to(64.max(self.0.len() * 1000));
        task
    }
}

pub fn build(plan: &Plan, rng: &mut Rng, terminated: Sender<()>) -> Pool {
    let platform = plan.system.platform();
    let (spawn_failures, dice) = (plan.spawn_failures, Dice::new(rng.u64(..)));
    let mut hook = |event| {
        let (panics, dice) = (plan.hook_panics, Dice::new(rng.u64(..)));
        move || {
            note(event);
            if panics > 0 && one_in(&mut dice.roll(), panics) {
                panics::raise();
            }
        }
    };
    let (on_start, on_terminated) = (hook(Event::WorkerStarted), hook(Event::Terminated));
    let mut builder = Builder::on(platform)
        .core_size(plan.core_size)
        .max_size(plan.max_size)
        .keep_alive(plan.keep_alive)
        .core_timeout(plan.core_timeout)
        .queue(plan.queue)
        .growth(plan.growth)
        .policy(plan.policy.clone())
        .spin(plan.spin)
        .thread_factory(move |start| spawn(platform, start, &mut dice.roll(), spawn_failures))
        .on_panic(panics::collect)
        .on_worker_start(move || {
            Doing::Working.begin();
            on_start();
        })
        .on_worker_stop(hook(Event::WorkerStopped))
        .on_shutdown(hook(Event::ShutdownHook))
        .on_terminated(move || {
            let (started, stopped) = (count(Event::WorkerStarted), count(Event::WorkerStopped));
            assert_eq!(started, stopped, "the pool ends before its workers (G9)");
            terminated.send(()).expect("the lifetime waits for this");
            on_terminated();
        });
    if plan.has_container {
        builder = builder.queue(plan.queue.stored_in(NewestFirst(Vec::new())));
    }
    if plan.has_task_hooks {
        let (before, after) = (hook(Event::BeforeTask), hook(Event::AfterTask));
        builder = builder.before_task(move |_| before()).after_task(move |_, _| after());
    }
    builder.build().expect("every plan is valid")
}

fn spawn(
    platform: &dyn Platform,
    start: WorkerStart,
    rng: &mut Rng,
    failures: u32,
) -> Result<Thread, SpawnError> {
    if !one_in(rng, failures) {
        return platform.spawn(start);
    }
    note(Event::SpawnFailed);
    match rng.u32(..4) {
        0 => panics::raise(),
        1 => platform.spawn(start).and(Err("planted, after making a thread".into())),
        _ => Err("planted".into()),
    }
}
