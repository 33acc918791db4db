//! Checks that each task ran once, in whatever order and on whatever thread.
//!
//! Each thread counts in its own cache line, since a shared counter would cost more than a pool.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Default)]
#[repr(align(128))]
struct Line {
    count: AtomicUsize,
    checksum: AtomicUsize,
}

/// Lines outlive their threads, since workers may retire during a run.
static LINES: Mutex<Vec<Arc<Line>>> = Mutex::new(Vec::new());

thread_local! {
    static MINE: Arc<Line> = {
        let line = Arc::<Line>::default();
        LINES.lock().unwrap().push(line.clone());
        line
    };
}

/// Not linear, so that repeated tasks do not make up for lost ones.
fn add(checksum: usize, number: usize) -> usize {
    checksum.wrapping_add(number.wrapping_mul(number))
}

/// Notes that task `number` ran, and returns `number`.
#[inline]
pub fn record(number: usize) -> usize {
    MINE.with(|line| {
        line.checksum.store(add(line.checksum.load(Relaxed), number), Relaxed);
        line.count.store(line.count.load(Relaxed) + 1, Release);
    });
    number
}

/// Records a task that is dropped without running.
pub struct Unrun(pub usize);

impl Drop for Unrun {
    fn drop(&mut self) {
        record(self.0);
    }
}

/// Waits for `tasks` records. The pauses grow with the wait, so they add about 1% at most.
pub fn wait(tasks: usize) {
    let start = Instant::now();
    let count = || LINES.lock().unwrap().iter().map(|line| line.count.load(Acquire)).sum::<usize>();
    while count() < tasks {
        assert!(start.elapsed() < Duration::from_secs(60), "{} of {tasks} tasks ran", count());
        thread::sleep(start.elapsed() / 100);
    }
}

/// Checks that tasks `0..tasks` were recorded, and starts afresh. The pool's threads must be gone.
pub fn check(tasks: usize) {
    let (mut count, mut checksum) = (0, 0_usize);
    LINES.lock().unwrap().retain(|line| {
        count += line.count.swap(0, Relaxed);
        checksum = checksum.wrapping_add(line.checksum.swap(0, Relaxed));
        Arc::strong_count(line) > 1
    });
    assert_eq!((count, checksum), (tasks, (0..tasks).fold(0, add)), "not each task ran once");
}
