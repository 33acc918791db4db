//! Comparing the figures with their targets, and showing them as text and as Markdown.

use crate::measure::Outcome;
use crate::row::{Role, Target};

/// One measure of tidypool, beside one peer's.
pub struct Comparison {
    pub label: String,
    pub charted: bool,
    pub target: Target,
    unit: &'static str,
    ours: f64,
    peer: Option<(&'static str, f64)>,
}

impl Comparison {
    /// Above 1, tidypool is ahead.
    pub fn ratio(&self) -> Option<f64> {
        self.peer.map(|(_, theirs)| theirs / self.ours).filter(|ratio| ratio.is_finite())
    }

    pub fn misses(&self) -> bool {
        match self.target {
            Target::Ratio(least) => self.ratio().is_some_and(|ratio| ratio < least),
            Target::AtMost(most) => self.ours > most,
            Target::Report => false,
        }
    }

    /// tidypool, the peer, its figure, the ratio and the target.
    fn cells(&self) -> [String; 5] {
        let (none, figure) = (|| "-".to_string(), |value| format!("{value:.1} {}", self.unit));
        let target = match self.target {
            Target::Ratio(least) => format!("{}×", (least * 100.0).round() / 100.0),
            Target::AtMost(most) => format!("at most {most}"),
            Target::Report => "none".into(),
        };
        [
            figure(self.ours),
            self.peer.map_or_else(none, |(name, _)| name.into()),
            self.peer.map_or_else(none, |(_, theirs)| figure(theirs)),
            self.ratio().map_or_else(none, |ratio| format!("{ratio:.2}×")),
            target + if self.misses() { ", MISSED" } else { "" },
        ]
    }
}

/// Every measure against the Rust peer that is best on the first, and then against each Java pool.
pub fn compare(Outcome { row, quartiles, .. }: &Outcome) -> Vec<Comparison> {
    let median = |entry: usize, measure: usize| quartiles[entry][measure][1];
    let against = |peer: Option<usize>, measure: usize, detail: &str, target| Comparison {
        label: if detail.is_empty() { row.name.clone() } else { format!("{}: {detail}", row.name) },
        charted: row.charted && peer.is_some_and(|peer| row.entries[peer].role == Role::Rust),
        target,
        unit: row.measures[measure].1,
        ours: median(0, measure),
        peer: peer.map(|peer| (row.entries[peer].name, median(peer, measure))),
    };
    let peers = (1..row.entries.len()).filter(|&peer| row.entries[peer].role == Role::Rust);
    let best = peers.min_by(|&a, &b| median(a, 0).total_cmp(&median(b, 0)));
    let rust = row.measures.iter().enumerate().map(|(measure, (name, _))| match row.target {
        Target::AtMost(_) if measure > 0 => against(best, measure, name, Target::Report),
        target => against(best, measure, name, target),
    });
    let java = row.entries.iter().enumerate().filter_map(|(peer, entry)| match entry.role {
        Role::Java(least) => Some(against(Some(peer), 0, "Java", Target::Ratio(least))),
        Role::Rust => None,
    });
    rust.chain(java).collect()
}

pub fn print(outcome: &Outcome, brief: bool) {
    let Outcome { row, round_trips, quartiles } = outcome;
    let [before, after] = round_trips.map(|it| it.map_or("-".into(), |ns| format!("{ns:.0}")));
    let verdicts = compare(outcome).into_iter().map(|comparison| {
        let [ours, peer, theirs, ratio, target] = comparison.cells();
        match comparison.peer {
            Some(_) => format!("{ratio} {peer} ({ours} to {theirs}; target {target})"),
            None => ours,
        }
    });
    let verdicts = verdicts.collect::<Vec<_>>().join(if brief { " | " } else { "\n  " });
    if brief {
        return println!("{:<46} [{before:>3}, {after:>3}] {verdicts}", row.name);
    }
    println!("\n{} [{before}, {after}]\n  {verdicts}", row.name);
    for (entry, figures) in row.entries.iter().zip(quartiles) {
        let figures =
            figures.iter().zip(row.measures).map(|([low, median, high], (name, unit))| {
                format!("{median:>10.1} {unit} ({low:.1} to {high:.1}) {name}")
            });
        println!("    {:<18} {}", entry.name, figures.collect::<String>().trim_end());
    }
}

pub fn table(comparisons: &[Comparison]) -> String {
    let head = "| Row | tidypool | Fastest peer | Its figure | Ratio | Target |\n";
    let lines =
        comparisons.iter().map(|it| format!("| {} | {} |\n", it.label, it.cells().join(" | ")));
    format!("{head}|---|--:|---|--:|--:|---|\n{}", lines.collect::<String>())
}
