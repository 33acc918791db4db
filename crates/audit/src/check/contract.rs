//! The rules that come from `tla/Lifecycle.tla`. Each names the action whose guard it tests.

use super::{History, Rule, Violation, violation};
use crate::Guarantee::*;
use crate::history::{Answer, Call, NEVER, Span};
use crate::{Queue, State};

pub const RULES: &[Rule] = &[
    the_state_moves_forward,
    the_state_follows_the_calls,
    a_closed_pool_accepts_nothing,
    a_task_runs_and_is_dropped_once,
    a_refused_or_cancelled_task_never_starts,
    an_accepted_task_is_not_lost,
    the_end_follows_every_task,
    the_hook_runs_once_before_the_end,
];

impl History {
    fn states(&self) -> impl Iterator<Item = (State, Span)> {
        self.spans.iter().filter_map(|span| match span.answer {
            Answer::State(state) => Some((state, *span)),
            _ => None,
        })
    }

    /// The first span to show that the pool was in `state` or beyond.
    fn first_sign_of(&self, state: State) -> Option<Span> {
        let shows = |span: &Span| match (span.call, span.answer) {
            (Call::State, Answer::State(seen)) => seen,
            (Call::Shutdown | Call::Stop, Answer::Done) => State::Shutdown,
            (Call::AwaitTermination, Answer::Done) => State::Terminated,
            (Call::Hook, _) => State::Tidying,
            (Call::Execute(_) | Call::Submit(_), Answer::No) if self.is_door(span) => {
                State::Shutdown
            }
            _ => State::Running,
        };
        self.spans.iter().filter(|it| shows(it) >= state).min_by_key(|it| shown_at(it)).copied()
    }

    /// Whether a refusal can only mean that the pool was shut down.
    fn is_door(&self, refusal: &Span) -> bool {
        self.queue == Queue::Unbounded
            && self.may_be_closed() < refusal.end
            && self.begin(Call::FailedSpawn) == NEVER
    }
}

/// The hook shows its state by starting; a call, by returning.
fn shown_at(sign: &Span) -> usize {
    if sign.call == Call::Hook { sign.begin } else { sign.end }
}

/// `Enter`: no step leads to an earlier state. A pool may show every later state as SHUTDOWN.
fn the_state_moves_forward(h: &History) -> Option<Violation> {
    let closed = h.first_sign_of(State::Shutdown).map(|sign| (State::Shutdown, sign));
    h.states().find_map(|(seen, read)| {
        let mut signs = h.states().chain(closed);
        let (state, sign) = signs.find(|(it, sign)| seen < *it && shown_at(sign) < read.begin)?;
        let proof: Vec<_> = h.closings().take(1).chain([sign, read]).collect();
        Some(violation(G1, format!("the state was {seen:?} after {state:?}"), &proof))
    })
}

/// `Shutdown`, `Stop`: only the user takes these steps.
fn the_state_follows_the_calls(h: &History) -> Option<Violation> {
    let (seen, read) = h.states().find(|(seen, read)| match seen {
        State::Running => false,
        State::Stop => read.end < h.begin(Call::Stop),
        _ => read.end < h.may_be_closed(),
    })?;
    Some(violation(G1, format!("the state was {seen:?}, and nobody had asked for it"), &[read]))
}

/// `Offer` needs RUNNING.
fn a_closed_pool_accepts_nothing(h: &History) -> Option<Violation> {
    let sign = h.first_sign_of(State::Shutdown)?;
    let (task, _) = h.accepted().find(|&(task, offer)| {
        // `submit` may refuse through its handle.
        let is_taken = offer.call == Call::Execute(task) || h.begin(Call::Run(task)) != NEVER;
        shown_at(&sign) < offer.begin && is_taken
    })?;
    Some(h.convict(G3, task, "was accepted after the pool was seen shut down", &[sign]))
}

/// `Move`: no step leaves a final fate.
fn a_task_runs_and_is_dropped_once(h: &History) -> Option<Violation> {
    let mut spans = h.each(Call::Run).chain(h.each(Call::Destroy));
    let (task, again) = spans.find(|(_, span)| h.begin(span.call) < span.begin)?;
    let what = if again.call == Call::Run(task) { "ran twice" } else { "was dropped twice" };
    Some(h.convict(G2, task, what, &[h.first(again.call)?, again]))
}

/// `Start` needs "waiting".
fn a_refused_or_cancelled_task_never_starts(h: &History) -> Option<Violation> {
    let cancelled = h.each(Call::Cancel).filter(|(_, cancel)| cancel.answer == Answer::Yes);
    let mut barred = h.refused().chain(cancelled);
    let (task, bar) = barred.find(|&(task, _)| h.begin(Call::Run(task)) != NEVER)?;
    let fate = if bar.call == Call::Cancel(task) { "cancelled" } else { "refused" };
    Some(h.convict(G2, task, &format!("was {fate}, and also ran"), &[]))
}

/// `HandBack` needs `stopped`, and `Cancel` the user. No scenario discards or withdraws a task.
fn an_accepted_task_is_not_lost(h: &History) -> Option<Violation> {
    h.accepted().find_map(|(task, offer)| {
        let lost = h.first(Call::Destroy(task))?;
        let is_closed = h.may_be_closed() < lost.begin;
        let is_refusal = is_closed && offer.call == Call::Submit(task) && lost.end < offer.end;
        if h.begin(Call::Run(task)).min(h.excused(task)) < lost.begin || is_refusal {
            return None;
        }
        let proof: Vec<_> = h.closings().take(is_closed.into()).chain([lost]).collect();
        let guarantee = if is_closed { G3 } else { G2 };
        let is_by_drop = proof[0].call == Call::DropPool;
        let hint = if is_by_drop { ", though the adapter declares ShutdownOnDrop" } else { "" };
        let what = format!("was accepted, and dropped without running{hint}");
        Some(h.convict(guarantee, task, &what, &proof))
    })
}

/// `Tidy` needs no task "running", and `Start` needs a state before TIDYING.
fn the_end_follows_every_task(h: &History) -> Option<Violation> {
    let sign = h.first_sign_of(State::Tidying)?;
    let (task, _) = h.each(Call::Run).find(|(_, run)| shown_at(&sign) < run.end)?;
    Some(h.convict(G9, task, "had yet to end when the pool had ended", &[sign]))
}

/// `Tidy` is taken once, and `Terminate` follows it.
fn the_hook_runs_once_before_the_end(h: &History) -> Option<Violation> {
    let hooks: Vec<_> = h.all(|it| it == Call::Hook).collect();
    if hooks.len() > 1 {
        return Some(violation(G9, "the terminated hook ran more than once", &hooks[..2]));
    }
    let sign = h.first_sign_of(State::Terminated)?;
    let claim = "the pool was seen terminated before its hook had ended";
    let proof = [&hooks[..], &[sign]].concat();
    (h.has_hook && sign.end < h.end(Call::Hook)).then(|| violation(G9, claim, &proof))
}
