//! The simulated platform itself, on which the other tests rely.

use crate::support::*;

#[test]
#[should_panic = "deadlock"]
fn waiting_for_ever_fails_the_test() {
    sim::run(|| Gate::default().wait());
}

#[test]
#[should_panic = "deadlock"]
fn a_thread_left_behind_fails_the_test() {
    sim::run(|| drop(sim::spawn(Gate::default().task())));
}

#[test]
#[should_panic = "livelock"]
fn spinning_for_ever_fails_the_test() {
    sim::run(|| {
        let pool = fixed(1);
        while pool.stats().completed == 0 {}
    });
}

#[test]
fn a_seed_names_one_schedule() {
    let order = |seed| {
        let log = Log::new();
        let tasks: Vec<_> = (0..20).map(|n| log.task(n)).collect();
        sim::run_seeded(seed, || {
            let pool = fixed(4);
            tasks.into_iter().for_each(|task| pool.execute(task).unwrap());
        });
        log.take()
    };
    assert_eq!(order(1), order(1));
    assert!((2..10).any(|seed| order(seed) != order(1)));
}
