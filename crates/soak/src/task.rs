//! What a task captures and returns. They record their own fate, from what their thread is doing.

use crate::events::{self, Event};
use crate::ledger::{Fate, Id, Mark};
use crate::panics;
use std::cell::Cell;
use std::thread;
use tidypool::{Context, JoinError};

/// The calls in which the pool may run or drop a task on the caller's thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doing {
    Nothing,
    /// A worker, between tasks.
    Working,
    Submitting,
    DroppingRefused,
    Cancelling,
    TakingBack,
    AwaitingScope,
}

thread_local!(static DOING: Cell<Doing> = const { Cell::new(Doing::Nothing) });

impl Doing {
    pub fn begin(self) {
        DOING.set(self);
    }

    pub fn during<R>(self, call: impl FnOnce() -> R) -> R {
        struct Restore(Doing);
        impl Drop for Restore {
            fn drop(&mut self) {
                DOING.set(self.0);
            }
        }
        let _even_on_panic = Restore(DOING.replace(self));
        call()
    }

    /// As `during`, and `None` if a task or a destructor panics.
    pub fn catching<R>(self, call: impl FnOnce() -> R) -> Option<R> {
        panics::catch(|| self.during(call))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    None,
    Panics,
    DestructorPanics,
    ValueDestructorPanics,
}

pub struct Token {
    pub id: Id,
    flaw: Flaw,
    is_scoped: bool,
    has_run: bool,
}

impl Token {
    pub fn new(flaw: Flaw) -> Self {
        Self { id: Id::issue(), flaw, is_scoped: false, has_run: false }
    }

    pub fn scoped(flaw: Flaw) -> Self {
        Self { id: Id::issue(), flaw, is_scoped: true, has_run: false }
    }

    /// A task that is run by hand belongs to no pool, so `on_panic` would not collect its panic.
    fn flaw_here(&self) -> Flaw {
        if DOING.get() == Doing::TakingBack { Flaw::None } else { self.flaw }
    }

    /// `work` learns whether it is on a worker.
    pub fn run(mut self, cx: &Context<'_>, work: impl FnOnce(bool)) {
        let (id, doing) = (self.id, DOING.get());
        (self.has_run, self.flaw) = (true, self.flaw_here());
        id.meet(match (doing, self.flaw) {
            (Doing::Working, Flaw::Panics | Flaw::DestructorPanics) => Fate::Panicked,
            (Doing::Working, _) => Fate::Completed,
            (Doing::Submitting, _) => Fate::RanByCaller,
            (Doing::AwaitingScope, _) if self.is_scoped => Fate::TakenOver,
            // A scoped task too, if it is drained before its `spawn` has returned.
            (Doing::TakingBack, _) => Fate::RanByHand,
            _ => panic!("{id:?} is run by a thread that is doing {doing:?}"),
        });
        Doing::Nothing.during(|| work(doing == Doing::Working));
        if cx.is_interrupted() {
            let is_meant = id.is(Mark::InterruptSent) || events::count(Event::ShutdownNow) > 0;
            assert!(is_meant, "{id:?} sees an interrupt that is not its own (G6, G8)");
            events::note(Event::Interrupted);
        }
        if self.flaw == Flaw::Panics {
            panics::raise();
        }
    }

    pub fn run_for_value(self, cx: &Context<'_>, work: impl FnOnce(bool)) -> Value {
        let (id, panics) = (self.id, self.flaw_here() == Flaw::ValueDestructorPanics);
        self.run(cx, work);
        id.mark(Mark::ValueMade);
        Value { id, panics }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        let id = self.id;
        id.mark(Mark::Dropped);
        if !self.has_run {
            id.meet(match DOING.get() {
                Doing::DroppingRefused => Fate::Refused,
                // Its spawner may be the one to drop it, whoever decided so.
                _ if self.is_scoped => Fate::Abandoned,
                Doing::Submitting => Fate::Discarded,
                Doing::Cancelling => Fate::Cancelled,
                Doing::TakingBack => Fate::HandedBack,
                doing => panic!("{id:?} is lost: a thread that is doing {doing:?} dropped it"),
            });
        }
        panic_in_destructor_if(self.flaw == Flaw::DestructorPanics);
    }
}

pub struct Value {
    id: Id,
    panics: bool,
}

impl Drop for Value {
    fn drop(&mut self) {
        self.id.mark(Mark::ValueDropped);
        panic_in_destructor_if(self.panics);
    }
}

fn panic_in_destructor_if(panics: bool) {
    // A second panic would abort.
    if panics && !thread::panicking() {
        events::note(Event::DestructorPanicked);
        panics::raise();
    }
}

/// Checks what a handle gave against the ledger (G11).
pub fn check_outcome(id: Id, outcome: Result<Value, JoinError>) {
    let ran = id.fate().is_some_and(Fate::is_a_run);
    let agrees = match &outcome {
        Ok(value) => value.id == id,
        Err(JoinError::Panicked(_)) => ran && !id.is(Mark::ValueMade),
        Err(JoinError::Cancelled) => !ran,
    };
    assert!(agrees, "the handle of {id:?} gave {:?}", outcome.map(|value| value.id));
    assert!(id.is(Mark::Dropped), "the handle of {id:?} resolved before its captures were dropped");
    match outcome {
        Err(JoinError::Panicked(panic)) => panics::collect(panic),
        outcome => _ = panics::catch(|| drop(outcome)),
    }
}
