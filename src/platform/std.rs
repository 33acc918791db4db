//! The platform of the standard library.

use super::{Lock, Payload, Platform, SpawnError, Thread, WorkerStart};
use crate::sync::Unordered;
use core::num::NonZeroUsize;
use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::prelude::rust_2024::*;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};
use std::{io, thread};

/// Threads, parking and locks from `std`. A panic that nobody collects goes to standard error.
#[derive(Clone, Copy, Debug)]
pub struct Std;

struct Unpark(thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.unpark();
    }
}

fn new_waker() -> Waker {
    Arc::new(Unpark(thread::current())).into()
}

// Asking for the cores reads files on Linux, which would be most of the cost of building a pool.
static CORES: LazyLock<NonZeroUsize> =
    LazyLock::new(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));

/// Beside a busy process a yield costs a whole time slice, which is worse than sleeping. So a thread
/// whose yields are often slow stops yielding, for long enough that they take a few percent of its time.
#[derive(Clone, Copy)]
struct Yields {
    /// Rises with each slow yield, and falls with each quick one.
    suspicion: u8,
    resume: Duration,
}

std::thread_local! {
    static YIELDS: Cell<Yields> = const { Cell::new(Yields { suspicion: 0, resume: Duration::ZERO }) };
}

impl Yields {
    fn after_trying(self, now: impl Fn() -> Duration) -> Self {
        let start = now();
        if start < self.resume {
            return self;
        }
        thread::yield_now();
        let took = now().saturating_sub(start);
        if took < Duration::from_micros(500) {
            Self { suspicion: self.suspicion.saturating_sub(1), ..self }
        } else if self.suspicion < 12 {
            Self { suspicion: self.suspicion.saturating_add(8), ..self }
        } else {
            let pause = took.saturating_mul(32).min(Duration::from_secs(1));
            Self { resume: start.saturating_add(pause), ..self }
        }
    }
}

impl Platform for Std {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        let mut builder = thread::Builder::new().name(start.name().to_string());
        if let Some(bytes) = start.stack_size() {
            builder = builder.stack_size(bytes);
        }
        Ok(builder.spawn(|| start.run())?.into())
    }

    fn thread_id(&self) -> NonZeroUsize {
        // `ThreadId` gives no number, and a thread-local's address is used again.
        static THREADS: Unordered = Unordered::new();
        std::thread_local!(static ID: NonZeroUsize = NonZeroUsize::MIN.saturating_add(THREADS.next()));
        ID.with(|id| *id)
    }

    fn waker(&self) -> Waker {
        std::thread_local!(static WAKER: Waker = new_waker());
        // The cached one is gone while the thread's destructors run.
        WAKER.try_with(Waker::clone).unwrap_or_else(|_| new_waker())
    }

    fn park(&self, timeout: Option<Duration>) {
        timeout.map_or_else(thread::park, thread::park_timeout);
    }

    fn yield_now(&self) {
        YIELDS.set(YIELDS.get().after_trying(|| self.now()));
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Box::new(Mutex::new(()))
    }

    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        catch_unwind(AssertUnwindSafe(body))
    }

    fn report_panic(&self, message: Option<&str>) {
        let message = message.unwrap_or("(no message)");
        // Not `eprintln!`, which panics if standard error is closed.
        let _ = writeln!(io::stderr(), "tidypool: nobody collected this panic: {message}");
    }

    fn cores(&self) -> Option<NonZeroUsize> {
        Some(*CORES)
    }

    fn spin(&self) -> u32 {
        100
    }
}

// SAFETY: the guard is held across the one call.
unsafe impl Lock for Mutex<()> {
    fn with(&self, section: &mut dyn FnMut()) {
        let _guard = self.lock().unwrap_or_else(PoisonError::into_inner);
        section();
    }
}

impl<T: Send + 'static> From<thread::JoinHandle<T>> for Thread {
    fn from(handle: thread::JoinHandle<T>) -> Self {
        Self::joined_by(Box::new(|| drop(handle.join())))
    }
}
