//! The rows of the benchmark. Each checks that its tasks ran once.

use crate::pools::{Channel, Pool};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::{Duration, Instant};

type Run = Box<dyn Fn(usize) -> Duration>;

pub struct Row {
    pub name: &'static str,
    pub tasks: usize,
    /// tidypool comes first.
    pub pools: Vec<(&'static str, Run)>,
}

macro_rules! row {
    ($name:expr, $tasks:expr, $work:ident($($argument:expr),*)) => {
        row!($name, $tasks, [tidypool::Pool, Channel], $work, ($($argument),*))
    };
    ($name:expr, $tasks:expr, [$($pool:ty),*], $work:ident, $arguments:tt) => {
        Row {
            name: $name,
            tasks: $tasks,
            pools: vec![$((<$pool>::NAME, Box::new(|tasks| $work::<$pool>(tasks, $arguments)) as Run)),*],
        }
    };
}

pub fn rows() -> Vec<Row> {
    vec![
        row!("execute, 1 producer x 1 worker", 1_000_000, stream(1, 1, None)),
        row!("execute, 1 x 2", 1_000_000, stream(1, 2, None)),
        row!("execute, 4 x 8", 1_000_000, stream(4, 8, None)),
        row!("execute, bounded, 1 x 1", 1_000_000, stream(1, 1, Some(1024))),
        row!("execute, bounded, 1 x 2", 1_000_000, stream(1, 2, Some(1024))),
        row!("execute, bounded, 4 x 8", 1_000_000, stream(4, 8, Some(1024))),
        row!("1,000 submits, then join", 200_000, batches(1_000, 2)),
        row!("submit and join, one at a time", 10_000, batches(1, 2)),
    ]
}

thread_local! {
    /// The count and the sum of the numbers of the tasks that this worker ran. A shared counter would
    /// cost more than the pool does.
    static RAN: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

fn record(number: usize) {
    let (count, sum) = RAN.get();
    RAN.set((count + 1, sum + number));
}

/// Waits until every worker has reached the end of the queue, and collects what they ran.
fn collect<P: Pool>(pool: &P, workers: usize) -> (usize, usize) {
    let shared = Arc::new((Barrier::new(workers + 1), Mutex::new((0, 0))));
    for _ in 0..workers {
        let shared = shared.clone();
        pool.execute(move || {
            let ((count, sum), mut total) = (RAN.take(), shared.1.lock().unwrap());
            *total = (total.0 + count, total.1 + sum);
            drop(total);
            shared.0.wait();
        });
    }
    shared.0.wait();
    *shared.1.lock().unwrap()
}

/// A pool whose workers have all started.
fn warm<P: Pool>(workers: usize, bound: Option<usize>) -> P {
    let pool = P::new(workers, bound);
    collect(&pool, workers);
    pool
}

/// Tasks that capture one word and do next to nothing, until the last has run.
fn stream<P: Pool>(
    tasks: usize,
    (producers, workers, bound): (usize, usize, Option<usize>),
) -> Duration {
    let (pool, start) = (&warm::<P>(workers, bound), Instant::now());
    thread::scope(|scope| {
        for first in 0..producers {
            let numbers = (first..tasks).step_by(producers);
            scope.spawn(move || numbers.for_each(|number| pool.execute(move || record(number))));
        }
    });
    let (ran, time) = (collect(pool, workers), start.elapsed());
    assert_eq!(ran, (tasks, (0..tasks).sum()));
    time
}

/// Submits `size` tasks and then joins them, again and again.
fn batches<P: Pool>(tasks: usize, (size, workers): (usize, usize)) -> Duration {
    let (pool, start) = (warm::<P>(workers, None), Instant::now());
    let mut joins = Vec::with_capacity(size);
    for first in (0..tasks).step_by(size) {
        joins.extend((first..first + size).map(|number| pool.submit(move || black_box(number))));
        assert!(joins.drain(..).map(|join| join()).eq(first..first + size));
    }
    start.elapsed()
}
