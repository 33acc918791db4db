use tidypool_audit::{Ability, Adapter, Setup, Task};

pub struct Threadpool(threadpool::ThreadPool);

impl Adapter for Threadpool {
    fn abilities() -> Vec<Ability> {
        vec![Ability::ShutdownOnDrop, Ability::WaitIdle, Ability::Resize]
    }

    fn build(setup: &Setup) -> Option<Self> {
        Some(Self(threadpool::ThreadPool::new(setup.max_size)))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.execute(|| task.run());
        true
    }

    fn wait_idle(&self) {
        self.0.join();
    }

    fn resize(&self, workers: usize) {
        self.0.clone().set_num_threads(workers);
    }
}
