//! The rules about workers, queues, interrupts and waits, of which the contract says nothing.

use super::{History, Rule, Violation, violation};
use crate::Guarantee::*;
use crate::Queue;
use crate::history::{Answer, Call, Moment, NEVER, Span};

pub const RULES: &[Rule] = &[
    no_more_run_than_max_size,
    surplus_workers_start_one_task_at_most,
    the_queue_holds_no_more_than_its_bound,
    only_a_full_queue_refuses,
    an_interrupt_has_a_cause,
    stop_interrupts_every_task,
    a_handle_tells_the_truth,
    wait_idle_follows_earlier_tasks,
    one_worker_keeps_the_order,
    calls_do_not_panic,
];

impl History {
    /// For each task, when it was surely in the pool: from its acceptance until it ended or could
    /// be dropped.
    fn stays(&self) -> impl Iterator<Item = Span> {
        self.accepted().map(|(task, offer)| {
            let over = self.end(Call::Run(task)).min(self.begin(Call::Destroy(task)));
            Span { begin: offer.end, end: over.min(self.excused(task)), ..offer }
        })
    }
}

/// The first group of more than `limit` spans that are all under way at one moment.
fn crowd(spans: &[Span], limit: usize) -> Option<Vec<Span>> {
    let at = |now: Moment| spans.iter().copied().filter(move |it| it.begin <= now && now < it.end);
    spans.iter().find(|it| at(it.begin).count() > limit).map(|it| at(it.begin).collect())
}

fn no_more_run_than_max_size(h: &History) -> Option<Violation> {
    let (runs, limit) = (h.each(Call::Run).map(|(_, run)| run), h.largest_size());
    let mut proof = crowd(&runs.collect::<Vec<_>>(), limit)?;
    let claim = format!("{} tasks ran at once, and max size was never above {limit}", proof.len());
    proof.extend(h.all(|it| matches!(it, Call::Resize(_))));
    Some(violation(G4, claim, &proof))
}

fn surplus_workers_start_one_task_at_most(h: &History) -> Option<Violation> {
    let resizes: Vec<_> = h.all(|it| matches!(it, Call::Resize(_))).collect();
    resizes.iter().enumerate().find_map(|(index, resize)| {
        let Call::Resize(limit) = resize.call else { return None };
        let in_force = resize.end..resizes.get(index + 1).map_or(NEVER, |next| next.begin);
        let runs = || h.each(Call::Run).map(|it| it.1).filter(|it| in_force.contains(&it.begin));
        let before = |run: &Span| runs().find(|it| it.thread == run.thread && it.end < run.begin);
        let later = crowd(&runs().filter(|it| before(it).is_some()).collect::<Vec<_>>(), limit)?;
        let claim = format!("{} workers went on taking tasks after {}", later.len(), resize.call);
        let earlier: Vec<_> = later.iter().filter_map(before).collect();
        Some(violation(G4, claim, &[&[*resize], &earlier[..], &later[..]].concat()))
    })
}

fn the_queue_holds_no_more_than_its_bound(h: &History) -> Option<Violation> {
    let (capacity, workers) = (h.queue.capacity()?, h.largest_size());
    let held = crowd(&h.stays().collect::<Vec<_>>(), capacity + workers)?;
    let proof: Vec<_> = held.iter().filter_map(|it| it.call.task()).map(|it| h.life(it)).collect();
    let claim = format!("the pool held {} tasks, with room for {workers} + {capacity}", held.len());
    Some(violation(G4, claim, &proof.concat()))
}

fn only_a_full_queue_refuses(h: &History) -> Option<Violation> {
    h.refused().find_map(|(task, refusal)| {
        let during = refusal.begin..refusal.end;
        let failed_spawn = h.all(|it| it == Call::FailedSpawn).any(|it| during.contains(&it.begin));
        if h.may_be_closed() < refusal.end || failed_spawn {
            return None;
        }
        // Every other task that could have been in the queue at some moment of the call.
        let queued = h.offers().filter(|&(other, offer)| {
            let refused = if offer.answer == Answer::Yes { NEVER } else { offer.end };
            let left = refused.min(h.begin(Call::Run(other)));
            other != task && offer.begin < refusal.end && refusal.begin < left
        });
        let queued: Vec<_> = queued.map(|(_, offer)| offer).collect();
        let what = format!("was refused by a running pool with at most {} queued", queued.len());
        let may_be_full = matches!(h.queue, Queue::Refusing(bound) if queued.len() >= bound);
        (!may_be_full).then(|| h.convict(G4, task, &what, &queued))
    })
}

