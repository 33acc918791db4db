//! A submitter sees an idle worker, that worker expires, and the task then goes into the channel.
//!
//! The window is a few instructions wide. Here a slow allocation stands in for a preemption.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;
use std::{thread, time::Duration};

static IS_ARMED: AtomicBool = AtomicBool::new(false);

struct Slow;

#[global_allocator]
static ALLOCATOR: Slow = Slow;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Slow {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // The channel's first block is the only large allocation in `execute`.
        if layout.size() > 512 && IS_ARMED.swap(false, SeqCst) {
            thread::sleep(Duration::from_secs(2));
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn main() {
    let pool = rusty_pool::ThreadPool::new(0, 1, Duration::from_secs(1));
    let (ran, run) = mpsc::channel();
    pool.execute(|| ());
    pool.join();
    IS_ARMED.store(true, SeqCst);
    pool.execute(move || _ = ran.send(()));
    run.recv_timeout(Duration::from_secs(3)).expect_err("the task ran");
    assert_eq!(pool.get_current_worker_count(), 0);
    println!("a task was still queued after 3 s, in a pool with no worker");
}
