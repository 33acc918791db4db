//! The files in `faults/` that explain what no check reaches: paragraphs, each of some names and then,
//! indented, their reason.

use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use xshell::Shell;

pub struct Reasons {
    file: &'static str,
    pub names: BTreeSet<String>,
}

impl Reasons {
    pub fn read(sh: &Shell, file: &'static str) -> Result<Self> {
        let mut names = BTreeSet::new();
        for paragraph in sh.read_file(file)?.split("\n\n").filter(|it| !it.starts_with('#')) {
            let (reason, named): (Vec<_>, _) =
                paragraph.lines().partition(|it| it.starts_with(' '));
            ensure!(
                reason.is_empty() == named.is_empty(),
                "{file} has half an entry:\n{paragraph}"
            );
            names.extend(named.into_iter().map(String::from));
        }
        Ok(Self { file, names })
    }

    /// Each of `unchecked` must have a reason, and nothing else may.
    pub fn account_for(&self, unchecked: BTreeSet<String>) -> Result<()> {
        let file = self.file;
        let bare = unchecked.difference(&self.names);
        let bare = bare.map(|name| format!("\n{name}: add a check, or explain it in {file}"));
        let spare = self.names.difference(&unchecked);
        let spare = spare.map(|name| format!("\n{name}: needs no reason; take it out of {file}"));
        let problems: String = bare.chain(spare).collect();
        ensure!(problems.is_empty(), "{problems}");
        Ok(())
    }
}

/// Names have no line numbers, so that they outlast edits. This adds `#2` and so on to repeats.
#[derive(Default)]
pub struct Numbering(BTreeMap<String, usize>);

impl Numbering {
    pub fn distinct(&mut self, name: String) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name} #{count}") }
    }
}
