//! Sizing and repeating a row's runs.

use crate::child;
use crate::host::{self, Condition};
use crate::row::{Entry, Role, Row, Size};
use crate::work::Figures;

const ROUNDS: usize = 9;
/// Nanoseconds for each pool in each round. The slowest take 100 times as long as the fastest over
/// a task, so no one count would suit them all.
const BUDGET: f64 = 30e6;

pub struct Outcome {
    pub row: Row,
    /// The round trip between cores, before the row and after it.
    pub round_trips: [Option<f64>; 2],
    /// For each entry and each measure: lower quartile, median, upper quartile.
    pub quartiles: Vec<Vec<[f64; 3]>>,
}

pub fn quantiles<const N: usize>(mut values: Vec<f64>, fractions: [f64; N]) -> [f64; N] {
    values.sort_by(f64::total_cmp);
    fractions.map(|fraction| values[((values.len() - 1) as f64 * fraction).round() as usize])
}

fn run(row: &Row, entry: &Entry, tasks: usize) -> Figures {
    match row.condition {
        Condition::OneCore => child::run(&row.name, entry.name, tasks),
        _ => (entry.run)(tasks),
    }
}

/// Grows the run by stages, since a short one misjudges the rate. This also warms the pool up.
fn fit_budget(row: &Row, entry: &Entry, step: usize) -> usize {
    let (mut tasks, mut was_full) = (step, false);
    loop {
        let fit = ((BUDGET / run(row, entry, tasks)[0]) as usize).max(1).next_multiple_of(step);
        // Twice running, or one stall would leave a run so short that it times only its own start.
        let is_full = 2 * fit <= 3 * tasks;
        if is_full && was_full {
            return fit;
        }
        (tasks, was_full) = (fit.clamp(tasks, 20 * tasks), is_full);
    }
}

/// Java repeats it, until its compiler has settled.
fn calibrate(row: &Row, entry: &Entry, step: usize) -> usize {
    if entry.role != Role::Rust {
        (0..3).for_each(|_| _ = fit_budget(row, entry, step));
    }
    fit_budget(row, entry, step)
}

/// A smoke run is one round of the fewest tasks that make sense.
pub fn measure(row: Row, smoke: bool) -> Outcome {
    let size = |entry| match (row.size, smoke) {
        (Size::Budget(step), false) => calibrate(&row, entry, step),
        (Size::Budget(step), true) => step,
        (Size::Fixed { tasks, .. }, false) => tasks,
        (Size::Fixed { tasks, .. }, true) => tasks / 50,
    };
    let rounds = match row.size {
        _ if smoke => 1,
        Size::Budget(_) => ROUNDS,
        Size::Fixed { rounds, .. } => rounds,
    };
    let sizes: Vec<_> = row.condition.during(|| row.entries.iter().map(size).collect());
    let (mut samples, before) = (vec![vec![]; sizes.len()], host::round_trip());
    row.condition.during(|| {
        // The pools take turns, so that a noisy spell falls on all, and each round another leads.
        for round in 0..rounds {
            for index in (0..sizes.len()).map(|turn| (round + turn) % sizes.len()) {
                samples[index].push(run(&row, &row.entries[index], sizes[index]));
            }
        }
    });
    let summarise = |rounds: &Vec<Vec<f64>>| {
        let column =
            |measure: usize| rounds.iter().map(|figures| figures[measure]).collect::<Vec<f64>>();
        (0..row.measures.len()).map(|it| quantiles(column(it), [0.25, 0.5, 0.75])).collect()
    };
    let quartiles = samples.iter().map(summarise).collect();
    Outcome { row, round_trips: [before, host::round_trip()], quartiles }
}
