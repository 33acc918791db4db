//! A small pool with every ability and one lock. It is correct, unless its name is that of a fault.

mod faults;
mod pool;
mod worker;

pub use faults::FAULTS;

use faults::Fault::*;
use pool::{Job, Pool};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use tidypool_audit::{Ability, Adapter, Handle, Setup, State, Task};

pub const CORRECT: &str = "the correct pool";

pub struct Small(Arc<Pool>);

struct Ticket {
    pool: Arc<Pool>,
    job: usize,
    outcome: Receiver<bool>,
}

impl Adapter for Small {
    fn abilities() -> Vec<Ability> {
        Ability::ALL.into()
    }

    fn build(setup: &Setup) -> Option<Self> {
        let fault = FAULTS.iter().find(|(_, name, _)| *name == setup.name).map(|it| it.0);
        Some(Self(Arc::new(Pool::new(*setup, fault))))
    }

    fn execute(&self, task: Task) -> bool {
        self.submit(task).is_some()
    }

    fn submit(&self, task: Task) -> Option<Handle> {
        let (sender, outcome) = channel();
        let job = self.0.admit(Job { number: 0, task, outcome: sender })?;
        Some(Handle::interruptible(
            Ticket { pool: self.0.clone(), job, outcome },
            |it| it.outcome.recv() == Ok(true),
            |it| it.pool.cancel(it.job),
            |it| it.pool.interrupt(it.job),
        ))
    }

    fn shutdown(&self) {
        self.0.close(State::Shutdown);
    }

    fn stop(&self) {
        self.0.close(State::Stop);
    }

    fn await_termination(&self) {
        drop(self.0.wait_until(|it| it.state == State::Terminated));
    }

    fn wait_idle(&self) {
        let ignores_running = self.0.has(IdleMeansEmptyQueue);
        drop(
            self.0
                .wait_until(|it| it.queue.is_empty() && (it.running.is_empty() || ignores_running)),
        );
    }

    fn resize(&self, workers: usize) {
        let mut inner = self.0.lock();
        (inner.core_size, inner.max_size) = (workers, workers);
        inner.wake_all();
    }

    fn state(&self) -> State {
        self.0.lock().state
    }
}

impl Drop for Small {
    fn drop(&mut self) {
        self.shutdown();
    }
}
