//! A deterministic [`Platform`] with a virtual clock, and the test's controls over it.
//!
//! Threads take turns at each park and each end of a lock section, so a seed names one schedule.
//! The clock moves in [`advance`], and whenever all threads wait and one has a time-out. Deadlock,
//! livelock, a thread left behind and parking under a lock all fail the test.

use super::scheduler::{Scheduler, Status};
use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::time::Duration;
use tidypool::platform::{Lock, Payload, Platform, SpawnError, Std, Thread, WorkerStart};

/// The cores that [`Sim`] claims to have.
pub const CORES: usize = 3;

#[derive(Clone)]
struct Me {
    scheduler: Arc<Scheduler>,
    id: usize,
}

impl Me {
    fn switch(&self, status: Status) {
        if LOCKS_HELD.get() > 0 {
            self.scheduler.end(self.scheduler.state(), Err("a thread waits under a lock"));
        }
        self.scheduler.switch(self.id, status);
    }

    /// Lets the others run, even under a lock.
    fn pass(&self) {
        self.scheduler.switch(self.id, Status::Runnable);
    }

    fn one_in(&self, odds: usize) -> bool {
        self.scheduler.state().random_below(odds) == 0
    }
}

impl Wake for Me {
    fn wake(self: Arc<Self>) {
        self.scheduler.state().threads[self.id].token = true;
    }
}

thread_local! {
    static ME: OnceCell<Me> = const { OnceCell::new() };
    static LOCKS_HELD: Cell<usize> = const { Cell::new(0) };
    static YIELDS: Cell<usize> = const { Cell::new(0) };
    static LOCKS_TAKEN: Cell<usize> = const { Cell::new(0) };
}

fn me() -> Me {
    ME.with(|me| me.get().expect("this thread is not simulated").clone())
}

/// Runs `test` under each of a few schedules.
pub fn run(test: impl Fn() + Clone + Send + 'static) {
    (0..16).for_each(|seed| run_seeded(seed, test.clone()));
}

/// Runs `test`, and then the threads that it leaves to their end.
pub fn run_seeded(seed: u64, test: impl FnOnce() + Send + 'static) {
    // `Duration::MAX` from now can be represented only on a clock that reads 0.
    let scheduler = Arc::new(Scheduler::new(seed, Duration::from_secs(seed % 2)));
    let test = spawn_on(scheduler.clone(), test);
    let verdict = scheduler.await_verdict();
    if let Some(Err(panic)) = test.outcome.lock().unwrap().take() {
        eprintln!("under the schedule of seed {seed}");
        resume_unwind(panic);
    }
    verdict.unwrap_or_else(|why| panic!("under the schedule of seed {seed}: {why}"));
}

/// A simulated thread.
pub struct Joiner<T> {
    id: usize,
    outcome: Arc<Mutex<Option<Result<T, Payload>>>>,
}

impl<T> Joiner<T> {
    /// Whether the thread still waits once everything has settled.
    pub fn is_blocked(&self) -> bool {
        settle();
        self.outcome.lock().unwrap().is_none()
    }

