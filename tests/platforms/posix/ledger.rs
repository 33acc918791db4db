//! Accounts for every task without allocating.

use super::POSIX;
use super::shortage::check_refusal;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use tidypool::platform::Platform;
use tidypool::{Handle, Rejected, Spawner};

const LIMIT: usize = 1024;
static RUNS: [AtomicUsize; LIMIT] = [const { AtomicUsize::new(0) }; LIMIT];
static DROPS: [AtomicUsize; LIMIT] = [const { AtomicUsize::new(0) }; LIMIT];
static MADE: AtomicUsize = AtomicUsize::new(0);
static CANCELLED: AtomicUsize = AtomicUsize::new(0);
static IS_SHUT: AtomicBool = AtomicBool::new(false);

pub struct Token(usize);

impl Token {
    pub fn new() -> Self {
        Self(MADE.fetch_add(1, SeqCst))
    }

    pub fn run(self) {
        RUNS[self.0].fetch_add(1, SeqCst);
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        DROPS[self.0].fetch_add(1, SeqCst);
    }
}

/// A task that must run once, unless it is counted by [`cancelled`]. On another thread, it first
/// waits while there is a [`Gate`].
pub fn task() -> impl FnOnce() + Send {
    let (token, maker) = (Token::new(), POSIX.thread_id());
    move || {
        while IS_SHUT.load(SeqCst) && POSIX.thread_id() != maker {
            std::thread::sleep(Duration::from_micros(50));
        }
        token.run();
    }
}

pub struct Gate(());

impl Gate {
    pub fn shut() -> Self {
        IS_SHUT.store(true, SeqCst);
        Self(())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        IS_SHUT.store(false, SeqCst);
    }
}

/// Notes tasks that the pool said will never run.
pub fn cancelled(count: usize) {
    CANCELLED.fetch_add(count, SeqCst);
}

/// Checks the reason of a refusal, and takes its task.
pub fn take_back<F>(rejected: Rejected<F>) -> F {
    check_refusal(Some(rejected.reason()), &rejected);
    rejected.into_task()
}

/// Runs a refused task here, which shows that it came back whole.
pub fn or_run<T, R>(outcome: Result<T, Rejected<impl FnOnce() -> R>>) -> Option<T> {
    outcome.map_err(|rejected| take_back(rejected)()).ok()
}

pub fn execute(spawner: &Spawner, count: usize) {
    (0..count).for_each(|_| _ = or_run(spawner.execute(task())));
}

pub fn join<T>(handle: Handle<T>) {
    if let Err(error) = handle.join() {
        assert!(error.is_cancelled(), "{error}");
        cancelled(1);
    }
}

/// Checks every task's fate, and starts afresh.
pub fn settle() {
    let (made, mut runs) = (MADE.swap(0, SeqCst), 0);
    for task in 0..made {
        let fate = (RUNS[task].swap(0, SeqCst), DROPS[task].swap(0, SeqCst));
        assert!(matches!(fate, (0 | 1, 1)), "task {task} has (runs, drops) {fate:?}");
        runs += fate.0;
    }
    assert_eq!(runs + CANCELLED.swap(0, SeqCst), made, "a task was lost, or ran though cancelled");
}
