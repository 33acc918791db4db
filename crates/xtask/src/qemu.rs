//! Finding or fetching QEMU, and running a program on its RISC-V `virt` machine.

use anyhow::{Context, Result, ensure};
use std::env;
use std::path::Path;
use std::process::Command;
use xshell::{Shell, cmd};

/// Debian knows the package by this name too.
const QEMU: &str = "qemu-system-riscv32";
const TIME_LIMIT_SECONDS: &str = "120";

pub fn run(sh: &Shell, target: &Path, harts: &str, program: &Path) -> Result<()> {
    // Without `--foreground`, Ctrl-C would not reach QEMU.
    let limited = cmd!(sh, "timeout --foreground {TIME_LIMIT_SECONDS}");
    let qemu = if cmd!(sh, "{QEMU} --version").quiet().output().is_ok() {
        limited.arg(QEMU)
    } else {
        let root = target.join("qemu");
        unpack(sh, &root).context(format!(
            "install {QEMU} (Debian: apt-get install {QEMU}); fetching it with apt-get failed"
        ))?;
        let libraries = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let libraries = env::join_paths([root.join("usr").join(&libraries), root.join(libraries)])?;
        limited.arg(root.join("usr/bin").join(QEMU)).env("LD_LIBRARY_PATH", libraries)
    };
    // The program prints, and sets the exit code, by semihosting.
    let machine = "-M virt -bios none -nodefaults -display none -semihosting".split(' ');
    let mut qemu: Command = qemu.args(machine).args(["-smp", harts, "-kernel"]).arg(program).into();
    let status = qemu.status().context("install GNU coreutils, for timeout")?;
    ensure!(status.code() != Some(124), "the firmware did not end in {TIME_LIMIT_SECONDS} s");
    ensure!(status.success(), "the firmware failed ({status})");
    Ok(())
}

/// Unpacks Debian's packages. Installing them needs root, and can remove a newer `qemu-utils`.
fn unpack(sh: &Shell, root: &Path) -> Result<()> {
    // The mark is written last, so that an interrupted fetch is made again.
    let complete = root.join("complete");
    if complete.is_file() {
        return Ok(());
    }
    let plan = cmd!(sh, "apt-get install --simulate --no-install-recommends {QEMU}").read()?;
    let packages = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
    let downloads = sh.create_temp_dir()?;
    let _dir = sh.push_dir(downloads.path());
    cmd!(sh, "apt-get download {packages...}").output()?;
    sh.remove_path(root)?;
    sh.create_dir(root)?;
    for package in sh.read_dir(".")? {
        cmd!(sh, "dpkg -x {package} {root}").quiet().run()?;
    }
    Ok(sh.write_file(complete, "")?)
}
