//! The settings that a scenario asks of a pool.

use crate::trial::Trial;
use std::io;
use std::time::Duration;

/// The pool to build. An adapter that declares no ability needs only `max_size`.
#[derive(Clone, Copy)]
pub struct Setup {
    /// The name given to [`Audit::pool`](crate::Audit::pool), so that one adapter can serve several
    /// variants of a pool.
    pub name: &'static str,
    /// The number of workers, from 1 to 4.
    pub max_size: usize,
    /// How many workers stay when idle. Without `Ability::KeepAlive` it equals `max_size`.
    pub core_size: usize,
    /// How long a worker above `core_size` stays idle. It is an hour if there can be none.
    pub keep_alive: Duration,
    /// Without `Ability::Bounds` or `Ability::Blocking` it is `Queue::Unbounded`.
    pub queue: Queue,
    pub(crate) trial: &'static Trial,
}

/// How many tasks may wait, not counting those that run, and what happens to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// No bound. A bound of 1,000 or more will do.
    Unbounded,
    /// This many; the next is refused.
    Refusing(usize),
    /// This many; the next submitter waits for room.
    Blocking(usize),
}

impl Queue {
    /// The bound, if there is one.
    pub fn capacity(self) -> Option<usize> {
        match self {
            Self::Unbounded => None,
            Self::Refusing(capacity) | Self::Blocking(capacity) => Some(capacity),
        }
    }
}

impl Setup {
    /// For `Ability::TerminatedHook`: what the pool is to call when it ends.
    pub fn terminated_hook(&self) -> impl Fn() + Copy + Send + Sync + use<> {
        let trial = self.trial;
        move || trial.run_hook()
    }

    /// For `Ability::FailingSpawner`: call it in the pool's thread factory, and fail if it fails.
    pub fn spawn_permit(&self) -> impl Fn() -> io::Result<()> + Copy + Send + Sync + use<> {
        let trial = self.trial;
        move || trial.permit_spawn()
    }

    pub(crate) fn with_queue(self, queue: Queue) -> Self {
        Self { queue, ..self }
    }

    pub(crate) fn shrinking_to(self, core_size: usize, keep_alive: Duration) -> Self {
        Self { core_size, keep_alive, ..self }
    }
}
