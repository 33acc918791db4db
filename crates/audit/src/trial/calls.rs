//! Calls between the audit and the pool, each recorded as a span.

use super::Trial;
use crate::history::{Answer, Call, TaskId};
use crate::{Ability, Adapter, Handle, Task, threads};
use std::io;
use std::sync::atomic::Ordering::SeqCst;

/// A handle, and the task that it is for.
pub struct Ticket {
    pub task: TaskId,
    handle: Handle,
}

impl Trial {
    fn call<T>(&self, call: Call, action: impl FnOnce() -> T, answer: fn(T) -> Answer) -> Answer {
        self.log.record(call, || {
            self.jitter();
            answer(action())
        })
    }

    fn call_pool(&self, call: Call, action: impl FnOnce(&dyn Adapter) -> Answer) -> Answer {
        let pool = self.pool.lock().unwrap().clone().expect("a scenario calls only a live pool");
        self.call(call, || action(&*pool), |answer| answer)
    }

    /// Calls a method that returns nothing, if the pool has it. Returns whether it has.
    fn order(&self, ability: Ability, call: Call, action: impl FnOnce(&dyn Adapter)) -> bool {
        if self.can(ability) {
            self.call_pool(call, |pool| {
                action(pool);
                Answer::Done
            });
        }
        self.can(ability)
    }

    /// Returns the task's number if it was accepted.
    pub fn execute(&self, task: Task) -> Option<TaskId> {
        let id = task.id;
        let answer = self.call_pool(Call::Execute(id), |pool| pool.execute(task).into());
        (answer == Answer::Yes).then_some(id)
    }

    pub fn submit(&self, task: Task) -> Option<Ticket> {
        let (id, mut handle) = (task.id, None);
        self.call_pool(Call::Submit(id), |pool| {
            handle = pool.submit(task);
            handle.is_some().into()
        });
        Some(Ticket { task: id, handle: handle? })
    }

    pub fn join(&self, ticket: Ticket) {
        self.call(Call::Join(ticket.task), || ticket.handle.0.join(), Answer::from);
    }

    pub fn cancel(&self, ticket: &Ticket) -> bool {
        let cancel = || ticket.handle.0.cancel();
        self.call(Call::Cancel(ticket.task), cancel, Answer::from) == Answer::Yes
    }

    pub fn interrupt(&self, ticket: &Ticket) {
        self.call(Call::Interrupt(ticket.task), || ticket.handle.0.interrupt(), |()| Answer::Done);
    }

    pub fn shutdown(&self) -> bool {
        self.order(Ability::Shutdown, Call::Shutdown, |pool| pool.shutdown())
    }

    pub fn stop(&self) -> bool {
        self.order(Ability::Stop, Call::Stop, |pool| pool.stop())
    }

    /// Shuts the pool down, or else stops it. Returns whether it can do either.
    pub fn close(&self) -> bool {
        self.shutdown() || self.stop()
    }

    pub fn await_termination(&self) {
        self.order(Ability::AwaitTermination, Call::AwaitTermination, |it| it.await_termination());
    }

    pub fn wait_idle(&self) {
        self.order(Ability::WaitIdle, Call::WaitIdle, |pool| pool.wait_idle());
    }

    pub fn resize(&self, workers: usize) {
        self.order(Ability::Resize, Call::Resize(workers), |pool| pool.resize(workers));
    }

    pub fn state(&self) {
        if self.can(Ability::State) {
            self.call_pool(Call::State, |pool| Answer::State(pool.state()));
        }
    }

    pub fn drop_pool(&self) {
        let pool = self.pool.lock().unwrap().take();
        self.call(Call::DropPool, || drop(pool), |()| Answer::Done);
    }

    /// Makes `calls` from code that the pool is running. If they never return, that is G14.
    pub fn reenter(&self, calls: impl FnOnce()) {
        self.log.record(Call::Reenter, || {
            calls();
            Answer::Done
        });
    }

    pub fn run_hook(&'static self) {
        self.log.record(Call::Hook, || {
            if self.hook_reenters.swap(false, SeqCst) {
                self.reenter(|| self.poke());
            }
            // A waiter that is let go too early gets the time to show it.
            if self.is_race {
                self.jitter()
            } else {
                _ = threads::settle()
            }
            Answer::Done
        });
    }

    /// Calls that a pool should take from anywhere.
    pub fn poke(&'static self) {
        self.state();
        self.execute(self.quick());
    }

    pub fn permit_spawn(&self) -> io::Result<()> {
        if !self.spawns_fail.load(SeqCst) {
            return Ok(());
        }
        self.log.record(Call::FailedSpawn, || Answer::Done);
        Err(io::Error::new(io::ErrorKind::WouldBlock, "the audit fails this thread on purpose"))
    }
}
