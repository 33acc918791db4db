//! Finding the comments that cite a guarantee, and what each is a comment on.

use crate::source::{declared, last_declared, split_comment, words};

#[derive(Debug, PartialEq)]
pub struct Citation {
    pub guarantee: u32,
    /// `None` for the file as a whole.
    pub name: Option<String>,
    /// It is on a test, or on a file that has one.
    pub is_test: bool,
}

/// A range, as in "G1 to G16", speaks of the list and cites nothing.
fn cited(comment: &str) -> Vec<u32> {
    let words: Vec<_> = words(comment).collect();
    let number = |word: &&str| word.strip_prefix('G')?.parse().ok();
    let is_range = |it: &[&str]| it[1] == "to" && number(&it[0]).and(number(&it[2])).is_some();
    if words.windows(3).any(is_range) { vec![] } else { words.iter().filter_map(number).collect() }
}

/// A comment is on the item that follows it directly, or else on the one that it is in.
pub fn in_rust(text: &str) -> Vec<Citation> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let is_preamble = |line: &str| line.starts_with("//") || line.starts_with("#[");
    let mut citations = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        for guarantee in cited(split_comment(line).1) {
            let (name, is_test) = if line.starts_with("//!") {
                (None, lines.contains(&"#[test]"))
            } else {
                let next = (at..lines.len()).find(|&n| !is_preamble(lines[n])).unwrap_or(at);
                let item = (0..=next).rfind(|&n| declared(lines[n]).is_some()).unwrap_or(0);
                let mut preamble = lines[..item].iter().rev().take_while(|it| is_preamble(it));
                (last_declared(&lines[..=next]), preamble.any(|it| *it == "#[test]"))
            };
            citations.push(Citation { guarantee, name: name.map(String::from), is_test });
        }
    }
    citations
}

/// A comment is on each definition from there to the next comment or blank line.
pub fn in_tla(text: &str) -> Vec<Citation> {
    let (mut citations, mut guarantees, mut in_comment) = (Vec::new(), Vec::new(), false);
    for line in text.lines() {
        let is_comment = line.starts_with("(*");
        if line.is_empty() || (is_comment && !in_comment) {
            guarantees.clear();
        }
        in_comment = is_comment;
        if is_comment {
            guarantees.extend(cited(line));
        } else if let Some((name, _)) = line.split_once(" ==") {
            let cite = |&guarantee| Citation { guarantee, name: Some(name.into()), is_test: false };
            citations.extend(guarantees.iter().map(cite));
        }
    }
    citations
}

/// The invariants and properties of a configuration that is meant to pass. They come last in it.
pub fn checked_by(config: &str) -> impl Iterator<Item = &str> {
    let lines = config.lines().filter(|_| !config.contains(r"\* Expect:"));
    let words = lines.filter(|line| !line.starts_with(r"\*")).flat_map(words);
    words.skip_while(|word| !matches!(*word, "INVARIANTS" | "PROPERTIES"))
}

#[cfg(test)]
fn summary(citations: Vec<Citation>) -> Vec<String> {
    let line =
        |it: Citation| format!("{} {} {}", it.guarantee, it.name.unwrap_or_default(), it.is_test);
    citations.into_iter().map(line).collect()
}

#[test]
fn a_rust_comment_is_on_the_next_item_or_the_one_around_it() {
    let text =
        "//! All (G1). See\n//! G1 to G16.\n/// G2, G13\n#[test]\nfn a() {\n// G3\nlet G4 = 0;\n}
                /// A helper (G5).\npub(crate) const fn b() {}";
    let expected = ["1  true", "2 a true", "13 a true", "3 a true", "5 b false"];
    assert_eq!(summary(in_rust(text)), expected);
}

#[test]
fn a_tla_comment_reaches_to_the_next_comment_or_blank_line() {
    let text = "(* G1 *)\n(* more *)\nA == 1\nB == 2\n(* G2 *)\nC == 3\n\nD == 4";
    assert_eq!(summary(in_tla(text)), ["1 A false", "1 B false", "2 C false"]);
}
