//! What a scope reports.

use super::ledger::Losses;
use crate::Panic;
use crate::exclusive::Exclusive;
use core::fmt;

/// Some of a scope's tasks panicked or never started, and no [`join`](crate::ScopedHandle::join)
/// collected that. It holds what the scope's body returned.
///
/// ```
/// let pool = tidypool::Pool::single()?;
/// let error = pool.scope(|scope| scope.spawn(|| panic!("no luck")).is_ok()).unwrap_err();
/// assert_eq!((error.panicked(), error.not_started()), (1, 0));
/// assert_eq!(error.panic().and_then(|panic| panic.message()), Some("no luck"));
///
/// let (was_spawned, panic) = error.into_parts();
/// assert!(was_spawned && panic.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ScopeError<R> {
    value: Exclusive<R>,
    losses: Losses,
}

impl<R> ScopeError<R> {
    pub(super) fn check(value: R, losses: Losses) -> Result<R, Self> {
        match losses {
            Losses { not_started: 0, panicked: 0, .. } => Ok(value),
            losses => Err(Self { value: Exclusive::new(value), losses }),
        }
    }

    /// How many tasks were accepted, and then discarded, drained or stopped before they started.
    pub fn not_started(&self) -> usize {
        self.losses.not_started
    }

    /// How many tasks panicked.
    pub fn panicked(&self) -> usize {
        self.losses.panicked
    }

    /// The first of the panics. The others went to [`Builder::on_panic`](crate::Builder::on_panic).
    pub fn panic(&self) -> Option<&Panic> {
        self.losses.first_panic.as_ref()
    }

    /// What the body returned, and the first of the panics.
    pub fn into_parts(self) -> (R, Option<Panic>) {
        (self.value.into_inner(), self.losses.first_panic)
    }
}

impl<R> fmt::Debug for ScopeError<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopeError")
            .field("not_started", &self.not_started())
            .field("panicked", &self.panicked())
            .field("panic", &self.panic())
            .finish_non_exhaustive()
    }
}

impl<R> fmt::Display for ScopeError<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Losses { not_started, panicked, first_panic, .. } = &self.losses;
        write!(f, "of the scope's tasks, {not_started} did not start and {panicked} panicked")?;
        first_panic.iter().try_for_each(|panic| write!(f, ": {panic}"))
    }
}

impl<R> core::error::Error for ScopeError<R> {}
