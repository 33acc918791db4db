//! Threads that wait for a condition, in order of arrival.

use super::{Deadline, Platform, Roster};
use crate::sync::{Acquire, AtomicU32, AtomicUsize, Relaxed, Release};
use alloc::sync::Arc;
use alloc::task::Wake;
use core::task::Waker;
use core::time::Duration;

struct Waiter {
    /// Kept apart from the parker's token, which an attempt may use up. Each store pairs with the
    /// CAS in `wait`.
    woken: AtomicU32,
    thread: Waker,
}

/// A waiter joins the line before it tests its condition. Whoever changes the condition must
/// synchronise with that test, by a lock or a read-modify-write, and then wake the line.
pub struct Line {
    platform: &'static dyn Platform,
    spin: u32,
    waiters: Roster<Waiter>,
    length: AtomicUsize,
}

impl Line {
    pub fn new(platform: &'static dyn Platform, spin: u32) -> Self {
        Self { platform, spin, waiters: Roster::new(platform), length: AtomicUsize::new(0) }
    }

    /// Makes `attempt`, which must not unwind, now and after each wake-up. A waiter keeps its place
    /// until it succeeds or the deadline passes, and then wakes the next, so no wake-up ends with it.
    pub fn wait<R>(&self, deadline: Deadline, mut attempt: impl FnMut() -> Option<R>) -> Option<R> {
        let me = Waiter { woken: AtomicU32::new(0), thread: self.platform.waker() };
        let result = self.waiters.with_entry(me, |me| {
            // Pairs with the decrement below: either that sees this waiter, or this sees its effects.
            self.length.fetch_add(1, Acquire);
            loop {
                if let Some(result) = attempt() {
                    return Some(result);
                }
                if deadline.left(self.platform) == Some(Duration::ZERO) {
                    return None;
                }
                let woken = || me.woken.compare_exchange(1, 0, Acquire, Relaxed).ok();
                deadline.wait(self.platform, self.spin, woken)?;
            }
        });
        if self.length.fetch_sub(1, Release) > 1 {
            self.wake_first();
        }
        result
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length.load(Relaxed) == 0
    }

    pub fn wake_first(&self) {
        if !self.is_empty() {
            let first = self.waiters.find_map(|first| {
                first.woken.store(1, Release);
                Some(first.thread.clone())
            });
            first.into_iter().for_each(Waker::wake);
        }
    }

    pub fn wake_all(&self) {
        if !self.is_empty() {
            self.waiters.find_map(|waiter| {
                waiter.woken.store(1, Release);
                waiter.thread.wake_by_ref();
                None::<()>
            });
        }
    }
}

impl Wake for Line {
    fn wake(self: Arc<Self>) {
        self.wake_first();
    }
}
