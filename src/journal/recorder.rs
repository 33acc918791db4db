//! Turns one execution into a trace; `crates/conform/src/trace.rs` has the format.
//!
//! A step does not say what it wrote. The watched variables are read after every atomic write, and
//! each change is booked to the writer's next report, so no write can go unreported.

#![allow(missing_docs, clippy::arithmetic_side_effects, reason = "only for the models")]

use crate::sync::checked::{after_each_write, peek};
use loom::thread::{self, ThreadId};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::format;
use std::prelude::rust_2024::*;

/// A variable of the specification and, if it has one for each worker, the worker's number.
pub type Variable = (&'static str, Option<usize>);
pub type View = Vec<(Variable, usize)>;
type Watcher = Box<dyn Fn() -> View>;

#[derive(Default)]
struct Step {
    actor: String,
    action: &'static str,
    /// It took effect between these times: its first and last change to an atomic or, if it made
    /// none, its thread's report before and its own.
    start: u64,
    end: u64,
    changes: BTreeMap<Variable, usize>,
    claims: String,
}

#[derive(Default)]
struct Recorder {
    watchers: Vec<Watcher>,
    values: BTreeMap<Variable, usize>,
    clock: u64,
    last_under_lock: u64,
    /// The next step of each thread that takes part.
    open: HashMap<ThreadId, Step>,
    steps: Vec<Step>,
}

// Loom runs all of a model's threads on one real thread, so this is per model.
std::thread_local!(static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) });

fn record(change: impl FnOnce(&mut Recorder)) {
    RECORDER.with_borrow_mut(|recorder| recorder.as_mut().map(change));
}

impl Recorder {
    fn open(&mut self) -> &mut Step {
        self.open.entry(thread::current().id()).or_default()
    }

    /// Returns whether anything has changed. A variable starts at 0.
    fn book(&mut self, mut view: View) -> bool {
        view.retain(|&(name, value)| self.values.insert(name, value).unwrap_or(0) != value);
        self.open().changes.extend(view.iter().copied());
        !view.is_empty()
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn note_write(&mut self) {
        let is_first = self.open().changes.is_empty();
        if self.book(peek(|| self.watchers.iter().flat_map(|watcher| watcher()).collect())) {
            let (now, step) = (self.tick(), self.open());
            (step.start, step.end) = (if is_first { now } else { step.start }, now);
        }
    }
}

/// Starts a trace, from these values of what the main lock guards.
pub(crate) fn begin(locked: View) {
    RECORDER.set(Some(Recorder { values: locked.into_iter().collect(), ..Recorder::default() }));
    after_each_write(|| record(Recorder::note_write));
}

/// Has atomics watched from now on. `make` is called only while a trace is recorded.
pub(crate) fn watch<W: Fn() -> View + 'static>(make: impl FnOnce() -> W) {
    if RECORDER.with_borrow(Option::is_some) {
        let watcher = make();
        record(|recorder| {
            recorder.values.extend(peek(&watcher));
            recorder.watchers.push(Box::new(watcher));
        });
    }
}

/// Names the calling thread's process in the specification. A thread with no name must change nothing.
pub fn act_as(actor: impl ToString) {
    record(|recorder| {
        let (now, step) = (recorder.tick(), recorder.open());
        (step.actor, step.start) = (actor.to_string(), now);
    });
}

/// States a value that the specification must have after the calling thread's next step.
pub fn claim(variable: &str, value: &str) {
    record(|recorder| recorder.open().claims += &format!(" {variable}=={value}"));
}

pub(crate) fn step(action: &'static str, locked: Option<&dyn Fn() -> View>) {
    record(|recorder| {
        let has_written = !recorder.open().changes.is_empty();
        let has_locked_change = locked.is_some_and(|view| recorder.book(view()));
        let (now, actor) = (recorder.tick(), recorder.open().actor.clone());
        let next = Step { actor, start: recorder.tick(), ..Step::default() };
        let mut step = std::mem::replace(recorder.open(), next);
        (step.action, step.end) = (action, if has_written { step.end } else { now });
        if has_locked_change {
            step.start = step.start.max(recorder.last_under_lock + 1);
            recorder.last_under_lock = step.end;
        }
        if !step.actor.is_empty() || !step.changes.is_empty() {
            recorder.steps.push(step);
        }
    });
}

/// Ends the trace, once every other thread has ended.
pub fn finish() -> String {
    let Recorder { mut steps, open, .. } = RECORDER.take().unwrap_or_default();
    let unreported = open.into_values().filter(|step| !step.changes.is_empty());
    steps.extend(unreported.map(|step| Step { action: "Unreported", ..step }));
    steps.sort_by_key(|step| step.end);
    let mut text = String::new();
    for Step { actor, action, start, changes, claims, .. } in &steps {
        let after = steps.partition_point(|earlier| earlier.end < *start);
        _ = write!(text, "{after} {} {action}", if actor.is_empty() { "nobody" } else { actor });
        for ((name, worker), value) in changes {
            let index = worker.map(|number| format!("[w{number}]")).unwrap_or_default();
            _ = write!(text, " {name}{index}={value}");
        }
        _ = writeln!(text, "{claims}");
    }
    text
}
