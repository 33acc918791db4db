//! Each pool behind one interface.

use crossbeam_channel::Sender;
use std::thread::{self, JoinHandle};
use tidypool::{Policy, Queue};

/// A fixed pool. With a bound, a submitter blocks while the queue is full.
pub trait Pool: Send + Sync + 'static {
    const NAME: &'static str;

    fn new(workers: usize, bound: Option<usize>) -> Self;

    fn execute(&self, task: impl FnOnce() + Send + 'static);

    /// Returns a function that waits for the result.
    fn submit<T: Send + 'static>(
        &self,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> impl FnOnce() -> T {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        self.execute(move || drop(sender.send(task())));
        move || receiver.recv().unwrap()
    }
}

impl Pool for tidypool::Pool {
    const NAME: &'static str = "tidypool";

    fn new(workers: usize, bound: Option<usize>) -> Self {
        let queue = bound.map_or(Queue::unbounded(), Queue::bounded);
        Self::builder().max_size(workers).queue(queue).policy(Policy::Block).build().unwrap()
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        tidypool::Spawner::execute(self, task).unwrap();
    }

    fn submit<T: Send + 'static>(
        &self,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> impl FnOnce() -> T {
        let handle = tidypool::Spawner::submit(self, task).unwrap();
        move || handle.join().unwrap()
    }
}

/// Boxed closures over `crossbeam-channel`.
pub struct Channel {
    sender: Sender<Box<dyn FnOnce() + Send>>,
    workers: Vec<JoinHandle<()>>,
}

impl Pool for Channel {
    const NAME: &'static str = "crossbeam-channel";

    fn new(workers: usize, bound: Option<usize>) -> Self {
        let (sender, receiver) =
            bound.map_or_else(crossbeam_channel::unbounded, crossbeam_channel::bounded);
        let spawn = |_| {
            let tasks = receiver.clone();
            thread::spawn(move || {
                tasks.into_iter().for_each(|task: Box<dyn FnOnce() + Send>| task())
            })
        };
        Self { workers: (0..workers).map(spawn).collect(), sender }
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.sender.send(Box::new(task)).unwrap();
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.sender = crossbeam_channel::bounded(0).0;
        self.workers.drain(..).for_each(|worker| worker.join().unwrap());
    }
}
