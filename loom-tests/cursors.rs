//! A thread that reads both cursors, against one that moves both.

use crate::harness::*;
use crate::queue::{Numbered, Shared, open, pop, push};
use std::sync::Arc;
use tidypool::RunState;
use tidypool::parts::Ctl;

/// Holds one job or none, while `is_wrong` asks whether it holds two.
fn never_full(is_wrong: fn(&Shared) -> bool) {
    part([()], move || {
        let (queue, probes) = (open(Some(2)), probes::<2>());
        push(&queue, 0, &probes[0]).unwrap();
        let other = race(&queue, move |queue| (pop(&queue), push(&queue, 1, &probes[1])));
        assert!(!is_wrong(&queue));
        _ = other.join().unwrap();
    });
}

/// G4: a new tail beside an old head would look full.
#[test]
fn push_against_a_pop_and_a_push() {
    never_full(|queue| push(queue, 2, &Probe::default()).is_err());
}

/// G4
#[test]
fn test_for_full_against_a_pop_and_a_push() {
    never_full(|queue| queue.is_open_and_full());
}

/// G4
#[test]
fn length_against_a_pop_and_a_push() {
    never_full(|queue| queue.len() == 2);
}

/// G5: a new head beside an old tail would look empty.
#[test]
fn pop_against_a_push_and_a_pop() {
    part([0, 1], || {
        let (queue, probes) = (open(Some(2)), probes::<2>());
        push(&queue, 0, &probes[0]).unwrap();
        let other = race(&queue, move |queue| (push(&queue, 1, &probes[1]), pop(&queue)));
        let mine = pop(&queue).unwrap();
        _ = other.join().unwrap();
        mine
    });
}

/// G10: a shutdown finds the queue empty, or the watcher that empties it learns of the shutdown.
#[test]
fn shutdown_against_the_watcher_taking_the_last_job() {
    part([(false, true), (true, false), (true, true)], || {
        let (queue, ctl) = (open(Some(1)), Arc::<Ctl>::default());
        assert!(queue.sleep_if_empty(&mut None));
        let job = Numbered(Data::default(), Probe::default().capture());
        let watch = queue.claim().unwrap().fill(job).unwrap();
        let closer = race(&(queue.clone(), ctl.clone()), |(queue, ctl)| {
            ctl.advance_run_state(RunState::Shutdown);
            queue.set_guard(true);
            queue.is_guarded_and_empty()
        });
        assert!(pop(&queue).is_some() && queue.release(watch).is_none());
        (!ctl.load().is_running(), closer.join().unwrap())
    });
}
