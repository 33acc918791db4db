//! Times tidypool beside other pools, in turn and in one run: `cargo xtask bench [FILTER] [--smoke]`.

mod pools;
mod work;

use std::time::Duration;
use work::Row;

struct Timing {
    pool: &'static str,
    /// Nanoseconds for each task, one figure for each round, sorted.
    rounds: Vec<f64>,
}

impl Timing {
    fn quantile(&self, fraction: f64) -> f64 {
        self.rounds[((self.rounds.len() - 1) as f64 * fraction).round() as usize]
    }
}

/// The pools take turns within each round, so that a noisy spell falls on all of them.
fn measure(row: &Row, rounds: usize, tasks: usize) -> Vec<Timing> {
    let mut timings: Vec<_> =
        row.pools.iter().map(|(pool, _)| Timing { pool, rounds: vec![] }).collect();
    let per_task = |time: Duration| time.as_secs_f64() * 1e9 / tasks as f64;
    for _ in 0..rounds {
        for (timing, (_, run)) in timings.iter_mut().zip(&row.pools) {
            timing.rounds.push(per_task(run(tasks)));
        }
    }
    timings.iter_mut().for_each(|timing| timing.rounds.sort_by(f64::total_cmp));
    timings
}

fn main() {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg == "--smoke");
    let (rounds, divisor) = if flags.is_empty() { (15, 1) } else { (1, 100) };
    println!("Nanoseconds for each task: median (quartiles) of {rounds} rounds.");
    for row in work::rows().iter().filter(|row| filters.iter().all(|it| row.name.contains(it))) {
        let timings = measure(row, rounds, row.tasks / divisor);
        let best_peer = timings[1..].iter().map(|peer| peer.quantile(0.5)).fold(f64::MAX, f64::min);
        println!("\n{}: {:.2}x the fastest peer", row.name, best_peer / timings[0].quantile(0.5));
        for timing in &timings {
            let [low, median, high] = [0.25, 0.5, 0.75].map(|fraction| timing.quantile(fraction));
            println!("  {:<18} {median:>9.1}  ({low:.1} to {high:.1})", timing.pool);
        }
    }
}
