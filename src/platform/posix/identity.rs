//! A number for each thread. Neither a `pthread_t` nor the kernel's id will do, since both are used
//! again. Without `std` the only storage that a thread has is under a pthreads key.

use crate::sync::{Acquire, AtomicUsize, Relaxed, Release};
use core::num::NonZeroUsize;
use core::ptr;
use libc::{c_void, pthread_key_t};

/// Set in every number, to tell it from a `pthread_t`, which on Linux is an aligned address.
const COUNTED: usize = 1;
/// Set in a stored number once `keep` has put it back.
const KEPT: usize = 1 << 1;
const STEP: usize = 1 << 2;

pub fn current() -> NonZeroUsize {
    static NEXT: AtomicUsize = AtomicUsize::new(COUNTED);
    // The process may have no key left, and glibc allocates for a thread's keys beyond the 32nd. After
    // that no thread is given a number, since one that went without must keep its `pthread_t`.
    static HAS_FAILED: AtomicUsize = AtomicUsize::new(0);
    let key = key();
    let new =
        || store(key.filter(|_| HAS_FAILED.load(Relaxed) == 0)?, NEXT.fetch_add(STEP, Relaxed));
    let number = key.and_then(stored).or_else(new).unwrap_or_else(|| {
        HAS_FAILED.store(1, Relaxed);
        // SAFETY: `pthread_self` has no conditions.
        unsafe { libc::pthread_self() as usize }
    });
    NonZeroUsize::new(number).unwrap_or(NonZeroUsize::MAX)
}

fn stored(key: pthread_key_t) -> Option<usize> {
    // SAFETY: the key is never deleted.
    Some(unsafe { libc::pthread_getspecific(key) }.addr() & !KEPT).filter(|&number| number != 0)
}

fn store(key: pthread_key_t, number: usize) -> Option<usize> {
    // SAFETY: the key is never deleted, and its value is never used as a pointer.
    let code = unsafe { libc::pthread_setspecific(key, ptr::without_provenance(number)) };
    (code == 0).then_some(number)
}

/// An ending thread's keys are cleared one by one, and other keys' destructors may still call the
/// pool. So the number is put back, but only once, since each time starts another round of them.
extern "C" fn keep(stored: *mut c_void) {
    if stored.addr() & KEPT == 0 {
        key().and_then(|key| store(key, stored.addr() | KEPT));
    }
}

/// Made on first use. `pthread_once` would make a thread wait for one of lower priority.
fn key() -> Option<pthread_key_t> {
    const NONE: usize = usize::MAX;
    static KEY: AtomicUsize = AtomicUsize::new(NONE);
    if KEY.load(Relaxed) == NONE {
        let mut key = 0;
        // SAFETY: the pointer is valid, and a key that loses the race was never used.
        unsafe {
            if libc::pthread_key_create(&mut key, Some(keep)) == 0
                && KEY.compare_exchange(NONE, key as usize, Release, Relaxed).is_err()
            {
                libc::pthread_key_delete(key);
            }
        }
    }
    // Pairs with the CAS that won, after which the key is ready for use.
    Some(KEY.load(Acquire)).filter(|&key| key != NONE).map(|key| key as pthread_key_t)
}
