//! Both pools of qubit-thread-pool, so that each row finds the faster.

use super::{Cancel, Handles, Overload, Pool, Resize, Setup, Stats, Task};
use qubit_executor::service::ExecutorService;
use qubit_thread_pool::{FixedThreadPool, ThreadPool};
use std::convert::Infallible;
use std::hint::black_box;

/// Its tasks are `FnMut` and fallible.
fn callable<T>(task: impl Task<T>) -> impl FnMut() -> Result<T, Infallible> + Send + 'static {
    let mut task = Some(task);
    move || Ok(task.take().unwrap()())
}

// The two builders, and `stats`, share no trait.
macro_rules! qubit {
    ($wrapper:ident, $pool:ty, $name:literal) => {
        pub struct $wrapper($pool);

        impl Pool for $wrapper {
            const NAME: &'static str = $name;

            fn new(setup: &Setup) -> Self {
                let mut builder = <$pool>::builder().pool_size(setup.workers).unbounded_queue();
                if let Some(bound) = setup.bound {
                    builder = builder.queue_capacity(bound);
                }
                if setup.hooks {
                    builder = builder.before_task(|_| black_box(())).after_task(|_| black_box(()));
                }
                Self(builder.build().unwrap())
            }

            fn execute(&self, task: impl Task) {
                self.0.submit(callable(task)).unwrap();
            }
        }

        impl Handles for $wrapper {
            fn submit(&self, task: impl Task<usize>) -> impl FnOnce() -> usize {
                let handle = self.0.submit_callable(callable(task)).unwrap();
                || handle.get().unwrap()
            }

            fn submit_async(&self, task: impl Task<usize>) -> impl Future<Output = usize> {
                let handle = self.0.submit_callable(callable(task)).unwrap();
                async { handle.await.unwrap() }
            }
        }

        impl Cancel for $wrapper {
            fn cancellable(&self, task: impl Task) -> impl FnOnce() {
                let handle = self.0.submit_tracked(callable(task)).unwrap();
                move || _ = handle.cancel()
            }
        }

        impl Overload for $wrapper {
            fn offer(&self, task: impl Task) {
                _ = self.0.submit(callable(task));
            }
        }

        impl Stats for $wrapper {
            fn load(&self) -> usize {
                let stats = self.0.stats();
                stats.queued_tasks + stats.running_tasks
            }
        }

        impl Drop for $wrapper {
            fn drop(&mut self) {
                self.0.shutdown();
                self.0.wait_termination();
            }
        }
    };
}

qubit!(QubitFixed, FixedThreadPool, "qubit fixed");
qubit!(QubitDynamic, ThreadPool, "qubit dynamic");

impl Resize for QubitDynamic {
    fn resize(&mut self, workers: usize) {
        // Core size may never exceed the maximum.
        if workers > self.0.maximum_pool_size() {
            self.0.set_maximum_pool_size(workers).unwrap();
            self.0.set_core_pool_size(workers).unwrap();
        } else {
            self.0.set_core_pool_size(workers).unwrap();
            self.0.set_maximum_pool_size(workers).unwrap();
        }
    }
}
