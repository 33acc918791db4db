use std::thread;
use tidypool_audit::{Ability, Adapter, Setup, State, Task};

pub struct Jtp(jtp::ThreadPool);

impl Adapter for Jtp {
    fn abilities() -> Vec<Ability> {
        use Ability::*;
        vec![Shutdown, ShutdownOnDrop, AwaitTermination, State, Bounds, KeepAlive, FailingSpawner]
    }

    fn build(setup: &Setup) -> Option<Self> {
        let (capacity, permit) = (setup.queue.capacity().unwrap_or(1000), setup.spawn_permit());
        let builder = jtp::ThreadPoolBuilder::new()
            .core_pool_size(setup.core_size)
            .max_pool_size(setup.max_size)
            .keep_alive_time(setup.keep_alive)
            .channel_capacity(capacity)
            .rejected_handler(jtp::RejectedTaskHandler::Abort)
            // Its factory cannot fail, but it can ask for a stack that the system refuses.
            .thread_factory_fn(move || match permit() {
                Ok(()) => thread::Builder::new(),
                Err(_) => thread::Builder::new().stack_size(usize::MAX / 2),
            });
        (setup.core_size > 0 && capacity >= setup.max_size).then(|| Self(builder.build()))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.execute(|| task.run()).is_ok()
    }

    fn shutdown(&self) {
        self.0.shutdown();
    }

    fn await_termination(&self) {
        // The error only reports that a task panicked.
        _ = self.0.wait();
    }

    fn state(&self) -> State {
        if self.0.is_closed() { State::Shutdown } else { State::Running }
    }
}
