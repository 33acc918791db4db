//! Reading the project's own Rust line by line, which is enough for code that rustfmt has laid out.

use anyhow::Result;
use xshell::{Shell, cmd};

/// The files that match `patterns` and that git does not ignore, sorted.
pub fn files(sh: &Shell, patterns: &[&str]) -> Result<Vec<String>> {
    let listing = cmd!(sh, "git ls-files -z --cached --others --exclude-standard -- {patterns...}");
    let mut files: Vec<_> = listing.read()?.split_terminator('\0').map(String::from).collect();
    files.retain(|file| sh.path_exists(file));
    files.sort();
    Ok(files)
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// A line's code, and its comment without the first two slashes.
pub fn split_comment(line: &str) -> (&str, &str) {
    line.split_once("//").unwrap_or((line, ""))
}

/// The function or type whose declaration starts on this line.
pub fn declared(line: &str) -> Option<&str> {
    const QUALIFIERS: [&str; 7] = ["pub", "crate", "super", "const", "unsafe", "extern", "C"];
    let mut words = words(split_comment(line).0).skip_while(|word| QUALIFIERS.contains(word));
    matches!(words.next()?, "fn" | "struct" | "enum" | "trait").then(|| words.next())?
}

/// The last function or type that `lines` declare.
pub fn last_declared<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines.iter().rev().find_map(|line| declared(line))
}
