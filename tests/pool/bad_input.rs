//! Impossible settings, and errors as a user meets them.

use crate::support::*;
use std::cell::Cell;
use tidypool::{BuildError, Builder, Interrupted, MAX_WORKERS, Pool, Queue, Reason, WouldDeadlock};

#[track_caller]
fn assert_refused(builder: Builder, phrases: &[&str]) {
    let message = builder.build().unwrap_err().to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn each_error_names_the_setting_and_its_limit() {
    let new = Pool::builder;
    assert_refused(new().max_size(0), &["max_size is 0", "from 1 to 536870911"]);
    assert_refused(new().core_size(0), &["max_size is 0", "core_size"]);
    assert_refused(new().core_size(3).max_size(2), &["core_size is 3", "max_size, which is 2"]);
    assert_refused(new().max_size(1 << 29), &["max_size is 536870912", "536870911"]);
    assert_refused(new().core_size(usize::MAX), &[&usize::MAX.to_string(), "536870911"]);
    assert_refused(new().queue(Queue::bounded(0)), &["capacity is 0", "from 1", "Queue::handoff"]);
    for capacity in [Queue::MAX_CAPACITY + 1, usize::MAX] {
        let phrases = [&format!("capacity is {capacity}"), &Queue::MAX_CAPACITY.to_string()];
        assert_refused(new().queue(Queue::bounded(capacity)), &phrases.map(String::as_str));
    }
    assert_refused(new().thread_name("a\0b"), &["thread_name", "NUL"]);
    assert_eq!(Pool::fixed(0).unwrap_err(), BuildError::MaxSize { max_size: 0 });
}

#[test]
fn the_largest_size_and_odd_names_work() {
    for name in [String::new(), "é".repeat(500)] {
        let pool = Pool::builder().max_size(MAX_WORKERS).thread_name(&name).build().unwrap();
        let seen = pool.submit(|| std::thread::current().name().map(String::from)).unwrap();
        assert_eq!(seen.join().unwrap(), Some(format!("{name}-1")));
    }
}

#[test]
fn a_failed_resize_changes_nothing() {
    let pool = Pool::fixed(2).unwrap();
    for (core_size, max_size, error) in [
        (0, 0, BuildError::MaxSize { max_size: 0 }),
        (1, 1 << 29, BuildError::MaxSize { max_size: 1 << 29 }),
        (4, 3, BuildError::CoreAboveMax { core_size: 4, max_size: 3 }),
        (1, 3, BuildError::UnreachableMax { core_size: 1, max_size: 3 }),
    ] {
        assert_eq!(pool.resize(core_size, max_size), Err(error));
        assert_eq!((pool.core_size(), pool.max_size()), (2, 2));
    }
}

#[test]
fn a_stack_that_the_system_refuses_gives_the_task_back() {
    for bytes in [isize::MAX as usize, usize::MAX] {
        let pool = Pool::builder().stack_size(bytes).build().unwrap();
        let rejected = pool.submit(|| 7).unwrap_err();
        assert_eq!(rejected.reason(), Reason::SpawnFailed);
        assert_eq!(rejected.into_task()(), 7);
    }
}

#[test]
fn every_error_goes_into_anyhow() {
    fn message<T, E>(result: Result<T, E>) -> String
    where
        anyhow::Error: From<E>,
    {
        let with_question_mark = || -> anyhow::Result<T> { Ok(result?) };
        format!("{:#}", with_question_mark().err().unwrap())
    }
    sim::run(|| {
        let (pool, not_sync) = (fixed(1), Cell::new(0));
        sim::fail_spawns(true);
        assert!(message(pool.execute(move || not_sync.set(1))).ends_with(": no more threads"));
        sim::fail_spawns(false);
        let panicked = pool.submit(|| explode::<()>("no luck")).unwrap().join();
        assert_eq!(message(panicked), "the task panicked: no luck");
        assert!(message(pool.resize(2, 1)).contains("core_size is 2"));
        assert!(message(Err::<(), _>(Interrupted)).contains("interrupted"));
        assert!(message(Err::<(), _>(WouldDeadlock)).contains("another thread"));
        pool.shutdown();
        assert_eq!(message(pool.submit(|| ())), "task refused: the pool is shut down");
    });
}
