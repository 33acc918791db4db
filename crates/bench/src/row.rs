//! What a row of the benchmark consists of.

use crate::host::Condition;
use crate::work::Figures;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The first entry is tidypool, and the best of the rest sets the row's ratio.
    Rust,
    /// Has a ratio of its own, with this target.
    Java(f64),
}

/// One pool's part in a row.
pub struct Entry {
    pub name: &'static str,
    pub role: Role,
    /// Takes the number of tasks.
    pub run: Box<dyn Fn(usize) -> Figures>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The least ratio of the best peer's figure to tidypool's, on every measure.
    Ratio(f64),
    /// The most that tidypool's first measure may be.
    AtMost(f64),
    Report,
}

#[derive(Clone, Copy)]
pub enum Size {
    /// As many tasks as fill the time budget, in multiples of this.
    Budget(usize),
    Fixed {
        tasks: usize,
        rounds: usize,
    },
}

pub struct Row {
    pub name: String,
    pub target: Target,
    pub entries: Vec<Entry>,
    /// The name and unit of each figure. Lower is better, and the first picks the best peer.
    pub measures: &'static [(&'static str, &'static str)],
    pub size: Size,
    pub condition: Condition,
    pub charted: bool,
}

impl Row {
    pub fn new(name: impl Into<String>, target: Target, entries: Vec<Entry>) -> Self {
        let (name, measures, size) = (name.into(), &[("", "ns")], Size::Budget(16));
        Self { name, target, entries, measures, size, condition: Condition::Quiet, charted: false }
    }

    pub fn and(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        self.entries.extend(entries);
        self
    }

    pub fn in_steps_of(self, tasks: usize) -> Self {
        Self { size: Size::Budget(tasks), ..self }
    }

    pub fn fixed(self, tasks: usize, rounds: usize) -> Self {
        Self { size: Size::Fixed { tasks, rounds }, ..self }
    }

    pub fn measuring(self, measures: &'static [(&'static str, &'static str)]) -> Self {
        Self { measures, ..self }
    }
}

impl Entry {
    /// Runs `work` in this process, and checks that each task ran once.
    pub fn rust(name: &'static str, work: impl Fn(usize) -> Figures + 'static) -> Self {
        let run = Box::new(move |tasks| {
            let figures = crate::host::outlast(|| work(tasks));
            crate::tally::check(tasks);
            figures
        });
        Self { name, role: Role::Rust, run }
    }
}
