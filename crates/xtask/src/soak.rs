use anyhow::{Result, bail};
use std::path::Path;
use xshell::Shell;

pub fn run(_: &Shell, _target: &Path, _args: &[&str]) -> Result<()> {
    bail!("`soak` is not written yet")
}
