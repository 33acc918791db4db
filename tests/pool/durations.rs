//! The shortest and the longest `Duration`, wherever one is taken. `threads` has them on `std`.

use crate::support::*;
use std::time::Duration;
use tidypool::{Interrupted, Policy, Reason};

const AGES: Duration = Duration::from_secs(1_000_000_000);

#[test]
fn keep_alive() {
    for (keep_alive, wait, stays) in [(Duration::ZERO, Duration::ZERO, 0), (Duration::MAX, AGES, 1)]
    {
        sim::run(move || {
            let pool = builder().max_size(1).keep_alive(keep_alive).core_timeout(true);
            let pool = pool.build().unwrap();
            (0..3).for_each(|n| assert_eq!(pool.submit(move || n).unwrap().join().unwrap(), n));
            sim::advance(wait);
            assert_eq!(pool.stats().pool_size, stays);
        });
    }
}

#[test]
fn block_for() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::BlockFor(Duration::ZERO));
        let refusal = sim::timed(|| pool.execute(|| ()).unwrap_err().reason());
        assert_eq!(refusal, (Reason::TimedOut, Duration::ZERO));
        gate.open();

        let (pool, gate, _) = saturated(Policy::BlockFor(Duration::MAX));
        let submitter = sim::spawn(move || pool.execute(|| ()).is_ok());
        sim::advance(AGES);
        assert!(submitter.is_blocked());
        gate.open();
        assert!(submitter.join());
    });
}

#[test]
fn sleep() {
    sim::run(|| {
        let pool = fixed(1);
        let task = pool.submit_with(|cx| {
            [Duration::ZERO, Duration::MAX, Duration::ZERO].map(|it| sim::timed(|| cx.sleep(it)))
        });
        sim::advance(AGES);
        pool.shutdown_now();
        let expected = [(Ok(()), secs(0)), (Err(Interrupted), AGES), (Err(Interrupted), secs(0))];
        assert_eq!(task.unwrap().join().unwrap(), expected);
    });
}

#[test]
fn await_termination() {
    sim::run(|| {
        let pool = fixed(1);
        pool.execute_with(|cx| cx.sleep(AGES).unwrap()).unwrap();
        pool.shutdown();
        let wait = |timeout| sim::timed(|| pool.await_termination(timeout));
        assert_eq!(wait(Duration::ZERO), (false, Duration::ZERO));
        assert_eq!(wait(Duration::MAX), (true, AGES));
        assert_eq!(wait(Duration::ZERO), (true, Duration::ZERO));
    });
}

#[test]
fn close() {
    for (grace, expected) in [(Duration::ZERO, (1, Duration::ZERO)), (Duration::MAX, (0, AGES))] {
        sim::run(move || {
            let pool = fixed(1);
            pool.execute_with(|cx| _ = cx.sleep(AGES)).unwrap();
            pool.execute(|| ()).unwrap();
            assert_eq!(sim::timed(|| pool.close(grace).count()), expected);
        });
    }
}
