//! What an audit found.

mod render;

pub use render::Format;

use crate::audit::Subject;
use crate::parent::Outcome;
use crate::scenarios::{self, Scenario};
use crate::{Ability, Guarantee};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const NOT_CHOSEN: &str = "no scenario for it was chosen";

/// The verdicts on every pool. It displays as a table, followed by the findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Report {
    /// In the order in which they were added.
    pub pools: Vec<PoolReport>,
    /// See [`Audit::tolerate`](crate::Audit::tolerate).
    pub tolerated: Vec<Guarantee>,
}

/// The verdicts on one pool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolReport {
    /// The name given to [`Audit::pool`](crate::Audit::pool).
    pub name: String,
    /// One for each guarantee.
    pub verdicts: BTreeMap<Guarantee, Verdict>,
    /// Each scenario's first against each guarantee. The best for a guarantee comes first.
    pub findings: Vec<Finding>,
}

/// What the audit can say of one guarantee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    /// Nothing was found, which is not a proof.
    NoViolation {
        /// The trials that were aimed at it and ran to their end.
        trials: u64,
    },
    /// There is a finding of [`Kind::Broken`].
    Broken,
    /// There is a finding of [`Kind::Stalled`], and none that is broken.
    Stalled,
    /// It may apply, but this audit could not see it.
    NotObservable {
        /// What was in the way.
        why: String,
    },
    /// The pool lacks what it is about.
    NotApplicable {
        /// The ability that is missing.
        why: String,
    },
}

/// A trial that went against a guarantee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The guarantee that failed.
    pub guarantee: Guarantee,
    /// The sort of evidence.
    pub kind: Kind,
    /// For [`Audit::only`](crate::Audit::only).
    pub scenario: String,
    /// For [`Audit::seed`](crate::Audit::seed).
    pub seed: u64,
    /// What went wrong, in one line.
    pub claim: String,
    /// The events that show it, in order.
    pub history: Vec<String>,
}

/// The sort of evidence behind a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Something happened that must not.
    Broken,
    /// Something that must happen did not, and every thread was asleep.
    Stalled,
}

impl Report {
    /// Whether every finding is against a guarantee that is tolerated.
    pub fn passed(&self) -> bool {
        let mut findings = self.pools.iter().flat_map(|pool| &pool.findings);
        findings.all(|it| self.tolerated.contains(&it.guarantee))
    }
}

impl PoolReport {
    pub(crate) fn new(subject: &Subject, outcomes: &[(&Scenario, &Outcome)]) -> Self {
        let mut findings: Vec<_> = outcomes.iter().flat_map(|it| it.1.findings.clone()).collect();
        findings.sort_by_key(|it| (it.guarantee, it.kind, it.history.len()));
        let verdict = |guarantee| match findings.iter().find(|it| it.guarantee == guarantee) {
            Some(Finding { kind: Kind::Broken, .. }) => Verdict::Broken,
            Some(Finding { kind: Kind::Stalled, .. }) => Verdict::Stalled,
            None => unsupported(subject, guarantee).unwrap_or_else(|| tally(guarantee, outcomes)),
        };
        let verdicts = Guarantee::ALL.map(|it| (it, verdict(it))).into();
        Self { name: subject.name.clone(), verdicts, findings }
    }
}

/// The verdict if the pool's abilities allow no trial of `guarantee`.
fn unsupported(subject: &Subject, guarantee: Guarantee) -> Option<Verdict> {
    let lacks = |it: &Ability| !subject.abilities.contains(it);
    let scenarios = scenarios::all().filter(|it| it.tries.contains(&guarantee));
    let gaps = scenarios.map(|it| it.needs.iter().copied().filter(lacks).collect::<Vec<_>>());
    let gap = gaps.min_by_key(Vec::len)?;
    // A pool that can be closed has a state and an end, whether or not it shows them.
    let (gap, is_hidden) = match guarantee.seen_through().filter(lacks) {
        Some(window) => (vec![window], gap.is_empty() && window != Ability::Interrupts),
        None if gap.is_empty() => return None,
        None => (gap, false),
    };
    let names: Vec<_> = gap.iter().map(|it| format!("{it:?}")).collect();
    let why = format!("needs {}", names.join(" and "));
    Some(if is_hidden { Verdict::NotObservable { why } } else { Verdict::NotApplicable { why } })
}

fn tally(guarantee: Guarantee, outcomes: &[(&Scenario, &Outcome)]) -> Verdict {
    let aimed = outcomes.iter().filter(|(it, _)| it.tries.contains(&guarantee)).map(|it| it.1);
    let trials = aimed.clone().map(|it| it.trials).sum();
    let why = match aimed.clone().flat_map(|it| &it.findings).next() {
        _ if trials > 0 => return Verdict::NoViolation { trials },
        Some(finding) => format!("its trials ended early, on {}", finding.guarantee),
        None if aimed.count() == 0 => NOT_CHOSEN.into(),
        None => "the pool could not be brought into the state that it needs".into(),
    };
    Verdict::NotObservable { why }
}
