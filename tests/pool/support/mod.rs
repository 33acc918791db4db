//! What the tests share. Nothing here sleeps: a test waits at a gate, or on the virtual clock.

mod scheduler;
pub mod sim;

use sim::Sim;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;
use tidypool::platform::Platform;
use tidypool::{Builder, Handle, Policy, Pool, Queue};

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// The defaults, on the simulated platform.
pub fn builder() -> Builder {
    Builder::on(&Sim)
}

pub fn fixed(workers: usize) -> Pool {
    builder().max_size(workers).build().unwrap()
}

/// One worker and a queue of one.
pub fn tiny(policy: Policy) -> Pool {
    builder().max_size(1).queue(Queue::bounded(1)).policy(policy).build().unwrap()
}

/// Keeps `workers` workers busy until the gate opens.
pub fn occupy(pool: &Pool, workers: usize) -> Gate {
    let gate = Gate::default();
    for _ in 0..workers {
        pool.execute(gate.task()).unwrap();
        sim::settle();
    }
    gate
}

/// A [`tiny`] pool whose worker waits at the gate, and the task that fills its queue.
pub fn saturated(policy: Policy) -> (Pool, Gate, Handle<()>) {
    let pool = tiny(policy);
    let gate = occupy(&pool, 1);
    let queued = pool.submit(|| ()).unwrap();
    (pool, gate, queued)
}

/// Panics without the noise of the panic hook.
pub fn explode<T>(message: &'static str) -> T {
    resume_unwind(Box::new(message))
}

/// Calls a closure when dropped.
pub struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    pub fn new(action: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(action)))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

/// Simulated threads wait here until it is opened. It holds their wakers while it is shut.
#[derive(Clone)]
pub struct Gate(Arc<Mutex<Option<Vec<Waker>>>>);

impl Default for Gate {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Some(Vec::new()))))
    }
}

impl Gate {
    pub fn open(&self) {
        self.0.lock().unwrap().take().into_iter().flatten().for_each(Waker::wake);
    }

    pub fn wait(&self) {
        while self.0.lock().unwrap().as_mut().map(|waiters| waiters.push(Sim.waker())).is_some() {
            Sim.park(None);
        }
    }

    pub fn task(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.wait()
    }
}

/// Counts the runs and the drops of the tasks that it makes.
#[derive(Clone, Default)]
pub struct Probe(Arc<[AtomicUsize; 2]>);

impl Probe {
    pub fn task(&self) -> impl FnOnce() + Send + use<> {
        let capture = Capture(self.clone());
        move || capture.run()
    }

    pub fn capture(&self) -> Capture {
        Capture(self.clone())
    }

    pub fn runs_and_drops(&self) -> (usize, usize) {
        (self.0[0].load(Relaxed), self.0[1].load(Relaxed))
    }
}

pub struct Capture(Probe);

impl Capture {
    pub fn run(&self) {
        self.0.0[0].fetch_add(1, Relaxed);
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.0[1].fetch_add(1, Relaxed);
    }
}

/// Events, in the order in which they happened.
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, event: T) {
        self.0.lock().unwrap().push(event);
    }

    /// The events since the last call.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// A task or a hook that logs `event`.
    pub fn task(&self, event: T) -> impl Fn() + use<T>
    where
        T: Clone,
    {
        let log = self.clone();
        move || log.push(event.clone())
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
