//! What happened in a trial.
//!
//! Each call is a span between two moments of one counter. The first is taken before the call and
//! the second after it, so `a.end < b.begin` shows that `a` was over before `b` began, however the
//! threads were scheduled. Spans that overlap show nothing about their order.

use crate::{Guarantee, State};
use std::fmt;

pub type TaskId = usize;
pub type ThreadId = u32;
pub type Moment = usize;

/// The moment of what has not happened.
pub const NEVER: Moment = Moment::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    // From the audit to the pool.
    Execute(TaskId),
    Submit(TaskId),
    Join(TaskId),
    Cancel(TaskId),
    Interrupt(TaskId),
    /// A task reads its interrupt flag.
    Look(TaskId),
    Shutdown,
    Stop,
    DropPool,
    AwaitTermination,
    WaitIdle,
    Resize(usize),
    State,
    // From the pool to the audit.
    Run(TaskId),
    Destroy(TaskId),
    Hook,
    FailedSpawn,
    // Within the audit.
    /// Code that the pool called is calling the pool.
    Reenter,
    /// A scenario waits for something that the guarantee promises.
    Await(Guarantee, &'static str),
    AwaitDrop(TaskId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Pending,
    Done,
    Yes,
    No,
    State(State),
    Panicked,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub call: Call,
    pub thread: ThreadId,
    pub begin: Moment,
    pub end: Moment,
    pub answer: Answer,
}

impl Call {
    pub fn task(self) -> Option<TaskId> {
        use Call::*;
        match self {
            Execute(task) | Submit(task) | Join(task) | Cancel(task) | Interrupt(task)
            | Look(task) | Run(task) | Destroy(task) | AwaitDrop(task) => Some(task),
            _ => None,
        }
    }
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Execute(task) => write!(f, "execute(task {task})"),
            Self::Submit(task) => write!(f, "submit(task {task})"),
            Self::Join(task) => write!(f, "join(task {task})"),
            Self::Cancel(task) => write!(f, "cancel(task {task})"),
            Self::Interrupt(task) => write!(f, "interrupt(task {task})"),
            Self::Look(task) => write!(f, "is_interrupted() in task {task}"),
            Self::Shutdown => f.write_str("shutdown()"),
            Self::Stop => f.write_str("stop()"),
            Self::DropPool => f.write_str("drop(pool)"),
            Self::AwaitTermination => f.write_str("await_termination()"),
            Self::WaitIdle => f.write_str("wait_idle()"),
            Self::Resize(workers) => write!(f, "resize({workers})"),
            Self::State => f.write_str("state()"),
            Self::Run(task) => write!(f, "task {task}"),
            Self::Destroy(task) => write!(f, "drop(task {task})"),
            Self::Hook => f.write_str("the terminated hook"),
            Self::FailedSpawn => f.write_str("a failing thread start"),
            Self::Reenter => f.write_str("a call back into the pool"),
            Self::Await(_, what) => write!(f, "the wait for {what}"),
            Self::AwaitDrop(task) => write!(f, "the wait for task {task} to be dropped"),
        }
    }
}

impl Span {
    pub fn ending(&self) -> String {
        match (self.call, self.answer) {
            (_, Answer::Pending) => "has not ended".into(),
            (_, Answer::Done) => "ends".into(),
            (_, Answer::Panicked) => "panics".into(),
            (_, Answer::State(state)) => format!("gives {state:?}"),
            (Call::Execute(_) | Call::Submit(_), Answer::Yes) => "is accepted".into(),
            (Call::Execute(_) | Call::Submit(_), Answer::No) => "is refused".into(),
            (Call::Join(_), Answer::Yes) => "gives a value".into(),
            (Call::Join(_), Answer::No) => "gives no value".into(),
            (_, answer) => format!("gives {}", answer == Answer::Yes),
        }
    }
}

/// The spans as lines, in the order of their moments. Threads are numbered as they appear.
pub fn narrate(spans: &[Span]) -> Vec<String> {
    let mut moments: Vec<_> = spans.iter().flat_map(|it| [(it.begin, it), (it.end, it)]).collect();
    moments.sort_by_key(|&(moment, span)| (moment, span.begin));
    moments.dedup_by_key(|(moment, span)| (*moment, span.begin));
    let (mut threads, mut lines) = (Vec::new(), Vec::new());
    // A span that nothing else overlaps takes one line.
    for group in moments.chunk_by(|(_, a), (_, b)| a.begin == b.begin) {
        let (moment, span) = group[group.len() - 1];
        if !threads.contains(&span.thread) {
            threads.push(span.thread);
        }
        let thread = 1 + threads.iter().take_while(|&&it| it != span.thread).count();
        let event = match (group.len(), span.call) {
            _ if moment == span.begin => "begins".into(),
            (2, Call::Run(_)) => format!("begins and {}", span.ending()),
            _ => span.ending(),
        };
        lines.push(format!("thread {thread}: {} {event}", span.call));
    }
    lines
}
