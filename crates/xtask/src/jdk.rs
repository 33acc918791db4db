//! Builds both halves of `crates/jdk` and runs it, after the program that strands a task in Java's pool.

use crate::tools;
use anyhow::Result;
use std::path::Path;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, target: &Path, count: &str, seed: &str) -> Result<()> {
    tools::JDK.require(sh)?;
    let (sources, classes) = (sh.read_dir("crates/jdk/java")?, target.join("jdk"));
    cmd!(sh, "javac --release 17 -Xlint:all -Werror -d {classes} {sources...}").quiet().run()?;
    cmd!(sh, "java -version").quiet().run()?;
    cmd!(sh, "java -cp {classes} Stranded").quiet().run()?;
    // The profile of the tests, which have usually built the library already.
    let run = cmd!(sh, "cargo run --quiet --profile test -p tidypool-jdk");
    Ok(run.arg("--").arg(classes).args([count, seed]).quiet().run()?)
}
