//! The tasks that the audit gives to a pool.

use crate::adapter::{Ability, missing};
use crate::history::{Answer, Call, TaskId};
use crate::trial::Trial;
use std::panic::resume_unwind;

/// A task that records when it runs and when it is dropped. Move it into the pool's closure.
// It owns no memory, so a pool that duplicates it is reported and corrupts nothing.
pub struct Task {
    pub(crate) id: TaskId,
    trial: &'static Trial,
    body: &'static (dyn Fn() + Sync),
    destructor: Option<&'static (dyn Fn() + Sync)>,
    panics: bool,
}

impl Task {
    /// Runs the task. It may block, call the pool or panic; let the pool deal with the panic.
    pub fn run(self) {
        if self.trial.can(Ability::Interrupts) {
            missing(Ability::Interrupts, "`Task::run_with` in place of `Task::run`");
        }
        self.run_with(|| false);
    }

    /// As [`run`](Self::run), for `Ability::Interrupts`. `is_interrupted` reads the pool's flag.
    pub fn run_with(self, is_interrupted: impl Fn() -> bool) {
        self.trial.log.record(Call::Run(self.id), || {
            (self.body)();
            if self.trial.can(Ability::Interrupts) {
                self.trial.log.record(Call::Look(self.id), || is_interrupted().into());
            }
            if self.panics { Answer::Panicked } else { Answer::Done }
        });
        if self.panics {
            resume_unwind(Box::new("the audit's task panics on purpose"));
        }
    }

    pub(crate) fn new(trial: &'static Trial, id: TaskId, body: impl Fn() + Sync + 'static) -> Self {
        Self { id, trial, body: Box::leak(Box::new(body)), destructor: None, panics: false }
    }

    pub(crate) fn panicking(mut self, panics: bool) -> Self {
        self.panics = panics;
        self
    }

    pub(crate) fn on_drop(mut self, destructor: impl Fn() + Sync + 'static) -> Self {
        self.destructor = Some(Box::leak(Box::new(destructor)));
        self
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.trial.log.record(Call::Destroy(self.id), || {
            self.destructor.inspect(|destructor| destructor());
            Answer::Done
        });
    }
}
