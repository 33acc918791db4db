//! The boxes of large closures are freed in batches. The allocator needs its own binary.

#![cfg(all(feature = "std", not(loom)))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use tidypool::{Pool, Queue};

/// Nothing else here has this size.
const SIZE: usize = 777;

static BOXES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BOXES.fetch_add((layout.size() == SIZE).into(), Relaxed);
        // SAFETY: passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BOXES.fetch_sub((layout.size() == SIZE).into(), Relaxed);
        // SAFETY: passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_busy_worker_keeps_few_emptied_boxes_and_an_idle_one_none() {
    let pool = Pool::builder().max_size(1).queue(Queue::unbounded()).build().unwrap();
    let ballast = [0_u8; SIZE];
    for tasks in [1, 31, 32, 33, 64, 1000] {
        let (open, gate) = mpsc::channel::<()>();
        pool.execute(move || _ = gate.recv()).unwrap();
        (0..tasks).for_each(|_| pool.execute(move || _ = black_box(ballast)).unwrap());
        let kept = pool.submit(|| BOXES.load(Relaxed)).unwrap();
        assert_eq!(BOXES.load(Relaxed), tasks);
        drop(open);
        assert!(kept.join().unwrap() < 64);
        pool.wait_idle().unwrap();
        assert_eq!(BOXES.load(Relaxed), 0, "after {tasks} tasks");
    }
}
