//! Runs `crates/soak`.

use anyhow::Result;
use std::path::Path;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, _target: &Path, args: &[&str]) -> Result<()> {
    Ok(cmd!(sh, "cargo run --quiet --release -p tidypool-soak -- {args...}").run()?)
}
