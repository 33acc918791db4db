//! The conformance test names the contract that a platform breaks.

use Flaw::*;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant};
use tidypool::platform::conformance::{self, Contract, Suite};
use tidypool::platform::{Lock, Payload, Platform, SpawnError, Std, Thread, WorkerStart};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    Flawless,
    StoppedClock,
    BackwardClock,
    ClockOfEachThread,
    FailingSpawn,
    ForgetfulSpawn,
    WaitingSpawn,
    TwoThreadsAtMost,
    EarlyJoin,
    EndlessJoin,
    SharedId,
    ReusedId,
    EndlessTimeOut,
    NoToken,
    DeafWaker,
    NoBlocking,
    OverflowingTimeOut,
    OpenLock,
    RepeatingLock,
    GlobalLock,
    RepeatingCatch,
    NoCatch,
    SwallowingCatch,
}

/// Each flaw, the contract that it breaks, and part of the report.
const CASES: &[(Flaw, Contract, &str)] = &[
    (StoppedClock, Contract::Clock, "stood still"),
    (BackwardClock, Contract::Clock, "went back"),
    (ClockOfEachThread, Contract::Clock, "between threads"),
    (FailingSpawn, Contract::Spawn, "failed"),
    (ForgetfulSpawn, Contract::Spawn, "did not run"),
    (WaitingSpawn, Contract::Spawn, "waited for its thread"),
    (TwoThreadsAtMost, Contract::Respawn, "failed"),
    (EarlyJoin, Contract::Join, "before the thread ended"),
    (EndlessJoin, Contract::Join, "did not return"),
    (SharedId, Contract::ThreadId, "one number"),
    (ReusedId, Contract::ThreadId, "used again"),
    (EndlessTimeOut, Contract::TimeOut, "did not return"),
    (NoToken, Contract::Wake, "before `park`"),
    (DeafWaker, Contract::Wake, "from another thread"),
    (NoBlocking, Contract::Park, "at once"),
    (OverflowingTimeOut, Contract::Park, "at once"),
    (OpenLock, Contract::Lock, "two sections"),
    (RepeatingLock, Contract::Lock, "exactly once"),
    (GlobalLock, Contract::NestedLocks, "under another"),
    (RepeatingCatch, Contract::Catch, "exactly once"),
    (NoCatch, Contract::Catch, "went past"),
    (SwallowingCatch, Contract::Catch, "payload"),
];

/// [`Std`] with one flaw.
struct Flawed {
    flaw: Flaw,
    maker: NonZeroUsize,
    threads: &'static AtomicUsize,
}

fn flawed(flaw: Flaw) -> &'static Flawed {
    let threads = Box::leak(Box::default());
    Box::leak(Box::new(Flawed { flaw, maker: Std.thread_id(), threads }))
}

thread_local! {
    static BORN: Instant = Instant::now();
    /// How many threads of its platform there were, once this one had been spawned.
    static RANK: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

impl Platform for Flawed {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        let (threads, rank) = (self.threads, self.threads.fetch_add(1, Relaxed) + 1);
        let run = move || (RANK.set(rank), start.run(), threads.fetch_sub(1, Relaxed));
        match self.flaw {
            FailingSpawn => Err("no threads".into()),
            TwoThreadsAtMost if rank > 2 => Err("no free hart".into()),
            ForgetfulSpawn => Ok(Thread::detached()),
            WaitingSpawn => Ok((thread::spawn(run).join(), Thread::detached()).1),
            EarlyJoin => Ok((thread::spawn(run), Thread::joined_by(Box::new(|| ()))).1),
            EndlessJoin => {
                let forever = || thread::sleep(Duration::MAX);
                Ok((thread::spawn(run), Thread::joined_by(Box::new(forever))).1)
            }
            _ => Ok(thread::spawn(run).into()),
        }
    }

    fn thread_id(&self) -> NonZeroUsize {
        match self.flaw {
            SharedId => NonZeroUsize::MIN,
            ReusedId => NonZeroUsize::MIN.saturating_add(RANK.get()),
            _ => Std.thread_id(),
        }
    }

    fn waker(&self) -> Waker {
        let is_deaf = self.flaw == DeafWaker && Std.thread_id() == self.maker;
        if is_deaf { Waker::noop().clone() } else { Std.waker() }
    }

    fn park(&self, timeout: Option<Duration>) {
        match self.flaw {
            EndlessTimeOut => Std.park(None),
            NoToken => [Some(Duration::ZERO), timeout].into_iter().for_each(|it| Std.park(it)),
            NoBlocking => {}
            OverflowingTimeOut if timeout.is_some_and(|it| it.as_nanos() as u64 == 0) => {}
            _ => Std.park(timeout),
        }
    }

    fn nap(&self) {
        thread::sleep(Duration::from_micros(1));
    }

    fn now(&self) -> Duration {
        match self.flaw {
            StoppedClock => Duration::ZERO,
            BackwardClock => Duration::from_secs(1 << 30) - Std.now(),
            ClockOfEachThread => BORN.with(Instant::elapsed),
            _ => Std.now(),
        }
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Box::new(FlawedLock(self.flaw, Mutex::new(())))
    }

    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        match self.flaw {
            RepeatingCatch => Std.catch(body).and(Std.catch(body)),
            NoCatch => (body(), Ok(())).1,
            SwallowingCatch => Std.catch(body).or(Ok(())),
            _ => Std.catch(body),
        }
    }
}

