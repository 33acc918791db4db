//! Decides whether executions of the code are behaviours of `tla/Pool.tla`.
//!
//! Nothing here knows what an action does. TLC's state graph alone says which steps there are.
//! `cargo xtask conform` makes the inputs.

mod graph;
mod state;
mod trace;
mod walk;

use anyhow::{Context, Result, bail, ensure};
use graph::Graph;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::ExitCode;
use std::{env, fs};
use trace::Trace;

const USAGE: &str = "usage: tidypool-conform MODEL... [--all ACTION...]

Reads MODEL.dot and MODEL.traces. With --all, they must also take every action and every change of
state, in 100,000 executions or more.";

/// The state diagram, from RUNNING as 0 to TERMINATED as 4.
const TRANSITIONS: [(usize, usize); 6] = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4)];

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let mut lists = args.split(|arg| arg == "--all");
    let models = lists.next().filter(|models| !models.is_empty()).context(USAGE)?;
    let mut coverage = Coverage::default();
    for model in models {
        let (executions, traces) = (coverage.executions, coverage.traces);
        let mut check = || {
            let dot = BufReader::new(fs::File::open(format!("{model}.dot"))?);
            check(dot, &fs::read_to_string(format!("{model}.traces"))?, &mut coverage)
        };
        let states = check().context(model.clone())?;
        let (executions, traces) = (coverage.executions - executions, coverage.traces - traces);
        println!("{model:<32} {executions:>7} executions {traces:>6} traces {states:>7} states");
    }
    let Coverage { executions, traces, actions, transitions } = coverage;
    println!(
        "{executions} executions conform: {traces} distinct traces, {} actions, {} changes of state",
        actions.len(),
        transitions.len()
    );
    let Some(all) = lists.next() else { return Ok(()) };
    let untaken: Vec<_> = all.iter().filter(|&action| !actions.contains(action)).collect();
    ensure!(untaken.is_empty(), "no execution takes {untaken:?}");
    ensure!(transitions == TRANSITIONS.into(), "the changes of state were {transitions:?}");
    ensure!(executions >= 100_000, "there were too few executions");
    Ok(())
}

/// What conforming traces have covered between them.
#[derive(Default)]
struct Coverage {
    executions: u64,
    traces: usize,
    actions: BTreeSet<String>,
    /// Changes of the run state, by the specification's numbers.
    transitions: BTreeSet<(usize, usize)>,
}

/// Walks every trace through the graph that TLC has dumped, and returns the number of its states.
fn check(dot: impl BufRead, traces: &str, coverage: &mut Coverage) -> Result<usize> {
    let graph = Graph::read(dot).context("cannot read TLC's state graph")?;
    for text in traces.split_terminator("\n\n") {
        let trace = Trace::parse(text).with_context(|| format!("cannot read the trace\n{text}"))?;
        if let Err(mismatch) = walk::walk(&graph, &trace) {
            bail!("an execution left the specification:\n{mismatch}");
        }
        coverage.executions += trace.executions;
        coverage.traces += 1;
        let mut state = 0;
        for step in trace.steps.iter().filter(|step| !step.is_end()) {
            coverage.actions.insert(step.action.into());
            if let Some(&(_, next)) = step.changes.iter().find(|(name, _)| *name == "state") {
                let next = next.parse()?;
                coverage.transitions.insert((std::mem::replace(&mut state, next), next));
            }
        }
    }
    Ok(graph.states.len())
}

#[cfg(test)]
mod tests;
