//! What one pool did with a script: a line for each step, of the form
//! `reply | state and counts | each task's fate[+remark][/its handle's outcome]`.

use crate::script::Step;
use anyhow::{Result, bail};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// A step takes well under a millisecond, so only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Trace {
    pub points: Vec<String>,
    /// Each exception that applied, after the index of its step.
    pub exceptions: Vec<(usize, String)>,
    /// Why there are fewer points than steps.
    fault: Option<String>,
}

impl Trace {
    pub fn read(lines: &Receiver<String>, steps: usize) -> Self {
        let mut trace = Self::default();
        while trace.points.len() < steps && trace.fault.is_none() {
            match lines.recv_timeout(PATIENCE) {
                Ok(line) => match line.strip_prefix("exception ") {
                    Some(name) => trace.exceptions.push((trace.points.len(), name.into())),
                    None => trace.points.push(line),
                },
                Err(RecvTimeoutError::Timeout) => {
                    trace.fault = Some(format!("hangs: no quiet point within {PATIENCE:?}"));
                }
                Err(RecvTimeoutError::Disconnected) => trace.fault = Some("has crashed".into()),
            }
        }
        trace
    }

    fn point(&self, index: usize) -> &str {
        self.points.get(index).map_or("-", String::as_str)
    }
}

pub fn compare(script: &[Step], java: &Trace, ours: &Trace) -> Result<()> {
    let agree =
        |&index: &usize| index < java.points.len() && java.point(index) == ours.point(index);
    let Some(first) = (0..script.len()).find(|index| !agree(index)) else { return Ok(()) };

    let mut report = format!("the pools differ at step {first}, `{}`\n", script[first]);
    for (name, trace) in [("Java", java), ("tidypool", ours)] {
        if let Some(fault) = &trace.fault {
            report += &format!("at step {}, {name} {fault}\n", trace.points.len());
        }
    }
    for (index, step) in script.iter().enumerate() {
        report += &format!("\n{} {index:>2} {step}", if agree(&index) { ' ' } else { '!' });
        for (_, name) in java.exceptions.iter().filter(|(at, _)| *at == index) {
            report += &format!("  (exception: {name})");
        }
        report += &format!("\n       Java      {}", java.point(index));
        report += &format!("\n       tidypool  {}", ours.point(index));
    }
    bail!(report)
}
