//! In rusty_pool 0.4.2 `join` checks for idleness before it takes the lock, and can miss the signal.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{hint, thread, time::Duration};

static ROUNDS: AtomicU64 = AtomicU64::new(0);

fn main() {
    // The gap is a few instructions. Threads that keep waking preempt the caller in it.
    for _ in 0..4 {
        thread::spawn(|| (0..u64::MAX).for_each(|_| thread::sleep(Duration::from_micros(20))));
    }
    let pool = rusty_pool::ThreadPool::new(1, 1, Duration::from_secs(60));
    let observer = pool.clone();
    thread::spawn(move || {
        loop {
            pool.execute(|| ());
            (0..ROUNDS.fetch_add(1, SeqCst) % 200).for_each(|_| hint::spin_loop());
            pool.join();
        }
    });
    for _ in 0..10 {
        let before = ROUNDS.load(SeqCst);
        thread::sleep(Duration::from_secs(3));
        if ROUNDS.load(SeqCst) == before && observer.get_idle_worker_count() == 1 {
            return println!("join() had not returned after 3 s, with the only worker idle");
        }
    }
    panic!("join() always returned");
}
