//! Tasks whose fate can be read, and a way to hold workers up.

use crate::board;
use crate::harts::{Harts, WORKERS};
use alloc::sync::Arc;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicUsize};
use core::time::Duration;
use tidypool::{Builder, Pool};

pub fn builder() -> Builder {
    Builder::on(&Harts)
}

pub fn sleep(duration: Duration) {
    board::sleep_at_most(duration, || false);
}

/// For what nobody rings about. The time limit of the whole run catches a wait without end.
pub fn poll_until(is_over: impl Fn() -> bool) {
    while !is_over() {
        sleep(Duration::from_micros(200));
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Pending,
    Ran,
    Dropped,
}

/// Counts the runs and drops of one task.
#[derive(Default)]
pub struct Record {
    runs: AtomicUsize,
    drops: AtomicUsize,
}

struct Capture(Arc<Record>);

impl Capture {
    fn run(self) {
        self.0.runs.fetch_add(1, SeqCst);
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.drops.fetch_add(1, SeqCst);
    }
}

impl Record {
    pub fn with_task() -> (Arc<Self>, impl FnOnce() + Send) {
        let record = Arc::new(Self::default());
        let capture = Capture(record.clone());
        (record, || capture.run())
    }

    /// Only for a task that is not running.
    pub fn fate(&self) -> Fate {
        match (self.runs.load(SeqCst), self.drops.load(SeqCst)) {
            (0, 0) => Fate::Pending,
            (1, 1) => Fate::Ran,
            (0, 1) => Fate::Dropped,
            (runs, drops) => panic!("a task ran {runs} times and was dropped {drops} times"),
        }
    }
}

/// Executes a task that must be accepted.
pub fn execute(pool: &Pool) -> Arc<Record> {
    let (record, task) = Record::with_task();
    pool.execute(task).unwrap();
    record
}

#[derive(Default)]
pub struct Gate {
    arrivals: AtomicUsize,
    is_open: AtomicBool,
}

impl Gate {
    /// A closed gate that every worker of a pool of the default size waits at.
    pub fn holding(pool: &Pool) -> Arc<Self> {
        let gate = Arc::new(Self::default());
        for _ in 0..WORKERS {
            let gate = gate.clone();
            pool.execute(move || gate.pass()).unwrap();
        }
        gate.await_arrivals(WORKERS);
        gate
    }

    pub fn pass(&self) {
        self.arrivals.fetch_add(1, SeqCst);
        board::ring_all();
        board::sleep_until(|| self.is_open.load(SeqCst).then_some(()));
    }

    pub fn await_arrivals(&self, count: usize) {
        board::sleep_until(|| (self.arrivals.load(SeqCst) >= count).then_some(()));
    }

    pub fn open(&self) {
        self.is_open.store(true, SeqCst);
        board::ring_all();
    }
}
