//! Checks each `tla/configs/<Module>-<name>.cfg` against `tla/<Module>.tla`.
//!
//! A configuration with a line `\* Expect: <text>` must fail with that text. The others must pass,
//! and between them fire every action of their module.

use crate::{jar, tlc, tools};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;
use xshell::Shell;

/// Whether each action, as `Module!Action`, has fired in any run.
type Coverage = BTreeMap<String, bool>;

pub fn run(sh: &Shell, target: &Path, filter: Option<&str>) -> Result<()> {
    let pattern = filter.unwrap_or("");
    let files = sh.read_dir("tla/configs")?;
    let names = files.iter().filter_map(|file| file.file_name()?.to_str()?.strip_suffix(".cfg"));
    let names: Vec<_> = names.filter(|name| name.contains(pattern)).collect();
    ensure!(!names.is_empty(), "no configuration in tla/configs has `{pattern}` in its name");

    tools::JAVA.require(sh)?;
    let jar = jar::find(sh, target)?;
    let _in_tla = sh.push_dir("tla");
    let mut coverage = Coverage::new();
    let mut failed = Vec::new();
    for name in names {
        if let Err(error) = check(sh, &jar, target, name, &mut coverage) {
            println!("{name:<24} FAILED: {error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));

    if filter.is_none() {
        let unfired = coverage.iter().filter(|(_, fired)| !**fired);
        let unfired: Vec<_> = unfired.map(|(action, _)| action.as_str()).collect();
        ensure!(unfired.is_empty(), "no passing configuration fires {}", unfired.join(", "));
        println!("all {} actions fired", coverage.len());
    }
    Ok(())
}

fn check(sh: &Shell, jar: &Path, target: &Path, name: &str, coverage: &mut Coverage) -> Result<()> {
    let (module, _) = name.split_once('-').context("its name must be <Module>-<name>.cfg")?;
    let config = Path::new("configs").join(format!("{name}.cfg"));
    let text = sh.read_file(&config)?;
    let expected = text.lines().find_map(|line| line.strip_prefix(r"\* Expect:")).map(str::trim);

    let start = Instant::now();
    let scratch = target.join("tlc").join(name);
    let run = tlc::Run::new(sh, jar, Path::new(module), &config, &scratch)?;
    let seconds = start.elapsed().as_secs_f64();

    let verdict = match expected {
        None if run.passed => {
            ensure!(run.actions().next().is_some(), "TLC reported no coverage");
            for (action, fired) in run.actions() {
                *coverage.entry(format!("{module}!{action}")).or_default() |= fired;
            }
            "passes"
        }
        None => bail!("TLC said:\n{}", run.diagnosis()),
        Some(text) if !run.passed && run.output.contains(text) => "fails as expected",
        Some(text) => bail!("expected a failure with `{text}`, but TLC said:\n{}", run.diagnosis()),
    };
    let states = run.distinct_states().context("TLC reported no count of states")?;
    println!("{name:<24} {states:>9} distinct states {seconds:>6.1} s  {verdict}");
    Ok(())
}