    pub fn join(self) -> T {
        me().switch(Status::Joining(self.id));
        let outcome = self.outcome.lock().unwrap().take().unwrap();
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> Joiner<T> {
    spawn_on(me().scheduler, body)
}

fn spawn_on<T: Send + 'static>(
    scheduler: Arc<Scheduler>,
    body: impl FnOnce() -> T + Send + 'static,
) -> Joiner<T> {
    let id = scheduler.state().add_thread();
    let joiner = Joiner { id, outcome: Arc::default() };
    let outcome = joiner.outcome.clone();
    std::thread::spawn(move || {
        ME.with(|me| drop(me.set(Me { scheduler: scheduler.clone(), id })));
        scheduler.await_turn(id);
        let result = catch_unwind(AssertUnwindSafe(body));
        *outcome.lock().unwrap() = Some(result);
        drop(outcome);
        scheduler.switch(id, Status::Ended);
    });
    joiner
}

/// Runs the other threads until all of them wait. The clock stands still.
pub fn settle() {
    advance(Duration::ZERO);
}

/// Moves the clock, settling at each time-out on the way and at the end.
pub fn advance(by: Duration) {
    me().switch(Status::Settling { until: Sim.now() + by });
}

/// Unlike [`advance`], this races with the other threads whose time is up at the same instant.
pub fn sleep(time: Duration) {
    tidypool::Context::standalone(&Sim, |cx| cx.sleep(time)).unwrap();
}

/// What `body` returns, and how far the clock moved meanwhile.
pub fn timed<T>(body: impl FnOnce() -> T) -> (T, Duration) {
    let start = Sim.now();
    (body(), Sim.now() - start)
}

/// By this thread, so far.
pub fn yields() -> usize {
    YIELDS.get()
}

/// By this thread, so far.
pub fn locks_taken() -> usize {
    LOCKS_TAKEN.get()
}

pub fn locks_taken_by(body: impl FnOnce()) -> usize {
    let before = locks_taken();
    body();
    locks_taken() - before
}

pub fn fail_spawns(fail: bool) {
    me().scheduler.state().spawns_fail = fail;
}

/// The messages of the panics that nobody has collected.
pub fn reports() -> Vec<String> {
    me().scheduler.state().reports.clone()
}

/// The threads that have not ended, apart from this one.
pub fn other_threads() -> usize {
    me().scheduler.state().threads.iter().filter(|it| it.status != Status::Ended).count() - 1
}

/// The platform, for use within [`run`].
pub struct Sim;

impl Platform for Sim {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        if me().scheduler.state().spawns_fail {
            return Err("no more threads".into());
        }
        let thread = spawn(|| {
            if catch_unwind(AssertUnwindSafe(|| start.run())).is_err() {
                let scheduler = me().scheduler;
                scheduler.end(scheduler.state(), Err("a panic escaped from a worker"));
            }
        });
        Ok(Thread::joined_by(Box::new(|| thread.join())))
    }

    fn thread_id(&self) -> NonZeroUsize {
        NonZeroUsize::MIN.saturating_add(me().id)
    }

    fn waker(&self) -> Waker {
        Arc::new(me()).into()
    }

    fn park(&self, timeout: Option<Duration>) {
        let (me, until) = (me(), timeout.and_then(|timeout| self.now().checked_add(timeout)));
        // The contract allows an early return.
        me.switch(if me.one_in(16) { Status::Runnable } else { Status::Parked { until } });
        me.scheduler.state().threads[me.id].token = false;
    }

    fn yield_now(&self) {
        YIELDS.set(YIELDS.get() + 1);
    }

    fn nap(&self) {
        me().pass();
    }

    fn now(&self) -> Duration {
        me().scheduler.state().now
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Box::new(SimLock::default())
    }

    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        Std.catch(body)
    }

    fn report_panic(&self, message: Option<&str>) {
        me().scheduler.state().reports.push(message.unwrap_or_default().into());
    }

    fn cores(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(CORES)
    }
}

/// The thread that holds it. A holder loses its turn only by a nap, or at a lock whose holder naps.
#[derive(Default)]
struct SimLock(Mutex<Option<usize>>);

impl SimLock {
    fn try_lock(&self, id: usize) -> bool {
        let mut holder = self.0.lock().unwrap();
        assert_ne!(*holder, Some(id), "a lock is taken twice");
        *holder.get_or_insert(id) == id
    }
}

// SAFETY: the caller is the holder across the one call.
unsafe impl Lock for SimLock {
    fn with(&self, section: &mut dyn FnMut()) {
        let me = me();
        let preempt = || {
            if LOCKS_HELD.get() == 0 && me.one_in(3) {
                me.switch(Status::Runnable);
            }
        };
        preempt();
        while !self.try_lock(me.id) {
            me.pass();
        }
        LOCKS_HELD.set(LOCKS_HELD.get() + 1);
        LOCKS_TAKEN.set(LOCKS_TAKEN.get() + 1);
        section();
        LOCKS_HELD.set(LOCKS_HELD.get() - 1);
        *self.0.lock().unwrap() = None;
        preempt();
    }
}
