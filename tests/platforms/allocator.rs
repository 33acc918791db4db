//! Counts and fails the allocations of all threads, so a test that uses it needs its own process.

#![allow(dead_code, reason = "the tests of posix use the rest")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Numbers the requests for something, and refuses a range of them.
pub struct Ration {
    asked: AtomicUsize,
    refused: [AtomicUsize; 2],
}

impl Ration {
    pub const fn new() -> Self {
        Self { asked: AtomicUsize::new(0), refused: [const { AtomicUsize::new(0) }; 2] }
    }

    /// Starts counting again from 0.
    pub fn refuse(&self, range: Range<usize>) {
        self.asked.store(0, SeqCst);
        self.refused[0].store(range.start, SeqCst);
        self.refused[1].store(range.end, SeqCst);
    }

    pub fn ask(&self) -> bool {
        let refused = self.refused[0].load(SeqCst)..self.refused[1].load(SeqCst);
        !refused.contains(&self.asked.fetch_add(1, SeqCst))
    }

    pub fn asked(&self) -> usize {
        self.asked.load(SeqCst)
    }

    pub fn has_refused(&self) -> bool {
        self.refused[0].load(SeqCst) < self.asked().min(self.refused[1].load(SeqCst))
    }
}

pub static MEMORY: Ration = Ration::new();
static BYTES_HELD: AtomicUsize = AtomicUsize::new(0);

pub fn bytes_held() -> usize {
    BYTES_HELD.load(SeqCst)
}

thread_local! {
    static IS_HARNESS: Cell<bool> = const { Cell::new(false) };
    static IS_EXEMPT: Cell<bool> = const { Cell::new(false) };
}

/// For what the test itself allocates. It still counts as held.
pub fn exempt<T>(body: impl FnOnce() -> T) -> T {
    IS_EXEMPT.set(true);
    let result = body();
    IS_EXEMPT.set(false);
    result
}

/// The first thread to allocate is the harness, which goes on doing so beside the test.
fn is_harness() -> bool {
    static IS_KNOWN: AtomicBool = AtomicBool::new(false);
    if !IS_KNOWN.load(SeqCst) {
        IS_KNOWN.store(true, SeqCst);
        IS_HARNESS.set(true);
    }
    IS_HARNESS.get()
}

struct Rationed;

// SAFETY: it either fails or passes the call on to the system's allocator.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !is_harness() {
            // A failed assertion needs memory for its message.
            if !(IS_EXEMPT.get() || std::thread::panicking() || MEMORY.ask()) {
                return std::ptr::null_mut();
            }
            BYTES_HELD.fetch_add(layout.size(), SeqCst);
        }
        // SAFETY: passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if !is_harness() {
            BYTES_HELD.fetch_sub(layout.size(), SeqCst);
        }
        // SAFETY: passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;
