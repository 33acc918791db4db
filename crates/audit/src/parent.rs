//! Runs one job in a copy of this program, and reads what comes of it.

use crate::wire::{JOB, Job, Message};
use crate::{Finding, Guarantee, Kind};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::{env, thread};

/// How many lines of a subprocess's own output are kept.
const TAIL: usize = 16;

#[derive(Default)]
pub struct Outcome {
    /// The trials that ran to their end.
    pub trials: u64,
    /// The first for each guarantee.
    pub findings: Vec<Finding>,
}

/// The arguments with which this program comes back to the calling `main` or test.
pub fn way_back() -> Result<Vec<OsString>, String> {
    // The test harness names a test's thread after the test.
    match thread::current().name() {
        Some("main") => Ok(env::args_os().skip(1).collect()),
        Some(test) => {
            Ok([test, "--exact", "--include-ignored", "--nocapture"].map(Into::into).into())
        }
        None => Err("run the audit on the thread of `main` or of a `#[test]`".into()),
    }
}

/// A crash counts against `at_stake`.
pub fn run(job: &Job, args: &[OsString], at_stake: Guarantee) -> Result<Outcome, String> {
    let mut heard = listen(job, args)?;
    if let Some((seed, status)) = heard.crash {
        // The history died with the process, so the trial is played again, aloud.
        let again = listen(&Job { seed, trials: 1, trace: true, ..job.clone() }, args)?;
        heard.outcome.findings.push(Finding {
            guarantee: at_stake,
            kind: Kind::Broken,
            scenario: job.scenario.clone(),
            seed,
            claim: format!("the process died with {status}"),
            history: if again.crash.is_some() { again.tail } else { heard.tail }.into(),
        });
    }
    Ok(heard.outcome)
}

struct Heard {
    outcome: Outcome,
    tail: VecDeque<String>,
    /// The seed of the trial in which it died, and how.
    crash: Option<(u64, ExitStatus)>,
}

fn listen(job: &Job, args: &[OsString]) -> Result<Heard, String> {
    let (mut child, lines) = start(job, args).map_err(|it| format!("no subprocess: {it}"))?;
    let (mut outcome, mut tail) = (Outcome::default(), VecDeque::new());
    let (mut seed, mut silences) = (None, 0);
    let ending = loop {
        let line = match lines.recv_timeout(job.patience) {
            Ok(line) => line,
            Err(RecvTimeoutError::Disconnected) => break None,
            // Its own watchdog should have spoken long ago.
            Err(RecvTimeoutError::Timeout) if silences == 100 => {
                break Some(Err("the subprocess stopped answering".to_owned()));
            }
            Err(RecvTimeoutError::Timeout) => {
                silences += 1;
                continue;
            }
        };
        match Message::parse(&line) {
            Some(Message::TrialBegins { seed: next }) => (seed, silences) = (Some(next), 0),
            Some(Message::TrialEnds) => outcome.trials += 1,
            Some(Message::Found(finding)) => {
                if outcome.findings.iter().all(|it| it.guarantee != finding.guarantee) {
                    outcome.findings.push(finding);
                }
            }
            Some(Message::Error(reason)) => break Some(Err(reason)),
            Some(Message::Done) => break Some(Ok(())),
            None if line.trim().is_empty() => {}
            None => {
                tail.push_back(line.replace(char::is_control, " "));
                tail.drain(..tail.len().saturating_sub(TAIL));
            }
        }
    };
    let killed = if ending.is_some() { child.kill() } else { Ok(()) };
    let status = killed.and_then(|()| child.wait()).map_err(|it| it.to_string())?;
    let crash = match (ending, seed) {
        (Some(ending), _) => ending.map(|()| None),
        (None, Some(seed)) => Ok(Some((seed, status))),
        (None, None) => Err(format!("the subprocess ended ({status}) before it reached the audit")),
    };
    let with_output = |reason| tail.iter().fold(reason, |all, line| format!("{all}\n  | {line}"));
    Ok(Heard { crash: crash.map_err(with_output)?, outcome, tail })
}

/// The subprocess, and the lines of both its outputs.
fn start(job: &Job, args: &[OsString]) -> io::Result<(Child, Receiver<String>)> {
    let (reader, writer) = io::pipe()?;
    let child = Command::new(env::current_exe()?)
        .args(args)
        .env(JOB, serde_json::to_string(job)?)
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    Ok((child, lines))
}
