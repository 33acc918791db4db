//! The pool as its documentation describes it, with no threads.
//!
//! A step is followed by moves, such as a task's end or a worker's taking the next. Their order is
//! not promised, so [`Reference::after`] tries every order and returns each state that can result.

use super::language::*;
use std::collections::{HashSet, VecDeque};
use tidypool::{Growth, Reason, RunState, Stats};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Fate {
    /// Its submitter has been looking for a place since then, under the policy of that moment.
    Offered {
        at: Seconds,
        when_full: WhenFull,
    },
    Queued,
    Running {
        since: Seconds,
        by_caller: bool,
    },
    Ended {
        by_caller: bool,
    },
    Refused(Reason),
    /// It keeps its entry in the queue until that reaches the head.
    Cancelled,
    Discarded,
    HandedBack,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Task {
    script: Script,
    fate: Fate,
    gate_is_open: bool,
    is_interrupted: bool,
}

impl Task {
    fn has_handle(&self) -> bool {
        self.script.with_handle && self.answer() == Some(Ok(()))
    }

    fn answer(&self) -> Option<Result<(), Reason>> {
        match self.fate {
            Fate::Offered { .. } | Fate::Running { by_caller: true, .. } => None,
            Fate::Refused(reason) => Some(Err(reason)),
            _ => Some(Ok(())),
        }
    }

    fn is_pending(&self) -> bool {
        matches!(self.fate, Fate::Offered { .. } | Fate::Queued | Fate::Running { .. })
    }

    fn view(&self) -> TaskView {
        let has_ended = matches!(self.fate, Fate::Ended { .. });
        let outcome = match (has_ended, self.script.panics) {
            (true, false) => Outcome::Returned,
            (true, true) => Outcome::Panicked,
            (false, _) => Outcome::Cancelled,
        };
        TaskView {
            answer: self.answer(),
            runs: usize::from(has_ended || matches!(self.fate, Fate::Running { .. })),
            drops: usize::from(!self.is_pending()),
            saw_interrupt: has_ended.then_some(self.is_interrupted),
            outcome: (self.has_handle() && !self.is_pending()).then_some(outcome),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    state: RunState,
    core: usize,
    max: usize,
    keep_alive: Option<Seconds>,
    core_timeout: bool,
    when_full: WhenFull,
    now: Seconds,
    tasks: Vec<Task>,
    queue: VecDeque<usize>,
    /// Workers between two tasks.
    free: usize,
    /// Since when each sleeping worker has been idle, the most recent last.
    idle: Vec<Seconds>,
    largest: usize,
    /// A change of settings may start one worker for each task that it found queued.
    backlog: usize,
    idle_waiters: usize,
    spawns_fail: bool,
    reply: Option<usize>,
}

impl Reference {
    pub fn new(setup: &Setup) -> Self {
        Self {
            state: RunState::Running,
            core: setup.core,
            max: setup.max,
            keep_alive: setup.keep_alive,
            core_timeout: setup.core_timeout,
            when_full: setup.when_full,
            now: 0,
            tasks: Vec::new(),
            queue: VecDeque::new(),
            free: 0,
            idle: Vec::new(),
            largest: 0,
            backlog: 0,
            idle_waiters: 0,
            spawns_fail: false,
            reply: None,
        }
    }

    /// The tasks that have yet to meet their fate.
    pub fn pending(&self) -> Vec<usize> {
        (0..self.tasks.len()).filter(|&id| self.tasks[id].is_pending()).collect()
    }

    pub fn blocked_submitters(&self) -> usize {
        self.count(|it| matches!(it.fate, Fate::Offered { .. }))
    }

    fn count(&self, test: impl Fn(&Task) -> bool) -> usize {
        self.tasks.iter().filter(|task| test(task)).count()
    }

    fn busy(&self) -> usize {
        self.count(|it| matches!(it.fate, Fate::Running { by_caller: false, .. }))
    }

    fn workers(&self) -> usize {
        self.busy() + self.free + self.idle.len()
    }

    pub fn after(mut self, step: Step, setup: &Setup) -> Vec<Self> {
        if let Step::Advance(seconds @ 2..) = step {
            let sooner = self.after(Step::Advance(seconds - 1), setup).into_iter();
            return sooner.flat_map(|it| it.after(Step::Advance(1), setup)).collect();
        }
        self.reply = self.apply(step, setup);
        let (mut seen, mut unexplored, mut settled) = (HashSet::new(), vec![self], Vec::new());
        while let Some(mut state) = unexplored.pop() {
            state.take_stock();
            if seen.insert(state.clone()) {
                match state.moves(setup) {
                    moves if moves.is_empty() => settled.push(state),
                    moves => unexplored.extend(moves),
                }
            }
        }
        settled
    }

    fn apply(&mut self, step: Step, setup: &Setup) -> Option<usize> {
        match step {
            Step::Submit(script) => {
                let fate = Fate::Offered { at: self.now, when_full: self.when_full };
                self.tasks.push(Task { script, fate, gate_is_open: false, is_interrupted: false });
            }
            Step::OpenGate(id) => self.tasks[id].gate_is_open = true,
            Step::Cancel(id) | Step::Interrupt(id) => {
                let task = Some(&mut self.tasks[id]).filter(|task| task.has_handle())?;
                match (task.fate, step) {
                    (Fate::Queued, _) => task.fate = Fate::Cancelled,
                    (Fate::Running { .. }, Step::Interrupt(_)) => task.is_interrupted = true,
                    _ => return Some(0),
                }
                return Some(1);
            }
            Step::Remove(id) if !self.tasks[id].has_handle() => {}
            Step::Remove(id) => return Some(self.take_out(|other, _| other == id)),
            Step::Purge => return Some(self.take_out(|_, fate| fate == Fate::Cancelled)),
            Step::Drain => return Some(self.drain()),
            Step::Resize(core, max) if !setup.allows(core, max) => return Some(0),
            Step::Resize(core, max) => return self.set(|it| (it.core, it.max) = (core, max)),
            Step::SetKeepAlive(time) => return self.set(|it| it.keep_alive = time),
            Step::SetCoreTimeout(on) => return self.set(|it| it.core_timeout = on),
            Step::SetPolicy(when_full) if !setup.allows_policy(when_full) => return Some(0),
            Step::SetPolicy(when_full) => return self.set(|it| it.when_full = when_full),
            Step::Prestart if self.state != RunState::Running || self.workers() >= self.core => {
                return Some(0);
            }
            Step::Prestart if self.spawns_fail => {}
            Step::Prestart => {
                self.free += 1;
                return Some(1);
            }
            Step::Advance(seconds) => self.now += seconds,
            Step::FailSpawns(fail) => self.spawns_fail = fail,
            Step::WaitIdle => self.idle_waiters += 1,
            Step::Shutdown => self.state = self.state.max(RunState::Shutdown),
            Step::ShutdownNow => {
                self.state = self.state.max(RunState::Stop);
                for task in &mut self.tasks {
                    task.is_interrupted |= matches!(task.fate, Fate::Running { .. });
                }
                return Some(self.drain());
            }
        }
        None
    }

    fn set(&mut self, change: impl FnOnce(&mut Self)) -> Option<usize> {
        change(self);
        self.backlog = self.queue.len();
        Some(1)
    }

    /// Takes the entries that pass `test` out of the queue, and counts them.
    fn take_out(&mut self, test: impl Fn(usize, Fate) -> bool) -> usize {
        let (taken, kept) = self.queue.iter().partition(|&&id| test(id, self.tasks[id].fate));
        self.queue = kept;
        for &id in &taken {
            if self.tasks[id].fate == Fate::Queued {
                self.tasks[id].fate = Fate::HandedBack;
            }
        }
        taken.len()
    }

    /// Cancelled tasks are not handed back.
    fn drain(&mut self) -> usize {
        self.take_out(|_, fate| fate == Fate::Cancelled);
        self.take_out(|_, _| true)
    }

    /// What follows at once from any state.
    fn take_stock(&mut self) {
        self.largest = self.largest.max(self.workers());
        if self.queue.is_empty() && self.workers() == self.idle.len() {
            self.idle_waiters = 0;
        }
        if self.state != RunState::Running && self.queue.is_empty() && self.workers() == 0 {
            self.state = RunState::Terminated;
        }
    }

    fn moves(&self, setup: &Setup) -> Vec<Self> {
        let mut moves = Vec::new();
        let mut attempt = |change: &dyn Fn(&mut Self)| {
            let mut next = self.clone();
            change(&mut next);
            moves.extend((next != *self).then_some(next));
        };
        for id in self.pending() {
            attempt(&|it| it.admit(id, setup));
            attempt(&|it| it.end_task(id));
        }
        (0..self.idle.len()).for_each(|worker| attempt(&|it| it.retire(worker)));
        attempt(&Self::wake_worker);
        attempt(&Self::get_task);
        attempt(&|it| it.start_for_backlog(setup));
        moves
    }

    /// Below this size, a new worker comes before the queue.
    fn target(&self, setup: &Setup) -> usize {
        if setup.growth == Growth::Eager { self.max } else { self.core.max(1) }
    }

    fn may_start(&self, limit: usize) -> bool {
        self.state == RunState::Running && self.workers() < limit && !self.spawns_fail
    }

    fn admit(&mut self, id: usize, setup: &Setup) {
        let Fate::Offered { at, when_full } = self.tasks[id].fate else { return };
        let on_worker = Fate::Running { since: self.now, by_caller: false };
        let hands_off = setup.capacity == Some(0) || setup.growth == Growth::Eager;
        let head_is_cancelled =
            self.queue.front().is_some_and(|&head| self.tasks[head].fate == Fate::Cancelled);
        self.tasks[id].fate = if self.state != RunState::Running {
            Fate::Refused(Reason::ShutDown)
        } else if self.may_start(self.core)
            || (hands_off && self.queue.is_empty() && self.idle.pop().is_some())
            || self.may_start(self.target(setup))
        {
            on_worker
        } else if self.workers() == 0 {
            Fate::Refused(Reason::SpawnFailed)
        } else if Some(self.queue.len()) != setup.capacity {
            self.queue.push_back(id);
            Fate::Queued
        } else if head_is_cancelled {
            self.queue.pop_front();
            return;
        } else if self.may_start(self.max) {
            on_worker
        } else {
            match when_full {
                WhenFull::Abort if self.workers() < self.max => Fate::Refused(Reason::SpawnFailed),
                WhenFull::Abort => Fate::Refused(Reason::Full),
                WhenFull::CallerRuns => Fate::Running { since: self.now, by_caller: true },
                WhenFull::Discard => Fate::Discarded,
                WhenFull::DiscardOldest => {
                    self.tasks[self.queue.pop_front().unwrap()].fate = Fate::Discarded;
                    return;
                }
                WhenFull::Block(wait) if self.is_over(at, wait) => Fate::Refused(Reason::TimedOut),
                WhenFull::Block(_) => return,
            }
        };
    }

    fn is_over(&self, since: Seconds, wait: Option<Seconds>) -> bool {
        wait.is_some_and(|wait| since + wait <= self.now)
    }

    fn end_task(&mut self, id: usize) {
        let task = &self.tasks[id];
        let Fate::Running { since, by_caller } = task.fate else { return };
        let ends = match task.script.work {
            Work::Nothing => true,
            Work::AwaitGate => task.gate_is_open,
            Work::Sleep(length) => task.is_interrupted || self.is_over(since, length),
        };
        if ends {
            self.tasks[id].fate = Fate::Ended { by_caller };
            self.free += usize::from(!by_caller);
        }
    }

    fn must_leave(&self) -> bool {
        self.workers() > self.max || (self.state != RunState::Running && self.queue.is_empty())
    }

    fn get_task(&mut self) {
        if self.free == 0 {
            return;
        }
        if !self.must_leave() {
            match self.queue.pop_front() {
                Some(id) if self.tasks[id].fate == Fate::Cancelled => return,
                Some(id) => {
                    self.tasks[id].fate = Fate::Running { since: self.now, by_caller: false }
                }
                None => self.idle.push(self.now),
            }
        }
        self.free -= 1;
    }

    fn wake_worker(&mut self) {
        if !self.queue.is_empty() && self.idle.pop().is_some() {
            self.free += 1;
        }
    }

    fn retire(&mut self, worker: usize) {
        let is_spare = self.queue.is_empty() && (self.core_timeout || self.workers() > self.core);
        if self.must_leave() || (is_spare && self.is_over(self.idle[worker], self.keep_alive)) {
            self.idle.remove(worker);
        }
    }

    fn start_for_backlog(&mut self, setup: &Setup) {
        if self.backlog > 0 && self.may_start(self.target(setup)) {
            (self.backlog, self.free) = (self.backlog - 1, self.free + 1);
        } else {
            self.backlog = 0;
        }
    }

    pub fn view(&self, setup: &Setup) -> View {
        let met = |fate| self.count(|it| it.fate == fate);
        let on_worker = |it: &Task| it.fate == Fate::Ended { by_caller: false };
        let cancelled_in_queue =
            self.queue.iter().filter(|&&id| self.tasks[id].fate == Fate::Cancelled).count();
        let mut stats = Stats::default();
        stats.pool_size = self.workers();
        stats.active = self.busy();
        stats.idle = self.idle.len();
        stats.largest_pool_size = self.largest;
        stats.queued = self.queue.len();
        stats.room = setup.capacity.map(|capacity| capacity - self.queue.len());
        stats.rejected = self.count(|it| matches!(it.fate, Fate::Refused(_)));
        stats.accepted = self.tasks.len() - stats.rejected - self.blocked_submitters();
        stats.completed = self.count(|it| on_worker(it) && !it.script.panics);
        stats.panicked = self.count(|it| on_worker(it) && it.script.panics);
        stats.cancelled = met(Fate::Cancelled) - cancelled_in_queue;
        stats.discarded = met(Fate::Discarded);
        stats.handed_back = met(Fate::HandedBack);
        stats.ran_by_caller = self.count(|it| {
            matches!(
                it.fate,
                Fate::Running { by_caller: true, .. } | Fate::Ended { by_caller: true }
            )
        });
        View {
            reply: self.reply,
            state: self.state,
            sizes: (self.core, self.max),
            stats,
            idle_waiters: self.idle_waiters,
            reported_panics: self
                .count(|it| on_worker(it) && it.script.panics && !it.script.with_handle),
            terminated_calls: usize::from(self.state == RunState::Terminated),
            tasks: self.tasks.iter().map(Task::view).collect(),
        }
    }
}
