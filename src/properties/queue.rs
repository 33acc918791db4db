//! Each queue against a list and four flags, across the wrap-around of positions (G2, G4, G5, G13).

use super::probe::{Alone, Count, CountsDrop, WAKES};
use crate::platform::Deadline;
use crate::queue::{Claim, ClaimError, JobQueue, Position, Watch};
use crate::task::Prepared;
use crate::{Context, Handle, Task};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;
use std::vec::Vec;

#[derive(Clone, Debug)]
enum Op {
    Claim { past_guard: bool, with_handle: bool, fill: bool },
    Fill(Index),
    Cancel(Index),
    Pop,
    PopCancelled { listen: bool },
    SetGuard(bool),
    GuardIfEmpty,
    SleepIfEmpty { with_watch: bool },
    TryWatch,
    Release,
    NoteNoSleepers,
    RequestRoom,
}

/// One claimed position, and what should have become of its job.
#[derive(Default)]
struct Entry<'a> {
    claim: Option<Claim<'a, Task>>,
    with_handle: bool,
    brings_watch: bool,
    handle: Option<Handle<()>>,
    is_cancelled: bool,
    is_listened_to: bool,
    runs: Arc<Count>,
    drops: Arc<Count>,
}

/// The queue, and beside it the model.
struct Pair<'a> {
    queue: &'a JobQueue<Task>,
    capacity: Option<usize>,
    /// Every claim so far. Those from `head` on are queued.
    entries: Vec<Entry<'a>>,
    head: usize,
    guarded: bool,
    sleepers: bool,
    watched: bool,
    blocked: bool,
    wakes: usize,
    watch: Option<Watch>,
}

impl<'a> Pair<'a> {
    fn new(queue: &'a JobQueue<Task>, capacity: Option<usize>) -> Self {
        let (entries, wakes) = (Vec::new(), WAKES.with(|wakes| wakes.get()));
        let (guarded, sleepers, watched, blocked, watch) = (true, false, false, false, None);
        Self {
            queue,
            capacity,
            entries,
            head: 0,
            guarded,
            sleepers,
            watched,
            blocked,
            wakes,
            watch,
        }
    }

    fn len(&self) -> usize {
        self.entries.len() - self.head
    }

    fn is_full(&self) -> bool {
        Some(self.len()) == self.capacity
    }

    /// The watch goes to whoever finds sleepers that nobody watches for.
    fn takes_watch(&mut self) -> bool {
        self.sleepers && !mem::replace(&mut self.watched, true)
    }

    fn claim(&mut self, past_guard: bool, with_handle: bool) {
        let result = if past_guard { self.queue.claim_past_guard() } else { self.queue.claim() };
        let refusal = match self.guarded && !past_guard {
            true => Some(ClaimError::Guarded),
            false => self.is_full().then_some(ClaimError::Full),
        };
        assert_eq!(result.as_ref().err(), refusal.as_ref());
        if let claim @ Some(_) = result.ok() {
            let brings_watch = self.takes_watch();
            self.entries.push(Entry { claim, with_handle, brings_watch, ..Entry::default() });
        }
    }

    fn fill(&mut self, index: usize) {
        let Some(entry) = self.entries.get_mut(index) else { return };
        let Some(claim) = entry.claim.take() else { return };
        let captures = (entry.runs.clone(), CountsDrop(entry.drops.clone()));
        let call = |(runs, _capture): (Arc<Count>, CountsDrop), _: &Context<'_>| runs.bump();
        let task = if entry.with_handle {
            let (task, receipt) = Prepared::try_new(captures, call).ok().unwrap().split();
            entry.handle = Some(Handle::new(receipt, &Alone, 0));
            task
        } else {
            Task::with_context(move |cx| call(captures, cx))
        };
        let watch = claim.fill(task);
        assert_eq!(watch.is_some(), entry.brings_watch);
        self.watch = watch.or(self.watch.take());
    }

    fn cancel(&mut self, index: usize) {
        let Some(entry) = self.entries.get_mut(index) else { return };
        let Some(handle) = &entry.handle else { return };
        assert_eq!(handle.cancel(), !mem::replace(&mut entry.is_cancelled, true));
        self.wakes += usize::from(mem::take(&mut entry.is_listened_to));
    }

    /// Running the task shows which one it is.
    fn take(&mut self, popped: Option<Task>, expected: bool) {
        assert_eq!(popped.is_some(), expected);
        if let Some(task) = popped {
            task.run_on(&Alone);
            self.head += 1;
            self.wakes += usize::from(mem::take(&mut self.blocked));
        }
    }

