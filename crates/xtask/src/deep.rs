//! The model checkers again, past the bounds that `check` has time for.

use crate::lanes::side_by_side;
use crate::models::{self, Models};
use crate::tla;
use anyhow::{Result, ensure};
use std::path::Path;
use xshell::Shell;

const PREEMPTIONS: &str = "3";

/// With `filters`, which are those of `cargo test`, it runs only those models. The models
/// of parts have no bound to raise, and run as they always do.
pub fn run(sh: &Shell, target: &Path, filters: &[&str]) -> Result<()> {
    let models = &Models::build(sh, target)?;
    let names = models.list(sh, &[&models::OF_THE_CODE, filters].concat())?;
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    ensure!(!names.is_empty(), "no model matches `{}`", filters.join(" "));

    let counts = side_by_side(sh, &names, |_, model| {
        let run = models.expect_pass(model, &[("LOOM_MAX_PREEMPTIONS", PREEMPTIONS)]);
        run.inspect(|run| println!("{:>9} executions  {model}", run.executions()))
            .inspect_err(|error| println!("{error:#}"))
            .map(|run| run.executions())
    })?;
    let executions = counts.into_iter().sum::<Result<u64>>()?;
    println!("{} models pass with {PREEMPTIONS} preemptions: {executions} executions", names.len());
    if filters.is_empty() { tla::run(sh, target, Some(tla::DEEP)) } else { Ok(()) }
}
