//! Model-checks a program's own use of a real `Pool`:
//!
//! ```sh
//! RUSTFLAGS="--cfg loom" cargo test --example model_check
//! ```
//!
//! Under `--cfg loom`, `Pool::builder()` starts loom's threads, so the code under test only has to
//! swap its own atomics and locks. Your crate needs this in its `Cargo.toml`:
//!
//! ```toml
//! [target.'cfg(loom)'.dependencies]
//! loom = "0.7"
//!
//! [lints.rust]
//! unexpected_cfgs = { level = "warn", check-cfg = ["cfg(loom)"] }
//! ```

#[cfg(loom)]
use loom::sync::atomic::AtomicU32;
#[cfg(not(loom))]
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use tidypool::Pool;

/// Has a worker and the caller each call `visit` once, and returns the count.
fn count_two_visits(visit: fn(&AtomicU32)) -> u32 {
    let pool = Pool::builder().max_size(1).build().unwrap();
    let visits = Arc::new(AtomicU32::new(0));
    let shared = visits.clone();
    let task = pool.submit(move || visit(&shared)).unwrap();
    visit(&visits);
    // `Relaxed` is enough, since a task happens before its `join` returns.
    task.join().unwrap();
    visits.load(Relaxed)
}

fn add_one(visits: &AtomicU32) {
    visits.fetch_add(1, Relaxed);
}

fn main() {
    assert_eq!(count_two_visits(add_one), 2);
    println!("one schedule counted both visits; `--cfg loom` tries the others");
}

#[cfg(all(test, loom))]
mod models {
    use super::*;

    /// `loom::model` with a bound, since loom explores the pool's own steps too.
    fn model(test: impl Fn() + Send + Sync + 'static) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound.get_or_insert(2);
        model.check(test);
    }

    #[test]
    fn an_atomic_increment_counts_every_visit() {
        model(|| assert_eq!(count_two_visits(add_one), 2));
    }

    /// On real threads this would pass almost every time.
    #[test]
    #[should_panic = "a visit was lost"]
    fn a_load_and_then_a_store_is_caught() {
        let racy = |visits: &AtomicU32| visits.store(visits.load(Relaxed) + 1, Relaxed);
        model(move || assert_eq!(count_two_visits(racy), 2, "a visit was lost"));
    }
}
