//! A thread that fails to start panics under a lock, which poisons the pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

static IS_FIRST: AtomicBool = AtomicBool::new(true);

fn main() {
    let stack_size = || if IS_FIRST.swap(false, SeqCst) { usize::MAX / 2 } else { 1 << 20 };
    let factory = move || thread::Builder::new().stack_size(stack_size());
    let pool = jtp::ThreadPoolBuilder::new().thread_factory_fn(factory).build();
    for _ in 0..2 {
        assert!(catch_unwind(AssertUnwindSafe(|| pool.execute(|| ()))).is_err());
    }
    assert!(catch_unwind(AssertUnwindSafe(|| pool.wait())).is_err());
    println!("after one thread failed to start, the next execute() and wait() both panicked");
}
