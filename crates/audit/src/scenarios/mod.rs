//! The scenarios. Each only stages a history: every rule of `check` then judges all of it.

mod ending;
mod handles;
mod idling;
mod limits;
mod reentry;
mod running;

use crate::trial::Trial;
use crate::{Ability, Guarantee};

/// Returns `None` to skip the trial.
type Play = fn(&'static Trial) -> Option<()>;

pub struct Scenario {
    pub name: &'static str,
    pub pace: Pace,
    /// The guarantees that its trials count for. The first is blamed for a crash.
    pub tries: &'static [Guarantee],
    pub needs: &'static [Ability],
    pub play: Play,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Threads overlap, with seeded delays.
    Race,
    /// Gates force one order of events. The seed varies only the sizes.
    Gated,
    /// It mostly sleeps.
    Slow,
}

impl Scenario {
    /// Its number of trials, if a race has `races`.
    pub fn trials(&self, races: u64) -> u64 {
        races.div_ceil(match self.pace {
            Pace::Race => 1,
            Pace::Gated => 20,
            Pace::Slow => 1000,
        })
    }
}

pub fn all() -> impl Iterator<Item = &'static Scenario> + Clone {
    [running::ALL, limits::ALL, ending::ALL, handles::ALL, reentry::ALL, idling::ALL]
        .into_iter()
        .flatten()
}

/// A line for each scenario.
pub fn list() -> String {
    let line = |it: &Scenario| {
        let Scenario { name, pace, tries, needs, .. } = it;
        format!("{name:<27}{:<7}{:<29}{needs:?}\n", format!("{pace:?}"), format!("{tries:?}"))
    };
    let head = format!("{:<27}{:<7}{:<29}needs\n", "scenario", "pace", "tries");
    all().map(line).fold(head, |text, line| text + &line)
}

const fn scenario(
    name: &'static str,
    pace: Pace,
    tries: &'static [Guarantee],
    needs: &'static [Ability],
    play: Play,
) -> Scenario {
    Scenario { name, pace, tries, needs, play }
}

/// Skips a scenario whose tasks panic, where a panic ends the process.
fn unwinding() -> Option<()> {
    cfg!(panic = "unwind").then_some(())
}
