//! Finding the orderings above `Relaxed` in the library's source.

use crate::reasons::Numbering;
use crate::source::{self, is_in_word, last_declared, split_comment};
use anyhow::{Context, Result, ensure};
use xshell::Shell;

/// The checker's own code, and tests.
const NOT_SHIPPED: [&str; 3] = [":!src/sync/", ":!src/platform/loom.rs", ":!src/properties/"];

/// One thing that an ordering does: it acquires, it releases, or it acquires when a CAS fails.
#[derive(Debug)]
pub struct Half {
    /// As `src/queue/slot.rs read store release`, which outlasts edits to other lines.
    pub name: String,
    /// As `src/queue/slot.rs:79`.
    pub site: String,
    pub role: &'static str,
}

pub fn find(sh: &Shell) -> Result<Vec<Half>> {
    let mut halves = Vec::new();
    for file in source::files(sh, &[&["src/*.rs"], &NOT_SHIPPED[..]].concat())? {
        halves.extend(in_file(&file, &sh.read_file(&file)?)?);
    }
    Ok(halves)
}

fn in_file(file: &str, text: &str) -> Result<Vec<Half>> {
    let lines: Vec<_> = text.lines().map(|line| split_comment(line).0).collect();
    let (mut halves, mut numbering) = (Vec::new(), Numbering::default());
    for (at, line) in lines.iter().enumerate() {
        let orderings = orderings(line);
        let is_import = source::words(line).take(2).any(|word| word == "use");
        if is_import || orderings.iter().all(|(_, ordering)| *ordering == "Relaxed") {
            continue;
        }
        let site = format!("{file}:{}", at + 1);
        let unclear = || format!("{site}: give each atomic operation one line, with its orderings");
        let (start, method) = callee(&line[..orderings[0].0]).with_context(unclear)?;
        let is_one_call = orderings.iter().all(|it| callee(&line[..it.0]) == Some((start, method)));
        ensure!(is_one_call, unclear());
        let is_plain = method != "fence" && orderings.iter().all(|it| it.1 != "SeqCst");
        ensure!(is_plain, "{site}: the checker's atomics model neither fences nor SeqCst");

        let call = format!("{} {method}", last_declared(&lines[..=at]).with_context(unclear)?);
        let call = numbering.distinct(call);
        let roles = [
            ("acquire", matches!(orderings[0].1, "Acquire" | "AcqRel")),
            ("release", matches!(orderings[0].1, "Release" | "AcqRel")),
            ("failure", matches!(orderings.get(1), Some((_, "Acquire")))),
        ];
        for (role, _) in roles.into_iter().filter(|(_, has)| *has) {
            let name = format!("{file} {call} {role}");
            halves.push(Half { name, site: site.clone(), role });
        }
    }
    Ok(halves)
}

/// Each ordering in `line`, with its offset. Another type's variant of the same name is not one.
fn orderings(line: &str) -> Vec<(usize, &str)> {
    let names = ["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];
    let mut found: Vec<_> = names.iter().flat_map(|name| line.match_indices(name)).collect();
    found.retain(|(at, name)| {
        let (before, after) =
            (line[..*at].trim_end_matches("Ordering::"), &line[at + name.len()..]);
        !before.ends_with(|it| is_in_word(it) || it == ':')
            && !after.starts_with(|it| is_in_word(it) || it == '(')
    });
    found.sort();
    found
}

/// The innermost call that is still open at the end of `text`: its bracket's offset, and its name.
fn callee(text: &str) -> Option<(usize, &str)> {
    let mut open = Vec::new();
    for (at, bracket) in text.match_indices(['(', ')']) {
        if bracket == "(" { open.push(at) } else { _ = open.pop() }
    }
    let at = open.pop()?;
    Some((at, source::words(&text[..at]).last()?))
}

#[test]
fn finds_each_half_and_refuses_what_it_cannot_weaken() {
    let text = "use a::{Acquire, Release};
        fn f() {
            g(x.compare_exchange(h(0), 1, AcqRel, Acquire)); // Release
            x.store(Step::Release(1), Relaxed);
            x.compare_exchange(0, 1, Relaxed, Ordering::Acquire);";
    let halves = in_file("a", text).unwrap();
    let found: Vec<_> = halves.iter().map(|it| format!("{} {}", it.site, it.name)).collect();
    let expected = [
        "a:3 a f compare_exchange acquire",
        "a:3 a f compare_exchange release",
        "a:3 a f compare_exchange failure",
        "a:5 a f compare_exchange #2 failure",
    ];
    assert_eq!(found, expected);
    for bad in ["fence(Acquire)", "x.load(SeqCst)", "x.store(y.load(Acquire), Release)", "Acquire,"]
    {
        assert!(in_file("a", &format!("fn f() {{\n{bad}")).is_err(), "{bad}");
    }
}