    fn apply(&mut self, op: Op) {
        let (queue, head, len) = (self.queue, self.head, self.len());
        match op {
            Op::Claim { past_guard, with_handle, fill } => {
                self.claim(past_guard, with_handle);
                if fill {
                    self.fill(head + len);
                }
            }
            Op::Fill(index) => self.fill(head + index.index(len.max(1))),
            Op::Cancel(index) => self.cancel(head + index.index(len.max(1))),
            // A consumer waits for a claimed head, and here nobody else would fill it.
            Op::Pop => {
                self.fill(head);
                self.take(queue.pop(), len > 0);
            }
            Op::PopCancelled { listen } => {
                self.fill(head);
                let oldest = self.entries.get_mut(head).filter(|_| self.capacity.is_some());
                let expected = oldest.is_some_and(|oldest| {
                    oldest.is_listened_to |= listen && !oldest.is_cancelled;
                    oldest.is_cancelled
                });
                self.take(queue.pop_cancelled(listen), expected);
            }
            Op::SetGuard(on) => {
                queue.set_guard(on);
                self.guarded = on;
            }
            Op::GuardIfEmpty => {
                assert_eq!(queue.guard_if_empty(), len == 0);
                self.guarded |= len == 0;
            }
            Op::SleepIfEmpty { with_watch } => {
                let mut watch = self.watch.take_if(|_| with_watch);
                let had_watch = watch.is_some();
                assert_eq!(queue.sleep_if_empty(&mut watch), len == 0);
                assert_eq!(watch.is_some(), had_watch && len > 0);
                self.sleepers |= len == 0;
                self.watched &= !(had_watch && len == 0);
                self.watch = watch.or(self.watch.take());
            }
            Op::TryWatch => {
                let watch = queue.try_watch();
                assert_eq!(watch.is_some(), self.takes_watch());
                self.watch = watch.or(self.watch.take());
            }
            Op::Release => {
                if let Some(watch) = self.watch.take() {
                    self.watch = queue.release(watch);
                    self.watched = self.sleepers && len > 0;
                    assert_eq!(self.watch.is_some(), self.watched);
                }
            }
            Op::NoteNoSleepers => {
                if let Some(watch) = self.watch.take() {
                    queue.note_no_sleepers(watch);
                    (self.sleepers, self.watched) = (false, false);
                }
            }
            Op::RequestRoom => {
                assert_eq!(queue.request_room(), self.is_full());
                self.blocked |= self.is_full();
            }
        }
    }

    fn compare(&self, start: usize) {
        let (queue, len) = (self.queue, self.len());
        assert_eq!((queue.len(), queue.is_empty()), (len, len == 0));
        assert_eq!(queue.is_guarded_and_empty(), self.guarded && len == 0);
        assert_eq!(queue.is_open_and_full(), !self.guarded && self.is_full());
        assert_eq!(queue.queued_beyond(start), self.entries.len());
        assert_eq!(WAKES.with(|wakes| wakes.get()), self.wakes, "wake-ups");
        for (index, entry) in self.entries.iter().enumerate() {
            let has_left = index < self.head;
            let expected = (has_left && !entry.is_cancelled, has_left || entry.is_cancelled);
            let counts = (entry.runs.get(), entry.drops.get());
            assert_eq!(counts, (expected.0.into(), expected.1.into()), "runs and drops of {index}");
        }
    }
}

fn check(capacity: Option<usize>, start: usize, ops: Vec<Op>) {
    // Leaked on failure, since its destructor would wait for the unfilled claims.
    let queue = JobQueue::new(capacity, Position::ZERO.plus(start), &Alone, 0).unwrap();
    let queue = ManuallyDrop::new(queue);
    let mut pair = Pair::new(&queue, capacity);
    // From within the line of submitters, so that each wake-up of it is counted.
    queue.room.wait(Deadline::NEVER, || {
        for op in &ops {
            pair.apply(op.clone());
            pair.compare(start);
        }
        Some(())
    });
    (0..pair.entries.len()).for_each(|index| pair.fill(index));
    let left: Vec<_> = pair.entries.into_iter().map(|it| (it.drops, it.handle)).collect();
    drop(ManuallyDrop::into_inner(queue));
    for (drops, handle) in left {
        assert_eq!(drops.get(), 1);
        assert!(handle.is_none_or(|handle| handle.is_finished()));
    }
}

/// Spells of mostly pushing and of mostly popping, so that the queue both fills and empties.
fn ops() -> impl Strategy<Value = Vec<Op>> {
    let spell = |pushes: u32| {
        let claim = (any::<bool>(), any::<bool>(), prop::bool::weighted(0.7));
        let signals = [Op::GuardIfEmpty, Op::TryWatch, Op::Release, Op::NoteNoSleepers];
        let op = prop_oneof![
            pushes => claim.prop_map(|(past_guard, with_handle, fill)| {
                Op::Claim { past_guard, with_handle, fill }
            }),
            24 - pushes => Just(Op::Pop),
            2 => any::<Index>().prop_map(Op::Fill),
            4 => any::<Index>().prop_map(Op::Cancel),
            4 => any::<bool>().prop_map(|listen| Op::PopCancelled { listen }),
            3 => prop::bool::weighted(0.2).prop_map(Op::SetGuard),
            3 => any::<bool>().prop_map(|with_watch| Op::SleepIfEmpty { with_watch }),
            6 => select(signals.to_vec()),
            2 => Just(Op::RequestRoom),
        ];
        vec(op, 0..60)
    };
    vec(prop_oneof![spell(21), spell(12), spell(3)], 1..6).prop_map(|spells| spells.concat())
}

/// Shortly before a position's word overflows, or changes sign, or anywhere.
fn start() -> impl Strategy<Value = usize> {
    let edge = select([0, 1usize << (usize::BITS - 4)].to_vec());
    let near_edge = (edge, 0..24usize).prop_map(|(at, gap)| at.wrapping_sub(gap));
    prop_oneof![4 => near_edge, 1 => any::<usize>()]
}

proptest! {
    #![proptest_config(super::config(1024))]

    #[test]
    fn bounded(capacity in 1..=9usize, start in start(), ops in ops()) {
        check(Some(capacity), start, ops);
    }

    /// It starts at a block, which under test has two slots.
    #[test]
    fn unbounded(start in start(), ops in ops()) {
        check(None, start & !1, ops);
    }

    #[test]
    fn handoff(start in start(), ops in ops()) {
        check(Some(0), start, ops);
    }
}
