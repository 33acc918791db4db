//! Plays scripts on tidypool, as `java/Player.java` does on Java's pool.

use crate::script::{Body, Policy, Queue, Step};
use crate::task::Task;
use crate::watch::{Watched, await_quiet};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;
use tidypool::{Builder, Canceller, Handle, JoinError, Pool, Stats, TaskState};

const LONG: Duration = Duration::from_secs(24 * 60 * 60);
const SHORT: Duration = Duration::from_micros(100);

/// Answers each step with a line. It has its own thread, so that a hang can be reported.
pub fn start() -> (Sender<Vec<Step>>, Receiver<String>) {
    let (scripts, inbox) = mpsc::channel::<Vec<Step>>();
    let (outbox, lines) = mpsc::channel();
    thread::spawn(move || {
        for script in inbox {
            // After a panic, dropping the pool would wait for gates that nobody opens.
            let mut player = ManuallyDrop::new(Player::default());
            script.into_iter().for_each(|step| _ = outbox.send(player.play(step)));
            drop(ManuallyDrop::into_inner(player));
        }
    });
    (scripts, lines)
}

#[derive(Default)]
struct Player {
    pool: Option<Pool>,
    tasks: Vec<(Task, Option<Future>)>,
}

/// A handle that, like Java's future, can still be used after its outcome has been read.
struct Future {
    handle: Option<Handle<()>>,
    canceller: Canceller<()>,
    outcome: &'static str,
}

impl Player {
    fn play(&mut self, step: Step) -> String {
        let reply = self.call(step);
        await_quiet();
        let Some(pool) = &self.pool else { return reply };
        if let Step::Expire = step {
            pool.set_keep_alive(LONG).unwrap();
            await_quiet();
        }
        let Stats { pool_size, active, largest_pool_size, queued, .. } = pool.stats();
        let mut line = format!("{reply} | {:?} size={pool_size} active={active}", pool.state());
        line += &format!(" largest={largest_pool_size} queued={queued} |");
        for (task, future) in &mut self.tasks {
            if task.is_dropped() {
                task.set_fate(fate_if_dropped(step));
            }
            line += &format!(" {}", task.describe());
            line.extend(future.as_mut().map(|future| format!("/{}", future.outcome())));
        }
        line
    }

    fn call(&mut self, step: Step) -> String {
        let pool = || self.pool.as_ref().expect("tidypool refused valid settings");
        let on_future = |task: usize, call: &dyn Fn(&Future) -> bool| {
            self.tasks[task].1.as_ref().map_or("no-handle".into(), |it| call(it).to_string())
        };
        match step {
            Step::Build { core, max, queue, policy } => {
                let builder = Builder::on(&Watched).core_size(core).max_size(max).keep_alive(LONG);
                let queue = tidypool::Queue::from(queue);
                let built = builder.queue(queue).policy(policy.into()).build();
                verdict(built.map(|pool| self.pool = Some(pool)))
            }
            Step::Execute(body) => self.offer(body, false),
            Step::Submit(body) => self.offer(body, true),
            Step::Open(task) => ok(|| self.tasks[task].0.open()),
            Step::Cancel(task) => on_future(task, &|it| it.canceller.cancel()),
            Step::Interrupt(task) => on_future(task, &|it| it.canceller.interrupt()),
            Step::Remove(task) => on_future(task, &|it| {
                it.handle.as_ref().is_some_and(|handle| pool().remove(handle).is_some())
            }),
            Step::Resize { core, max } => verdict(pool().resize(core, max)),
            Step::Policy(policy) => verdict(pool().set_policy(policy.into())),
            Step::CoreTimeout(is_on) => verdict(pool().set_core_timeout(is_on)),
            Step::Expire => verdict(pool().set_keep_alive(SHORT)),
            Step::Prestart => pool().prestart_core_worker().unwrap().to_string(),
            Step::PrestartAll => pool().prestart_core_workers().unwrap().to_string(),
            Step::Purge => ok(|| _ = pool().purge()),
            Step::Drain => pool().drain().count().to_string(),
            Step::Shutdown => ok(|| pool().shutdown()),
            Step::ShutdownNow => pool().shutdown_now().count().to_string(),
        }
    }

    fn offer(&mut self, body: Body, wants_handle: bool) -> String {
        let pool = self.pool.as_ref().expect("tidypool refused valid settings");
        let (task, closure) = Task::new(body);
        let result = catch_unwind(AssertUnwindSafe(|| match wants_handle {
            true => pool.submit_with(closure).map(|handle| Some(Future::new(handle))),
            false => pool.execute_with(closure).map(|()| None),
        }));
        let (reply, future) = match result {
            Ok(Ok(future)) => ("ok", future),
            Ok(Err(_)) => {
                task.set_fate("rejected");
                ("refused", None)
            }
            Err(_) => ("failed", None),
        };
        self.tasks.push((task, future));
        reply.into()
    }
}

impl Future {
    fn new(handle: Handle<()>) -> Self {
        Self { canceller: handle.canceller(), handle: Some(handle), outcome: "pending" }
    }

    fn outcome(&mut self) -> &'static str {
        match self.handle.take_if(|handle| handle.is_finished()) {
            // Not joined, since `remove` needs the handle to free its place.
            Some(handle) if handle.state() == TaskState::Cancelled => {
                (self.handle, self.outcome) = (Some(handle), "cancelled");
            }
            Some(handle) => {
                self.outcome = match handle.join() {
                    Ok(()) => "value",
                    Err(JoinError::Panicked(_)) => "panic",
                    Err(JoinError::Cancelled) => "cancelled",
                }
            }
            None => {}
        }
        self.outcome
    }
}

fn fate_if_dropped(step: Step) -> &'static str {
    match step {
        Step::Execute(_) | Step::Submit(_) => "discarded",
        Step::Cancel(_) | Step::Interrupt(_) => "cancelled",
        Step::Remove(_) => "removed",
        Step::Drain | Step::ShutdownNow => "handed-back",
        _ => "lost",
    }
}

fn ok(call: impl FnOnce()) -> String {
    call();
    "ok".into()
}

fn verdict<E>(result: Result<(), E>) -> String {
    result.map_or("refused", |()| "ok").into()
}

impl From<Queue> for tidypool::Queue {
    fn from(queue: Queue) -> Self {
        match queue {
            Queue::Bounded(capacity) => Self::bounded(capacity),
            Queue::Unbounded => Self::unbounded(),
            Queue::Handoff => Self::handoff(),
        }
    }
}

impl From<Policy> for tidypool::Policy {
    fn from(policy: Policy) -> Self {
        match policy {
            Policy::Abort => Self::Abort,
            Policy::CallerRuns => Self::CallerRuns,
            Policy::Discard => Self::Discard,
            Policy::DiscardOldest => Self::DiscardOldest,
        }
    }
}
