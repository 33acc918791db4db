//! The project's chores. To add one, write a module, and give it a line in `USAGE` and in `run`.

mod audit;
mod check;
mod conform;
mod coverage;
mod deep;
mod examples;
mod faults;
mod firmware;
mod jar;
mod jdk;
mod lanes;
mod models;
mod mutants;
mod orderings;
mod package;
mod qemu;
mod reasons;
mod rust_src;
mod sanitize;
mod soak;
mod source;
mod tla;
mod tlc;
mod tools;
mod trace;

use anyhow::{Context, Result, bail};
use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use xshell::{Shell, cmd};

const USAGE: &str = "\
usage: cargo xtask <command>

  check               run every check, cheapest first
  tla [filter]        run TLC on the configurations in tla/configs whose names contain the filter
  conform [model]     check that loom's executions of the code are behaviours of tla/Pool.tla
  jdk [COUNT] [SEED]  compare with Java's pool on COUNT scripts (1000), from SEED (0) up
  firmware            run a pool with no std, on QEMU and on Linux, linked with no panic path
  soak [args]         account for a billion tasks in random pools; --short makes it quick
  sanitize [args]     run the tests and a short soak under the address and thread sanitizers
  audit [args]        try tidypool and other pools against the guarantees
  trace [--write]     check, or write, docs/traceability.md
  orderings [filter]  weaken each ordering, and look for a loom model that fails; --quick tries
                      only the one that failed last time
  faults [filter]     plant each fault in faults/ and see it caught; --apply-only runs no check
  mutants [K/N]       mutate the protocol and the queues, or shard K (from 0) of N; --again keeps
                      the last run's catches
  coverage            find the branches of the protocol and the queues that nothing takes
  deep [filter]       run the whole-pool models with 3 preemptions, and TLC on larger pools
  examples            run the examples
  package             use the packaged crate, and the git repository, from a crate elsewhere
  bench [args]        run the benchmarks; --smoke makes it quick";

fn main() -> ExitCode {
    // Returning the error would bury it under a backtrace wherever RUST_BACKTRACE is set.
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let sh = &Shell::new()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace")?;
    // Made absolute, so that it means the same wherever a command runs.
    let target = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from);
    let target = &sh.current_dir().join(target);
    sh.set_var("CARGO_TARGET_DIR", target);
    sh.change_dir(root);

    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        ["check"] => check::run(sh, target),
        ["tla"] => tla::run(sh, target, None),
        ["tla", filter] => tla::run(sh, target, Some(filter)),
        ["conform"] => conform::run(sh, target, None),
        ["conform", filter] => conform::run(sh, target, Some(filter)),
        ["jdk"] => jdk::run(sh, target, "1000", "0"),
        ["jdk", count] => jdk::run(sh, target, count, "0"),
        ["jdk", count, seed] => jdk::run(sh, target, count, seed),
        ["trace"] => trace::run(sh, false),
        ["trace", "--write"] => trace::run(sh, true),
        ["orderings", ref args @ ..] => orderings::run(sh, target, args),
        ["faults", "--apply-only"] => faults::apply_only(sh),
        ["faults"] => faults::run(sh, target, ""),
        ["faults", filter] => faults::run(sh, target, filter),
        ["mutants", ref args @ ..] => mutants::run(sh, target, args),
        ["coverage"] => coverage::run(sh, target),
        ["deep", ref filters @ ..] => deep::run(sh, target, filters),
        ["examples"] => examples::run(sh),
        ["package"] => package::run(sh),
        ["firmware", ref args @ ..] => firmware::run(sh, target, args),
        ["soak", ref args @ ..] => soak::run(sh, target, args),
        ["sanitize", ref args @ ..] => sanitize::run(sh, target, args),
        ["audit", ref args @ ..] => audit::run(sh, target, args),
        ["bench", ref args @ ..] => bench(sh, args),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("cannot understand `{}`\n\n{USAGE}", args.join(" ")),
    }
}

fn bench(sh: &Shell, args: &[&str]) -> Result<()> {
    Ok(cmd!(sh, "cargo run --release -p tidypool-bench -- {args...}").run()?)
}
