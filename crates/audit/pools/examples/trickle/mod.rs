//! Shows that a load that one worker could carry keeps four alive.

use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};
use std::{fs, thread};

pub const KEEP_ALIVE: Duration = Duration::from_millis(500);

/// `execute` submits to a pool of up to four workers, with room for four more tasks.
pub fn show(pause: Duration, execute: impl Fn(Box<dyn FnOnce() + Send>)) {
    // The first four to start wait for each other, so the pool has to grow.
    let together = Arc::new(Barrier::new(4));
    for _ in 0..8 {
        let together = together.clone();
        execute(Box::new(move || _ = together.wait()));
        thread::sleep(KEEP_ALIVE / 25);
    }
    let start = Instant::now();
    while start.elapsed() < 6 * KEEP_ALIVE {
        thread::sleep(pause);
        execute(Box::new(|| ()));
    }
    let workers = fs::read_dir("/proc/self/task").unwrap().count() - 1;
    assert!(workers > 2, "only {workers} workers were left");
    println!(
        "{workers} workers outlived six keep-alives of {KEEP_ALIVE:?}, with a task every {pause:?}"
    );
}
