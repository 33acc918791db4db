//! `spawn_blocking`, on a runtime that has no other threads.

use super::{Cancel, Handles, Pool, Setup, Task};
use tokio::runtime::{Builder, Runtime};

pub struct Tokio(Runtime);

impl Pool for Tokio {
    const NAME: &'static str = "tokio";

    fn new(setup: &Setup) -> Self {
        Self(Builder::new_current_thread().max_blocking_threads(setup.workers).build().unwrap())
    }

    fn execute(&self, task: impl Task) {
        self.0.spawn_blocking(task);
    }
}

impl Handles for Tokio {
    fn submit(&self, task: impl Task<usize>) -> impl FnOnce() -> usize {
        // Entering the runtime for each join would charge tokio for more than the wait.
        let result = self.submit_async(task);
        || futures_executor::block_on(result)
    }

    fn submit_async(&self, task: impl Task<usize>) -> impl Future<Output = usize> {
        let handle = self.0.spawn_blocking(task);
        async { handle.await.unwrap() }
    }
}

impl Cancel for Tokio {
    fn cancellable(&self, task: impl Task) -> impl FnOnce() {
        let handle = self.0.spawn_blocking(task);
        move || handle.abort()
    }
}
