//! The rules of thumb for a pool's size.

use crate::support::secs;
use std::time::Duration;
use tidypool::{MAX_WORKERS, Pool, sizing};

#[test]
fn each_rule_follows_its_formula() {
    assert_eq!(sizing::cores(), std::thread::available_parallelism().unwrap().get());
    assert_eq!((sizing::for_compute(4), sizing::for_io(4)), (5, 8));
    let mixed = |(wait, compute)| sizing::for_mixed(4, secs(wait), secs(compute));
    assert_eq!([(0, 1), (1, 1), (9, 1), (1, 3), (1, 1000)].map(mixed), [4, 8, 40, 6, 5]);
}

#[test]
fn any_arguments_give_a_size_that_a_pool_accepts() {
    let times = [Duration::ZERO, Duration::from_nanos(1), Duration::MAX];
    for cores in [0, 1, MAX_WORKERS, usize::MAX] {
        let mixed = times.map(|wait| times.map(|compute| sizing::for_mixed(cores, wait, compute)));
        let simple = [sizing::for_compute(cores), sizing::for_io(cores)];
        for size in mixed.into_iter().flatten().chain(simple) {
            assert!(size >= cores.min(MAX_WORKERS) && Pool::fixed(size).is_ok(), "{cores}: {size}");
        }
    }
    assert_eq!(sizing::for_mixed(4, Duration::MAX, Duration::MAX), 8);
    assert_eq!(sizing::for_mixed(4, secs(1), Duration::ZERO), MAX_WORKERS);
}
