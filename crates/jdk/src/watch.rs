//! Knows when a pool is quiet: each of its threads has ended, or is parked with no wake-up on its
//! way. This asks nothing of the pool, so a lost wake-up or a wrong count shows as a mismatch.

use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex};
use std::task::{Wake, Waker};
use std::thread;
use std::time::Duration;
use tidypool::platform::{Lock, Payload, Platform, SpawnError, Std, Thread, WorkerStart};

/// The platform of `std`, with a count of the threads that are awake.
pub struct Watched;

/// It starts with the thread that plays the scripts.
static AWAKE: Mutex<usize> = Mutex::new(1);
static FELL_ASLEEP: Condvar = Condvar::new();

pub fn await_quiet() {
    drop(FELL_ASLEEP.wait_while(AWAKE.lock().unwrap(), |awake| *awake > 1));
}

fn count_in() {
    *AWAKE.lock().unwrap() += 1;
}

fn count_out() {
    *AWAKE.lock().unwrap() -= 1;
    FELL_ASLEEP.notify_all();
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Awake,
    Asleep,
    Woken,
}

struct Parker {
    state: Mutex<State>,
    inner: Waker,
}

thread_local! {
    static PARKER: Arc<Parker> = Arc::new(Parker { state: Mutex::default(), inner: Std.waker() });
}

impl Parker {
    fn park(&self) {
        let mut state = self.state.lock().unwrap();
        if *state == State::Awake {
            *state = State::Asleep;
            count_out();
        }
        while *state == State::Asleep {
            drop(state);
            Std.park(None);
            state = self.state.lock().unwrap();
        }
        *state = State::Awake;
    }
}

impl Wake for Parker {
    /// The sleeper is counted here, since it may not get a core for a long time.
    fn wake(self: Arc<Self>) {
        let mut state = self.state.lock().unwrap();
        if std::mem::replace(&mut *state, State::Woken) == State::Asleep {
            count_in();
        }
        self.inner.wake_by_ref();
    }
}

impl Platform for Watched {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        count_in();
        let thread = thread::spawn(|| {
            start.run();
            count_out();
        });
        Ok(thread.into())
    }

    fn waker(&self) -> Waker {
        PARKER.with(Arc::clone).into()
    }

    fn park(&self, timeout: Option<Duration>) {
        // A nap, or the keep-alive of an `expire` step, ends by itself. No other time-out comes.
        match timeout {
            Some(short) if short.as_secs() == 0 => Std.park(timeout),
            _ => PARKER.with(|parker| parker.park()),
        }
    }

    fn thread_id(&self) -> NonZeroUsize {
        Std.thread_id()
    }

    fn yield_now(&self) {
        Std.yield_now();
    }

    fn now(&self) -> Duration {
        Std.now()
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Std.new_lock()
    }

    fn catch(&self, body: &mut dyn FnMut()) -> Result<(), Payload> {
        Std.catch(body)
    }

    fn spin(&self) -> u32 {
        Std.spin()
    }
}
