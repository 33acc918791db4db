//! Building the loom models once, and running them one to a process, since a failure can abort.

use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::{Shell, cmd};

/// A watchdog, far beyond what any model takes.
const SECONDS: &str = "3600";

/// Filters that leave out the models which check the checker and the specification.
pub const OF_THE_CODE: [&str; 4] = ["--skip", "litmus::", "--skip", "conformance"];

pub struct Models(PathBuf);

pub struct Run {
    /// What the model said as it failed.
    pub failure: Option<String>,
    pub stderr: String,
}

impl Run {
    pub fn executions(&self) -> u64 {
        let counts = self.stderr.lines().filter_map(|line| line.split_once(" executions "));
        counts.filter_map(|(count, _)| count.trim().parse::<u64>().ok()).sum()
    }
}

impl Models {
    /// Changing RUSTFLAGS rebuilds everything, so this builds apart, in `target/loom`.
    pub fn build(sh: &Shell, target: &Path) -> Result<Self> {
        let build = cmd!(sh, "cargo test --test loom --no-run --color never")
            .env("RUSTFLAGS", "--cfg loom")
            .env("CARGO_TARGET_DIR", target.join("loom"));
        let said = build.ignore_status().read_stderr()?;
        let path = said.lines().find_map(|line| {
            line.trim().strip_prefix("Executable ")?.split_once(" (")?.1.strip_suffix(')')
        });
        let path = path.with_context(|| format!("the models do not build:\n{said}"))?;
        Ok(Self(sh.current_dir().join(path)))
    }

    /// `filters` are those of `cargo test`.
    pub fn list(&self, sh: &Shell, filters: &[&str]) -> Result<Vec<String>> {
        let binary = &self.0;
        let listing = cmd!(sh, "{binary} --list {filters...}").read()?;
        Ok(listing.lines().filter_map(|it| it.strip_suffix(": test")).map(String::from).collect())
    }

    /// A time-out, a crash or a search that is cut off is an error, and not the model's verdict.
    pub fn run(&self, model: &str, variables: &[(&str, &str)]) -> Result<Run> {
        let output = Command::new("timeout")
            .args(["--foreground", SECONDS])
            .arg(&self.0)
            .args(["--exact", "--nocapture", model])
            .env("RUST_BACKTRACE", "0")
            .envs(variables.iter().copied())
            .output()
            .context("install GNU coreutils, for timeout")?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() {
            let has_run = String::from_utf8_lossy(&output.stdout).contains(" 1 passed");
            ensure!(has_run, "there is no model `{model}`");
            return Ok(Run { failure: None, stderr });
        }
        ensure!(output.status.code() != Some(124), "{model} ran for {SECONDS} s without a verdict");
        match first_panic(&stderr).map(String::from) {
            Some(text) if !text.contains("maximum number of branches") => {
                Ok(Run { failure: Some(text), stderr })
            }
            _ => bail!("{model} ended without a verdict ({}):\n{stderr}", output.status),
        }
    }

    pub fn expect_pass(&self, model: &str, variables: &[(&str, &str)]) -> Result<Run> {
        let run = self.run(model, variables)?;
        ensure!(run.failure.is_none(), "{model} fails with nothing changed:\n{}", run.stderr);
        Ok(run)
    }
}

/// The first line of its message.
fn first_panic(stderr: &str) -> Option<&str> {
    let lines = stderr.lines().skip_while(|line| !line.contains(" panicked at "));
    lines.skip(1).find(|line| !line.is_empty())
}
