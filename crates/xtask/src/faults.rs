//! Plants each fault of `faults/` in a scratch copy, and expects the checks that it names to fail.

mod patch;

use crate::models::Models;
use crate::{jar, source, tlc, tools};
use anyhow::{Context, Result, ensure};
use patch::{Catcher, Patch};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

/// Only checks that the patches still fit the code.
pub fn apply_only(sh: &Shell) -> Result<()> {
    let patches = patch::read_all(sh, "")?;
    for Patch { path, name, .. } in &patches {
        let check = cmd!(sh, "git apply --check {path}").quiet();
        check.run().with_context(|| format!("faults/{name}.patch no longer applies"))?;
    }
    println!("all {} patches apply", patches.len());
    Ok(())
}

pub fn run(sh: &Shell, target: &Path, filter: &str) -> Result<()> {
    let patches = patch::read_all(sh, filter)?;
    tools::JAVA.require(sh)?;
    let copy = Scratch::new(sh, target)?;

    let catchers: BTreeSet<_> = patches.iter().flat_map(|patch| &patch.catchers).collect();
    catchers.into_iter().try_for_each(|catcher| copy.expect_pass(catcher))?;
    println!("the unpatched copy passes");

    let mut missed = Vec::new();
    for Patch { name, path, catchers } in &patches {
        println!("{name}");
        cmd!(copy.sh, "git apply {path}").quiet().run()?;
        for catcher in catchers {
            match copy.expect_failure(catcher) {
                Ok(verdict) => println!("    {verdict}"),
                Err(error) => {
                    println!("    NOT CAUGHT: {error:#}");
                    missed.push(name.as_str());
                }
            }
        }
        cmd!(copy.sh, "git apply --reverse {path}").quiet().run()?;
    }
    missed.dedup();
    ensure!(missed.is_empty(), "not caught: {}", missed.join(", "));
    println!("all {} faults were caught", patches.len());
    Ok(())
}

/// A copy of the work tree, whose builds are kept from one run to the next.
struct Scratch {
    sh: Shell,
    target: PathBuf,
    jar: PathBuf,
}

impl Scratch {
    fn new(home: &Shell, target: &Path) -> Result<Self> {
        let (sh, jar) = (Shell::new()?, jar::find(home, target)?);
        let (tree, target) = (target.join("faults/tree"), target.join("faults/target"));
        sh.remove_path(&tree)?;
        for file in source::files(home, &[])? {
            sh.write_file(tree.join(&file), home.read_binary_file(&file)?)?;
        }
        sh.change_dir(tree);
        // In a subdirectory of another repository, `git apply` may skip a file and say nothing.
        cmd!(sh, "git init --quiet").quiet().run()?;
        // Building takes longer than finding a fault.
        sh.set_var("CARGO_PROFILE_TEST_DEBUG", "false");
        sh.set_var("CARGO_TARGET_DIR", &target);
        sh.set_var("TLA2TOOLS_JAR", &jar);
        Ok(Self { sh, target, jar })
    }

    fn expect_pass(&self, catcher: &Catcher) -> Result<()> {
        match catcher {
            Catcher::Loom { model } => {
                Models::build(&self.sh, &self.target)?.expect_pass(model, &[])?;
            }
            // `cargo xtask tla` shows that it passes, unless it is one that is meant to fail.
            Catcher::Tlc { config, .. } => {
                let text = self.sh.read_file(format!("tla/configs/{config}.cfg"))?;
                ensure!(!text.contains(r"\* Expect:"), "{config} fails with nothing changed");
            }
            Catcher::Conform { filter, .. } => {
                let (passed, said) = self.conform(filter)?;
                ensure!(passed, "`conform {filter}` fails with nothing changed:\n{said}");
            }
        }
        Ok(())
    }

    /// The text tells a catch from a specification that does not parse or code that does not build.
    fn expect_failure(&self, catcher: &Catcher) -> Result<String> {
        let (check, text, (passed, said)) = match catcher {
            Catcher::Loom { model } => {
                let run = Models::build(&self.sh, &self.target)?.run(model, &[])?;
                let failure = run.failure.with_context(|| format!("{model} passes"))?;
                return Ok(format!("{model}: {failure:.70}"));
            }
            Catcher::Tlc { config, text } => (config.clone(), text, self.tlc(config)?),
            Catcher::Conform { filter, text } => {
                (format!("conform {filter}"), text, self.conform(filter)?)
            }
        };
        ensure!(!passed, "{check} passes");
        ensure!(said.contains(text), "{check} fails, but not with `{text}`:\n{said}");
        Ok(format!("{check}: {text}"))
    }

    fn tlc(&self, name: &str) -> Result<(bool, String)> {
        let (jar, dir, scratch) = (&self.jar, Path::new("tla"), &self.target.join("tlc"));
        let workers = std::thread::available_parallelism()?.get();
        let setup = tlc::Setup { jar, dir, name, scratch, workers, is_short: false, args: &[] };
        let run = tlc::Run::new(&self.sh, setup)?;
        Ok((run.passed, run.diagnosis().into()))
    }

    fn conform(&self, filter: &str) -> Result<(bool, String)> {
        let output = cmd!(self.sh, "cargo xtask conform {filter}").ignore_status().output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok((output.status.success(), said))
    }
}
