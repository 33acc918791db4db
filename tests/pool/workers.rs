//! When workers start and when they leave (G4, G16).

use crate::support::*;
use tidypool::platform::Platform;
use tidypool::{Builder, Growth, Pool, Queue, Reason};

/// Workers and queued tasks, once everything has settled.
fn shape(pool: &Pool) -> (usize, usize) {
    sim::settle();
    (pool.stats().pool_size, pool.stats().queued)
}

/// The shape after each task, none of which ends, until the pool is full.
fn fill(pool: &Pool) -> Vec<(usize, usize)> {
    let (gate, mut shapes) = (Gate::default(), Vec::new());
    while pool.execute(gate.task()).is_ok() {
        shapes.push(shape(pool));
    }
    assert_eq!(pool.execute(|| ()).unwrap_err().reason(), Reason::Full);
    gate.open();
    sim::settle();
    shapes
}

fn one_to_three() -> Builder {
    builder().core_size(1).max_size(3).queue(Queue::bounded(2))
}

#[test]
fn the_defaults_are_the_cores_a_queue_of_1024_and_abort() {
    sim::run_seeded(0, || {
        let pool = builder().build().unwrap();
        assert_eq!((pool.core_size(), shape(&pool)), (sim::CORES, (0, 0)));
        assert_eq!(fill(&pool).last(), Some(&(sim::CORES, 1024)));
    });
}

#[test]
fn setting_one_size_sets_both() {
    for builder in [Pool::builder().core_size(7), Pool::builder().max_size(7)] {
        let pool = builder.build().unwrap();
        assert_eq!((pool.core_size(), pool.max_size()), (7, 7));
    }
}

#[test]
fn each_growth_mode_fills_in_its_own_order() {
    sim::run(|| {
        let shapes = |builder: Builder| fill(&builder.build().unwrap());
        assert_eq!(shapes(one_to_three()), [(1, 0), (1, 1), (1, 2), (2, 2), (3, 2)]);
        let eager = one_to_three().growth(Growth::Eager);
        assert_eq!(shapes(eager), [(1, 0), (2, 0), (3, 0), (3, 1), (3, 2)]);
        assert_eq!(shapes(one_to_three().queue(Queue::handoff())), [(1, 0), (2, 0), (3, 0)]);
        assert_eq!(shapes(one_to_three().core_size(0))[..2], [(1, 0), (1, 1)]);
    });
}

#[test]
fn an_idle_worker_is_preferred_only_from_core_size_on() {
    sim::run(|| {
        let pool = one_to_three().core_size(2).growth(Growth::Eager).build().unwrap();
        let after_a_task = |()| pool.execute(|| ()).map(|()| shape(&pool).0).unwrap();
        assert_eq!([(); 4].map(after_a_task), [1, 2, 2, 2]);
    });
}

#[test]
fn spare_workers_leave_after_60_seconds_and_core_workers_only_if_asked() {
    for (core_timeout, left) in [(false, 1), (true, 0)] {
        sim::run(move || {
            let pool = one_to_three().core_timeout(core_timeout).build().unwrap();
            fill(&pool);
            sim::advance(secs(59));
            assert_eq!(shape(&pool), (3, 0));
            sim::advance(secs(1));
            assert_eq!((shape(&pool), sim::other_threads()), ((left, 0), left));
            assert_eq!(pool.submit(|| 7).unwrap().join().unwrap(), 7);
        });
    }
}

#[test]
fn the_most_recently_idle_worker_is_woken() {
    for growth in [Growth::QueueFirst, Growth::Eager] {
        sim::run(move || {
            let pool = builder().max_size(3).growth(growth).build().unwrap();
            let sleep = |time| pool.submit_with(move |cx| (cx.sleep(time), sim::Sim.thread_id()));
            let threads = [1, 3, 2].map(|it| sleep(secs(it)).unwrap()).map(|it| it.join().unwrap());
            sim::settle();
            assert_eq!(sleep(secs(0)).unwrap().join().unwrap(), threads[1]);
        });
    }
}

#[test]
fn growing_starts_workers_for_the_backlog_and_no_more() {
    sim::run(|| {
        let pool = fixed(1);
        let gate = occupy(&pool, 3);
        pool.resize(5, 5).unwrap();
        assert_eq!(shape(&pool), (3, 0));
        gate.open();
    });
}

#[test]
fn lowering_max_size_acts_at_once_and_core_size_after_keep_alive() {
    sim::run(|| {
        let pool = fixed(3);
        occupy(&pool, 3).open();
        sim::settle();
        pool.resize(1, 2).unwrap();
        assert_eq!(shape(&pool), (2, 0));
        sim::advance(secs(60));
        assert_eq!(shape(&pool), (1, 0));
    });
}

#[test]
fn prestart_fills_the_core_size_in_force_and_no_more() {
    sim::run(|| {
        let pool = one_to_three().core_size(2).build().unwrap();
        let start_one = |()| (pool.prestart_core_worker().unwrap(), pool.stats().idle);
        assert_eq!([(); 3].map(start_one), [(true, 1), (true, 2), (false, 2)]);
        pool.resize(5, 6).unwrap();
        assert_eq!([(); 2].map(|()| pool.prestart_core_workers().unwrap()), [3, 0]);
        pool.resize(6, 6).unwrap();
        pool.shutdown();
        assert_eq!(pool.prestart_core_workers().unwrap(), 0);
        assert_eq!(pool.stats().largest_pool_size, 5);
    });
}

#[test]
fn a_prestarted_worker_is_ready_for_a_hand_off() {
    sim::run(|| {
        let pool = builder().max_size(2).queue(Queue::handoff()).build().unwrap();
        assert_eq!(pool.prestart_core_workers().unwrap(), 2);
        assert_eq!(fill(&pool), [(2, 0), (2, 0)]);
    });
}

#[test]
fn prestart_ends_though_the_workers_leave_at_once() {
    sim::run(|| {
        let pool = builder().max_size(3).core_timeout(true).keep_alive(secs(0)).build().unwrap();
        assert_eq!((pool.prestart_core_workers().unwrap(), shape(&pool)), (3, (0, 0)));
    });
}
