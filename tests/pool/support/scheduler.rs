//! Real threads of which exactly one runs at a time, in a seeded order, under a virtual clock.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

/// The clock skips ahead by itself no further than this, so `Duration::MAX` is for ever.
const HORIZON: Duration = Duration::from_secs(1 << 32);
/// Far more than any test needs, so reaching it means that some thread spins.
const MAX_TURNS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Runnable,
    Parked {
        until: Option<Duration>,
    },
    Joining(usize),
    /// Goes on when no other thread can, and the clock has reached `until`.
    Settling {
        until: Duration,
    },
    Ended,
}

pub struct Thread {
    pub status: Status,
    /// A wake-up that `park` has yet to use.
    pub token: bool,
    turn: Arc<Condvar>,
}

#[derive(Default)]
pub struct State {
    pub now: Duration,
    pub threads: Vec<Thread>,
    pub spawns_fail: bool,
    pub reports: Vec<String>,
    random: u64,
    running: usize,
    turns: usize,
    verdict: Option<Result<(), String>>,
}

impl State {
    pub fn random_below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.random >> 33) as usize % bound
    }

    pub fn add_thread(&mut self) -> usize {
        self.threads.push(Thread { status: Status::Runnable, token: false, turn: Arc::default() });
        self.threads.len() - 1
    }

    fn can_run(&self, thread: &Thread) -> bool {
        match thread.status {
            Status::Runnable => true,
            Status::Parked { until } => thread.token || until.is_some_and(|at| at <= self.now),
            Status::Joining(other) => self.threads[other].status == Status::Ended,
            Status::Settling { .. } | Status::Ended => false,
        }
    }

    /// The next thread to run. The clock moves only when there is none, from timer to timer.
    fn choose(&mut self) -> Option<usize> {
        loop {
            let ids = 0..self.threads.len();
            let ready: Vec<_> = ids.filter(|&id| self.can_run(&self.threads[id])).collect();
            if !ready.is_empty() {
                return Some(ready[self.random_below(ready.len())]);
            }
            let timers = self.threads.iter().enumerate().filter_map(|(id, it)| match it.status {
                Status::Parked { until } => Some((until.filter(|&at| at < HORIZON)?, id)),
                Status::Settling { until } => Some((until, id)),
                _ => None,
            });
            match timers.min()? {
                (at, id) if at <= self.now => return Some(id),
                (at, _) => self.now = at,
            }
        }
    }
}

pub struct Scheduler {
    state: Mutex<State>,
    over: Condvar,
}

impl Scheduler {
    pub fn new(seed: u64, now: Duration) -> Self {
        Self {
            state: Mutex::new(State { random: seed, now, ..State::default() }),
            over: Condvar::new(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn await_turn(&self, me: usize) {
        let state = self.state();
        let turn = state.threads[me].turn.clone();
        let is_waiting = |state: &mut State| state.running != me || state.verdict.is_some();
        turn.wait_while(state, is_waiting).unwrap().threads[me].status = Status::Runnable;
    }

    /// Gives up the turn, and unless this thread has ended, returns at its next one.
    pub fn switch(&self, me: usize, status: Status) {
        let mut state = self.state();
        state.threads[me].status = status;
        state.turns += 1;
        match state.choose() {
            Some(_) if state.turns > MAX_TURNS => self.end(state, Err("livelock")),
            Some(next) => {
                state.running = next;
                let turn = state.threads[next].turn.clone();
                drop(state);
                turn.notify_one();
            }
            None if state.threads.iter().all(|it| it.status == Status::Ended) => {
                self.end(state, Ok(()));
            }
            None => self.end(state, Err("deadlock")),
        }
        if status != Status::Ended {
            self.await_turn(me);
        }
    }

    /// After this no thread gets a turn. Those that are left sleep until the process ends, since
    /// unwinding them would run the pool's destructors, which wait too.
    pub fn end(&self, mut state: MutexGuard<'_, State>, verdict: Result<(), &str>) {
        let threads: Vec<_> = state.threads.iter().map(|thread| thread.status).collect();
        let verdict = verdict.map_err(|why| format!("{why} at {:?}: {threads:?}", state.now));
        state.verdict.get_or_insert(verdict);
        self.over.notify_one();
    }

    /// The real time limit is only for a loop that never calls the platform.
    pub fn await_verdict(&self) -> Result<(), String> {
        let limit = Duration::from_secs(120);
        let waited = self.over.wait_timeout_while(self.state(), limit, |it| it.verdict.is_none());
        waited.unwrap().0.verdict.clone().unwrap_or(Err("a thread kept its turn".into()))
    }
}
