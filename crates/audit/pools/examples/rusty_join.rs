//! A worker takes a task from the channel, and only then stops counting as idle.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

fn main() {
    // The gap is a few instructions. Threads that keep waking preempt the worker in it.
    for _ in 0..4 {
        std::thread::spawn(|| {
            (0..u64::MAX).for_each(|_| std::thread::sleep(Duration::from_micros(20)))
        });
    }
    let (pool, start) = (rusty_pool::ThreadPool::new(1, 1, Duration::MAX), Instant::now());
    for round in (0..).take_while(|_| start.elapsed() < Duration::from_secs(30)) {
        let has_run = Arc::new(AtomicBool::new(false));
        let flag = has_run.clone();
        pool.execute(move || flag.store(true, SeqCst));
        (0..round % 200).for_each(|_| std::hint::spin_loop());
        pool.join();
        if !has_run.load(SeqCst) {
            return println!("join() returned before a task that its caller had submitted");
        }
    }
    panic!("join() always waited");
}
