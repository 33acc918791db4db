//! A lock that needs no allocation, for what is made after a pool is built.

use super::{Platform, stall_until};
use crate::sync::{Acquire, AtomicU32, Relaxed, Release, UnsafeCell};

/// For short sections that run no user code. Whoever finds it taken spins and then naps (G15).
///
/// A nap can use up a wake-up. So a thread that is about to park must test its condition under this
/// lock or after it, never before.
pub struct BriefLock<T> {
    platform: &'static dyn Platform,
    taken: AtomicU32,
    data: UnsafeCell<T>,
}

// SAFETY: `taken` gives the data to one thread at a time.
unsafe impl<T: Send> Sync for BriefLock<T> {}

impl<T> BriefLock<T> {
    pub fn new(platform: &'static dyn Platform, data: T) -> Self {
        Self { platform, taken: AtomicU32::new(0), data: UnsafeCell::new(data) }
    }

    /// `section` must not unwind.
    pub fn with<R>(&self, section: impl FnOnce(&mut T) -> R) -> R {
        // Pairs with the store below.
        let take = || self.taken.compare_exchange(0, 1, Acquire, Relaxed).is_ok();
        stall_until(self.platform, take);
        // SAFETY: this thread has the lock.
        let result = self.data.with_mut(|data| section(unsafe { &mut *data }));
        self.taken.store(0, Release);
        result
    }
}
