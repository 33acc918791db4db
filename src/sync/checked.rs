//! Loom's atomics, with remedies for what plain loom misses. `loom-tests/litmus.rs` pins each.
//!
//! - Loom remembers only an atomic's last access, so a thread that loads and then writes hides
//!   another's load. Here every load leaves a shadow, which the next write conflicts with. Loads
//!   still do not conflict with each other, which keeps the search small.
//! - A store that races with a read-modify-write gives impossible results, so a store is a swap.
//! - Two threads that yield to each other never end, so [`nap`] blocks until there is a write.

#![allow(clippy::unwrap_used, reason = "a panic fails the model")]

use super::weaken;
use core::sync::atomic::Ordering::{self, Relaxed};
use loom::sync::{Condvar, atomic as real};
use loom::thread::{self, Thread};
use std::cell::{Cell, RefCell};
use std::sync::{Mutex, atomic as plain};
use std::vec::Vec;

pub use loom::cell::UnsafeCell;

// Loom runs all of a model's threads on one real thread, so these are per model.
std::thread_local! {
    /// Counts writes and stale reads: after either, a waiting loop may find something new.
    static NEWS: Cell<u64> = const { Cell::new(0) };
    static IS_UNEXPLORED: Cell<bool> = const { Cell::new(false) };
    static STALE_READS_LEFT: Cell<u32> = const { Cell::new(u32::MAX) };
    static IS_PEEKING: Cell<bool> = const { Cell::new(false) };
    static AFTER_WRITE: Cell<fn()> = const { Cell::new(|| ()) };
    static NAPPING: RefCell<Vec<Thread>> = const { RefCell::new(Vec::new()) };
}

loom::thread_local! {
    static NEWS_AT_LAST_NAP: Cell<Option<u64>> = Cell::new(None);
}

fn note_news() {
    NEWS.set(NEWS.get().wrapping_add(1));
}

/// Runs `body` under one schedule only. Unlike loom's own switch, this nests.
pub fn unexplored<R>(body: impl FnOnce() -> R) -> R {
    if IS_UNEXPLORED.replace(true) {
        return body();
    }
    loom::stop_exploring();
    let result = body();
    loom::explore();
    IS_UNEXPLORED.set(false);
    result
}

/// Runs `body`, whose loads give the newest values and are hidden from loom.
pub(crate) fn peek<R>(body: impl FnOnce() -> R) -> R {
    IS_PEEKING.set(true);
    let result = body();
    IS_PEEKING.set(false);
    result
}

/// No other thread runs between a write and the call.
pub(crate) fn after_each_write(call: fn()) {
    AFTER_WRITE.set(call);
}

/// In this execution, once `limit` loads have given an old value, the rest give the newest.
pub fn limit_stale_reads(limit: u32) {
    STALE_READS_LEFT.set(limit);
}

/// Stands for a short sleep in a loop that waits on atomics. If nothing can have changed since the
/// last round it blocks until a write, so a wait that nobody ends is reported as a deadlock.
pub fn nap() {
    NEWS_AT_LAST_NAP.with(|last| {
        if last.get() == Some(NEWS.get()) {
            NAPPING.with_borrow_mut(|napping| napping.push(thread::current()));
            thread::park();
        } else {
            thread::yield_now();
        }
        last.set(Some(NEWS.get()));
    });
}

/// One of loom's atomics, `A`, with the shadows of the loads since its last write and a plain copy, `P`, of its newest value.
pub struct Checked<A, P> {
    real: A,
    /// A condition variable is the one loom object whose use is a conflict and nothing more.
    shadows: Mutex<Vec<Condvar>>,
    newest: P,
}

/// The checked `AtomicU32`.
pub type AtomicU32 = Checked<real::AtomicU32, plain::AtomicU32>;
/// The checked `AtomicUsize`.
pub type AtomicUsize = Checked<real::AtomicUsize, plain::AtomicUsize>;
/// The checked `AtomicPtr`.
pub type AtomicPtr<T> = Checked<real::AtomicPtr<T>, plain::AtomicPtr<T>>;

