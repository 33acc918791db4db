//! `Audit::main`. This program runs itself as an audit, and reads what that prints.

use std::env;
use std::process::{Command, ExitCode};
use tidypool_audit::{Adapter, Audit, Guarantee, Report, Setup, Task, Verdict};

const AS_AUDIT: &str = "RUN_AS_AUDIT";
const GREEDY: &str = "greedy | <b>";

/// Has one worker too many if it is named `GREEDY`.
struct Pool(threadpool::ThreadPool);

impl Adapter for Pool {
    fn build(setup: &Setup) -> Option<Self> {
        Some(Self(threadpool::ThreadPool::new(setup.max_size + usize::from(setup.name == GREEDY))))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.execute(|| task.run());
        true
    }
}

/// Both outputs, after checking the exit code.
fn audit(args: &[&str], code: i32) -> String {
    let mut command = Command::new(env::current_exe().unwrap());
    let output =
        command.env(AS_AUDIT, "1").args(["--only", "backlog"]).args(args).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{args:?}: {text}");
    text
}

fn main() -> ExitCode {
    if env::var_os(AS_AUDIT).is_some() {
        return Audit::new().pool::<Pool>("fair").pool::<Pool>(GREEDY).main();
    }
    let cases: [(&[&str], _, _); 13] = [
        (&["--pool", "fair", "--trials", "60"], 0, "no violation in 3 trials"),
        (&["--seed", "7"], 1, "G4 broken in scenario backlog, seed 7:"),
        (&["--format", "markdown"], 1, r"| fair | greedy \| \<b\> |"),
        (&["--format", "markdown"], 1, "| G4 Limits hold | none in 10 | **broken** |"),
        (&["--help"], 0, "--format"),
        (&["--format", "xml"], 2, r#"--format cannot be "xml""#),
        (&["--fast"], 2, r#"unknown option "--fast""#),
        (&["--list"], 0, "last-worker-expires"),
        (&["--tolerate=G4", "--tolerate", "G13"], 0, "to try again: --only backlog --seed 0\n"),
        (&["--pool", "other"], 2, r#"no pool is named "other""#),
        (&["--only", "G17"], 2, "neither G1 to G16 nor one of the scenarios"),
        (&["--trials", "0"], 2, "1 at least"),
        (&["--patience", "0"], 2, "1 s at least"),
    ];
    for (args, code, expected) in cases {
        let text = audit(args, code);
        assert!(text.contains(expected), "{args:?}: {text}");
    }
    let report: Report = serde_json::from_str(&audit(&["--format", "json"], 1)).unwrap();
    assert_eq!(report.pools[1].verdicts[&Guarantee::G4], Verdict::Broken);
    ExitCode::SUCCESS
}
