//! Uses the library as a stranger would, from a crate outside the checkout.

use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const PROGRAM: &str = r#"
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pool = tidypool::Pool::fixed(2)?;
    println!("{}", pool.submit(|| 6 * 7)?.join()?);
    Ok(())
}
"#;

pub fn run(sh: &Shell) -> Result<()> {
    let temp = sh.create_temp_dir()?;
    let temp = temp.path();
    // Nothing built in the checkout may stand in for what the package lacks.
    let _target = sh.push_env("CARGO_TARGET_DIR", temp.join("target"));

    let unpacked = unpack(sh, temp)?;
    use_from(sh, &temp.join("from-package"), "--path", unpacked.as_ref())?;
    // This sees the last commit, where the package sees the work tree.
    let url = format!("file://{}", sh.current_dir().display());
    use_from(sh, &temp.join("from-git"), "--git", url.as_ref())
}

fn unpack(sh: &Shell, temp: &Path) -> Result<PathBuf> {
    cmd!(sh, "cargo package -p tidypool --allow-dirty --no-verify").run()?;
    let mut files = sh.read_dir(temp.join("target/package"))?.into_iter();
    let archive = files.find(|file| file.extension() == Some("crate".as_ref()));
    let archive = archive.context("cargo package made no .crate file")?;
    let unpacked = sh.create_dir(temp.join("unpacked"))?;
    cmd!(sh, "tar -xzf {archive} -C {unpacked} --strip-components 1").run()?;
    Ok(unpacked)
}

fn use_from(sh: &Shell, dir: &Path, kind: &str, source: &OsStr) -> Result<()> {
    let _dir = sh.push_dir(sh.create_dir(dir)?);
    cmd!(sh, "cargo init --quiet --vcs none").run()?;
    cmd!(sh, "cargo add --quiet tidypool {kind} {source}").run()?;
    sh.write_file("src/main.rs", PROGRAM)?;
    let answer = cmd!(sh, "cargo run --quiet").read()?;
    ensure!(answer == "42", "with {kind}, the pool answered `{answer}` instead of 42");
    println!("a pool runs from {}", source.to_string_lossy());
    Ok(())
}
