//! Runs every example. One that needs arguments gets an arm in `run`.

use crate::tools;
use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    let mut paths = sh.read_dir("examples")?;
    paths.retain(|path| path.extension() == Some("rs".as_ref()) || path.join("main.rs").exists());
    for name in paths.iter().filter_map(|path| path.file_stem()?.to_str()) {
        match name {
            "checksum" => checksum(sh)?,
            _ => cmd!(sh, "cargo run --quiet --example {name}").run()?,
        }
    }
    Ok(())
}

/// `tests/checksum.rs` has the hard cases. This holds the README's command against the real tool.
fn checksum(sh: &Shell) -> Result<()> {
    tools::SHA256SUM.require(sh)?;
    // First, so that no build comes between the two readings of the files.
    let ours = cmd!(sh, "cargo run --quiet --release --example checksum -- src").read()?;
    let files = cmd!(sh, "find src -type f").read()?;
    let mut files: Vec<_> = files.lines().collect();
    files.sort();
    let theirs = cmd!(sh, "sha256sum {files...}").read()?;
    ensure!(ours == theirs, "checksum printed\n{ours}\nbut sha256sum printed\n{theirs}");
    println!("checksum agrees with sha256sum on {} files", ours.lines().count());
    Ok(())
}
