//! Strict priorities on one core, where a thread that spins for another waits for ever (G15).
//!
//! These need the privilege of real-time scheduling and a second core, and say so if they lack either.
//! `TIDYPOOL_REALTIME_SECONDS` sets how long the first one runs.

mod round;

use super::{POSIX, did_not_run, own_cores};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, io, thread};
use tidypool::platform::Platform;

/// The priority of whoever directs a test. Its threads start with it, and then take a lower one.
const DIRECTOR: u8 = 9;
const PATIENCE: Duration = Duration::from_secs(30);

static PROGRESS: AtomicUsize = AtomicUsize::new(0);

fn try_set_priority(priority: u8) -> io::Result<()> {
    let param = libc::sched_param { sched_priority: priority.into() };
    // SAFETY: the thread and the pointer are valid.
    match unsafe { libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_FIFO, &param) } {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}

fn set_priority(priority: u8) {
    try_set_priority(priority).unwrap();
}

fn pin_to(core: usize) {
    // SAFETY: a set is numbers, the core came from one, and its size is given.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(core, &mut set);
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
    }
}

/// Runs `direct` under `SCHED_FIFO` on one core, and watches from another. Only the end of the process
/// frees a core from a livelock, so that is what happens if `PROGRESS` stands still.
fn on_one_core(what: &str, direct: impl FnOnce() + Send) {
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let [watchdogs, .., directors] = own_cores()[..] else {
        return did_not_run(what, "its watchdog needs a second core");
    };
    let progress = || PROGRESS.load(SeqCst);
    thread::scope(|scope| {
        let director = scope.spawn(|| {
            pin_to(directors);
            match try_set_priority(DIRECTOR) {
                Ok(()) => direct(),
                Err(error) => did_not_run(what, &format!("SCHED_FIFO was refused: {error}")),
            }
        });
        scope.spawn(move || {
            pin_to(watchdogs);
            let mut last = (progress(), Instant::now());
            while !director.is_finished() {
                thread::sleep(Duration::from_millis(10));
                if progress() != last.0 {
                    last = (progress(), Instant::now());
                } else if last.1.elapsed() > PATIENCE {
                    let report = format!("{what} is stuck, at step {}\n", last.0);
                    _ = io::Write::write_all(&mut io::stderr(), report.as_bytes());
                    std::process::abort();
                }
            }
        });
    });
}

#[test]
fn submitters_cancellers_and_workers_at_mixed_priorities_do_not_livelock() {
    const SETTING: &str = "TIDYPOOL_REALTIME_SECONDS";
    let seconds = env::var_os(SETTING).map_or(Some(3), |text| text.to_str()?.parse().ok());
    let seconds = seconds.unwrap_or_else(|| panic!("{SETTING} must be a whole number"));
    on_one_core("the test of mixed priorities", || {
        let (start, mut rounds, mut tasks) = (Instant::now(), 0, 0);
        while rounds == 0 || start.elapsed().as_secs() < seconds {
            PROGRESS.store(rounds, SeqCst);
            tasks += round::play(rounds);
            rounds += 1;
            // The kernel has work of its own for this core.
            thread::sleep(Duration::from_millis(2));
        }
        println!("{rounds} pools accepted {tasks} tasks in {:.1?}", start.elapsed());
    });
}

#[test]
fn a_locks_holder_runs_ahead_of_a_busy_thread_while_a_higher_one_waits() {
    on_one_core("the test of priority inheritance", || {
        let (lock, director) = (POSIX.new_lock(), POSIX.waker());
        let [is_held, may_release, is_done] = [const { AtomicBool::new(false) }; 3];
        thread::scope(|scope| {
            scope.spawn(|| {
                set_priority(1);
                lock.with(&mut || {
                    is_held.store(true, SeqCst);
                    director.wake_by_ref();
                    while !may_release.load(SeqCst) {
                        std::hint::spin_loop()
                    }
                });
            });
            while !is_held.load(SeqCst) {
                POSIX.park(None);
            }
            scope.spawn(|| {
                set_priority(5);
                may_release.store(true, SeqCst);
                while !is_done.load(SeqCst) {
                    std::hint::spin_loop()
                }
            });
            while !may_release.load(SeqCst) {
                POSIX.nap();
            }
            lock.with(&mut || is_done.store(true, SeqCst));
        });
    });
}

#[test]
fn a_crowd_of_nappers_leaves_time_for_a_lower_priority() {
    const NAPPERS: usize = 200;
    on_one_core("the test of naps", || {
        let (napping, is_done) = (AtomicUsize::new(0), AtomicBool::new(false));
        thread::scope(|scope| {
            for _ in 0..NAPPERS {
                scope.spawn(|| {
                    set_priority(5);
                    napping.fetch_add(1, SeqCst);
                    while !is_done.load(SeqCst) {
                        POSIX.nap();
                    }
                });
            }
            set_priority(1);
            while napping.load(SeqCst) < NAPPERS {
                std::hint::spin_loop()
            }
            is_done.store(true, SeqCst);
        });
    });
}
