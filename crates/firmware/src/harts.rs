//! The platform: hart 0 runs the program, and each of the others runs one worker after another.

use crate::board::{self, HARTS};
use crate::lock::Mutex;
use alloc::boxed::Box;
use alloc::collections::LinkedList;
use alloc::sync::Arc;
use core::num::NonZeroUsize;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};
use core::task::{RawWaker, RawWakerVTable, Waker};
use core::time::Duration;
use tidypool::platform::{Lock, Platform, SpawnError, Thread, WorkerStart};

/// The max sizes of all pools that exist at once must not add up to more than this.
pub const WORKERS: usize = HARTS - 1;

pub struct Harts;

/// Workers that have no hart yet, each with the flag that tells of its end. A leaving worker gives up
/// its place in the pool before its hart, so its successor may have to wait here.
static WAITING: Mutex<LinkedList<(WorkerStart, Arc<AtomicBool>)>> = Mutex::new(LinkedList::new());
/// Workers that wait for a hart or have one.
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);
/// How many workers each hart has begun.
static TURNS: [AtomicUsize; HARTS] = [const { AtomicUsize::new(0) }; HARTS];
static WOKEN: [AtomicBool; HARTS] = [const { AtomicBool::new(false) }; HARTS];

/// The life of every hart but the first.
pub fn serve() -> ! {
    loop {
        let (start, ended) = next_worker();
        TURNS[board::hart()].fetch_add(1, Relaxed);
        start.run();
        ended.store(true, Release);
        drop(ended);
        UNFINISHED.fetch_sub(1, Release);
        board::ring_all();
    }
}

fn next_worker() -> (WorkerStart, Arc<AtomicBool>) {
    // Waiting for the lock may use up a ring, but the list is read after that.
    board::sleep_until(|| WAITING.lock(LinkedList::pop_front))
}

/// Waits until no hart has a worker.
pub fn await_all_free() {
    board::sleep_until(|| (UNFINISHED.load(Acquire) == 0).then_some(()));
}

impl Platform for Harts {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        let ended = Arc::new(AtomicBool::new(false));
        UNFINISHED.fetch_add(1, Relaxed);
        WAITING.lock(|waiting| waiting.push_back((start, ended.clone())));
        board::ring_all();
        let join = move || board::sleep_until(|| ended.load(Acquire).then_some(()));
        Ok(Thread::joined_by(Box::new(join)))
    }

    fn thread_id(&self) -> NonZeroUsize {
        // The hart's number alone would be used again.
        let hart = board::hart();
        NonZeroUsize::MIN.saturating_add(TURNS[hart].load(Relaxed) * HARTS + hart)
    }

    fn waker(&self) -> Waker {
        static VTABLE: RawWakerVTable =
            RawWakerVTable::new(|hart| RawWaker::new(hart, &VTABLE), wake, wake, |_| {});
        fn wake(hart: *const ()) {
            WOKEN[hart.addr()].swap(true, Release);
            board::ring(hart.addr());
        }
        // SAFETY: the data is only a number, which any hart may use at any time.
        unsafe { Waker::new(ptr::without_provenance(board::hart()), &VTABLE) }
    }

    fn park(&self, timeout: Option<Duration>) {
        let was_woken = || WOKEN[board::hart()].swap(false, Acquire);
        board::sleep_at_most(timeout.unwrap_or(Duration::MAX), was_woken);
    }

    fn now(&self) -> Duration {
        board::now()
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Box::new(Mutex::new(()))
    }

    fn cores(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(WORKERS)
    }
}
