//! Boxed closures over `crossbeam-channel`: the pool that people write for themselves.

use super::{Overload, Pool, Setup, Task};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use std::thread::{self, JoinHandle};
use tidypool::Policy;

type Boxed = Box<dyn FnOnce() + Send>;

pub struct Channel {
    sender: Sender<Boxed>,
    receiver: Receiver<Boxed>,
    policy: Policy,
    workers: Vec<JoinHandle<()>>,
}

impl Pool for Channel {
    const NAME: &'static str = "crossbeam-channel";

    fn new(setup: &Setup) -> Self {
        let (sender, receiver) = setup.bound.map_or_else(unbounded::<Boxed>, bounded);
        let spawn = |_| {
            let tasks = receiver.clone();
            thread::spawn(move || tasks.into_iter().for_each(|task| task()))
        };
        let workers = (0..setup.workers).map(spawn).collect();
        Self { sender, receiver, policy: setup.policy.clone(), workers }
    }

    fn execute(&self, task: impl Task) {
        self.sender.send(Box::new(task)).unwrap();
    }
}

impl Overload for Channel {
    fn offer(&self, task: impl Task) {
        let mut task: Boxed = Box::new(task);
        while let Err(full) = self.sender.try_send(task) {
            task = full.into_inner();
            match self.policy {
                Policy::DiscardOldest => drop(self.receiver.try_recv()),
                Policy::CallerRuns => return task(),
                Policy::Block => return self.sender.send(task).unwrap(),
                Policy::BlockFor(wait) => return self.sender.send_timeout(task, wait).unwrap(),
                _ => return,
            }
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.sender = bounded(0).0;
        self.workers.drain(..).for_each(|worker| worker.join().unwrap());
    }
}
