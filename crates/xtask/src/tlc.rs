//! One run of TLC, and reading what it prints.

use anyhow::Result;
use std::path::Path;
use std::thread;
use xshell::{Shell, cmd};

pub struct Run {
    pub passed: bool,
    pub output: String,
}

impl Run {
    pub fn new(sh: &Shell, jar: &Path, spec: &Path, config: &Path, scratch: &Path) -> Result<Self> {
        // TLC 2.15 does not know `-workers auto`.
        let workers = thread::available_parallelism()?.to_string();
        sh.create_dir(scratch)?;
        // TLC unpacks its standard modules into `java.io.tmpdir`, where other runs could disturb them.
        let output = cmd!(sh, "java -XX:+UseParallelGC -Djava.io.tmpdir={scratch} -cp {jar}")
            // `-deadlock` allows a behaviour to end; liveness properties catch one that ends early.
            .args(["tlc2.TLC", "-deadlock", "-lncheck", "final", "-workers", &workers])
            // The number is minutes between reports. Only the one at the end is wanted.
            .args(["-coverage", "1000", "-metadir"])
            .args([&scratch.join("states"), Path::new("-config"), config, spec])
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
    /// One that only led to states already seen has fired.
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
