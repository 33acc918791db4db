//! Each pool behind one interface, with a further trait for each feature that only some have.

mod channel;
mod qubit;
mod rayon;
mod rusty;
mod threadpool;
mod tidy;
mod tokio;

pub use self::{channel::Channel, qubit::QubitDynamic, qubit::QubitFixed, rayon::Rayon};
pub use self::{rusty::Rusty, threadpool::Threadpool, tidy::Tidy, tokio::Tokio};
use std::ops::Range;
use std::sync::{Arc, Barrier};
use tidypool::Policy;

/// A row gives a setup only to the pools that can honour it.
#[derive(Clone)]
pub struct Setup {
    pub workers: usize,
    /// With fewer than `workers`, the pool grows whenever no worker is idle.
    pub core: usize,
    /// The capacity of the queue; 0 is hand-off.
    pub bound: Option<usize>,
    pub policy: Policy,
    pub hooks: bool,
    pub spin: Option<u32>,
}

impl Setup {
    pub fn fixed(workers: usize) -> Self {
        let policy = Policy::Block;
        Self { workers, core: workers, bound: None, policy, hooks: false, spin: None }
    }

    pub fn bounded(workers: usize, bound: usize) -> Self {
        Self { bound: Some(bound), ..Self::fixed(workers) }
    }

    pub fn eager(core: usize, workers: usize) -> Self {
        Self { core, ..Self::fixed(workers) }
    }
}

pub trait Task<T = ()>: FnOnce() -> T + Send + 'static {}

impl<T, F: FnOnce() -> T + Send + 'static> Task<T> for F {}

pub trait Pool: Send + Sync + Sized + 'static {
    const NAME: &'static str;

    fn new(setup: &Setup) -> Self;

    fn execute(&self, task: impl Task);

    /// A pool whose core workers have all started.
    fn warm(setup: &Setup) -> Self {
        let (pool, all) = (Self::new(setup), Arc::new(Barrier::new(setup.core + 1)));
        for _ in 0..setup.core {
            let all = all.clone();
            pool.execute(move || _ = all.wait());
        }
        all.wait();
        pool
    }
}

pub trait Handles: Pool {
    /// Returns a function that waits for the result.
    fn submit(&self, task: impl Task<usize>) -> impl FnOnce() -> usize;

    /// Submits at once, not when first polled.
    fn submit_async(&self, task: impl Task<usize>) -> impl Future<Output = usize>;
}

pub trait Scoped: Pool {
    /// Runs a task that borrows `body` for each number, and waits for them all.
    fn scope(&self, numbers: Range<usize>, body: &(impl Fn(usize) + Sync));
}

pub trait Cancel: Pool {
    /// Returns a function that cancels the task.
    fn cancellable(&self, task: impl Task) -> impl FnOnce();
}

pub trait Overload: Pool {
    /// Applies the policy if the queue is full, and drops a refused task.
    fn offer(&self, task: impl Task);
}

pub trait Stats: Pool {
    /// Tasks queued or running.
    fn load(&self) -> usize;
}

pub trait Resize: Pool {
    fn resize(&mut self, workers: usize);
}
