//! The recorder of a trial's history.

use crate::history::{Answer, Call, Moment, NEVER, Span};
use crate::threads;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};

#[derive(Default)]
pub struct Log {
    recorded: Mutex<Recorded>,
    changed: Condvar,
    trace: bool,
}

#[derive(Default)]
struct Recorded {
    spans: Vec<Span>,
    clock: Moment,
}

impl Log {
    pub fn new(trace: bool) -> Self {
        Self { trace, ..Self::default() }
    }

    /// Runs `action` as a span. A panic is caught, and is the answer.
    pub fn record(&self, call: Call, action: impl FnOnce() -> Answer) -> Answer {
        let thread = threads::current();
        let index = self.write(|spans, begin| {
            spans.push(Span { call, thread, begin, end: NEVER, answer: Answer::Pending });
            spans.len() - 1
        });
        let answer = catch_unwind(AssertUnwindSafe(action)).unwrap_or(Answer::Panicked);
        self.write(|spans, end| {
            spans[index] = Span { end, answer, ..spans[index] };
            index
        });
        answer
    }

    /// `change` returns the index of the span that it wrote.
    fn write(&self, change: impl FnOnce(&mut Vec<Span>, Moment) -> usize) -> usize {
        let mut recorded = self.recorded.lock().unwrap();
        recorded.clock += 1;
        let now = recorded.clock;
        let index = change(&mut recorded.spans, now);
        let span = recorded.spans[index];
        if self.trace {
            let event = if span.end == NEVER { "begins".into() } else { span.ending() };
            eprintln!("thread {}: {} {event}", span.thread, span.call);
        }
        drop(recorded);
        // Scenarios wait for nothing else, and needless wake-ups would slow the races.
        if matches!(span.call, Call::Run(_) | Call::Destroy(_)) {
            self.changed.notify_all();
        }
        index
    }

    /// Waits, with no time limit, until the runs and drops of tasks satisfy `condition`.
    pub fn wait(&self, condition: impl Fn(&[Span]) -> bool) {
        drop(self.changed.wait_while(self.recorded.lock().unwrap(), |it| !condition(&it.spans)));
    }

    pub fn now(&self) -> Moment {
        self.recorded.lock().unwrap().clock
    }

    pub fn spans(&self) -> Vec<Span> {
        self.recorded.lock().unwrap().spans.clone()
    }
}
