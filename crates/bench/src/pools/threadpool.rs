use super::{Pool, Resize, Setup, Stats, Task};

pub struct Threadpool(threadpool::ThreadPool);

impl Pool for Threadpool {
    const NAME: &'static str = "threadpool";

    fn new(setup: &Setup) -> Self {
        Self(threadpool::ThreadPool::new(setup.workers))
    }

    fn execute(&self, task: impl Task) {
        self.0.execute(task);
    }
}

impl Stats for Threadpool {
    fn load(&self) -> usize {
        self.0.queued_count() + self.0.active_count()
    }
}

impl Resize for Threadpool {
    fn resize(&mut self, workers: usize) {
        self.0.set_num_threads(workers);
    }
}
