//! Branch coverage of the protocol and the queues, by the tests and the loom models together.

use crate::reasons::{Numbering, Reasons};
use crate::{models, source, tools};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use xshell::{Shell, cmd};

const REASONS: &str = "faults/branches-explained.txt";

/// By file, first line and column, and last line and column: was it true, and was it false?
type Conditions = BTreeMap<(String, [usize; 4]), [bool; 2]>;

pub fn run(sh: &Shell, target: &Path) -> Result<()> {
    tools::LLVM_COV.require(sh)?;
    let mut files = source::files(sh, &["src/protocol/*.rs", "src/queue/*.rs"])?;
    files.retain(|file| file != "src/protocol/views.rs");

    let mut conditions = Conditions::new();
    // Threads that share the counters slow each other more than they gain.
    let loom = [&["--test", "loom", "--", "--test-threads=1"][..], &models::OF_THE_CODE].concat();
    for (name, flags, args) in
        [("tests", "", &["--all-features"][..]), ("loom", "--cfg loom", &loom)]
    {
        let dir = sh.create_dir(target.join("coverage").join(name))?;
        let report = dir.join("report.json");
        cmd!(
            sh,
            "cargo llvm-cov --branch --json --skip-functions --output-path {report} {args...}"
        )
        .envs([("RUSTC_BOOTSTRAP", "1"), ("RUSTFLAGS", flags)])
        .env("CARGO_PROFILE_TEST_DEBUG", "false")
        .env("CARGO_TARGET_DIR", dir)
        .run()?;
        let report = serde_json::from_str(&sh.read_file(report)?)?;
        merge(&report, &files, &mut conditions).context("cannot read llvm-cov's report")?;
    }
    ensure!(!conditions.is_empty(), "llvm-cov reported no branches");

    let (mut numbering, mut untaken) = (Numbering::default(), BTreeSet::new());
    for ((file, span), taken) in &conditions {
        let name = numbering.distinct(format!("{file} {}", describe(&sh.read_file(file)?, *span)));
        let ways = ["true", "false"].iter().zip(taken).filter(|(_, taken)| !**taken);
        untaken.extend(ways.map(|(way, _)| format!("{name} is never {way}")));
    }
    let all = 2 * conditions.len();
    println!("{} of {all} branches were taken", all - untaken.len());
    Reasons::read(sh, REASONS)?.account_for(untaken)
}

/// A generic function is reported once for each instance.
fn merge(report: &Value, files: &[String], conditions: &mut Conditions) -> Option<()> {
    for entry in report["data"][0]["files"].as_array()? {
        let path = Path::new(entry["filename"].as_str()?);
        let Some(file) = files.iter().find(|file| path.ends_with(file)) else { continue };
        for branch in entry["branches"].as_array()? {
            let field = |n: usize| branch[n].as_u64().map(|it| it as usize);
            let span = [field(0)?, field(1)?, field(2)?, field(3)?];
            let [was_true, was_false] = conditions.entry((file.clone(), span)).or_default();
            *was_true |= field(4)? > 0;
            *was_false |= field(5)? > 0;
        }
    }
    Some(())
}

/// The condition's function, and its text as far as the end of its first line.
fn describe(text: &str, [line, column, last_line, end]: [usize; 4]) -> String {
    let lines: Vec<_> = text.lines().take(line).collect();
    let code = lines[line - 1];
    let code = &code[column - 1..if last_line == line { end - 1 } else { code.len() }];
    format!("{} `{code}`", source::last_declared(&lines).unwrap_or_default())
}
