//! One run of TLC, and reading what it prints.

use anyhow::{Context, Result};
use std::path::Path;
use xshell::{Shell, cmd};

/// Makes TLC report its actions. The number is minutes between reports; only the last is wanted.
pub const COVERAGE: &[&str] = &["-coverage", "1000"];

pub struct Setup<'a> {
    pub jar: &'a Path,
    /// `tla/`, or a copy of it. TLC runs there, so every other path should be absolute.
    pub dir: &'a Path,
    /// `<Module>-<name>`, for `configs/<Module>-<name>.cfg` and `<Module>.tla`.
    pub name: &'a str,
    /// A directory for this run alone, which is removed afterwards.
    pub scratch: &'a Path,
    pub workers: usize,
    /// Below about 30,000 states, the JVM's optimising compiler costs more than it saves.
    pub is_short: bool,
    /// Further arguments for TLC.
    pub args: &'a [&'a str],
}

/// The module that a configuration is for.
pub fn module(name: &str) -> Result<&str> {
    Ok(name.split_once('-').context("its name must be <Module>-<name>.cfg")?.0)
}

pub struct Run {
    pub passed: bool,
    pub output: String,
}

impl Run {
    pub fn new(sh: &Shell, setup: Setup<'_>) -> Result<Self> {
        let Setup { jar, dir, name, scratch, workers, is_short, args } = setup;
        let (module, workers) = (module(name)?, workers.to_string());
        sh.create_dir(scratch)?;
        let _in_dir = sh.push_dir(dir);
        // Nearly all that TLC allocates dies at once. A small nursery spares the page faults.
        let output = cmd!(sh, "java -XX:+UseParallelGC -XX:ParallelGCThreads={workers} -Xmn64m")
            .args(is_short.then_some("-XX:TieredStopAtLevel=1"))
            // TLC unpacks its standard modules here, where no other run can disturb them.
            .arg(format!("-Djava.io.tmpdir={}", scratch.display()))
            .args([Path::new("-cp"), jar, Path::new("tlc2.TLC")])
            // `-deadlock` allows a behaviour to end; liveness properties catch one that ends early.
            .args(["-deadlock", "-lncheck", "final", "-workers", &workers])
            .args([Path::new("-metadir"), &scratch.join("states")])
            .args(args)
            .args(["-config", &format!("configs/{name}.cfg"), module])
            .quiet()
            .ignore_status()
            .output()?;
        sh.remove_path(scratch)?;

        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let passed = output.status.success() && text.contains("No error has been found");
        Ok(Self { passed, output: text })
    }

    /// From the summary: `14824 states generated, 4948 distinct states found, ...`.
    pub fn distinct_states(&self) -> Option<u64> {
        let (before, _) = self.output.rsplit_once(" distinct states found")?;
        before.rsplit(' ').next()?.parse().ok()
    }

    /// Each action, and whether it fired, from `<Name line 4, ... of module M>: distinct:generated`.
    /// One that only led to states already seen has fired. Needs [`COVERAGE`].
    pub fn actions(&self) -> impl Iterator<Item = (&str, bool)> {
        self.output.lines().filter_map(|line| {
            let (label, counts) = line.strip_prefix('<')?.split_once(">: ")?;
            let generated: u64 = counts.split_once(':')?.1.parse().ok()?;
            Some((label.split(' ').next()?, generated > 0))
        })
    }

    /// The output without its coverage report, which would bury an error trace.
    pub fn diagnosis(&self) -> &str {
        self.output.split_once("The coverage statistics").map_or(&self.output, |(before, _)| before)
    }
}

#[test]
fn reads_states_and_actions() {
    let output = "\
Progress(40) at 12:00:00: 4,261 states generated, 1,888 distinct states found, 9 states left on queue.
<Claim line 96, col 1 to line 96, col 8 of module Queue (98 5 100 77)>: 66:596
  line 49, col 8 to line 49, col 26 of module Queue: 10492:3
<ReportFull line 60, col 1 to line 60, col 13 of module Queue>: 0:150
<Peek line 135, col 1 to line 135, col 7 of module Queue>: 0:0
<FullIsFull line 170, col 1 to line 170, col 10 of module Queue>
14824 states generated, 4948 distinct states found, 0 states left on queue.";
    let run = Run { passed: true, output: output.into() };
    assert_eq!(run.distinct_states(), Some(4948));
    let actions: Vec<_> = run.actions().collect();
    assert_eq!(actions, [("Claim", true), ("ReportFull", true), ("Peek", false)]);
}
