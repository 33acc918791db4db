//! Every check, cheapest first. It stops at the first that fails.

use crate::{audit, bench, conform, examples, faults, firmware, jar, jdk, package};
use crate::{soak, tla, tools, trace};
use anyhow::{Context, Result};
use std::path::Path;
use std::time::Instant;
use xshell::{Cmd, Shell, cmd};

pub fn run(sh: &Shell, target: &Path) -> Result<()> {
    // Better to learn of a missing tool now than after the long steps.
    for tool in [tools::RUSTFMT, tools::CLIPPY, tools::SHA256SUM, tools::JAVA, tools::JDK] {
        tool.require(sh)?;
    }
    jar::find(sh, target)?;
    // Nothing is built twice here.
    sh.set_var("CARGO_INCREMENTAL", "0");

    let cargo = |args: &str| cmd!(sh, "cargo").args(args.split_whitespace());
    let clippy = |args| cargo(&format!("clippy {args} -- -D warnings"));
    // Changing RUSTFLAGS rebuilds everything, so loom's builds are kept apart.
    let loom = |args| {
        cargo(args).env("RUSTFLAGS", "--cfg loom").env("CARGO_TARGET_DIR", target.join("loom"))
    };
    let run = |command: Cmd| Ok(command.run()?);
    let steps: &[(&str, &dyn Fn() -> Result<()>)] = &[
        ("format", &|| run(cargo("fmt --all --check"))),
        ("compile", &|| run(cargo("check"))),
        ("default build", &|| run(clippy(""))),
        ("without std", &|| run(clippy("--no-default-features"))),
        ("features without std", &|| {
            run(clippy("--no-default-features --features tracing,posix,conformance"))
        }),
        ("clippy", &|| run(clippy("--workspace --all-targets --all-features"))),
        ("clippy under loom", &|| run(loom("clippy --all-targets -- -D warnings"))),
        ("lints of the audit", &|| audit::run(sh, target, &["--lint"])),
        ("traceability", &|| trace::run(sh, false)),
        ("faults apply", &|| faults::apply_only(sh)),
        ("docs", &|| run(cargo("doc --no-deps --all-features").env("RUSTDOCFLAGS", "-D warnings"))),
        // Features only add, so these are built once. Every later step runs the default build.
        ("tests", &|| run(cargo("test --all-features"))),
        ("doctests", &|| run(cargo("test --doc --all-features"))),
        ("tests of the tools", &|| run(cargo("test --profile dev --workspace --exclude tidypool"))),
        ("examples", &|| examples::run(sh)),
        ("against Java", &|| jdk::run(sh, target, "100", "0")),
        ("bench smoke run", &|| bench(sh, &["--smoke"])),
        ("short soak", &|| soak::run(sh, target, &["--short"])),
        ("firmware", &|| firmware::run(sh, target, &[])),
        ("package", &|| package::run(sh)),
        ("loom", &|| run(loom("test"))),
        ("conformance", &|| conform::run(sh, target, None)),
        ("tla", &|| tla::run(sh, target, None)),
    ];

    let mut summary = String::new();
    let outcome = steps.iter().try_for_each(|(name, step)| {
        println!("\n== {name}");
        let start = Instant::now();
        let outcome = step();
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        summary += &format!("\n{name:<20} {:>6.1} s  {verdict}", start.elapsed().as_secs_f64());
        outcome.with_context(|| format!("the step `{name}` failed"))
    });
    println!("{summary}");
    outcome
}
