//! Taking tasks out of the queue of a pool that goes on running.

use crate::harness::*;
use std::sync::Arc;
use tidypool::{Handle, Pool, Queue};

/// A worker held at the gate, and three queued tasks that check their order.
fn backlog(queue: Queue, gate: &Gate, probes: &[Probe; 3]) -> (Pool, [Handle<()>; 3]) {
    unexplored(|| {
        let (pool, last) = (sized(1, 1).queue(queue).build().unwrap(), Data::default());
        pool.execute(gate.waiter()).unwrap();
        let handles = [1, 2, 3].map(|n| {
            let last = last.clone();
            let in_order = move || (assert!(last.get() < n), last.set(n)).1;
            pool.submit(probes[n as usize - 1].then(in_order)).unwrap()
        });
        (pool, handles)
    })
}

fn remove_against_the_worker(queue: Queue) -> bool {
    let (gate, probes) = (Gate::default(), probes());
    let (pool, [_, second, third]) = backlog(queue, &gate, &probes);
    gate.open();
    let removed = pool.remove(&second).is_some();
    third.join().unwrap();
    unexplored(|| drop(pool));
    probes.iter().zip([true, !removed, true]).for_each(|(probe, ran)| probe.assert_ran(ran));
    removed
}

/// G2, G5, G13
#[test]
fn remove_against_the_worker_on_the_ring() {
    whole([false, true], || remove_against_the_worker(Queue::bounded(3)));
}

/// G2, G5, G13
#[test]
fn remove_against_the_worker_on_the_list() {
    whole([false, true], || remove_against_the_worker(Queue::unbounded()));
}

/// G2, G4: a submitter must not take the place of a task that is being put back.
#[test]
fn purge_against_a_submission() {
    whole([false, true], || {
        let (gate, queued, [late]) = (Gate::default(), probes(), probes());
        let (pool, handles) = backlog(Queue::bounded(3), &gate, &queued);
        assert!(unexplored(|| handles[1].cancel()));
        let (spawner, task) = (pool.spawner(), late.task());
        let submitter =
            spawn(move || (spawner.execute(task).is_ok(), spawner.execute(|| ()).is_ok()));
        assert_eq!(pool.purge(), 1);
        let (first, second) = submitter.join().unwrap();
        assert!(!(first && second));
        unexplored(|| (gate.open(), drop(pool)));
        queued.iter().zip([true, false, true]).for_each(|(probe, ran)| probe.assert_ran(ran));
        late.assert_ran(first);
        first
    });
}

/// G2, G11: the queue looks empty for a moment, and the drain must not believe it.
#[test]
fn drain_against_purge() {
    whole([3], || {
        let (gate, probes) = (Gate::default(), probes());
        let (pool, _handles) = backlog(Queue::bounded(3), &gate, &probes);
        let pool = Arc::new(pool);
        let purger = race(&pool, |pool| pool.purge());
        let drained = pool.drain().count();
        assert_eq!(purger.join().unwrap(), 0);
        unexplored(|| (gate.open(), drop(pool)));
        probes.iter().for_each(|probe| probe.assert_ran(false));
        drained
    });
}
