//! The real pool, driven one step at a time. Each call that may block gets a thread of its own.

use super::language::*;
use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};
use std::time::Duration;
use tidypool::{BuildError, Context, Handle, JoinError, Policy, Pool, Queue};

#[derive(Default)]
struct Task {
    gate: Gate,
    probe: Probe,
    seen: Mutex<TaskView>,
    handle: Mutex<Option<Handle<usize>>>,
}

impl Task {
    fn view(&self, id: usize) -> TaskView {
        let mut seen = self.seen.lock().unwrap();
        (seen.runs, seen.drops) = self.probe.runs_and_drops();
        if let (Some(handle), None) = (&mut *self.handle.lock().unwrap(), seen.outcome) {
            seen.outcome =
                match Pin::new(handle).poll(&mut task::Context::from_waker(Waker::noop())) {
                    Poll::Pending => None,
                    Poll::Ready(Ok(value)) => (value == id).then_some(Outcome::Returned),
                    Poll::Ready(Err(JoinError::Panicked(_))) => Some(Outcome::Panicked),
                    Poll::Ready(Err(JoinError::Cancelled)) => Some(Outcome::Cancelled),
                };
        }
        *seen
    }

    /// With the handle taken out, since a call on it may give the turn to another thread.
    fn with_handle(&self, call: impl FnOnce(&Handle<usize>) -> bool) -> Option<usize> {
        let handle = self.handle.lock().unwrap().take()?;
        let reply = call(&handle);
        *self.handle.lock().unwrap() = Some(handle);
        Some(reply.into())
    }
}

pub struct Subject {
    pool: Arc<Pool>,
    tasks: Vec<Arc<Task>>,
    /// Each waiting call of `wait_idle` holds a clone.
    idle_waiters: Arc<()>,
    terminated: Probe,
}

fn duration(seconds: Option<Seconds>) -> Duration {
    seconds.map_or(Duration::MAX, secs)
}

fn policy(when_full: WhenFull) -> Policy {
    match when_full {
        WhenFull::Abort => Policy::Abort,
        WhenFull::CallerRuns => Policy::CallerRuns,
        WhenFull::Discard => Policy::Discard,
        WhenFull::DiscardOldest => Policy::DiscardOldest,
        WhenFull::Block(None) => Policy::Block,
        WhenFull::Block(Some(wait)) => Policy::BlockFor(secs(wait)),
    }
}

impl Subject {
    pub fn new(setup: &Setup) -> Self {
        let terminated = Probe::default();
        let hook = terminated.capture();
        let pool = builder()
            .core_size(setup.core)
            .max_size(setup.max)
            .queue(match setup.capacity {
                Some(0) => Queue::handoff(),
                Some(capacity) => Queue::bounded(capacity),
                None => Queue::unbounded(),
            })
            .growth(setup.growth)
            .policy(policy(setup.when_full))
            .keep_alive(duration(setup.keep_alive))
            .core_timeout(setup.core_timeout)
            .spin(setup.spin)
            .on_terminated(move || hook.run());
        let pool = Arc::new(pool.build().unwrap());
        Self { pool, tasks: Vec::new(), idle_waiters: Arc::new(()), terminated }
    }

    pub fn after(&mut self, step: Step) -> View {
        let reply = self.apply(step);
        sim::settle();
        View {
            reply,
            state: self.pool.state(),
            sizes: (self.pool.core_size(), self.pool.max_size()),
            stats: self.pool.stats(),
            idle_waiters: Arc::strong_count(&self.idle_waiters) - 1,
            reported_panics: sim::reports().len(),
            terminated_calls: self.terminated.runs_and_drops().0,
            tasks: self.tasks.iter().enumerate().map(|(id, task)| task.view(id)).collect(),
        }
    }

    fn apply(&mut self, step: Step) -> Option<usize> {
        let reply = |changed: Result<(), BuildError>| Some(changed.is_ok().into());
        match step {
            Step::Submit(script) => self.submit(script),
            Step::OpenGate(id) => self.tasks[id].gate.open(),
            Step::Cancel(id) => return self.tasks[id].with_handle(Handle::cancel),
            Step::Interrupt(id) => return self.tasks[id].with_handle(Handle::interrupt),
            Step::Remove(id) => {
                return self.tasks[id].with_handle(|it| self.pool.remove(it).is_some());
            }
            Step::Purge => return Some(self.pool.purge()),
            Step::Drain => return Some(self.pool.drain().count()),
            Step::Resize(core, max) => return reply(self.pool.resize(core, max)),
            Step::SetKeepAlive(time) => return reply(self.pool.set_keep_alive(duration(time))),
            Step::SetCoreTimeout(on) => return reply(self.pool.set_core_timeout(on)),
            Step::SetPolicy(when_full) => return reply(self.pool.set_policy(policy(when_full))),
            Step::Prestart => return self.pool.prestart_core_worker().ok().map(usize::from),
            Step::Advance(seconds) => sim::advance(secs(seconds)),
            Step::FailSpawns(fail) => sim::fail_spawns(fail),
            Step::WaitIdle => {
                let (pool, waiting) = (self.pool.clone(), self.idle_waiters.clone());
                // A refusal keeps the clone, and so shows as a call that never returns.
                sim::spawn(move || pool.wait_idle().map_err(|_| std::mem::forget(waiting)));
            }
            Step::Shutdown => self.pool.shutdown(),
            Step::ShutdownNow => return Some(self.pool.shutdown_now().count()),
        }
        None
    }

    fn submit(&mut self, script: Script) {
        let (id, task, spawner) =
            (self.tasks.len(), Arc::new(Task::default()), self.pool.spawner());
        self.tasks.push(task.clone());
        let (own, capture) = (task.clone(), task.probe.capture());
        let work = move |cx: &Context<'_>| {
            capture.run();
            match script.work {
                Work::Nothing => {}
                Work::AwaitGate => own.gate.wait(),
                Work::Sleep(length) => drop(cx.sleep(duration(length))),
            }
            own.seen.lock().unwrap().saw_interrupt = Some(cx.is_interrupted());
            if script.panics { explode("scripted") } else { id }
        };
        sim::spawn(move || {
            let answer = if script.with_handle {
                let handle = spawner.submit_with(work).map_err(|rejected| rejected.reason());
                handle.map(|handle| *task.handle.lock().unwrap() = Some(handle))
            } else {
                // Under caller-runs, the task's panic comes out here.
                let execute =
                    || spawner.execute_with(move |cx| _ = work(cx)).map_err(|it| it.reason());
                catch_unwind(AssertUnwindSafe(execute)).unwrap_or(Ok(()))
            };
            task.seen.lock().unwrap().answer = Some(answer);
        });
    }
}

/// So that a program that failed still ends.
impl Drop for Subject {
    fn drop(&mut self) {
        self.pool.shutdown_now();
        self.tasks.iter().for_each(|task| task.gate.open());
    }
}
