//! A queue of your own: the highest level runs first, and each level is first in, first out.

use std::collections::VecDeque;
use std::error::Error;
use std::sync::mpsc;
use tidypool::{Builder, Container, Context, Job, Policy, Queue, Task};

#[derive(Clone, Copy)]
enum Level {
    High,
    Normal,
    Low,
}

struct Ranked(Level, Task);

impl Job for Ranked {
    fn run(&mut self, cx: &Context<'_>) {
        Job::run(&mut self.1, cx);
    }
}

/// A line for each level. The pool does the locking, the waiting and the counting.
#[derive(Default)]
struct Levels([VecDeque<Ranked>; 3]);

impl Container<Ranked> for Levels {
    fn push(&mut self, job: Ranked) {
        self.0[job.0 as usize].push_back(job);
    }

    fn pop(&mut self) -> Option<Ranked> {
        self.0.iter_mut().find_map(VecDeque::pop_front)
    }

    /// Without this, a full queue would discard its most urgent job.
    fn evict(&mut self) -> Option<Ranked> {
        self.0.iter_mut().rev().find_map(VecDeque::pop_front)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    use Level::*;
    let pool = Builder::new()
        .max_size(1)
        .queue(Queue::bounded(5).stored_in(Levels::default()))
        .policy(Policy::DiscardOldest)
        .build()?;

    // Priority shows only in a backlog, so hold the worker while one builds up.
    let (release, held) = mpsc::channel::<()>();
    pool.execute_job(Ranked(Normal, Task::new(move || _ = held.recv())))?;
    let (sender, ran) = mpsc::channel();
    for (level, name) in [
        (Low, "sweep"),
        (Normal, "invoice 1"),
        (High, "alarm 1"),
        (Low, "archive"),
        (Normal, "invoice 2"),
        (High, "alarm 2"),
    ] {
        let sender = sender.clone();
        pool.execute_job(Ranked(level, Task::new(move || _ = sender.send(name))))?;
    }
    drop(release);
    pool.wait_idle()?;

    let order: Vec<_> = ran.try_iter().collect();
    println!("{order:?}");
    // The sixth job found the queue full, and "sweep" made way for it.
    assert_eq!(order, ["alarm 1", "alarm 2", "invoice 1", "invoice 2", "archive"]);
    Ok(())
}
