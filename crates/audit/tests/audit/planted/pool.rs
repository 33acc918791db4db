//! The small pool, as its callers see it.

use super::faults::Fault::{self, *};
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, Thread};
use std::time::Duration;
use tidypool_audit::{Queue, Setup, State, Task};

pub struct Job {
    pub number: usize,
    pub task: Task,
    pub outcome: Sender<bool>,
}

pub struct Pool {
    pub setup: Setup,
    fault: Option<Fault>,
    inner: Mutex<Inner>,
    /// For everyone but idle workers.
    pub changed: Condvar,
}

pub struct Inner {
    pub state: State,
    pub core_size: usize,
    pub max_size: usize,
    pub workers: usize,
    /// The most recently idle is last.
    pub sleepers: Vec<Thread>,
    pub queue: VecDeque<Job>,
    /// For each running job, whether it is interrupted.
    pub running: BTreeMap<usize, bool>,
    jobs: usize,
}

pub type Guard<'a> = MutexGuard<'a, Inner>;

impl Inner {
    pub fn wake_all(&mut self) {
        self.sleepers.drain(..).for_each(|it| it.unpark());
    }
}

impl Pool {
    pub fn new(setup: Setup, fault: Option<Fault>) -> Self {
        let inner = Inner {
            state: State::Running,
            core_size: setup.core_size,
            max_size: setup.max_size + usize::from(fault == Some(OneWorkerTooMany)),
            workers: 0,
            sleepers: Vec::new(),
            queue: VecDeque::new(),
            running: BTreeMap::new(),
            jobs: 0,
        };
        Self { setup, fault, inner: Mutex::new(inner), changed: Condvar::new() }
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    pub fn lock(&self) -> Guard<'_> {
        self.inner.lock().unwrap()
    }

    pub fn wait_until(&self, condition: impl Fn(&Inner) -> bool) -> Guard<'_> {
        self.changed.wait_while(self.lock(), |it| !condition(it)).unwrap()
    }

    /// Plants a race. The gap is wide, so that a test can count on the audit hitting it.
    pub fn gap_if<'a>(&'a self, fault: Fault, inner: Guard<'a>) -> Guard<'a> {
        if !self.has(fault) {
            return inner;
        }
        drop(inner);
        thread::sleep(Duration::from_micros(200));
        self.lock()
    }

    /// Returns the job's number. A refused job is dropped after the lock, being a parameter.
    pub fn admit(self: &Arc<Self>, job: Job) -> Option<usize> {
        let capacity = self.setup.queue.capacity().unwrap_or(usize::MAX);
        let is_full = |it: &Inner| it.queue.len() >= capacity;
        let blocks = matches!(self.setup.queue, Queue::Blocking(_));
        let inner = self.wait_until(|it| !blocks || !is_full(it) || it.state != State::Running);
        if inner.state != State::Running {
            return None;
        }
        if is_full(&inner)
            || !blocks && self.has(OnePlaceTooFew) && inner.queue.len() + 1 == capacity
        {
            return self.has(DiscardsWhenFull).then_some(0);
        }
        let is_bounded = self.setup.queue != Queue::Unbounded;
        let mut inner =
            if is_bounded { inner } else { self.gap_if(ChecksStateBeforeLocking, inner) };
        if let Some(sleeper) = inner.sleepers.pop() {
            sleeper.unpark();
        } else if inner.workers < inner.max_size && inner.state == State::Running {
            let started = self.start_worker();
            inner.workers += usize::from(started || self.has(FailedStartStaysCounted));
            if !started {
                return None;
            }
        }
        inner.jobs += 1;
        let number = inner.jobs;
        inner.queue.push_back(Job { number, ..job });
        Some(number)
    }

    fn start_worker(self: &Arc<Self>) -> bool {
        let pool = self.clone();
        self.setup.spawn_permit()()
            .and_then(|()| thread::Builder::new().spawn(move || pool.work()))
            .is_ok()
    }

    pub fn cancel(&self, number: usize) -> bool {
        let mut inner = self.lock();
        let Some(place) = inner.queue.iter().position(|it| it.number == number) else {
            return false;
        };
        let _job = (!self.has(CancelLeavesTheTask)).then(|| inner.queue.remove(place));
        drop(inner);
        self.changed.notify_all();
        true
    }

    pub fn interrupt(&self, number: usize) {
        self.lock().running.entry(number).and_modify(|it| *it = true);
    }

    pub fn close(&self, state: State) {
        let (mut inner, stops) = (self.lock(), state == State::Stop);
        if inner.state < state || inner.state == State::Stop && self.has(ShutdownUndoesStop) {
            inner.state = state;
        }
        if stops || self.has(ShutdownInterrupts) {
            let reach = if self.has(StopInterruptsOne) { 1 } else { usize::MAX };
            inner.running.values_mut().take(reach).for_each(|it| *it = true);
        }
        let drains = stops || self.has(ShutdownDropsTheQueue);
        let mut given_up = if drains { mem::take(&mut inner.queue) } else { VecDeque::new() };
        if self.has(DropsUnderTheLock) {
            given_up.clear();
        }
        if self.has(DroppedTaskKeepsItsHandle) {
            given_up.iter().for_each(|it| mem::forget(it.outcome.clone()));
        }
        inner.wake_all();
        let may_end = inner.workers == 0;
        self.end_if(may_end, inner);
    }

    /// Unlocks, and ends the pool if it is closed and nobody else has.
    pub fn end_if(&self, may_end: bool, mut inner: Guard<'_>) {
        if may_end && matches!(inner.state, State::Shutdown | State::Stop) {
            inner.state = State::Tidying;
            drop(inner);
            self.setup.terminated_hook()();
            self.lock().state = State::Terminated;
        }
        self.changed.notify_all();
    }
}
