//! The platform under `--cfg loom`.

#![allow(clippy::unwrap_used, clippy::arithmetic_side_effects, reason = "a panic fails the model")]

use super::{Lock, Payload, Platform, SpawnError, Thread, WorkerStart};
use core::num::NonZeroUsize;
use loom::sync::atomic::AtomicBool;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::prelude::rust_2024::*;
use std::sync::Arc;
use std::sync::atomic::{self as plain, Ordering::*};
use std::task::{Wake, Waker};
use std::time::Duration;

/// Threads, parking and locks that loom explores. Each thread has a clock of its own, which moves
/// only when one of its waits times out; see [`Loom::time_out`].
#[derive(Clone, Copy, Debug)]
pub struct Loom;

// Loom runs all of a model's threads on one real thread, so these are per model.
std::thread_local! {
    static TIME_OUTS: Cell<u64> = const { Cell::new(0) };
    static TIMED_WAITS: Cell<u32> = const { Cell::new(0) };
}

loom::thread_local! {
    static PARKER: Arc<Parker> = Arc::new(Parker {
        token: AtomicBool::new(false),
        blocked: false.into(),
        thread: loom::thread::current(),
    });
    static CLOCK: Cell<Duration> = Cell::new(Duration::ZERO);
}

impl Loom {
    /// Call this first in an execution. Its `n`th timed wait then times out if bit `n` of `waits`
    /// is set. Otherwise no wait times out.
    ///
    /// The time-out comes at once. That loses nothing, since loom may delay the thread afterwards.
    pub fn time_out(waits: u64) {
        TIME_OUTS.set(waits);
        TIMED_WAITS.set(0);
    }

    /// How many timed waits there have been since [`Loom::time_out`].
    pub fn timed_waits() -> u32 {
        TIMED_WAITS.get()
    }
}

/// Loom's `unpark` goes wrong unless its target is parked, so this keeps the token itself.
struct Parker {
    /// The `Release` of a wake pairs with both swaps in `park`.
    token: AtomicBool,
    /// Plain: no other thread runs between a use of the token and the use of this that follows.
    blocked: plain::AtomicBool,
    thread: loom::thread::Thread,
}

impl Wake for Parker {
    fn wake(self: Arc<Self>) {
        self.token.swap(true, Release);
        if self.blocked.swap(false, Relaxed) {
            self.thread.unpark();
        }
    }
}

fn times_out() -> bool {
    let nth = TIMED_WAITS.replace(TIMED_WAITS.get() + 1);
    TIME_OUTS.get().checked_shr(nth).is_some_and(|waits| waits & 1 == 1)
}

impl Platform for Loom {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        const STACK_WORDS: usize = 1 << 14;
        let handle = loom::thread::Builder::new().stack_size(STACK_WORDS).spawn(|| start.run())?;
        Ok(Thread::joined_by(Box::new(|| handle.join().unwrap())))
    }

    fn thread_id(&self) -> NonZeroUsize {
        PARKER.with(|parker| std::ptr::NonNull::from(&**parker).addr())
    }

    fn waker(&self) -> Waker {
        PARKER.with(Arc::clone).into()
    }

    fn park(&self, timeout: Option<Duration>) {
        let parker = PARKER.with(Arc::clone);
        if parker.token.swap(false, Acquire) {
            return;
        }
        match timeout {
            Some(wait) if times_out() => CLOCK.with(|now| now.set(now.get().saturating_add(wait))),
            _ => {
                parker.blocked.store(true, Relaxed);
                loom::thread::park();
                parker.token.swap(false, Acquire);
            }
        }
    }

    fn nap(&self) {
        crate::sync::checked::nap();
    }

    fn now(&self) -> Duration {
        CLOCK.with(Cell::get)
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Box::new(loom::sync::Mutex::new(()))
    }

    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        catch_unwind(AssertUnwindSafe(body))
    }

    /// A failed assertion in a task, or one of loom's own, must fail the model.
    fn report_panic(&self, message: Option<&str>) {
        std::eprintln!("nobody collected this panic: {}", message.unwrap_or("(no message)"));
        std::process::abort();
    }

    fn cores(&self) -> Option<NonZeroUsize> {
        Some(NonZeroUsize::MIN)
    }
}

// SAFETY: the guard is held across the one call.
unsafe impl Lock for loom::sync::Mutex<()> {
    fn with(&self, section: &mut dyn FnMut()) {
        let _guard = self.lock().unwrap();
        section();
    }
}
