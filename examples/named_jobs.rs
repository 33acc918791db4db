//! Jobs of your own type, which the hooks see by name, and a count for each worker.

use std::error::Error;
use std::sync::mpsc;
use tidypool::{Builder, Context, Job};

struct CountWords {
    name: &'static str,
    text: &'static str,
    words: usize,
}

impl Job for CountWords {
    fn run(&mut self, _: &Context<'_>) {
        self.words = self.text.split_whitespace().count();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (sender, results) = mpsc::channel();
    let pool = Builder::<CountWords>::new()
        .max_size(3)
        .before_task(|job| println!("counting {}", job.name))
        // A job runs by `&mut self`, so this hook sees what it found.
        .after_task(move |job, _panic| _ = sender.send((job.name, job.words)))
        .build()?;

    for (name, text) in [
        ("a.txt", "one"),
        ("b.txt", "one and two"),
        ("c.txt", ""),
        ("d.txt", "four words in all"),
        ("e.txt", "the end"),
    ] {
        pool.execute_job(CountWords { name, text, words: 0 })?;
    }
    pool.wait_idle()?;

    let workers = pool.worker_stats();
    for worker in &workers {
        println!("{}-{} completed {}", pool.thread_name(), worker.number, worker.completed);
    }
    assert_eq!(workers.iter().map(|worker| worker.completed).sum::<usize>(), 5);

    let mut counts: Vec<_> = results.try_iter().collect();
    counts.sort();
    assert_eq!(counts, [("a.txt", 1), ("b.txt", 3), ("c.txt", 0), ("d.txt", 4), ("e.txt", 2)]);
    Ok(())
}
