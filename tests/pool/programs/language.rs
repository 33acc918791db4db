//! What a program can do, what can be seen after each step, and how programs are drawn.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tidypool::{Growth, Reason, RunState};

/// On the virtual clock.
pub type Seconds = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WhenFull {
    Abort,
    CallerRuns,
    Discard,
    DiscardOldest,
    Block(Option<Seconds>),
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub core: usize,
    pub max: usize,
    /// 0 for hand-off, `None` for unbounded.
    pub capacity: Option<usize>,
    pub growth: Growth,
    pub when_full: WhenFull,
    /// `None` stands for `Duration::MAX`, here and in a sleep.
    pub keep_alive: Option<Seconds>,
    pub core_timeout: bool,
    pub spin: u32,
}

impl Setup {
    pub fn allows(&self, core: usize, max: usize) -> bool {
        let can_grow = self.capacity.is_some() || self.growth == Growth::Eager;
        (1..1 << 29).contains(&max) && core <= max && (can_grow || max <= core.max(1))
    }

    pub fn allows_policy(&self, when_full: WhenFull) -> bool {
        (self.capacity, when_full) != (Some(0), WhenFull::DiscardOldest)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    Nothing,
    /// Ignores interrupts.
    AwaitGate,
    /// Ends at an interrupt.
    Sleep(Option<Seconds>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Script {
    pub work: Work,
    pub panics: bool,
    pub with_handle: bool,
}

/// A task is named by its number, in order of submission.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Submit(Script),
    OpenGate(usize),
    Cancel(usize),
    Interrupt(usize),
    Remove(usize),
    Purge,
    Drain,
    Resize(usize, usize),
    SetKeepAlive(Option<Seconds>),
    SetCoreTimeout(bool),
    SetPolicy(WhenFull),
    Prestart,
    Advance(Seconds),
    FailSpawns(bool),
    WaitIdle,
    Shutdown,
    ShutdownNow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Returned,
    Panicked,
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaskView {
    /// What its submission returned, if it has.
    pub answer: Option<Result<(), Reason>>,
    pub runs: usize,
    pub drops: usize,
    /// Whether it was interrupted when it ended.
    pub saw_interrupt: Option<bool>,
    /// What its handle gave, if it has resolved.
    pub outcome: Option<Outcome>,
}

#[derive(Debug, PartialEq)]
pub struct View {
    /// What the step returned: a count, or 1 for success and 0 for failure.
    pub reply: Option<usize>,
    pub state: RunState,
    pub sizes: (usize, usize),
    pub stats: tidypool::Stats,
    pub idle_waiters: usize,
    pub reported_panics: usize,
    pub terminated_calls: usize,
    pub tasks: Vec<TaskView>,
}

fn when_full() -> impl Strategy<Value = WhenFull> {
    use WhenFull::*;
    select(&[
        Abort,
        CallerRuns,
        Discard,
        DiscardOldest,
        Block(None),
        Block(Some(0)),
        Block(Some(2)),
    ])
}

fn keep_alive() -> impl Strategy<Value = Option<Seconds>> {
    select(&[Some(0), Some(2), Some(3), Some(3), None])
}

pub fn setup() -> impl Strategy<Value = Setup> {
    let parts = (
        (0..=2usize, 0..=2usize),
        select(&[Some(0), Some(1), Some(2), Some(3), None]),
        select(&[Growth::QueueFirst, Growth::Eager]),
        when_full(),
        keep_alive(),
        any::<bool>(),
        select(&[0, 2]),
    );
    let assemble =
        |((core, spare), capacity, growth, when_full, keep_alive, core_timeout, spin)| {
            let max = core + spare;
            Setup { core, max, capacity, growth, when_full, keep_alive, core_timeout, spin }
        };
    parts.prop_map(assemble).prop_filter("build refuses it", |it| {
        it.allows(it.core, it.max) && it.allows_policy(it.when_full)
    })
}

/// Here a task's number is only a choice, which is aimed at a task when the step is taken.
pub fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Work::*;
    let work = select(&[Nothing, AwaitGate, AwaitGate, AwaitGate, Sleep(None), Sleep(Some(2))]);
    let script = (work, prop::bool::weighted(0.2), prop::bool::weighted(0.7))
        .prop_map(|(work, panics, with_handle)| Script { work, panics, with_handle });
    let size = || prop_oneof![15 => 0..=4usize, 1 => Just(1 << 29)];
    let step = prop_oneof![
        48 => script.prop_map(Step::Submit),
        22 => (0..8usize).prop_map(Step::OpenGate),
        8 => (0..8usize).prop_map(Step::Cancel),
        8 => (0..8usize).prop_map(Step::Interrupt),
        4 => (0..8usize).prop_map(Step::Remove),
        6 => select(&[Step::Purge, Step::Purge, Step::Drain, Step::Prestart]),
        2 => keep_alive().prop_map(Step::SetKeepAlive),
        2 => any::<bool>().prop_map(Step::SetCoreTimeout),
        2 => when_full().prop_map(Step::SetPolicy),
        8 => (size(), size()).prop_map(|(core, max)| Step::Resize(core, max)),
        12 => (1..=2u64).prop_map(Step::Advance),
        4 => prop::bool::weighted(0.4).prop_map(Step::FailSpawns),
        3 => Just(Step::WaitIdle),
        1 => select(&[Step::Shutdown, Step::Shutdown, Step::ShutdownNow]),
    ];
    vec(step, 0..80)
}
