//! What passes between the audit and its subprocesses.

use crate::Finding;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::process;
use std::time::Duration;

/// The environment variable that holds a subprocess's [`Job`].
pub const JOB: &str = "TIDYPOOL_AUDIT_JOB";

/// Sets messages apart from what the pool and the test harness print.
const MARK: &str = "@tidypool-audit ";

/// One scenario on one pool.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub pool: String,
    pub adapter: String,
    pub scenario: String,
    /// Of the first trial. Each further trial has the next.
    pub seed: u64,
    pub trials: u64,
    pub patience: Duration,
    /// Print each event as it happens, so that the history outlives a crash.
    pub trace: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    TrialBegins { seed: u64 },
    TrialEnds,
    Found(Finding),
    Error(String),
    Done,
}

impl Message {
    pub fn send(&self) {
        let json = serde_json::to_string(self).expect("a message is plain data");
        // Nobody is left to hear of a failure: it means that the audit has ended.
        if io::stdout().write_all(format!("\n{MARK}{json}\n").as_bytes()).is_err() {
            process::exit(1);
        }
    }

    pub fn send_and_exit(&self) -> ! {
        self.send();
        process::exit(0)
    }

    /// `None` for a line that is not a message.
    pub fn parse(line: &str) -> Option<Self> {
        let message = serde_json::from_str(line.strip_prefix(MARK)?);
        Some(message.unwrap_or_else(|it| Self::Error(format!("a report was garbled: {it}"))))
    }
}

/// Ends the subprocess, and with it the audit, for a reason that is no fault of the pool.
pub fn give_up(reason: String) -> ! {
    Message::Error(reason).send_and_exit()
}
