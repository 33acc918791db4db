//! Loom's atomics, with remedies for what plain loom misses. `loom-tests/litmus.rs` pins each.
//!
//! - Loom remembers only an atomic's last access, so a thread that loads and then writes hides
//!   another's load. Every access here first updates a shadow, so that any two of them conflict.
//! - A store that races with a read-modify-write gives impossible results, so a store is a swap.
//! - Two threads that yield to each other never end, so [`nap`] blocks until there is a write.

use core::sync::atomic::Ordering::{self, Relaxed};
use loom::sync::atomic as real;
use loom::thread::{self, Thread};
use std::cell::{Cell, RefCell};
use std::sync::atomic as plain;
use std::vec::Vec;

pub use loom::cell::UnsafeCell;

// Loom runs all of a model's threads on one real thread, so these are per model.
std::thread_local! {
    /// Counts writes and stale reads: after either, a waiting loop may find something new.
    static NEWS: Cell<u64> = const { Cell::new(0) };
    static NAPPING: RefCell<Vec<Thread>> = const { RefCell::new(Vec::new()) };
}

loom::thread_local! {
    static NEWS_AT_LAST_NAP: Cell<Option<u64>> = Cell::new(None);
}

fn note_news() {
    NEWS.set(NEWS.get().wrapping_add(1));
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

/// One of loom's atomics, `A`, with its shadow and a plain copy, `P`, of its newest value.
pub struct Checked<A, P> {
    real: A,
    shadow: real::AtomicU8,
    newest: P,
}

/// The checked `AtomicU32`.
pub type AtomicU32 = Checked<real::AtomicU32, plain::AtomicU32>;
/// The checked `AtomicUsize`.
pub type AtomicUsize = Checked<real::AtomicUsize, plain::AtomicUsize>;
/// The checked `AtomicPtr`.
pub type AtomicPtr<T> = Checked<real::AtomicPtr<T>, plain::AtomicPtr<T>>;

impl<A, P> Checked<A, P> {
    /// A read-modify-write has one possible result, so the shadow's is its only scheduling point.
    fn modify<R>(&self, operation: impl FnOnce(&A) -> R) -> R {
        self.shadow.fetch_add(0, Relaxed);
        loom::stop_exploring();
        let result = operation(&self.real);
        loom::explore();
        result
    }
}

macro_rules! accesses {
    ($atomic:ty, $value:ty $(, $generic:ident)?) => {
        impl$(<$generic>)? $atomic {
            pub fn new(value: $value) -> Self {
                Self { real: value.into(), shadow: 0.into(), newest: value.into() }
            }

            pub fn load(&self, order: Ordering) -> $value {
                self.shadow.fetch_add(0, Relaxed);
                let value = self.real.load(order);
                if value != self.newest.load(Relaxed) {
                    note_news();
                }
                value
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.swap(value, order);
            }

            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                let old = self.modify(|real| real.swap(value, order));
                self.wrote(value);
                old
            }

            pub fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                self.modify(|real| real.compare_exchange(old, new, success, failure))
                    .inspect(|_| self.wrote(new))
            }

            fn wrote(&self, value: $value) {
                self.newest.store(value, Relaxed);
                note_news();
                NAPPING.take().iter().for_each(Thread::unpark);
            }
        }
    };
}

macro_rules! arithmetic {
    ($atomic:ty, $value:ty: $($name:ident => $apply:path),+) => {
        impl $atomic {
            $(pub fn $name(&self, operand: $value, order: Ordering) -> $value {
                let old = self.modify(|real| real.$name(operand, order));
                self.wrote($apply(old, operand));
                old
            })+

            pub fn fetch_update(
                &self,
                success: Ordering,
                failure: Ordering,
                mut change: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut old = self.load(failure);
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
accesses!(AtomicPtr<T>, *mut T, T);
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
