//! Plays generated scripts on Java's pool and on tidypool, and compares them after every step.
//! `docs/java.md` has the method, and `java/Exceptions.java` the cases where they must differ.

mod generate;
mod java;
mod player;
mod script;
mod tally;
mod task;
mod trace;
mod watch;

use anyhow::{Context, Result, bail};
use std::num::NonZeroU64;
use std::process::ExitCode;
use trace::Trace;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [classes, count, first_seed] = &args[..] else { bail!("run this as `cargo xtask jdk`") };
    let count: NonZeroU64 = count.parse().context("COUNT must be a whole number above 0")?;
    let first_seed: u64 = first_seed.parse().context("SEED must be a whole number")?;

    let mut java = java::Java::start(classes)?;
    let (scripts, lines) = player::start();
    let mut tally = tally::Tally::default();
    for seed in (0..count.get()).map(|index| first_seed.wrapping_add(index)) {
        let script = generate::script(seed);
        java.play(&script)?;
        scripts.send(script.clone())?;
        let theirs = Trace::read(&java.lines, script.len());
        let ours = Trace::read(&lines, script.len());
        trace::compare(&script, &theirs, &ours)
            .with_context(|| format!("seed {seed} (again: cargo xtask jdk 1 {seed})"))?;
        tally.add(&script, &theirs);
    }
    println!("{tally}");
    Ok(())
}
