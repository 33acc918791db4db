//! Why the tasks of a batch gave no value.

use crate::{JoinError, Panic, Reason, Rejected};
use alloc::vec::Vec;
use core::convert::Infallible;
use core::error::Error;
use core::fmt;

/// Why one task `F` of a batch gave no value.
///
/// ```
/// use std::time::Duration;
/// use tidypool::{Context, Failure, Pool};
///
/// let pool = Pool::single()?;
/// let mut outcomes = pool.invoke_all_within(Duration::ZERO, [|_: &Context| 42])?;
/// let Some(Err(Failure::Refused(rejected))) = outcomes.pop() else { unreachable!() };
/// assert_eq!(pool.submit_with(rejected.into_task())?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub enum Failure<F, E = Infallible> {
    /// It returned this error, in [`invoke_any`](crate::Spawner::invoke_any).
    Returned(E),
    /// It panicked.
    Panicked(Panic),
    /// It was accepted, and then discarded, drained or stopped before it started.
    Cancelled,
    /// It had not ended at the deadline, and was cancelled or interrupted.
    TimedOut,
    /// The pool refused it, or the deadline came before it was accepted. Here it is.
    Refused(Rejected<F>),
}

impl<F, E> Failure<F, E> {
    pub(super) fn is_late(&self) -> bool {
        match self {
            Self::Refused(rejected) => rejected.reason() == Reason::TimedOut,
            other => matches!(other, Self::TimedOut),
        }
    }
}

impl<F, E> From<JoinError> for Failure<F, E> {
    fn from(error: JoinError) -> Self {
        match error {
            JoinError::Cancelled => Self::Cancelled,
            JoinError::Panicked(panic) => Self::Panicked(panic),
        }
    }
}

impl<F, E: fmt::Debug> fmt::Debug for Failure<F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(error) => f.debug_tuple("Returned").field(error).finish(),
            Self::Panicked(panic) => f.debug_tuple("Panicked").field(panic).finish(),
            Self::Cancelled => f.write_str("Cancelled"),
            Self::TimedOut => f.write_str("TimedOut"),
            Self::Refused(rejected) => f.debug_tuple("Refused").field(rejected).finish(),
        }
    }
}

impl<F, E: fmt::Display> fmt::Display for Failure<F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(error) => error.fmt(f),
            Self::Panicked(panic) => write!(f, "the task panicked: {panic}"),
            Self::Cancelled => JoinError::Cancelled.fmt(f),
            Self::TimedOut => f.write_str("the task had not ended at the deadline"),
            Self::Refused(rejected) => rejected.fmt(f),
        }
    }
}

impl<F, E: fmt::Debug + fmt::Display> Error for Failure<F, E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        if let Self::Refused(rejected) = self { rejected.source() } else { None }
    }
}

/// Why [`invoke_any`](crate::Spawner::invoke_any) has no value. A list of failures has one for each
/// task, in the order given.
///
/// ```
/// use tidypool::{Context, Failure, InvokeAnyError, Pool};
///
/// let tasks = ["one", "two"].map(|text| move |_: &Context| text.parse::<u8>());
/// let Err(InvokeAnyError::AllFailed(failures)) = Pool::fixed(2)?.invoke_any(tasks) else {
///     unreachable!()
/// };
/// assert!(matches!(failures[..], [Failure::Returned(_), Failure::Returned(_)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub enum InvokeAnyError<F, E> {
    /// There were no tasks.
    NoTasks,
    /// The pool was already shut down, or memory ran out. Here are all the tasks.
    Refused(Rejected<Vec<F>>),
    /// Every task failed.
    AllFailed(Vec<Failure<F, E>>),
    /// The deadline came first.
    TimedOut(Vec<Failure<F, E>>),
}

impl<F, E: fmt::Debug> fmt::Debug for InvokeAnyError<F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTasks => f.write_str("NoTasks"),
            Self::Refused(rejected) => f.debug_tuple("Refused").field(rejected).finish(),
            Self::AllFailed(failures) => f.debug_tuple("AllFailed").field(failures).finish(),
            Self::TimedOut(failures) => f.debug_tuple("TimedOut").field(failures).finish(),
        }
    }
}

impl<F, E: fmt::Display> fmt::Display for InvokeAnyError<F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTasks => f.write_str("there were no tasks; give at least one"),
            Self::Refused(rejected) => rejected.fmt(f),
            Self::AllFailed(failures) => {
                f.write_str("every task failed")?;
                failures.first().map_or(Ok(()), |first| write!(f, "; the first: {first}"))
            }
            Self::TimedOut(_) => f.write_str("no task succeeded before the deadline"),
        }
    }
}

impl<F, E: fmt::Debug + fmt::Display> Error for InvokeAnyError<F, E> {}
