//! In rusty_pool 0.3.1 a worker whose task panics is gone, and still counts.

use std::sync::mpsc;
use std::time::Duration;

fn main() {
    let pool = rusty_pool::ThreadPool::new(1, 1, Duration::from_secs(60));
    pool.execute(|| panic!("on purpose"));
    let (ran, run) = mpsc::channel();
    pool.execute(move || _ = ran.send(()));
    run.recv_timeout(Duration::from_secs(3)).expect_err("the second task ran");
    println!("a task accepted after one that panics had not run 3 s later");
}
