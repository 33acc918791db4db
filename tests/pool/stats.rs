//! The figures of a pool and of each worker. The random programs check their balance.

use crate::support::*;
use tidypool::Pool;

#[test]
fn the_figures_rise_with_each_task_and_the_totals_outlast_the_workers() {
    sim::run(|| {
        let (pool, gate) = (fixed(2), Gate::default());
        let figures = || {
            sim::settle();
            let it = pool.stats();
            [it.pool_size, it.largest_pool_size, it.active, it.queued, it.accepted, it.completed]
        };
        assert_eq!(figures(), [0; 6]);
        let after_a_task = |()| pool.execute(gate.task()).map(|()| figures()).unwrap();
        let expected = [[1, 1, 1, 0, 1, 0], [2, 2, 2, 0, 2, 0], [2, 2, 2, 1, 3, 0]];
        assert_eq!([(); 3].map(after_a_task), expected);
        gate.open();
        assert_eq!(figures(), [2, 2, 0, 0, 3, 3]);
        pool.shutdown();
        assert_eq!(figures(), [0, 2, 0, 0, 3, 3]);
    });
}

#[test]
fn worker_stats_count_for_each_worker_that_has_not_left() {
    fn counts(pool: &Pool) -> Vec<(usize, usize, usize)> {
        sim::settle();
        pool.worker_stats().iter().map(|it| (it.number, it.completed, it.panicked)).collect()
    }
    sim::run(|| {
        let pool = fixed(2);
        assert_eq!(counts(&pool), []);
        let gate = occupy(&pool, 1);
        (0..3).for_each(|_| pool.execute(|| ()).unwrap());
        pool.execute(|| explode("counted")).unwrap();
        assert_eq!(counts(&pool), [(1, 0, 0), (2, 3, 1)]);
        pool.resize(1, 1).unwrap();
        assert_eq!(counts(&pool), [(1, 0, 0)]);
        gate.open();
        assert_eq!(counts(&pool), [(1, 1, 0)]);
        assert_eq!((pool.stats().completed, pool.stats().panicked), (4, 1));
    });
}
