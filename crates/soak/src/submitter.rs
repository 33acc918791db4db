//! One thread's steps: mostly plain tasks, and now and then anything else.

use crate::events::{Event, note};
use crate::ledger::{Fate, Id, Mark};
use crate::plan::{Plan, one_in, pick};
use crate::task::{Doing, Flaw, Token, Value, check_outcome};
use crate::{operator, panics, scope};
use fastrand::Rng;
use std::collections::VecDeque;
use std::hint::black_box;
use std::thread;
use std::time::Duration;
use tidypool::{Context, Handle, Pool, Reason, Rejected, RunState, Spawner};

/// Makes one submission. `None` if it is refused, or if a task or a destructor panics in it.
pub fn offer<R, F>(submit: impl FnOnce() -> Result<R, Rejected<F>>) -> Option<R> {
    let refuse = |rejected: Rejected<F>| {
        assert_ne!(rejected.reason(), Reason::OutOfMemory);
        Doing::DroppingRefused.catching(|| drop(rejected));
    };
    Doing::Submitting.catching(submit)?.map_err(refuse).ok()
}

pub fn any_flaw(rng: &mut Rng) -> Flaw {
    let flaw = pick(rng, [Flaw::Panics, Flaw::DestructorPanics, Flaw::ValueDestructorPanics]);
    if one_in(rng, 3) { flaw } else { Flaw::None }
}

fn execute(spawner: &Spawner, flaw: Flaw, work: impl FnOnce(bool) + Send + 'static) -> Id {
    let token = Token::new(flaw);
    let id = token.id;
    offer(|| spawner.execute_with(|cx| token.run(cx, work)));
    id
}

/// With memory of its own, for a sanitizer to watch.
fn large_work() -> impl FnOnce(bool) + Send {
    let (large, boxed) = ([7_u64; 12], Box::new(7));
    move |_| assert_eq!(black_box(large), [*boxed; 12])
}

/// For a task's own use: it never waits for what it submits, except in a scope.
fn work_inside(spawner: &Spawner, may_discard: bool, rng: &mut Rng) {
    if rng.bool() {
        (0..rng.u32(1..4)).for_each(|_| _ = execute(spawner, any_flaw(rng), |_| ()));
    } else {
        note(Event::ScopeInsideTask);
        scope::open(spawner, may_discard, rng);
    }
}

pub struct Submitter<'a> {
    pool: &'a Pool,
    plan: &'a Plan,
    rng: Rng,
    handles: VecDeque<(Id, Handle<Value>)>,
}

impl<'a> Submitter<'a> {
    pub fn new(pool: &'a Pool, plan: &'a Plan, rng: Rng) -> Self {
        Self { pool, plan, rng, handles: VecDeque::new() }
    }

    pub fn run(mut self, is_first: bool) {
        let Self { pool, plan, .. } = self;
        for step in 0..plan.steps {
            // Forked, so that what one step finds does not change the choices of the next.
            let rng = &mut self.rng.fork();
            if let Some((_, how)) = plan.early_shutdown.filter(|&(at, _)| is_first && at == step) {
                operator::shut_down(pool, how, rng);
            }
            if pool.state() != RunState::Running {
                let id = execute(pool, any_flaw(rng), |_| ());
                assert_eq!(id.fate(), Some(Fate::Refused), "a closed pool took {id:?} (G3)");
                break;
            }
            if one_in(rng, plan.oddities) {
                self.do_something_odd(rng);
            } else if one_in(rng, plan.large_tasks) {
                self.add_task(Flaw::None, rng, large_work());
            } else {
                self.add_task(Flaw::None, rng, |_| ());
            }
        }
        while !self.handles.is_empty() {
            let rng = &mut self.rng.fork();
            self.finish_oldest(rng);
        }
    }

    fn add_task(&mut self, flaw: Flaw, rng: &mut Rng, work: impl FnOnce(bool) + Send + 'static) {
        if !one_in(rng, self.plan.handles) {
            execute(self.pool, flaw, work);
            return;
        }
        let token = Token::new(flaw);
        let id = token.id;
        let handle = offer(|| self.pool.submit_with(|cx| token.run_for_value(cx, work)));
        self.handles.extend(handle.map(|handle| (id, handle)));
        if self.handles.len() > self.plan.steps as usize / 8 {
            self.finish_oldest(rng);
        }
    }

    fn do_something_odd(&mut self, rng: &mut Rng) {
        let (flaw, may_discard) = (any_flaw(rng), self.plan.may_discard());
        let recent = self.handles.iter().rev().take(rng.usize(1..4)).next_back();
        match (rng.u32(..20), recent) {
            (0..3, Some((id, handle))) => cancel(*id, handle),
            (3, Some((id, handle))) if !id.is(Mark::InterruptSent) => interrupt(*id, handle),
            (4, Some((_, handle))) if self.plan.purges => {
                self.pool.remove(handle).into_iter().for_each(|it| operator::take_back(it, rng));
            }
            (5, Some(_)) => self.finish_oldest(rng),
            (6, _) => self.interrupt_a_sleeper(flaw, rng),
            (7, _) => scope::open(self.pool, may_discard, rng),
            (8 | 9, _) => {
                let (spawner, mut own) = (self.pool.spawner(), rng.fork());
                self.add_task(flaw, rng, move |_| work_inside(&spawner, may_discard, &mut own));
            }
            (10, _) => self.add_task(flaw, rng, large_work()),
            (11, _) => self.add_task(flaw, rng, |_| thread::yield_now()),
            (12..15, _) => operator::meddle(self.pool, self.plan, rng),
            _ => self.add_task(flaw, rng, |_| ()),
        }
    }

    /// If the interrupt is lost, this hangs.
    fn interrupt_a_sleeper(&self, flaw: Flaw, rng: &mut Rng) {
        let token = Token::new(flaw);
        let id = token.id;
        let sleep = |cx: &Context<'_>| {
            token.run_for_value(cx, |is_on_worker| {
                assert!(
                    !is_on_worker || cx.sleep(Duration::MAX).is_err(),
                    "an endless sleep ended"
                );
            })
        };
        let Some(handle) = offer(|| self.pool.submit_with(sleep)) else { return };
        (0..rng.u32(..4)).for_each(|_| thread::yield_now());
        interrupt(id, &handle);
        check_outcome(id, handle.join());
    }

    fn finish_oldest(&mut self, rng: &mut Rng) {
        let Some((id, handle)) = self.handles.pop_front() else { return };
        match rng.u32(..4) {
            0 => _ = panics::catch(|| drop(handle)),
            1 => {
                let early = handle.join_timeout(Duration::from_micros(rng.u64(..20)));
                check_outcome(id, early.unwrap_or_else(Handle::join));
            }
            _ => check_outcome(id, handle.join()),
        }
    }
}

fn cancel(id: Id, handle: &Handle<Value>) {
    let was_cancelled = id.fate() == Some(Fate::Cancelled);
    // Only a call that cancels drops the closure, whose destructor may panic.
    let claims_to = Doing::Cancelling.catching(|| handle.cancel()).unwrap_or(true);
    let did = !was_cancelled && id.fate() == Some(Fate::Cancelled);
    assert_eq!(claims_to, did, "`cancel` is wrong about {id:?}");
}

fn interrupt(id: Id, handle: &Handle<Value>) {
    id.mark(Mark::InterruptSent);
    Doing::Cancelling.catching(|| handle.interrupt());
}
