//! Runs the campaign in a child process, and names the seed at which that fails, crashes or hangs.

use crate::plan::Plan;
use anyhow::{Context, Result, anyhow};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

/// The child's first argument.
pub const CHILD: &str = "--child";

/// A lifetime takes milliseconds.
const PATIENCE_IN_SECONDS: u32 = 60;

/// Called by the child before each lifetime.
pub fn announce(seed: u64) {
    println!("seed {seed}");
}

pub fn run(args: &[&str]) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    // Otherwise each of glibc's arenas keeps the memory of the longest queue that it has held.
    command.env("MALLOC_ARENA_MAX", "1");
    let mut child = command.arg(CHILD).args(args).stdout(Stdio::piped()).spawn()?;
    let output = BufReader::new(child.stdout.take().context("the child has no output")?);
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));

    let mut seed = None;
    let failure = loop {
        match next_line(&lines) {
            Ok(line) => match line.strip_prefix("seed ") {
                Some(number) => seed = number.parse().ok(),
                None => {
                    seed = None;
                    println!("{line}");
                }
            },
            Err(RecvTimeoutError::Timeout) => {
                child.kill()?;
                child.wait()?;
                break anyhow!("it hung for {PATIENCE_IN_SECONDS} s");
            }
            Err(RecvTimeoutError::Disconnected) => match child.wait()? {
                status if status.success() => return Ok(()),
                status => break anyhow!("it ended with {status}"),
            },
        }
    };
    let Some(seed) = seed else {
        return Err(failure.context("the soak failed after its last pool"));
    };
    eprintln!("{:?}", Plan::new(seed));
    Err(failure.context(format!("seed {seed} failed (again: cargo xtask soak --replay {seed})")))
}

/// Waits a second at a time, so that a suspended machine does not use up the patience.
fn next_line(lines: &Receiver<String>) -> Result<String, RecvTimeoutError> {
    (0..PATIENCE_IN_SECONDS)
        .map(|_| lines.recv_timeout(Duration::from_secs(1)))
        .find(|line| *line != Err(RecvTimeoutError::Timeout))
        .unwrap_or(Err(RecvTimeoutError::Timeout))
}
