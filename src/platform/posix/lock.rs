//! A mutex whose holder inherits the priority of its waiters.

use super::error::{PosixError, check};
use crate::platform::Lock;
use crate::sync::UnsafeCell;
use alloc::boxed::Box;
use core::mem::MaybeUninit;
use libc::pthread_mutex_t;

/// Always a valid mutex. It must not move after `inherit`.
struct Mutex(UnsafeCell<pthread_mutex_t>);

// SAFETY: a pthreads mutex is made to be shared.
unsafe impl Sync for Mutex {}

/// If the kernel cannot do inheritance it is a plain mutex, and `check_inheritance` fails.
pub fn new() -> Box<dyn Lock> {
    let mut mutex = Box::new(Mutex::plain());
    _ = mutex.inherit();
    mutex
}

pub fn check_inheritance() -> Result<(), PosixError> {
    Mutex::plain().inherit()
}

impl Mutex {
    fn plain() -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER))
    }

    fn raw(&self) -> *mut pthread_mutex_t {
        self.0.with_mut(|raw| raw)
    }

    /// For a mutex that has never been used.
    fn inherit(&mut self) -> Result<(), PosixError> {
        const STEP: &str = "making a priority-inheriting mutex";
        let mut place = MaybeUninit::uninit();
        let attributes = place.as_mut_ptr();
        // SAFETY: the attributes are used between their initialisation and their destruction. Nobody
        // else has the mutex, and a failure leaves it as `plain` made it.
        unsafe {
            check(STEP, libc::pthread_mutexattr_init(attributes))?;
            let code = libc::pthread_mutexattr_setprotocol(attributes, libc::PTHREAD_PRIO_INHERIT);
            let result = check(STEP, code)
                .and_then(|()| check(STEP, libc::pthread_mutex_init(self.raw(), attributes)))
                .inspect_err(|_| self.raw().write(libc::PTHREAD_MUTEX_INITIALIZER));
            libc::pthread_mutexattr_destroy(attributes);
            result
        }
    }
}

impl Drop for Mutex {
    fn drop(&mut self) {
        // SAFETY: it is valid, and no `Held` borrows it.
        unsafe { libc::pthread_mutex_destroy(self.raw()) };
    }
}

struct Held<'a>(&'a Mutex);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread locked it.
        unsafe { libc::pthread_mutex_unlock(self.0.raw()) };
    }
}

// SAFETY: the one call is made with the mutex locked, and `Held` unlocks it even on a panic.
unsafe impl Lock for Mutex {
    fn with(&self, section: &mut dyn FnMut()) {
        // SAFETY: the mutex is valid and stays in its box.
        if unsafe { libc::pthread_mutex_lock(self.raw()) } != 0 {
            // Not reached: a signal does not end the wait, and the other errors are for robust,
            // recursive, error-checking or ceiling mutexes. To go on would be unsound.
            // SAFETY: `abort` has no conditions.
            unsafe { libc::abort() }
        }
        let _held = Held(self);
        section();
    }
}