impl<A, P> Checked<A, P> {
    /// No other thread runs meanwhile, and loom books a conflict against the last explored step,
    /// which is the real access.
    fn with_shadows(&self, touch: impl FnOnce(&mut Vec<Condvar>)) {
        unexplored(|| touch(&mut self.shadows.lock().unwrap()));
    }

    fn modify<R>(&self, operation: impl FnOnce(&A) -> R) -> R {
        let result = operation(&self.real);
        self.with_shadows(|shadows| shadows.drain(..).for_each(|shadow| shadow.notify_one()));
        result
    }
}

macro_rules! accesses {
    ($name:ident $(<$generic:ident>)?, $value:ty) => {
        impl$(<$generic>)? $name$(<$generic>)? {
            pub fn new(value: $value) -> Self {
                Self { real: value.into(), shadows: Mutex::default(), newest: value.into() }
            }

            #[track_caller]
            pub fn load(&self, order: Ordering) -> $value {
                if IS_PEEKING.get() {
                    return self.newest.load(Relaxed);
                }
                self.read(weaken::success(order))
            }

            fn read(&self, order: Ordering) -> $value {
                if STALE_READS_LEFT.get() == 0 || IS_UNEXPLORED.get() {
                    // A CAS that fails reads the newest value and orders no more than a load.
                    let never = (u32::MAX >> 1) as usize as $value;
                    let read = |real: &real::$name$(<$generic>)?| real.compare_exchange(never, never, order, order);
                    return self.modify(read).unwrap_or_else(|value| value);
                }
                let value = self.real.load(order);
                self.with_shadows(|shadows| {
                    let shadow = Condvar::new();
                    shadow.notify_one();
                    shadows.push(shadow);
                });
                if value != self.newest.load(Relaxed) {
                    STALE_READS_LEFT.set(STALE_READS_LEFT.get().saturating_sub(1));
                    note_news();
                }
                value
            }

            #[track_caller]
            pub fn store(&self, value: $value, order: Ordering) {
                self.swap(value, order);
            }

            #[track_caller]
            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                let order = weaken::success(order);
                let old = self.modify(|real| real.swap(value, order));
                self.wrote(value);
                old
            }

            #[track_caller]
            pub fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                let (success, failure) = (weaken::success(success), weaken::failure(failure));
                self.modify(|real| real.compare_exchange(old, new, success, failure))
                    .inspect(|_| self.wrote(new))
            }

            fn wrote(&self, value: $value) {
                self.newest.store(value, Relaxed);
                AFTER_WRITE.get()();
                note_news();
                NAPPING.take().iter().for_each(Thread::unpark);
            }
        }
    };
}

macro_rules! arithmetic {
    ($atomic:ty, $value:ty: $($name:ident => $apply:path),+) => {
        impl $atomic {
            $(#[track_caller]
            pub fn $name(&self, operand: $value, order: Ordering) -> $value {
                let order = weaken::success(order);
                let old = self.modify(|real| real.$name(operand, order));
                self.wrote($apply(old, operand));
                old
            })+

            #[track_caller]
            pub fn fetch_update(
                &self,
                success: Ordering,
                failure: Ordering,
                mut change: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut old = self.read(weaken::failure(failure));
                while let Some(new) = change(old) {
                    match self.compare_exchange(old, new, success, failure) {
                        Ok(old) => return Ok(old),
                        Err(actual) => old = actual,
                    }
                }
                Err(old)
            }
        }
    };
}

use core::ops::{BitAnd, BitOr};
accesses!(AtomicU32, u32);
accesses!(AtomicUsize, usize);
accesses!(AtomicPtr<T>, *mut T);
arithmetic!(AtomicU32, u32: fetch_sub => u32::wrapping_sub, fetch_or => BitOr::bitor,
    fetch_and => BitAnd::bitand);
arithmetic!(AtomicUsize, usize: fetch_add => usize::wrapping_add, fetch_sub => usize::wrapping_sub,
    fetch_or => BitOr::bitor, fetch_and => BitAnd::bitand);

/// Fails the model unless it is dropped.
pub struct LeakCheck(#[expect(dead_code, reason = "held for its drop")] loom::alloc::Track<()>);

impl LeakCheck {
    pub(crate) fn new() -> Self {
        Self(loom::alloc::Track::new(()))
    }
}
