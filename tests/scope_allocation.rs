//! What scopes and batches allocate, and what they do when they cannot.

#![cfg(all(feature = "std", not(loom)))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use tidypool::{Completions, Context, Failure, InvokeAnyError, Pool, Queue, Reason, Spawner};

thread_local! {
    static BYTES_HELD: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Rationed;

// SAFETY: it either fails or passes the call on to the system's allocator.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(left) = ALLOCATIONS_LEFT.get().checked_sub(1) else { return std::ptr::null_mut() };
        ALLOCATIONS_LEFT.set(left);
        BYTES_HELD.set(BYTES_HELD.get() + layout.size() as isize);
        // SAFETY: passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_HELD.set(BYTES_HELD.get() - layout.size() as isize);
        // SAFETY: passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

fn allowing<T>(count: usize, body: impl FnOnce() -> T) -> T {
    ALLOCATIONS_LEFT.set(count);
    let result = body();
    ALLOCATIONS_LEFT.set(usize::MAX);
    result
}

/// Calls `attempt` with room for 0, 1, 2... allocations, until it says that they were enough.
fn at_each_failure(attempt: impl Fn(&Pool, usize) -> bool) {
    let pool = Pool::builder().max_size(1).build().unwrap();
    // The worker and this thread's waker are made once, on first use.
    pool.scope(|scope| drop(scope.spawn(|| ()))).unwrap();
    let enough = (0..32).find(|&count| attempt(&pool, count));
    assert!(enough.is_some_and(|count| count > 0));
}

/// On a pool's only worker everything happens on one thread, whose count is then the whole truth.
fn on_the_only_worker(queue: Queue, body: impl FnOnce(&Spawner) + Send + 'static) {
    let pool = Pool::builder().max_size(1).queue(queue).build().unwrap();
    let spawner = pool.spawner();
    pool.submit(move || body(&spawner)).unwrap().join().unwrap();
}

/// A few blocks of an unbounded queue, and less than a byte for each round.
const SLACK: isize = 90_000;

fn growth_over_many(mut round: impl FnMut()) -> isize {
    let before = BYTES_HELD.get();
    (0..100_000).for_each(|_| round());
    BYTES_HELD.get() - before
}

#[test]
fn a_long_scope_does_not_grow() {
    for queue in [Queue::bounded(4), Queue::unbounded()] {
        on_the_only_worker(queue, |spawner| {
            let growth = spawner.scope(|scope| {
                growth_over_many(|| assert_eq!(scope.spawn(|| 1).unwrap().join().unwrap(), 1))
            });
            assert!(growth.unwrap() < SLACK);
        });
    }
}

#[test]
fn long_lived_completions_do_not_grow() {
    on_the_only_worker(Queue::bounded(4), |spawner| {
        let mut set = Completions::new();
        let growth = growth_over_many(|| {
            set.push(spawner.submit(|| ()).unwrap());
            assert_eq!((set.cancel_all(), set.by_ref().count()), (1, 1));
        });
        assert!(growth < SLACK);
    });
}

#[test]
fn a_scoped_task_comes_back_when_memory_runs_out() {
    at_each_failure(|pool, count| {
        let mut runs = 0;
        let refusal = allowing(count, || {
            pool.scope(|scope| {
                scope.spawn(|| runs += 1).err().map(|it| (it.reason(), it.into_task()()).0)
            })
        });
        assert_eq!(runs, 1);
        refusal.unwrap().inspect(|&reason| assert_eq!(reason, Reason::OutOfMemory)).is_none()
    });
}

#[test]
fn a_batch_comes_back_when_memory_runs_out() {
    let tasks = || Vec::from([1, 2].map(|n| move |_: &Context| Err::<(), u8>(n)));
    at_each_failure(|pool, count| {
        let tasks = tasks();
        match allowing(count, || pool.invoke_all(tasks)) {
            Err(rejected) => (assert_eq!(rejected.into_task().len(), 2), false).1,
            Ok(all) => {
                assert!(all.iter().all(|it| matches!(it, Ok(_) | Err(Failure::Refused(_)))));
                all.iter().all(Result::is_ok)
            }
        }
    });
    at_each_failure(|pool, count| {
        let tasks = tasks();
        match allowing(count, || pool.invoke_any(tasks)).unwrap_err() {
            InvokeAnyError::Refused(rejected) => {
                (assert_eq!(rejected.into_task().len(), 2), false).1
            }
            InvokeAnyError::AllFailed(all) => {
                assert!(
                    all.iter().all(|it| matches!(it, Failure::Returned(_) | Failure::Refused(_)))
                );
                all.iter().all(|it| matches!(it, Failure::Returned(_)))
            }
            other => panic!("{other:?}"),
        }
    });
}

#[test]
fn a_handle_comes_back_when_memory_runs_out() {
    at_each_failure(|pool, count| {
        let (mut set, handle) = (Completions::new(), pool.submit(|| 7).unwrap());
        let refused = allowing(count, || set.try_push(handle)).err();
        let is_pushed = refused.is_none();
        assert_eq!(refused.map_or_else(|| set.next().unwrap().1, |it| it.join()).unwrap(), 7);
        is_pushed
    });
}
