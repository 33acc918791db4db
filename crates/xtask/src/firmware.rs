use crate::rust_src;
use anyhow::{Result, bail};
use std::path::Path;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, target: &Path, _args: &[&str]) -> Result<()> {
    cmd!(sh, "cargo build --no-default-features --target thumbv7em-none-eabihf")
        .arg("-Zbuild-std=core,alloc")
        .envs(rust_src::environment(sh, target)?)
        .run()?;
    bail!("the rest of `firmware` is not written yet")
}
