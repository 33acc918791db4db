//! Runs cargo-mutants on the protocol and the queues: under the tests, and what they miss under loom.

use crate::reasons::{Numbering, Reasons};
use crate::{models, tools};
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use xshell::{Shell, cmd};

const REASONS: &str = "faults/mutants-explained.txt";

struct Stage {
    name: &'static str,
    targets: &'static [&'static str],
    variables: &'static [(&'static str, &'static str)],
}

/// Nearly all the time goes on building, so nothing is optimised.
const TESTS: Stage = Stage {
    name: "tests",
    targets: &["--test=pool"],
    variables: &[("CARGO_PROFILE_TEST_OPT_LEVEL", "0"), ("PROPTEST_CASES", "64")],
};
const PARTS: Stage = Stage { name: "parts", targets: &["--lib", "--test=allocation"], ..TESTS };
const LOOM: Stage =
    Stage { name: "loom", targets: &["--test=loom"], variables: &[("RUSTFLAGS", "--cfg loom")] };

/// What became of each mutant, by its line in cargo-mutants' list.
type Verdicts = BTreeMap<String, String>;
const ENDS: [&str; 3] = ["caught", "timeout", "unviable"];

/// `--again` keeps the last run's catches, which stand for as long as checks have only been added.
/// It tries the time-outs again, since a busy machine can cause one.
pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    let (is_again, shard) = match args {
        ["--again", shard @ ..] => (true, shard),
        shard => (false, shard),
    };
    let shard = match shard {
        [] => "0/1",
        [shard] => shard,
        _ => bail!("usage: cargo xtask mutants [--again] [K/N]"),
    };
    tools::MUTANTS.require(sh)?;
    let (names, mut reasons) = (list(sh)?, Reasons::read(sh, REASONS)?);
    let chosen = cmd!(sh, "cargo mutants --list --colors never --shard {shard}").read()?;
    let chosen: BTreeSet<_> = chosen.lines().collect();
    let record = &target.join("mutants/verdicts.txt");
    let earlier = if is_again { sh.read_file(record)? } else { String::new() };
    let earlier = earlier.lines().filter_map(|line| line.split_once('\t'));
    let earlier = earlier.filter(|(it, end)| chosen.contains(it) && !end.starts_with("timeout"));
    let mut verdicts: Verdicts = earlier.map(|(mutant, end)| (mutant.into(), end.into())).collect();

    for stage in [TESTS, PARTS, LOOM] {
        // A survivor takes minutes under loom, so one that has its reason is not tried there.
        let is_spared = |mutant| stage.name == LOOM.name && reasons.names.contains(&names[mutant]);
        let mut open = chosen.clone();
        open.retain(|&mutant| !verdicts.contains_key(mutant) && !is_spared(mutant));
        println!("\n== {} mutants under {}", open.len(), stage.name);
        if !open.is_empty() {
            let others = names.keys().filter(|mutant| !open.contains(mutant.as_str()));
            verdicts.extend(stage.run(sh, &target.join("mutants").join(stage.name), others)?);
            let lines = verdicts.iter().map(|(mutant, end)| format!("{mutant}\t{end}\n"));
            sh.write_file(record, lines.collect::<String>())?;
        }
    }

    let survivors = chosen.iter().filter(|&&mutant| !verdicts.contains_key(mutant));
    let survivors: BTreeSet<_> = survivors.map(|&mutant| names[mutant].clone()).collect();
    report(&verdicts, survivors.len());
    for (_, name) in names.iter().filter(|(mutant, _)| !chosen.contains(mutant.as_str())) {
        reasons.names.remove(name);
    }
    reasons.account_for(survivors)
}

/// Each mutant's line, and its name in the file of reasons.
fn list(sh: &Shell) -> Result<BTreeMap<String, String>> {
    let mut numbering = Numbering::default();
    let listing = cmd!(sh, "cargo mutants --list --colors never").read()?;
    let name = |line: &str| {
        let [file, _, _, change] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
        Some((line.into(), numbering.distinct(format!("{file}:{change}"))))
    };
    listing.lines().map(name).collect::<Option<_>>().context("cannot read cargo-mutants' list")
}

fn report(verdicts: &Verdicts, survivors: usize) {
    let mut counts = BTreeMap::<&str, usize>::new();
    verdicts.values().for_each(|end| *counts.entry(end).or_default() += 1);
    counts.iter().for_each(|(end, count)| println!("{count:>5} {end}"));
    let caught = verdicts.values().filter(|end| !end.starts_with("unviable")).count();
    let percent = 100.0 * caught as f64 / (caught + survivors) as f64;
    println!("{survivors:>5} survived\n{percent:.1}% of the viable mutants were caught");
}

impl Stage {
    /// Tries every mutant but `others`.
    fn run<'a>(
        &self,
        sh: &Shell,
        dir: &Path,
        others: impl Iterator<Item = &'a String>,
    ) -> Result<Verdicts> {
        let list = |end: &str| dir.join(format!("mutants.out/{end}.txt"));
        sh.remove_path(dir)?;
        // `--iterate` leaves out what is listed here.
        sh.write_file(list("caught"), others.map(|it| format!("{it}\n")).collect::<String>())?;
        let jobs = std::thread::available_parallelism()?.to_string();
        let command = cmd!(sh, "cargo mutants --iterate -o {dir} -j {jobs}")
            // A mutant that takes five times as long as the unchanged code has hung.
            .args(["--timeout-multiplier", "5", "--minimum-test-timeout", "15"])
            .args(self.targets.iter().map(|target| format!("--cargo-arg={target}")))
            .args(["--", "--", "-Zunstable-options", "--fail-fast", "--test-threads=1"])
            .args(models::OF_THE_CODE)
            // These use real threads, on which a hang is slow to show.
            .args(["--skip", "bad_input::"])
            .envs([("RUSTC_BOOTSTRAP", "1"), ("RUST_BACKTRACE", "0")])
            .envs([("CARGO_PROFILE_TEST_DEBUG", "false"), ("PROPTEST_MAX_SHRINK_ITERS", "0")])
            .env("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1")
            .envs(self.variables.iter().copied())
            // Each job builds in its own copy of the tree.
            .env_remove("CARGO_TARGET_DIR");
        let status = std::process::Command::from(command).status()?;
        // 2 and 3 mean that some were missed, or timed out.
        ensure!(matches!(status.code(), Some(0 | 2 | 3)), "cargo-mutants failed ({status})");

        let mut verdicts = Verdicts::new();
        for end in ENDS {
            let verdict = |mutant: &str| (mutant.into(), format!("{end} under {}", self.name));
            verdicts.extend(sh.read_file(list(end))?.lines().map(verdict));
        }
        Ok(verdicts)
    }
}
