//! Its `shutdown` consumes the pool, and is a drop.

use tidypool_audit::{Ability, Adapter, Handle, Setup, Task};

pub struct Rusty(rusty_pool::ThreadPool);

impl Adapter for Rusty {
    fn abilities() -> Vec<Ability> {
        vec![Ability::ShutdownOnDrop, Ability::WaitIdle, Ability::Handles, Ability::KeepAlive]
    }

    fn build(setup: &Setup) -> Option<Self> {
        Some(Self(rusty_pool::ThreadPool::new(setup.core_size, setup.max_size, setup.keep_alive)))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.try_execute(|| task.run()).is_ok()
    }

    fn submit(&self, task: Task) -> Option<Handle> {
        let handle = self.0.try_evaluate(|| task.run()).ok()?;
        Some(Handle::new(handle, |it| it.try_await_complete().is_ok()))
    }

    fn wait_idle(&self) {
        self.0.join();
    }
}
