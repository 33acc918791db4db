use super::{Handles, Pool, Setup, Task};
use std::time::Duration;

pub struct Rusty(rusty_pool::ThreadPool);

impl Pool for Rusty {
    const NAME: &'static str = "rusty_pool";

    fn new(setup: &Setup) -> Self {
        Self(rusty_pool::ThreadPool::new(setup.core, setup.workers, Duration::from_secs(60)))
    }

    fn execute(&self, task: impl Task) {
        self.0.execute(task);
    }
}

impl Handles for Rusty {
    fn submit(&self, task: impl Task<usize>) -> impl FnOnce() -> usize {
        let handle = self.0.evaluate(task);
        || handle.await_complete()
    }

    fn submit_async(&self, task: impl Task<usize>) -> impl Future<Output = usize> {
        let receiver = self.0.evaluate(task).receiver;
        async { receiver.await.unwrap() }
    }
}
