//! A lock whose waiters sleep.

use crate::board::{self, HARTS};
use core::cell::UnsafeCell;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Release};
use tidypool::platform::Lock;

pub struct Mutex<T> {
    /// A bit for the hart that has the lock, and one for each that has found it taken.
    harts: AtomicU32,
    data: UnsafeCell<T>,
}

// SAFETY: the lock gives the data to one hart at a time.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub const fn new(data: T) -> Self {
        Self { harts: AtomicU32::new(0), data: UnsafeCell::new(data) }
    }

    pub fn lock<R>(&self, section: impl FnOnce(&mut T) -> R) -> R {
        let me = 1 << board::hart();
        let take = || (self.harts.fetch_or(me, Acquire) == 0).then_some(());
        take().unwrap_or_else(|| board::sleep_until(take));
        // SAFETY: this hart found no bit set, and no other will until the swap below.
        let result = section(unsafe { &mut *self.data.get() });
        let waiters = self.harts.swap(0, Release) & !me;
        (0..HARTS).filter(|hart| waiters & 1 << hart != 0).for_each(board::ring);
        result
    }
}

// SAFETY: `lock` calls the section once, between an acquire and a release, and panics abort.
unsafe impl Lock for Mutex<()> {
    fn with(&self, section: &mut dyn FnMut()) {
        self.lock(|()| section());
    }
}
