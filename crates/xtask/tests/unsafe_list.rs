//! `docs/safety.md` lists the library's files that use `unsafe`, and no others.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use xshell::{Shell, cmd};

const HEADING: &str = "\n## Unsafe code\n";

fn uses_unsafe(source: &str) -> bool {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'))
        .any(|word| word == "unsafe")
}

/// The files that are named in the first column of the section's table.
fn listed(page: &str) -> Result<BTreeSet<String>> {
    let (_, section) = page.split_once(HEADING).context("the section on unsafe code is gone")?;
    let cells = section.lines().filter_map(|row| row.split('|').nth(1));
    let names = cells.flat_map(|cell| cell.split('`')).filter(|name| name.ends_with(".rs"));
    Ok(names.map(|name| format!("src/{name}")).collect())
}

#[test]
fn the_list_of_unsafe_code_is_exact() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir("../..");
    let mut found = BTreeSet::new();
    for file in cmd!(sh, "git ls-files --cached --others 'src/*.rs'").read()?.lines() {
        if sh.path_exists(file) && uses_unsafe(&sh.read_file(file)?) {
            found.insert(file.to_owned());
        }
    }
    let listed = listed(&sh.read_file("docs/safety.md")?)?;
    let (missing, stale) = (&found - &listed, &listed - &found);
    ensure!(missing.is_empty(), "docs/safety.md must list the `unsafe` in {missing:?}");
    ensure!(stale.is_empty(), "docs/safety.md lists {stale:?}, where there is no `unsafe`");
    Ok(())
}
