//! What the benchmark asks of the machine. It needs Linux and glibc.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};
use std::{fs, hint, mem, thread};

/// The cores that this thread may run on.
fn cores() -> Vec<usize> {
    // SAFETY: all zeroes is an empty set, whose size is passed and bounds the indices.
    unsafe {
        let mut set = mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&set), &mut set), 0);
        (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &set)).collect()
    }
}

/// Confines this thread, and those that it starts from now on.
fn pin(cores: &[usize]) {
    // SAFETY: all zeroes is an empty set, whose size is passed; `CPU_SET` checks its index.
    unsafe {
        let mut set = mem::zeroed();
        cores.iter().for_each(|&core| libc::CPU_SET(core, &mut set));
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
    }
}

/// Runs `body` while a thread for each of `rivals` calls `turn` in a loop, on that core if given.
pub fn beside<T>(rivals: &[Option<usize>], turn: impl Fn() + Sync, body: impl FnOnce() -> T) -> T {
    /// Stops the rivals after a panic too, or a failed check would hang.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (stopped, turn) = (&AtomicBool::new(false), &turn);
    thread::scope(|scope| {
        let _stop = Stop(stopped);
        for core in rivals {
            scope.spawn(move || {
                core.inspect(|&core| pin(&[core]));
                while !stopped.load(Relaxed) {
                    turn();
                }
            });
        }
        body()
    })
}

#[derive(Clone, Copy)]
pub enum Condition {
    Quiet,
    OneCore,
    /// A thread that never sleeps competes for each core.
    Busy,
}

impl Condition {
    pub fn during<T>(self, body: impl FnOnce() -> T) -> T {
        let cores = cores();
        match self {
            Self::Quiet => body(),
            Self::OneCore => {
                pin(&cores[..1]);
                let result = body();
                pin(&cores);
                result
            }
            Self::Busy => beside(&Vec::from_iter(cores.into_iter().map(Some)), || (), body),
        }
    }
}

/// Nanoseconds for a cache line to go from the first core to the second and back. A hypervisor can
/// change this fivefold at any time by moving virtual cores, and every row moves with it.
pub fn round_trip() -> Option<f64> {
    const TRIPS: u32 = 20;
    let (second, ball) = (*cores().get(1)?, AtomicUsize::new(0));
    let answer = || {
        if ball.load(Relaxed) == 1 {
            ball.store(0, Relaxed);
        }
    };
    let rally = || {
        let start = Instant::now();
        for _ in 0..TRIPS {
            ball.store(1, Relaxed);
            while ball.load(Relaxed) == 1 {
                hint::spin_loop();
            }
        }
        start.elapsed() / TRIPS
    };
    let mut times = beside(&[Some(second)], answer, || {
        Condition::OneCore.during(|| {
            let (mut times, start) = (vec![rally()], Instant::now());
            while start.elapsed() < Duration::from_millis(5) {
                times.push(rally());
            }
            times
        })
    });
    times.sort();
    Some(times[times.len() / 2].as_nanos() as f64)
}

/// Leaves out qubit's timer, which one of its pools starts for the life of the process.
fn threads() -> usize {
    let tasks = fs::read_dir("/proc/self/task").unwrap().flatten();
    let names = tasks.filter_map(|task| fs::read_to_string(task.path().join("comm")).ok());
    let timers = names.filter(|name| name.starts_with("qubit-clock")).count();
    // Not the listing's length: that can skip threads while another is exiting.
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let all = status.lines().find_map(|line| line.strip_prefix("Threads:")).unwrap();
    all.trim().parse::<usize>().unwrap() - timers
}

/// Runs `body` and waits for the threads that it started, which some pools do not join.
pub fn outlast<T>(body: impl FnOnce() -> T) -> T {
    let (before, result, start) = (threads(), body(), Instant::now());
    while threads() > before {
        assert!(start.elapsed() < Duration::from_secs(60), "a dropped pool kept its threads");
        thread::sleep(Duration::from_micros(50));
    }
    result
}

fn nanoseconds(clock: libc::clockid_t) -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    assert_eq!(unsafe { libc::clock_gettime(clock, &mut time) }, 0);
    time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
}

/// This thread's processor time, in nanoseconds.
pub fn own_time() -> f64 {
    nanoseconds(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// Every other thread's processor time, in nanoseconds.
pub fn others_time() -> f64 {
    nanoseconds(libc::CLOCK_PROCESS_CPUTIME_ID) - own_time()
}

/// How often the other threads have gone to sleep, as an idle one does after each wake-up.
pub fn others_sleeps() -> f64 {
    // SAFETY: all zeroes is a valid `rusage`, and it is valid for writing.
    let sleeps = |who| unsafe {
        let mut usage = mem::zeroed();
        assert_eq!(libc::getrusage(who, &mut usage), 0);
        usage.ru_nvcsw
    };
    (sleeps(libc::RUSAGE_SELF) - sleeps(libc::RUSAGE_THREAD)) as f64
}

/// Heap bytes in use, with the allocator's overhead. A counting allocator would slow every row.
pub fn heap() -> f64 {
    // SAFETY: it has no preconditions.
    let info = unsafe { libc::mallinfo2() };
    (info.uordblks + info.hblkhd) as f64
}
