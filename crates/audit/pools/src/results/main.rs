//! `cargo xtask audit`: runs every audit and every stand-alone program, and judges the results.
//! With `--write` it rewrites `docs/audit-results.md`.

#[path = "../../../tests/audit/planted/faults.rs"]
mod faults;
mod notes;
mod older;
mod page;
mod run;

use anyhow::{Result, bail};
use faults::FAULTS;
use notes::NOTES;
use older::OLDER;
use run::Results;
use std::process::ExitCode;
use std::{env, fs};
use tidypool_audit::{PoolReport, Verdict};

fn main() -> ExitCode {
    let Err(error) = conclude(env::args().any(|it| it == "--write")) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn conclude(writes: bool) -> Result<()> {
    let results = run::everything()?;
    results.public.pools.iter().for_each(|pool| println!("{pool}"));
    println!("{}", page::summary(&results));

    let (failures, loose_ends) = (failures(&results), loose_ends(&results));
    loose_ends.iter().for_each(|it| println!("note: {it}"));
    if !failures.is_empty() {
        bail!("{}", failures.join("\n"));
    } else if writes && !loose_ends.is_empty() {
        bail!(
            "the page was not written, since it lists only confirmed findings; see the notes above"
        );
    } else if writes {
        fs::write(run::package().join("../../../docs/audit-results.md"), page::render(&results))?;
    }
    println!("tidypool and the correct pool pass in full, and every planted fault was found");
    Ok(())
}

/// Faults of tidypool or of the audit. What is found in other pools is no failure.
fn failures(results: &Results) -> Vec<String> {
    let passes =
        |it: &PoolReport| it.verdicts.values().all(|it| matches!(it, Verdict::NoViolation { .. }));
    let sound = [&results.public.pools[0], &results.planted.pools[0]];
    let doubted =
        sound.into_iter().filter(|it| !passes(it)).map(|it| format!("no full pass: {it}"));
    let missed =
        FAULTS.iter().zip(&results.planted.pools[1..]).filter(|((.., guarantee), pool)| {
            pool.findings.iter().all(|it| it.guarantee != *guarantee)
        });
    doubted.chain(missed.map(|(_, pool)| format!("a planted fault was missed: {pool}"))).collect()
}

/// Findings that no note explains, and programs that did not show their fault this time.
fn loose_ends(results: &Results) -> Vec<String> {
    let findings = results
        .public
        .pools
        .iter()
        .flat_map(|pool| pool.findings.iter().map(|it| (&pool.name, it)));
    let unexplained = findings
        .filter(|(pool, finding)| !NOTES.iter().any(|it| it.pool == *pool && it.sign.fits(finding)))
        .map(|(pool, finding)| format!("{pool} has a finding that notes.rs lacks: {finding}"));
    let programs = NOTES.iter().map(|it| it.program).chain(OLDER.iter().map(|it| it.program));
    let silent = programs.filter_map(|name| {
        Some(format!("{name} did not show its fault: {}", results.programs[name].as_ref().err()?))
    });
    unexplained.chain(silent).collect()
}
