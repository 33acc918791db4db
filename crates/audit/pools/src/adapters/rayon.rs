//! `ThreadPool::spawn`. `rayon::ThreadPool` is a re-export of this pool.

use tidypool_audit::{Ability, Adapter, Setup, Task};

pub struct Rayon(rayon_core::ThreadPool);

impl Adapter for Rayon {
    fn abilities() -> Vec<Ability> {
        vec![Ability::ShutdownOnDrop]
    }

    fn build(setup: &Setup) -> Option<Self> {
        // Without a handler, a task's panic aborts the process, as rayon documents.
        let builder = rayon_core::ThreadPoolBuilder::new().panic_handler(drop);
        Some(Self(builder.num_threads(setup.max_size).build().unwrap()))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.spawn(|| task.run());
        true
    }
}
