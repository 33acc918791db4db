use super::{Cancel, Handles, Overload, Pool, Resize, Scoped, Setup, Stats, Task};
use std::hint::black_box;
use std::ops::Range;
use tidypool::{Growth, Queue};

pub struct Tidy(tidypool::Pool);

impl Pool for Tidy {
    const NAME: &'static str = "tidypool";

    fn new(setup: &Setup) -> Self {
        let queue = match setup.bound {
            None => Queue::unbounded(),
            Some(0) => Queue::handoff(),
            Some(bound) => Queue::bounded(bound),
        };
        let mut builder = tidypool::Pool::builder().core_size(setup.core).max_size(setup.workers);
        if setup.core < setup.workers && setup.bound.is_none() {
            builder = builder.growth(Growth::Eager);
        }
        if setup.hooks {
            builder = builder.before_task(|_| black_box(())).after_task(|_, _| black_box(()));
        }
        if let Some(spin) = setup.spin {
            builder = builder.spin(spin);
        }
        Self(builder.queue(queue).policy(setup.policy.clone()).build().unwrap())
    }

    fn execute(&self, task: impl Task) {
        self.0.execute(task).unwrap();
    }
}

impl Handles for Tidy {
    fn submit(&self, task: impl Task<usize>) -> impl FnOnce() -> usize {
        let handle = self.0.submit(task).unwrap();
        || handle.join().unwrap()
    }

    fn submit_async(&self, task: impl Task<usize>) -> impl Future<Output = usize> {
        let handle = self.0.submit(task).unwrap();
        async { handle.await.unwrap() }
    }
}

impl Scoped for Tidy {
    fn scope(&self, numbers: Range<usize>, body: &(impl Fn(usize) + Sync)) {
        let ended = self.0.scope(|scope| {
            numbers.for_each(|number| drop(scope.spawn(move || body(number)).unwrap()));
        });
        ended.unwrap();
    }
}

impl AsRef<tidypool::Pool> for Tidy {
    fn as_ref(&self) -> &tidypool::Pool {
        &self.0
    }
}

impl Cancel for Tidy {
    fn cancellable(&self, task: impl Task) -> impl FnOnce() {
        let handle = self.0.submit(task).unwrap();
        move || _ = handle.cancel()
    }
}

impl Overload for Tidy {
    fn offer(&self, task: impl Task) {
        _ = self.0.execute(task);
    }
}

impl Stats for Tidy {
    fn load(&self) -> usize {
        let stats = self.0.stats();
        stats.queued + stats.active
    }
}

impl Resize for Tidy {
    fn resize(&mut self, workers: usize) {
        self.0.resize(workers, workers).unwrap();
    }
}
