//! Older releases, each with a fault that the pool's changelog admits.

use crate::notes::Sign;
use tidypool_audit::Guarantee::*;

pub struct Release {
    pub pool: &'static str,
    pub version: &'static str,
    /// The release whose changelog entry is quoted.
    pub fixed_in: &'static str,
    pub changelog: &'static str,
    /// Options for its audit.
    pub options: &'static [&'static str],
    pub sign: Sign,
    pub program: &'static str,
}

impl Release {
    /// Each has a workspace, since one lock file cannot hold two compatible versions of a crate.
    pub fn directory(&self) -> String {
        format!("older/{}-{}", self.pool, self.version)
    }

    pub fn binary(&self) -> String {
        format!("audited-{}-{}", self.pool, self.version.replace('.', "-"))
    }
}

pub const OLDER: &[Release] = &[
    Release {
        pool: "tokio",
        version: "1.52.0",
        fixed_in: "1.52.1",
        changelog: "a regression that causes `spawn_blocking` to hang",
        options: &[],
        sign: Sign(&[G5], &["burst"]),
        program: "tokio_burst",
    },
    Release {
        pool: "tokio",
        version: "1.53.1",
        fixed_in: "1.53.2",
        changelog: "drop blocking pool mutex before shutting down rejected task",
        options: &[],
        sign: Sign(&[G14], &["destructor-when-stopped"]),
        program: "tokio_destructor",
    },
    Release {
        pool: "rusty_pool",
        version: "0.4.2",
        fixed_in: "0.4.3",
        changelog: "recheck whether the pool has become idle after acquiring the lock",
        options: &["--only", "wait-idle-race", "--trials", "10000"],
        sign: Sign(&[G5], &["wait-idle-race"]),
        program: "rusty_join_hangs",
    },
    Release {
        pool: "rusty_pool",
        version: "0.3.1",
        fixed_in: "0.3.2",
        changelog: "Add proper handling for panicking threads",
        options: &[],
        sign: Sign(&[G5], &["panics"]),
        program: "rusty_panic",
    },
];
