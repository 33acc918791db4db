//! Generates `docs/traceability.md` from the comments that cite a guarantee.

mod citations;

use crate::source;
use anyhow::{Result, ensure};
use citations::Citation;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use xshell::Shell;

const PAGE: &str = "docs/traceability.md";
const PREFACE: &str = "\
# Traceability

For each [guarantee](guarantees.md), the code that upholds it and the checks that would notice if it did
not. `cargo xtask trace --write` generates this page from the comments that cite a guarantee by number.
A TLA+ property is listed only if a configuration checks it. A file with no names after it is cited as
a whole.
";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Code,
    Tla,
    Loom,
    Tests,
}

const KINDS: [(Kind, &str); 4] =
    [(Kind::Code, "Code"), (Kind::Tla, "TLA+"), (Kind::Loom, "Loom"), (Kind::Tests, "Tests")];

/// For one guarantee, the names in each file that cite it.
type Evidence = BTreeMap<(Kind, String), BTreeSet<String>>;

pub fn run(sh: &Shell, write: bool) -> Result<()> {
    let guarantees = sh.read_file("docs/guarantees.md")?;
    let titles: BTreeMap<u32, &str> = guarantees.lines().filter_map(title).collect();
    ensure!(!titles.is_empty(), "docs/guarantees.md has no table of guarantees");

    let mut evidence = BTreeMap::<u32, Evidence>::new();
    for file in source::files(sh, &["src/*.rs", "tla/*.tla", "loom-tests/*.rs", "tests/*.rs"])? {
        for (kind, Citation { guarantee, name, .. }) in read(sh, &file)? {
            ensure!(titles.contains_key(&guarantee), "{file} cites G{guarantee}, which is unknown");
            let names = evidence.entry(guarantee).or_default().entry((kind, file.clone()));
            names.or_default().extend(name);
        }
    }

    let mut page = PREFACE.to_owned();
    for (number, title) in &titles {
        let evidence = evidence.remove(number).unwrap_or_default();
        let is_checked = evidence.keys().any(|(kind, _)| *kind != Kind::Code);
        ensure!(is_checked, "no property, model or test cites G{number}");
        writeln!(page, "\n## G{number}: {title}\n")?;
        render(&mut page, &evidence)?;
    }
    if write {
        sh.write_file(PAGE, &page)?;
    }
    ensure!(sh.read_file(PAGE)? == page, "{PAGE} is stale: run `cargo xtask trace --write`");
    println!("each of {} guarantees has a check", titles.len());
    Ok(())
}

/// From `| G1 | **Forward only.** ...`.
fn title(row: &str) -> Option<(u32, &str)> {
    let (number, text) = row.strip_prefix("| G")?.split_once(" | **")?;
    Some((number.parse().ok()?, text.split_once("**")?.0.trim_end_matches('.')))
}

/// Keeps only what counts: a helper is not a check, nor is a definition that TLC is never given.
fn read(sh: &Shell, file: &str) -> Result<Vec<(Kind, Citation)>> {
    let text = sh.read_file(file)?;
    if let Some(module) = file.strip_prefix("tla/").and_then(|it| it.strip_suffix(".tla")) {
        let mut checked = BTreeSet::new();
        for config in source::files(sh, &[&format!("tla/configs/{module}-*.cfg")])? {
            checked.extend(citations::checked_by(&sh.read_file(config)?).map(String::from));
        }
        let mut citations = citations::in_tla(&text);
        citations.retain(|it| it.name.as_ref().is_some_and(|name| checked.contains(name)));
        return Ok(citations.into_iter().map(|it| (Kind::Tla, it)).collect());
    }
    let kind = |it: &Citation| match file.split('/').collect::<Vec<_>>()[..] {
        ["loom-tests", ..] => it.is_test.then_some(Kind::Loom),
        ["tests", ..] | ["src", "properties", ..] => it.is_test.then_some(Kind::Tests),
        _ if it.is_test && it.name.is_some() => Some(Kind::Tests),
        _ => Some(Kind::Code),
    };
    Ok(citations::in_rust(&text).into_iter().filter_map(|it| Some((kind(&it)?, it))).collect())
}

fn render(page: &mut String, evidence: &Evidence) -> Result<()> {
    writeln!(page, "| | File | Names |\n|---|---|---|")?;
    for (kind, mut label) in KINDS {
        for ((_, file), names) in evidence.iter().filter(|((it, _), _)| *it == kind) {
            let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
            writeln!(page, "| {label} | [{file}](../{file}) | {} |", names.join(", "))?;
            label = "";
        }
        if !label.is_empty() {
            writeln!(page, "| {label} | none | |")?;
        }
    }
    Ok(())
}
