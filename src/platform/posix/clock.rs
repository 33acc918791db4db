//! The monotonic clock, and short sleeps on it.

use crate::sync::{AtomicU32, Relaxed};
use core::{mem, ptr};

// SAFETY: a `timespec` holds only numbers. Some targets add private padding to it.
const ZERO: libc::timespec = unsafe { mem::zeroed() };

pub const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// Nanoseconds, which last 584 years. The arithmetic of `Duration` would link a path to a panic.
pub fn now() -> u64 {
    let mut time = ZERO;
    // SAFETY: the pointer is valid. With that and a clock that Linux always has, it cannot fail.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    (time.tv_sec as u64).saturating_mul(NANOS_PER_SECOND).saturating_add(time.tv_nsec as u64)
}

/// Each nap costs its thread a few microseconds, so enough nappers would leave none for the thread
/// of lower priority that they wait for. The more there are, the longer they sleep (G15).
pub fn nap() {
    const NANOS_FOR_EACH: u32 = 50_000;
    static NAPPERS: AtomicU32 = AtomicU32::new(0);
    let nappers = NAPPERS.fetch_add(1, Relaxed).saturating_add(1);
    let mut time = ZERO;
    time.tv_nsec = NANOS_FOR_EACH.saturating_mul(nappers).min(999_999_999) as _;
    // SAFETY: the time is valid, and the last pointer may be null. A signal only ends the nap early.
    unsafe { libc::clock_nanosleep(libc::CLOCK_MONOTONIC, 0, &time, ptr::null_mut()) };
    NAPPERS.fetch_sub(1, Relaxed);
}
