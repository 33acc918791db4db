//! The guarantees, by number.

use crate::Ability;
use serde::{Deserialize, Serialize};
use std::fmt;

/// One of the guarantees in tidypool's `docs/guarantees.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`title` names each")]
#[rustfmt::skip]
pub enum Guarantee { G1, G2, G3, G4, G5, G6, G7, G8, G9, G10, G11, G12, G13, G14, G15, G16 }

use Guarantee::*;

impl Guarantee {
    /// G1 to G16.
    pub const ALL: [Self; 16] =
        [G1, G2, G3, G4, G5, G6, G7, G8, G9, G10, G11, G12, G13, G14, G15, G16];

    /// Its short name.
    pub fn title(self) -> &'static str {
        match self {
            G1 => "Forward only",
            G2 => "One fate",
            G3 => "Closed door",
            G4 => "Limits hold",
            G5 => "Nothing stranded",
            G6 => "Gentle means gentle",
            G7 => "Stop reaches everyone",
            G8 => "No stray interrupt",
            G9 => "Ends once",
            G10 => "Ends at all",
            G11 => "Every handle resolves",
            G12 => "Visibility",
            G13 => "Order",
            G14 => "No user code under a lock",
            G15 => "Bounded spinning",
            G16 => "Shrinks",
        }
    }

    /// The ability without which a trial shows nothing about it, whichever scenario runs.
    pub(crate) fn seen_through(self) -> Option<Ability> {
        match self {
            G1 => Some(Ability::State),
            G6 | G7 | G8 => Some(Ability::Interrupts),
            G9 => Some(Ability::AwaitTermination),
            _ => None,
        }
    }
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}