fn an_interrupt_has_a_cause(h: &History) -> Option<Violation> {
    let mut seen = h.each(Call::Look).filter(|(_, look)| look.answer == Answer::Yes);
    let (task, look) = seen.find(|&(task, look)| look.end < h.excused(task))?;
    let last = |wanted: fn(Call) -> bool| h.all(wanted).filter(|it| it.begin < look.end).last();
    let for_another = last(|it| matches!(it, Call::Interrupt(_)));
    let gentle = last(|it| matches!(it, Call::Shutdown | Call::DropPool | Call::Resize(_)));
    let guarantee = if for_another.is_none() && gentle.is_some() { G6 } else { G8 };
    let proof: Vec<_> = for_another.or(gentle).into_iter().chain([look]).collect();
    Some(h.convict(guarantee, task, "saw an interrupt that nobody sent it", &proof))
}

fn stop_interrupts_every_task(h: &History) -> Option<Violation> {
    let stop = h.first(Call::Stop)?;
    let mut looks = h.each(Call::Look);
    let (task, look) = looks.find(|(_, it)| stop.end < it.begin && it.answer == Answer::No)?;
    Some(h.convict(G7, task, "saw no interrupt after the pool was stopped", &[stop, look]))
}

fn a_handle_tells_the_truth(h: &History) -> Option<Violation> {
    h.each(Call::Join).find_map(|(task, join)| {
        let outcome = h.first(Call::Run(task)).map(|run| (run.answer, run.end < join.end));
        let (guarantee, what) = match (join.answer, outcome) {
            (Answer::Yes, Some((Answer::Done, true))) => return None,
            (Answer::Yes, Some((Answer::Panicked, true))) => (G11, "panicked, and gave a value"),
            (Answer::Yes, _) => (G12, "had yet to end when its handle gave a value"),
            (Answer::No, Some((Answer::Done, _))) if join.end < h.excused(task) => {
                (G11, "returned, and its handle gave no value")
            }
            _ => return None,
        };
        Some(h.convict(guarantee, task, what, &[join]))
    })
}

fn wait_idle_follows_earlier_tasks(h: &History) -> Option<Violation> {
    let stays: Vec<_> = h.stays().collect();
    h.all(|it| it == Call::WaitIdle).filter(|it| it.answer == Answer::Done).find_map(|wait| {
        let stay = stays.iter().find(|it| it.begin < wait.begin && wait.end < it.end)?;
        let what = "had yet to end when a later wait_idle returned";
        Some(h.convict(G12, stay.call.task()?, what, &[wait]))
    })
}

fn one_worker_keeps_the_order(h: &History) -> Option<Violation> {
    let started = h.accepted().map(|(task, offer)| (task, offer, h.begin(Call::Run(task))));
    let started: Vec<_> = started.filter(|it| h.largest_size() == 1 && it.2 != NEVER).collect();
    started.iter().find_map(|&(task, offer, start)| {
        let (earlier, ..) = started.iter().find(|(_, other, other_start)| {
            other.thread == offer.thread && other.end < offer.begin && start < *other_start
        })?;
        let what = format!("overtook task {earlier} of the same submitter, with one worker");
        Some(h.convict(G13, task, &what, &h.life(*earlier)))
    })
}

fn calls_do_not_panic(h: &History) -> Option<Violation> {
    let mut panics = h.spans.iter().filter(|it| it.answer == Answer::Panicked);
    let span =
        panics.find(|it| !matches!(it.call, Call::Run(_) | Call::Execute(_) | Call::Submit(_)))?;
    let is_cause = |it: &&Span| it.call == Call::FailedSpawn || it.answer == Answer::Panicked;
    let proof: Vec<_> = h.spans.iter().filter(is_cause).copied().collect();
    Some(violation(span.call.at_stake()?, format!("{} panicked", span.call), &proof))
}
