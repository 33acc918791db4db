//! The steps of a script, and the lines that stand for them.

use std::fmt;

/// Tasks are numbered from 0, in the order of their steps.
#[derive(Clone, Copy)]
pub enum Step {
    Build {
        core: usize,
        max: usize,
        queue: Queue,
        policy: Policy,
    },
    Execute(Body),
    Submit(Body),
    Open(usize),
    Cancel(usize),
    Interrupt(usize),
    Remove(usize),
    Resize {
        core: usize,
        max: usize,
    },
    Policy(Policy),
    CoreTimeout(bool),
    /// Shortens keep-alive until the next quiet point, so that every worker that may expire does.
    Expire,
    Prestart,
    PrestartAll,
    Purge,
    Drain,
    Shutdown,
    ShutdownNow,
}

#[derive(Clone, Copy)]
pub struct Body {
    pub number: usize,
    /// It ends with a panic, or in Java an exception.
    pub fails: bool,
    /// Its gate is open from the start.
    pub is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Queue {
    Bounded(usize),
    Unbounded,
    Handoff,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    Abort,
    CallerRuns,
    Discard,
    DiscardOldest,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Build { core, max, queue, policy } => {
                write!(f, "build {core} {max} {queue} {policy}")
            }
            Self::Execute(body) => write!(f, "execute {body}"),
            Self::Submit(body) => write!(f, "submit {body}"),
            Self::Open(task) => write!(f, "open {task}"),
            Self::Cancel(task) => write!(f, "cancel {task}"),
            Self::Interrupt(task) => write!(f, "interrupt {task}"),
            Self::Remove(task) => write!(f, "remove {task}"),
            Self::Resize { core, max } => write!(f, "resize {core} {max}"),
            Self::Policy(policy) => write!(f, "policy {policy}"),
            Self::CoreTimeout(is_on) => write!(f, "core-timeout {is_on}"),
            Self::Expire => f.write_str("expire"),
            Self::Prestart => f.write_str("prestart"),
            Self::PrestartAll => f.write_str("prestart-all"),
            Self::Purge => f.write_str("purge"),
            Self::Drain => f.write_str("drain"),
            Self::Shutdown => f.write_str("shutdown"),
            Self::ShutdownNow => f.write_str("shutdown-now"),
        }
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = if self.fails { "fails" } else { "returns" };
        let gate = if self.is_open { "open" } else { "gated" };
        write!(f, "{} {ending} {gate}", self.number)
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bounded(capacity) => write!(f, "{capacity}"),
            Self::Unbounded => f.write_str("unbounded"),
            Self::Handoff => f.write_str("handoff"),
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Abort => "abort",
            Self::CallerRuns => "caller-runs",
            Self::Discard => "discard",
            Self::DiscardOldest => "discard-oldest",
        })
    }
}
