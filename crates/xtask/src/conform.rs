//! The code against the specification. Loom records the traces of `loom-tests/conformance.rs`, TLC
//! dumps the state graph of each one's configuration, and `crates/conform` walks one through the other.

use crate::lanes::side_by_side;
use crate::{jar, tlc, tools};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::path::Path;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, target: &Path, filter: Option<&str>) -> Result<()> {
    tools::JAVA.require(sh)?;
    let (jar, dir) = (&jar::find(sh, target)?, &target.join("conform"));
    sh.remove_path(dir)?;
    let configs = sh.create_dir(dir.join("configs"))?;
    for module in sh.read_dir("tla")?.iter().filter(|it| it.is_file()) {
        sh.copy_file(module, dir)?;
    }

    let tests = format!("conformance::{}", filter.unwrap_or(""));
    cmd!(sh, "cargo test --quiet --test loom -- --ignored {tests}")
        .env("RUSTFLAGS", "--cfg loom")
        .env("CARGO_TARGET_DIR", target.join("loom"))
        .env("TIDYPOOL_TRACES", &configs)
        .run()?;
    let files = sh.read_dir(&configs)?;
    let names = files.iter().filter_map(|file| file.file_name()?.to_str()?.strip_suffix(".cfg"));
    let names: Vec<_> = names.collect();
    ensure!(!names.is_empty(), "no model's name starts with `{tests}`");

    let dump = |sh: &Shell, name: &str| {
        // One run's coverage report lists every action, fired or not.
        let coverage = if name == names[0] { tlc::COVERAGE } else { &[] };
        let (dot, scratch) = (format!("configs/{name}.dot"), &dir.join(name));
        let args = &[coverage, &["-dump", "dot,actionlabels", &dot]].concat();
        let setup = tlc::Setup { jar, dir, name, scratch, workers: 1, is_short: true, args };
        let run = tlc::Run::new(sh, setup)?;
        ensure!(run.passed, "on {name}, TLC said:\n{}", run.diagnosis());
        Ok(run)
    };
    let mut actions = BTreeSet::new();
    for run in side_by_side(sh, &names, dump)? {
        actions.extend(run?.actions().map(|(action, _)| action.to_owned()));
    }
    ensure!(actions.remove("Init"), "TLC reported no coverage");

    let all = filter.is_none().then(|| ["--all".into()].into_iter().chain(actions));
    let manifest = sh.current_dir().join("crates/conform/Cargo.toml");
    let _in_configs = sh.push_dir(configs);
    let walk = cmd!(sh, "cargo run --quiet --release --manifest-path {manifest} -- {names...}");
    ensure!(walk.args(all.into_iter().flatten()).quiet().run().is_ok(), "conformance failed");
    Ok(sh.remove_path(dir)?)
}
