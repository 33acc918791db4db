//! Puts many random pools through their lives on real threads, and accounts for every task.
//!
//! A seed gives one lifetime: its `plan`, and the steps of each `submitter`. The `ledger` records
//! what became of each task, and `lifetime` compares that with what the pool says. It all runs in a
//! child process, so that the `supervisor` can name the seed of a hang or a crash too.

mod campaign;
mod events;
mod ledger;
mod lifetime;
mod memory;
mod operator;
mod panics;
mod plan;
mod scope;
mod setup;
mod submitter;
mod supervisor;
mod task;

use anyhow::{Context, Result, bail};
use campaign::Campaign;
use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo xtask soak [--short] [--from SEED]
       cargo xtask soak --replay SEED

  (nothing)      go on until 100,000 pools have lived and workers have run a billion tasks
  --short        a fiftieth of that
  --from SEED    start at this seed (0)
  --replay SEED  repeat one seed 2,000 times, since it does not fix the threads' schedule";

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        [supervisor::CHILD, ref args @ ..] => parse(args)?.run(),
        _ => parse(&args).and_then(|_| supervisor::run(&args)),
    }
}

fn parse(mut args: &[&str]) -> Result<Campaign> {
    let seed = |text: &str| text.parse().context("SEED must be a whole number");
    let mut campaign = Campaign::FULL;
    loop {
        args = match *args {
            [] => return Ok(campaign),
            ["--short", ref rest @ ..] => {
                (campaign.lifetimes, campaign.tasks) = Campaign::SHORT;
                rest
            }
            ["--from", text, ref rest @ ..] => {
                campaign.first_seed = seed(text)?;
                rest
            }
            ["--replay", text, ref rest @ ..] => {
                (campaign.first_seed, campaign.is_replay) = (seed(text)?, true);
                (campaign.lifetimes, campaign.tasks) = (Campaign::SHORT.0, 0);
                rest
            }
            // For `cargo xtask sanitize`.
            ["--sanitized", ref rest @ ..] => {
                campaign.is_sanitized = true;
                rest
            }
            _ => bail!("cannot understand `{}`\n\n{USAGE}", args.join(" ")),
        };
    }
}
