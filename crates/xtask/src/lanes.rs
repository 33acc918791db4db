//! Running one job for each core at a time.

use anyhow::Result;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;
use xshell::Shell;

/// Starts the jobs in order, and gives their results in order.
pub fn side_by_side<R: Send>(
    sh: &Shell,
    names: &[&str],
    job: impl Fn(&Shell, &str) -> R + Sync,
) -> Result<Vec<R>> {
    let (lanes, next, job) = (thread::available_parallelism()?.get(), &AtomicUsize::new(0), &job);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..lanes {
            let (sh, sender) = (sh.clone(), sender.clone());
            scope.spawn(move || {
                let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                for n in turns.take_while(|&n| n < names.len()) {
                    _ = sender.send((n, job(&sh, names[n])));
                }
            });
        }
    });
    let mut results: Vec<_> = results.try_iter().collect();
    results.sort_by_key(|&(n, _)| n);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
