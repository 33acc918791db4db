//! A patch in `faults/`. Above its diff, it says what the fault is and then what must catch it:
//!
//! ```text
//! Loom: <model>
//! TLC: <configuration>: <text of the failure>
//! Conform: <filter>: <text of the failure>
//! ```
//!
//! A fault's twin in the specification is part of the same diff.

use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use xshell::Shell;

pub struct Patch {
    pub name: String,
    pub path: PathBuf,
    pub catchers: Vec<Catcher>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Catcher {
    Loom { model: String },
    Tlc { config: String, text: String },
    Conform { filter: String, text: String },
}

pub fn read_all(sh: &Shell, filter: &str) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for path in sh.read_dir("faults")? {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".patch"));
        let Some(name) = name.filter(|name| name.contains(filter)).map(String::from) else {
            continue;
        };
        let catchers =
            catchers(&sh.read_file(&path)?).with_context(|| format!("in {name}.patch"))?;
        patches.push(Patch { name, path, catchers });
    }
    ensure!(!patches.is_empty(), "no patch in faults/ has `{filter}` in its name");
    Ok(patches)
}

fn catchers(patch: &str) -> Result<Vec<Catcher>> {
    let (header, _) = patch.split_once("\n--- ").context("there is no diff")?;
    let (_what, lines) = header.split_once("\n\n").context("no blank line follows the summary")?;
    let parse = |line: &str| match line.splitn(3, ": ").collect::<Vec<_>>()[..] {
        ["Loom", model] => Some(Catcher::Loom { model: model.into() }),
        ["TLC", config, text] => Some(Catcher::Tlc { config: config.into(), text: text.into() }),
        ["Conform", it, text] => Some(Catcher::Conform { filter: it.into(), text: text.into() }),
        _ => None,
    };
    let parse = |line| parse(line).with_context(|| format!("cannot understand `{line}`"));
    let catchers: Vec<_> = lines.lines().map(parse).collect::<Result<_>>()?;
    ensure!(!catchers.is_empty(), "nothing is named to catch it");
    Ok(catchers)
}

#[test]
fn a_header_must_name_its_catchers() {
    let read = |lines| catchers(&format!("A fault.\n\n{lines}\n--- a/x"));
    let tlc = Catcher::Tlc { config: "P-q".into(), text: "Error: R".into() };
    let both = [Catcher::Loom { model: "a::b".into() }, tlc];
    assert_eq!(read("Loom: a::b\nTLC: P-q: Error: R\n").unwrap(), both);
    assert!(["", "TLC: P-q\n", "Lom: a::b\n"].into_iter().all(|lines| read(lines).is_err()));
}
