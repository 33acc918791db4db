//! A core worker whose task panics is gone, and still counts towards the core size.

use std::sync::mpsc;
use std::time::Duration;

fn main() {
    let pool = jtp::ThreadPoolBuilder::new().core_pool_size(1).max_pool_size(1).build();
    pool.execute(|| panic!("on purpose")).unwrap();
    let (ran, run) = mpsc::channel();
    pool.execute(move || _ = ran.send(())).unwrap();
    run.recv_timeout(Duration::from_secs(3)).expect_err("the second task ran");
    println!("a task accepted after one that panics had not run 3 s later");
}
