//! Judges a history. It is a pure function of the spans, and knows nothing of time.
//!
//! `contract` holds the history against the actions of `tla/Lifecycle.tla`. `promises` has the
//! guarantees that the contract is too abstract to state. A rule objects only if no order of the
//! overlapping spans could excuse the pool, so each holds of an unfinished history too.

mod contract;
mod promises;
mod stall;
#[cfg(test)]
mod tests;

use crate::history::{Answer, Call, Moment, NEVER, Span, TaskId};
use crate::{Guarantee, Queue, Setup};

pub struct Violation {
    pub guarantee: Guarantee,
    pub claim: String,
    pub proof: Vec<Span>,
}

pub struct History {
    /// In the order of their beginnings.
    pub spans: Vec<Span>,
    pub max_size: usize,
    pub queue: Queue,
    pub has_hook: bool,
}

type Rule = fn(&History) -> Option<Violation>;

impl History {
    /// The first violation of each rule.
    pub fn violations(&self) -> impl Iterator<Item = Violation> {
        contract::RULES.iter().chain(promises::RULES).filter_map(|rule| rule(self))
    }

    fn all(&self, wanted: impl Fn(Call) -> bool) -> impl Iterator<Item = Span> {
        self.spans.iter().copied().filter(move |it| wanted(it.call))
    }

    fn first(&self, call: Call) -> Option<Span> {
        self.all(|it| it == call).next()
    }

    fn begin(&self, call: Call) -> Moment {
        self.first(call).map_or(NEVER, |it| it.begin)
    }

    fn end(&self, call: Call) -> Moment {
        self.first(call).map_or(NEVER, |it| it.end)
    }

    /// The spans of one kind of call, each with its task.
    fn each(&self, kind: fn(TaskId) -> Call) -> impl Iterator<Item = (TaskId, Span)> {
        let task = move |span: &Span| span.call.task().filter(|&it| kind(it) == span.call);
        self.spans.iter().filter_map(move |span| Some((task(span)?, *span)))
    }

    fn offers(&self) -> impl Iterator<Item = (TaskId, Span)> {
        self.each(Call::Execute).chain(self.each(Call::Submit))
    }

    fn accepted(&self) -> impl Iterator<Item = (TaskId, Span)> {
        self.offers().filter(|(_, offer)| offer.answer == Answer::Yes)
    }

    /// A submission that panics counts as refused.
    fn refused(&self) -> impl Iterator<Item = (TaskId, Span)> {
        self.offers().filter(|(_, offer)| matches!(offer.answer, Answer::No | Answer::Panicked))
    }

    fn closings(&self) -> impl Iterator<Item = Span> {
        self.all(|it| matches!(it, Call::Shutdown | Call::Stop | Call::DropPool))
    }

    /// Until this moment, the state can only be RUNNING.
    fn may_be_closed(&self) -> Moment {
        self.closings().next().map_or(NEVER, |it| it.begin)
    }

    /// From this moment, the pool has leave not to run the task.
    fn excused(&self, task: TaskId) -> Moment {
        let leave = [Call::Stop, Call::Cancel(task), Call::Interrupt(task)];
        self.all(|it| leave.contains(&it)).next().map_or(NEVER, |it| it.begin)
    }

    /// The largest max size that was ever asked for.
    fn largest_size(&self) -> usize {
        let size = |it: &Span| if let Call::Resize(size) = it.call { size } else { 0 };
        self.spans.iter().map(size).fold(self.max_size, usize::max)
    }

    /// The offer and the run of a task, and whatever gave the pool leave to drop it.
    fn life(&self, task: TaskId) -> Vec<Span> {
        use Call::*;
        let life = [Execute, Submit, Cancel, Interrupt, Run].map(|kind| kind(task));
        self.all(|it| life.contains(&it)).collect()
    }

    /// A violation that `spans` and the life of `task` prove.
    fn convict(&self, guarantee: Guarantee, task: TaskId, what: &str, spans: &[Span]) -> Violation {
        let proof = [&self.life(task), spans].concat();
        Violation { guarantee, claim: format!("task {task} {what}"), proof }
    }
}

fn violation(guarantee: Guarantee, claim: impl Into<String>, proof: &[Span]) -> Violation {
    Violation { guarantee, claim: claim.into(), proof: proof.to_vec() }
}

pub fn describe(setup: &Setup) -> String {
    let Setup { core_size, max_size, keep_alive, queue, .. } = setup;
    if core_size == max_size {
        format!("size {max_size}, queue {queue:?}")
    } else {
        format!("size {core_size} to {max_size}, keep-alive {keep_alive:?}, queue {queue:?}")
    }
}