struct FlawedLock(Flaw, Mutex<()>);

// SAFETY: not upheld, on purpose. Only the conformance test gets one, and keeps no data behind it.
unsafe impl Lock for FlawedLock {
    fn with(&self, section: &mut dyn FnMut()) {
        static GLOBAL: Mutex<()> = Mutex::new(());
        match self.0 {
            OpenLock => section(),
            RepeatingLock => self.1.with(&mut || (0..2).for_each(|_| section())),
            GlobalLock => GLOBAL.with(section),
            _ => self.1.with(section),
        }
    }
}

#[test]
fn each_flaw_is_reported_under_its_contract() {
    assert!(Contract::ALL.iter().all(|contract| CASES.iter().any(|case| case.1 == *contract)));
    let is_reported = |&(flaw, contract, words): &(Flaw, Contract, &str)| {
        // A race can hide a flaw and a busy machine can outlast the patience, so it has a few tries.
        (0..8).any(|tries| {
            let suite = Suite::on(flawed(flaw)).patience(Duration::from_millis(100 << tries));
            suite.catches_panics(true).check(contract).is_err_and(|violation| {
                violation.contract() == contract && violation.to_string().contains(words)
            })
        })
    };
    let missed: Vec<_> = CASES.iter().filter(|case| !is_reported(case)).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn without_a_flaw_the_same_platform_conforms() {
    Suite::on(flawed(Flawless)).catches_panics(true).check_all().unwrap();
}

#[test]
fn the_first_broken_contract_is_named_with_its_cause() {
    let violation = conformance::check(flawed(FailingSpawn)).unwrap_err();
    assert_eq!(violation.to_string(), "the platform breaks the contract Spawn: `spawn` failed");
    assert_eq!(std::error::Error::source(&violation).unwrap().to_string(), "no threads");
}

/// As on a board with two spare harts, where a worker waits for one to come free.
struct TwoHarts(mpsc::Sender<WorkerStart>);

impl Platform for TwoHarts {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        self.0.send(start).map(|()| Thread::detached()).map_err(|_| "no harts".into())
    }

    fn thread_id(&self) -> NonZeroUsize {
        Std.thread_id()
    }

    fn waker(&self) -> Waker {
        Std.waker()
    }

    fn park(&self, timeout: Option<Duration>) {
        Std.park(timeout);
    }

    fn now(&self) -> Duration {
        Std.now()
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Std.new_lock()
    }
}

#[test]
fn two_threads_with_no_joining_or_catching_are_enough() {
    let (sender, starts) = mpsc::channel::<WorkerStart>();
    let starts: &'static Mutex<_> = Box::leak(Box::new(Mutex::new(starts)));
    let next = || starts.lock().unwrap().recv().ok();
    for _ in 0..2 {
        thread::spawn(move || std::iter::from_fn(next).for_each(WorkerStart::run));
    }
    conformance::check(Box::leak(Box::new(TwoHarts(sender)))).unwrap();
}
