//! Harts race to submit, cancel, resize and shut down, and every task is accounted for.

use super::tools::{Fate, Record, builder};
use crate::harts::WORKERS;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::time::Duration;
use tidypool::{Growth, Handle, Policy, Pool, Queue, Spawner};

/// For each of two submitters: more than a block of the unbounded queue holds.
const TASKS: usize = 300;

pub fn each_queue_and_policy() {
    use Policy::{Abort, Block, BlockFor, CallerRuns, Discard, DiscardOldest};
    let queues = [
        (Queue::bounded(4), Growth::QueueFirst),
        (Queue::unbounded(), Growth::Eager),
        (Queue::handoff(), Growth::QueueFirst),
    ];
    for (queue, growth) in queues {
        let briefly = BlockFor(Duration::from_micros(50));
        for policy in [Abort, CallerRuns, Discard, DiscardOldest, Block, briefly] {
            if queue == Queue::handoff() && matches!(policy, DiscardOldest) {
                continue;
            }
            for (stop, spin) in [(false, 0), (false, 20), (true, 0), (true, 20)] {
                let builder = builder().queue(queue).growth(growth).policy(policy.clone());
                let builder = builder.core_size(1).max_size(WORKERS).keep_alive(Duration::ZERO);
                churn(&builder.spin(spin).build().unwrap(), stop);
            }
        }
    }
}

struct Offer {
    record: Arc<Record>,
    /// `None` if the task was refused.
    handle: Option<Handle<()>>,
    is_cancelled: bool,
}

fn offer(spawner: &Spawner, number: usize) -> Offer {
    let (record, task) = Record::with_task();
    let handle = spawner.submit(task).ok();
    let is_cancelled = number.is_multiple_of(7) && handle.as_ref().is_some_and(Handle::cancel);
    Offer { record, handle, is_cancelled }
}

fn churn(pool: &Pool, stop: bool) {
    // A worker submits too, and may still be at it when the pool is shut down.
    let spawner = pool.spawner();
    let rival = pool.submit(move || (0..TASKS).map(|n| offer(&spawner, n)).collect::<Vec<_>>());
    let mut offers = Vec::new();
    for number in 0..TASKS {
        offers.push(offer(pool, number));
        if number.is_multiple_of(50) {
            pool.resize(number / 50 % 2, 1 + number / 50 % WORKERS).unwrap();
        }
    }
    let handed_back = if stop { pool.shutdown_now().count() } else { 0 };
    pool.shutdown();
    assert!(pool.await_termination(Duration::MAX));
    offers.extend(rival.unwrap().join().unwrap());

    let (mut ran, mut refused, mut cancelled, mut unrun) = (0, 0, 0, 0);
    for Offer { record, handle, is_cancelled } in offers {
        let outcome = handle.map(|it| it.try_join().expect("a handle has not resolved"));
        let (fate, count) = match (outcome, is_cancelled) {
            (None, _) => (Fate::Dropped, &mut refused),
            (Some(Ok(())), false) => (Fate::Ran, &mut ran),
            (Some(Ok(())), true) => panic!("a cancelled task has a result"),
            (Some(Err(_)), true) => (Fate::Dropped, &mut cancelled),
            (Some(Err(_)), false) => (Fate::Dropped, &mut unrun),
        };
        assert_eq!(record.fate(), fate);
        *count += 1;
    }
    let stats = pool.stats();
    // The one more is the rival.
    assert_eq!(stats.completed + stats.ran_by_caller, ran + 1, "{stats}");
    assert_eq!(stats.rejected, refused, "{stats}");
    assert_eq!(stats.handed_back, handed_back, "{stats}");
    assert_eq!(stats.cancelled + stats.discarded + handed_back, cancelled + unrun, "{stats}");
    assert!(unrun <= stats.discarded + handed_back, "{unrun} tasks did not run; {stats}");
}
