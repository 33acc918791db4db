//! Builds and runs the audits and the stand-alone programs.

use crate::notes::NOTES;
use crate::older::OLDER;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::Path;
use std::{env, thread};
use tidypool_audit::Report;
use xshell::{Shell, cmd};

pub struct Results {
    /// tidypool comes first.
    pub public: Report,
    /// The correct pool, and then the others in the order of `FAULTS`.
    pub planted: Report,
    /// In the order of `OLDER`.
    pub older: Vec<Report>,
    /// What each program printed if it saw its fault, or else its complaint.
    pub programs: BTreeMap<&'static str, Result<String, String>>,
}

pub fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn everything() -> Result<Results> {
    let (sh, this) = (Shell::new()?, env::current_exe()?);
    let built = this.parent().context("this program is in no directory")?;
    let target = built.parent().context("this program is not in cargo's target directory")?;
    let older = OLDER.iter().map(|it| package().join(it.directory()));
    for directory in [package().into()].into_iter().chain(older) {
        let _inside = sh.push_dir(directory);
        cmd!(sh, "cargo build --quiet --release --locked --bins --examples --target-dir {target}")
            .quiet()
            .run()?;
    }

    println!("auditing");
    let audits = [("audited-pools".into(), &[][..]), ("planted".into(), &[])].into_iter();
    let audits: Vec<_> = audits.chain(OLDER.iter().map(|it| (it.binary(), it.options))).collect();
    let reports = at_once(&audits, |(name, options)| {
        audit(&built.join(name), options).with_context(|| name.clone())
    });
    let mut reports = reports.into_iter().collect::<Result<Vec<_>>>()?;

    println!("running the stand-alone programs\n");
    let names = NOTES.iter().map(|it| it.program).chain(OLDER.iter().map(|it| it.program));
    let programs = at_once(&names.collect::<Vec<_>>(), |&name| {
        Ok((name, confirm(&built.join("examples").join(name))?))
    });
    let programs = programs.into_iter().collect::<Result<_>>()?;
    Ok(Results { public: reports.remove(0), planted: reports.remove(0), older: reports, programs })
}

/// Most of them mostly sleep.
fn at_once<T: Sync, R: Send>(items: &[T], action: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|it| scope.spawn(|| action(it))).collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

fn audit(program: &Path, options: &[&str]) -> Result<Report> {
    let sh = Shell::new()?;
    let output = cmd!(sh, "{program} --format json {options...}").ignore_status().output()?;
    // 1 means that something was found.
    ensure!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn confirm(program: &Path) -> Result<Result<String, String>> {
    let sh = Shell::new()?;
    // A program that meets some other fault may hang.
    let command = cmd!(sh, "timeout 60 {program}").env("RUST_BACKTRACE", "0");
    let output = command.ignore_status().output()?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().replace('\n', " ");
    Ok(match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(format!("{}: {}", output.status, text(&output.stderr))),
    })
}
