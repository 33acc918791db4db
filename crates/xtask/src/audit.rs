//! Audits tidypool and other pools. They are outside the root workspace, in `crates/audit/pools`.

use anyhow::Result;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    let _target = sh.push_env("CARGO_TARGET_DIR", target.join("audit"));
    let _pools = sh.push_dir("crates/audit/pools");
    let program = match args {
        ["--lint"] => return lint(sh),
        [] | ["--write"] => "results",
        _ => "audited-pools",
    };
    Ok(cmd!(sh, "cargo run --quiet --release --locked --bin {program} -- {args...}").run()?)
}

fn lint(sh: &Shell) -> Result<()> {
    let older = sh.read_dir("older")?.into_iter().filter(|it| it.is_dir());
    for package in [PathBuf::from(".")].into_iter().chain(older) {
        let _package = sh.push_dir(package);
        cmd!(sh, "cargo fmt --check").run()?;
        cmd!(sh, "cargo clippy --locked --all-targets -- -D warnings").run()?;
    }
    Ok(())
}
