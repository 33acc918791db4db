//! The boxes of large closures, on their way back to a submitter.
//!
//! A worker that frees such a box contends with the submitter for the allocator's lock, which costs
//! more than the rest of the task. So workers gather them, and the next such submitter frees them.

use crate::memory::{Emptied, take_out};
use crate::platform::{BriefLock, Platform};
use crate::sync::Unordered;
use alloc::boxed::Box;
use core::cell::Cell;

const BATCH: usize = if cfg!(loom) { 2 } else { 32 };
/// Larger boxes are freed at once, which bounds the memory in a batch.
const LARGEST: usize = 1024;

type Batch = [Option<Emptied>; BATCH];

/// One worker's boxes.
#[derive(Default)]
pub struct Bin {
    boxes: [Cell<Option<Emptied>>; BATCH],
    count: Cell<usize>,
}

impl Bin {
    #[inline]
    pub fn unbox<F: Send + 'static>(&self, work: Box<F>, returns: &Returns) -> F {
        if size_of::<F>() > LARGEST {
            return *work;
        }
        let (work, emptied) = take_out(work);
        self.keep(emptied, returns);
        work
    }

    fn keep(&self, emptied: Emptied, returns: &Returns) {
        let count = self.count.get();
        if let Some(place) = self.boxes.get(count) {
            place.set(Some(emptied));
        }
        self.count.set(count.wrapping_add(1) % BATCH);
        if self.count.get() == 0 {
            returns.replace(Some(self.boxes.each_ref().map(Cell::take)));
        }
    }

    /// For a worker that rests, so that an idle pool keeps no box.
    pub fn empty(&self, returns: &Returns) {
        self.boxes.iter().take(self.count.take()).for_each(|place| place.set(None));
        returns.free();
    }
}

/// The newest full batch. Whoever replaces it frees the one before.
pub struct Returns {
    batch: BriefLock<Option<Batch>>,
    is_waiting: Unordered,
}

impl Returns {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { batch: BriefLock::new(platform, None), is_waiting: Unordered::default() }
    }

    #[inline]
    pub fn free(&self) {
        if self.is_waiting.get() != 0 {
            self.replace(None);
        }
    }

    #[inline(never)]
    fn replace(&self, mut batch: Option<Batch>) {
        self.batch.with(|waiting| {
            core::mem::swap(waiting, &mut batch);
            self.is_waiting.set(waiting.is_some().into());
        });
    }
}
