//! Runs `crates/firmware` under QEMU, and shows by linking that the pool cannot panic.

mod links;

use crate::{qemu, rust_src, tools};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xshell::{Cmd, Shell, cmd};

const RISCV: &str = "riscv32imac-unknown-none-elf";
const ARM: &str = "thumbv7em-none-eabihf";
/// As in the firmware's `board.rs`.
const HARTS: &str = "4";

pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    ensure!(args.is_empty(), "`firmware` takes no arguments");
    tools::RUSTFMT.require(sh)?;
    tools::CLIPPY.require(sh)?;
    let cross = Cross {
        sh,
        root: sh.current_dir(),
        output: target.join("firmware"),
        environment: rust_src::environment(sh, target)?,
    };

    // It is a workspace of its own, which the root's checks do not see.
    let format = cmd!(sh, "cargo fmt --check --manifest-path crates/firmware/Cargo.toml");
    format.args(["-p", "tidypool-firmware", "-p", "tidypool-links"]).quiet().run()?;
    cross.cargo("clippy", &[RISCV]).args(["--workspace", "--", "-D", "warnings"]).run()?;

    links::run(&cross)?;

    if cfg!(target_os = "linux") {
        println!("running a pool on posix without std");
        posix_without_std(&cross)?;
    }

    println!("running the firmware");
    cross.cargo("build", &[RISCV]).run()?;
    qemu::run(sh, target, HARTS, &cross.program(RISCV, "tidypool-firmware"))
}

fn posix_without_std(cross: &Cross<'_>) -> Result<()> {
    let (sh, manifest) = (cross.sh, "tests/posix_without_std/Cargo.toml");
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    cmd!(sh, "cargo fmt --check --manifest-path {manifest}").quiet().run()?;
    cross.cargo_in(manifest, "clippy", &[&host]).args(["--", "-D", "warnings"]).run()?;
    Ok(cross.cargo_in(manifest, "run", &[&host]).run()?)
}

/// Builds for bare metal. The standard library is always built from its source, which serves every
/// target and gives the same sizes on every machine.
#[derive(Clone)]
struct Cross<'a> {
    sh: &'a Shell,
    /// The checkout, or a copy of it.
    root: PathBuf,
    output: PathBuf,
    environment: [(&'static str, OsString); 2],
}

impl<'a> Cross<'a> {
    fn cargo(&self, verb: &str, triples: &[&str]) -> Cmd<'a> {
        self.cargo_in("crates/firmware/Cargo.toml", verb, triples)
    }

    fn cargo_in(&self, manifest: &str, verb: &str, triples: &[&str]) -> Cmd<'a> {
        let manifest = self.root.join(manifest);
        cmd!(self.sh, "cargo {verb} --quiet --release --manifest-path {manifest}")
            .arg("-Zbuild-std=core,alloc")
            .args(triples.iter().flat_map(|triple| ["--target", triple]))
            .envs(self.environment.clone())
            .env("CARGO_TARGET_DIR", &self.output)
            // Flags that suit the host, such as its CPU or linker, would not suit these targets.
            .env("RUSTFLAGS", "")
            .quiet()
    }

    fn program(&self, triple: &str, name: &str) -> PathBuf {
        self.output.join(triple).join("release").join(name)
    }
}
