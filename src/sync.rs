//! The only place that names atomics and cells. Under `--cfg loom` they are the checker's.

#[cfg(loom)]
pub mod checked;
#[cfg(loom)]
mod weaken;
#[cfg(loom)]
pub use checked::{AtomicPtr, AtomicU32, AtomicUsize, LeakCheck, UnsafeCell};
#[cfg(not(loom))]
pub use native::*;

pub use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

#[cfg(not(loom))]
mod native {
    pub use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

    /// `core`'s cell behind loom's interface, in which every access has an extent.
    pub struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub const fn new(value: T) -> Self {
            Self(core::cell::UnsafeCell::new(value))
        }

        #[inline(always)]
        pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        #[inline(always)]
        pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }

    /// Under loom, fails the model unless it is dropped.
    pub struct LeakCheck;

    impl LeakCheck {
        pub fn new() -> Self {
            Self
        }
    }
}

/// A number that orders nothing between threads, and that loom does not explore: a statistic, a
/// thread's identity, the copy of the policy, or a hint of when to spin or to purge.
#[derive(Default)]
pub struct Unordered(core::sync::atomic::AtomicUsize);

impl Unordered {
    #[cfg(feature = "std")]
    pub const fn new() -> Self {
        Self(core::sync::atomic::AtomicUsize::new(0))
    }

    #[cfg(feature = "std")]
    pub fn next(&self) -> usize {
        self.0.fetch_add(1, Relaxed)
    }

    #[inline]
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn set(&self, value: usize) {
        self.0.store(value, Relaxed);
    }

    /// Adds one to a number that no other thread writes.
    #[inline]
    pub fn bump(&self) {
        self.set(self.get().wrapping_add(1));
    }

    pub fn add(&self, amount: usize) {
        self.0.fetch_add(amount, Relaxed);
    }
}

/// Spins without touching memory.
#[inline]
pub fn pause(times: u32) {
    for _ in 0..times {
        core::hint::spin_loop();
    }
}
