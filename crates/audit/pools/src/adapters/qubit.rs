//! The dynamic `ThreadPool`.

use qubit_executor::{CancelResult, ExecutorService, ExecutorServiceLifecycle as Lifecycle};
use qubit_thread_pool::ThreadPool;
use std::convert::Infallible;
use tidypool_audit::{Ability, Adapter, Handle, Setup, State, Task};

pub struct Qubit(ThreadPool);

/// Its tasks are `FnMut` and fallible.
fn runnable(task: Task) -> impl FnMut() -> Result<(), Infallible> + Send {
    let mut task = Some(task);
    move || {
        task.take().unwrap().run();
        Ok(())
    }
}

impl Adapter for Qubit {
    fn abilities() -> Vec<Ability> {
        use Ability::*;
        let ending = [Shutdown, Stop, ShutdownOnDrop, AwaitTermination, State];
        [&ending[..], &[WaitIdle, Handles, Cancel, Bounds, KeepAlive, Resize]].concat()
    }

    fn build(setup: &Setup) -> Option<Self> {
        let builder = ThreadPool::builder()
            .core_pool_size(setup.core_size)
            .maximum_pool_size(setup.max_size)
            .keep_alive(setup.keep_alive);
        let builder = match setup.queue.capacity() {
            Some(capacity) => builder.queue_capacity(capacity),
            None => builder.unbounded_queue(),
        };
        Some(Self(builder.build().unwrap()))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.submit(runnable(task)).is_ok()
    }

    fn submit(&self, task: Task) -> Option<Handle> {
        Some(Handle::cancellable(
            self.0.submit_tracked(runnable(task)).ok()?,
            |it| it.get().is_ok(),
            |it| it.cancel() == CancelResult::Cancelled,
        ))
    }

    fn shutdown(&self) {
        self.0.shutdown();
    }

    fn stop(&self) {
        _ = self.0.stop();
    }

    fn await_termination(&self) {
        self.0.wait_termination();
    }

    fn wait_idle(&self) {
        self.0.join();
    }

    fn resize(&self, workers: usize) {
        // Core size may never exceed the maximum.
        self.0.set_core_pool_size(workers.min(self.0.core_pool_size())).unwrap();
        self.0.set_maximum_pool_size(workers).unwrap();
        self.0.set_core_pool_size(workers).unwrap();
    }

    fn state(&self) -> State {
        match self.0.lifecycle() {
            Lifecycle::Running => State::Running,
            Lifecycle::ShuttingDown => State::Shutdown,
            Lifecycle::Stopping => State::Stop,
            Lifecycle::Terminated => State::Terminated,
        }
    }
}
