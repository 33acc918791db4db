//! Checks each `tla/configs/<Module>-<name>.cfg` against `tla/<Module>.tla`.
//!
//! A configuration with lines `\* Expect: <text>` must fail, and print each such text. The others
//! must pass, and between them fire every action of their module.

use crate::lanes::side_by_side;
use crate::{jar, tlc, tools};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;
use std::thread;
use std::time::Instant;
use xshell::Shell;

/// These go without TLC's costly coverage, so their module's other configurations must fire every
/// action.
const UNCOVERED: &[&str] = &["Pool-grow", "Pool-last-worker", "Pool-unbounded"];
/// Configurations with this in their names run only if the filter has it too.
pub const DEEP: &str = "deep";
/// The long runs, longest first. They start first, so that no core is left to finish one alone.
const LONG: &[&str] = &[
    "Pool-last-worker",
    "Pool-grow",
    "Pool-unbounded",
    "Pool-elastic",
    "Queue-sweep",
    "Pool-purge",
    "Pool-shrink",
    "Wake-submitters",
    "Pool-discard",
    "Pool-eager",
    "Pool-bounded",
    "Pool-core-timeout",
    "Pool-prestart",
    "Queue-list",
    "Pool-handoff",
];

pub fn run(sh: &Shell, target: &Path, filter: Option<&str>) -> Result<()> {
    let pattern = filter.unwrap_or("");
    let is_chosen =
        |name: &&str| name.contains(pattern) && name.contains(DEEP) == pattern.contains(DEEP);
    let files = sh.read_dir("tla/configs")?;
    let names = files.iter().filter_map(|file| file.file_name()?.to_str()?.strip_suffix(".cfg"));
    let mut names: Vec<_> = names.filter(is_chosen).collect();
    ensure!(!names.is_empty(), "no configuration in tla/configs has `{pattern}` in its name");
    names.sort_by_key(|name| LONG.iter().position(|it| it == name).unwrap_or(LONG.len()));

    tools::JAVA.require(sh)?;
    let jar = &jar::find(sh, target)?;
    // Runs side by side use less processor time than the same cores as the workers of one run.
    let workers = (thread::available_parallelism()?.get() / names.len()).max(1);
    let outcomes = side_by_side(sh, &names, |sh, name| {
        check(sh, jar, target, name, workers)
            .inspect_err(|error| println!("{name:<24} FAILED: {error:#}"))
    })?;

    // Whether each action, as `Module!Action`, has fired in any run.
    let mut coverage = BTreeMap::<String, bool>::new();
    let mut failed = Vec::new();
    for (name, outcome) in names.iter().copied().zip(outcomes) {
        let Ok(run) = outcome else {
            failed.push(name);
            continue;
        };
        for (action, fired) in run.actions() {
            *coverage.entry(format!("{}!{action}", tlc::module(name)?)).or_default() |= fired;
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));

    // A module's name selects all of its configurations.
    if filter.is_none() || sh.path_exists(format!("tla/{pattern}.tla")) {
        let unfired = coverage.iter().filter(|(_, fired)| !**fired);
        let unfired = unfired.map(|(action, _)| action.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(unfired.is_empty(), "no passing configuration with coverage fires {unfired}");
        println!("all {} actions fired", coverage.len());
    }
    Ok(())
}

fn check(sh: &Shell, jar: &Path, target: &Path, name: &str, workers: usize) -> Result<tlc::Run> {
    let dir = Path::new("tla");
    let config = sh.read_file(dir.join(format!("configs/{name}.cfg")))?;
    let expected = config.lines().filter_map(|line| line.strip_prefix(r"\* Expect:"));
    let expected: Vec<_> = expected.map(str::trim).collect();
    let is_covered = expected.is_empty() && !UNCOVERED.contains(&name) && !name.contains(DEEP);

    let start = Instant::now();
    let scratch = &target.join("tlc").join(name);
    let args = if is_covered { tlc::COVERAGE } else { &[] };
    let is_short = !LONG.contains(&name) && !name.contains(DEEP);
    let run = tlc::Run::new(sh, tlc::Setup { jar, dir, name, scratch, workers, is_short, args })?;
    let seconds = start.elapsed().as_secs_f64();

    if expected.is_empty() {
        ensure!(run.passed, "TLC said:\n{}", run.diagnosis());
    } else if let Some(text) = expected.iter().find(|it| run.passed || !run.output.contains(*it)) {
        bail!("expected a failure with `{text}`, but TLC said:\n{}", run.diagnosis());
    }
    ensure!(!is_covered || run.actions().next().is_some(), "TLC reported no coverage");
    let states = run.distinct_states().context("TLC reported no count of states")?;
    let verdict = if run.passed { "passes" } else { "fails as expected" };
    println!("{name:<24} {states:>9} distinct states {seconds:>6.1} s  {verdict}");
    Ok(run)
}
