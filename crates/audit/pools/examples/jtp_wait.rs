//! `wait` returns at the first worker that panicked, and joins none of the others.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{thread, time::Duration};

static HAS_ENDED: AtomicBool = AtomicBool::new(false);

fn main() {
    let pool = jtp::ThreadPoolBuilder::new().core_pool_size(2).max_pool_size(2).build();
    pool.execute(|| panic!("on purpose")).unwrap();
    let slow = || {
        thread::sleep(Duration::from_secs(10));
        HAS_ENDED.store(true, SeqCst);
    };
    pool.execute(slow).unwrap();
    assert!(pool.wait().is_err() && pool.wait().is_ok() && !HAS_ENDED.load(SeqCst));
    println!("wait() gave Err, and a second wait() gave Ok, while a task had yet to end");
}
