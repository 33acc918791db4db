//! A report as text.

use super::{Finding, Kind, NOT_CHOSEN, PoolReport, Report, Verdict};
use crate::Guarantee;
use crate::scenarios::{self, Pace};
use std::fmt::{self, Write};

const LEGEND: &str = "\
\"None in N\" is no violation in N trials, summed over the guarantee's scenarios, which is not a proof.
\"n/a\" means that the pool lacks what the guarantee is about.
";

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For a terminal: each pool's verdicts, then its findings.
    Table,
    /// One table of guarantees against pools, then the findings.
    Markdown,
    /// Everything, as `Report` serialises.
    Json,
}

impl Report {
    /// The report in `format`.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => self.to_string(),
            Format::Markdown => self.markdown_table() + &self.markdown_findings(),
            Format::Json => serde_json::to_string_pretty(self).expect("it is plain data") + "\n",
        }
    }

    /// The table with which [`Format::Markdown`] begins.
    pub fn markdown_table(&self) -> String {
        let row = |first: &str, cell: &dyn Fn(&PoolReport) -> String| {
            self.pools.iter().fold(format!("| {first} |"), |row, it| row + " " + &cell(it) + " |")
        };
        let mut rows = vec![row("", &|it| escape(&it.name)), row("---", &|_| "---".into())];
        rows.extend(Guarantee::ALL.map(|guarantee| {
            let title = format!("{guarantee} {}", guarantee.title());
            row(&title, &|pool| match &pool.verdicts[&guarantee] {
                Verdict::NoViolation { trials } => format!("none in {trials}"),
                Verdict::NotObservable { .. } => "not observable".into(),
                Verdict::NotApplicable { .. } => "n/a".into(),
                found => format!("**{found}**"),
            })
        }));
        rows.join("\n") + "\n\n" + LEGEND
    }

    fn markdown_findings(&self) -> String {
        let mut text = String::new();
        for pool in &self.pools {
            for findings in pool.by_guarantee() {
                // An indented block, which nothing that a pool prints can end.
                let (name, block) = (escape(&pool.name), describe(findings, "    "));
                write!(text, "\n### {name}: {}\n\n{block}", findings[0].guarantee).unwrap();
            }
        }
        text
    }
}

impl PoolReport {
    fn by_guarantee(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|a, b| a.guarantee == b.guarantee)
    }
}

/// The first finding in full, and the scenarios of the others.
fn describe(findings: &[Finding], indent: &str) -> String {
    let first @ Finding { scenario, seed, .. } = &findings[0];
    let is_race = scenarios::all().any(|it| it.name == scenario && it.pace == Pace::Race);
    let effort = if is_race { " --trials 5000" } else { "" };
    let mut text = format!("{first}to try again: --only {scenario} --seed {seed}{effort}\n");
    if let others @ [_, ..] = &findings[1..] {
        let scenarios: Vec<_> = others.iter().map(|it| it.scenario.as_str()).collect();
        text += &format!("also in: {}", scenarios.join(", "));
    }
    text.lines().map(|line| format!("{indent}{line}\n")).collect()
}

fn escape(text: &str) -> String {
    let backslash = |it| r"\`*_[]<>|#&~$".contains(it).then_some('\\');
    text.chars().flat_map(|it| backslash(it).into_iter().chain([it])).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pools.iter().try_for_each(|pool| writeln!(f, "{pool}"))?;
        if !self.tolerated.is_empty() {
            writeln!(f, "tolerated: {:?}", self.tolerated)?;
        }
        writeln!(f, "{}", if self.passed() { "passed" } else { "FAILED" })
    }
}

impl fmt::Display for PoolReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.name)?;
        let not_chosen = Verdict::NotObservable { why: NOT_CHOSEN.into() };
        for (guarantee, verdict) in self.verdicts.iter().filter(|(_, it)| **it != not_chosen) {
            writeln!(f, "  {guarantee:<4}{:<27}{verdict}", guarantee.title())?;
        }
        self.by_guarantee().try_for_each(|it| write!(f, "\n{}", describe(it, "  ")))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoViolation { trials: 1 } => f.write_str("no violation in 1 trial"),
            Self::NoViolation { trials } => write!(f, "no violation in {trials} trials"),
            Self::Broken => f.write_str("broken"),
            Self::Stalled => f.write_str("stalled"),
            Self::NotObservable { why } => write!(f, "not observable: {why}"),
            Self::NotApplicable { why } => write!(f, "not applicable: {why}"),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { guarantee, scenario, seed, claim, .. } = self;
        let kind = if self.kind == Kind::Broken { "broken" } else { "stalled" };
        writeln!(f, "{guarantee} {kind} in scenario {scenario}, seed {seed}: {claim}")?;
        self.history.iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}
