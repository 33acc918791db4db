//! Data behind the platform's lock.

use super::{Lock, Platform};
use crate::sync::UnsafeCell;
use alloc::boxed::Box;

pub struct Mutex<T> {
    lock: Box<dyn Lock>,
    data: UnsafeCell<T>,
}

// SAFETY: the lock gives the data to one thread at a time.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub fn new(platform: &dyn Platform, data: T) -> Self {
        Self { lock: platform.new_lock(), data: UnsafeCell::new(data) }
    }

    pub fn with<R>(&self, section: impl FnOnce(&mut T) -> R) -> R {
        let (mut section, mut result) = (Some(section), None);
        self.lock.with(&mut || {
            // SAFETY: by the contract of `Lock`, no other section runs now.
            result =
                section.take().map(|run| self.data.with_mut(|data| run(unsafe { &mut *data })));
        });
        // SAFETY: by the contract of `Lock`, the closure was called exactly once.
        unsafe { result.unwrap_unchecked() }
    }
}
