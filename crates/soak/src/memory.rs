//! Flat memory: a pool's heap does not grow with its tasks, and a pool leaves nothing behind.

use cap::Cap;
use std::alloc::System;
use std::time::Duration;
use std::{fmt, thread};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// For what the standard library makes once and keeps. It is for the whole run, not for each pool.
const KEPT_BY_STD: usize = 4 << 10;
/// An idle pool keeps its workers, and an unbounded queue some spare blocks of 16 KiB.
const KEPT_WHILE_IDLE: usize = 256 << 10;
/// Catches what the heap's count cannot, such as the stacks of threads that nobody joined.
const MOST_RESIDENT: usize = 128 << 20;

pub fn heap() -> usize {
    HEAP.allocated()
}

/// For a pool that is idle, given the heap's size when it had just been built.
pub fn check_idle_pool(when_built: usize) {
    let grown = growth_once_settled(when_built, KEPT_WHILE_IDLE);
    assert!(grown <= KEPT_WHILE_IDLE, "the idle pool has grown by {grown} bytes");
}

/// Threads that nobody has joined may still hold memory, so they get about half a minute to end.
fn growth_once_settled(since: usize, allowed: usize) -> usize {
    let growth = || heap().saturating_sub(since);
    for doublings in (0..19).take_while(|_| growth() > allowed) {
        thread::sleep(Duration::from_micros(50 << doublings));
    }
    growth()
}

pub struct Watch {
    heap_at_start: usize,
    kept: usize,
    /// `None` under a sanitizer, which keeps freed memory.
    most_resident: Option<usize>,
}

impl Watch {
    pub fn new(is_sanitized: bool) -> Self {
        Self { heap_at_start: heap(), kept: 0, most_resident: (!is_sanitized).then_some(0) }
    }

    pub fn check_all_is_freed(&mut self) {
        self.kept = growth_once_settled(self.heap_at_start, KEPT_BY_STD);
        assert!(self.kept <= KEPT_BY_STD, "{} bytes have leaked", self.kept);
        if let Some(most) = &mut self.most_resident {
            let resident = memory_stats::memory_stats().expect("no resident size").physical_mem;
            assert!(resident <= MOST_RESIDENT, "resident memory has grown to {resident} bytes");
            *most = resident.max(*most);
        }
    }
}

impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the heap grew by {} bytes", self.kept)?;
        let Some(most) = self.most_resident else { return Ok(()) };
        write!(f, "; at most {} MiB were resident between pools", most.div_ceil(1 << 20))
    }
}
