//! What the pool allocates, and what it does when it cannot. The allocator needs its own binary.

#![cfg(all(feature = "std", not(loom)))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::mpsc;
use tidypool::platform::{Thread, WorkerStart};
use tidypool::{BuildError, Policy, Pool, Queue, Reason};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    /// What this thread has allocated, less what it has freed.
    static BYTES: Cell<isize> = const { Cell::new(0) };
    /// This thread's allocations fail from that count on, and from that size on.
    static LIMITS: Cell<(usize, usize)> = const { Cell::new((usize::MAX, usize::MAX)) };
}

struct Rationed;

// SAFETY: it either fails or passes the call on to the system's allocator.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (count, size) = LIMITS.get();
        if ALLOCATIONS.replace(ALLOCATIONS.get() + 1) >= count || layout.size() >= size {
            return std::ptr::null_mut();
        }
        BYTES.set(BYTES.get().wrapping_add_unsigned(layout.size()));
        // SAFETY: passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

fn limited<T>(limits: (usize, usize), body: impl FnOnce() -> T) -> T {
    let before = LIMITS.replace(limits);
    let result = body();
    LIMITS.set(before);
    result
}

/// Lets `body` allocate `count` times.
fn allowing<T>(count: usize, body: impl FnOnce() -> T) -> T {
    limited((ALLOCATIONS.get().saturating_add(count), usize::MAX), body)
}

fn allocations(body: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    body();
    ALLOCATIONS.get() - before
}

/// A pool whose one worker is busy until the sender is dropped.
fn occupied(queue: Queue) -> (Pool, mpsc::Sender<()>) {
    let (pool, (sender, gate)) = (Pool::builder().max_size(1).queue(queue), mpsc::channel());
    let pool = pool.build().unwrap();
    pool.execute(move || _ = gate.recv()).unwrap();
    (pool, sender)
}

fn closure<const BYTES: usize>() -> impl FnOnce() + Send {
    let bytes = [7u8; BYTES];
    move || assert_eq!(black_box(bytes), [7; BYTES])
}

#[test]
fn an_inline_closure_passes_a_bounded_queue_with_no_allocation_on_either_side() {
    let pool = Pool::builder().max_size(1).queue(Queue::bounded(4)).policy(Policy::Block);
    let pool = pool.build().unwrap();
    let on_worker = || pool.submit(|| ALLOCATIONS.get()).unwrap().join().unwrap();
    let before = on_worker();
    // The first wait makes this thread's waker.
    pool.wait_idle().unwrap();
    assert_eq!(allocations(|| (0..5000).for_each(|_| pool.execute(closure::<48>()).unwrap())), 0);
    assert_eq!(on_worker(), before);
}

#[test]
fn a_larger_closure_or_a_handle_takes_one_allocation_and_draining_none() {
    let (pool, _gate) = occupied(Queue::bounded(8));
    assert_eq!(allocations(|| pool.execute(closure::<49>()).unwrap()), 1);
    assert_eq!(allocations(|| drop(pool.submit(closure::<8>()).unwrap())), 1);
    assert_eq!(allocations(|| drop(pool.submit(closure::<500>()).unwrap())), 1);
    assert_eq!(allocations(|| assert_eq!(pool.shutdown_now().count(), 3)), 0);
}

#[test]
fn an_unbounded_queue_gives_its_memory_back_whoever_empties_it() {
    const TASKS: usize = 200_000;
    for is_drained in [true, false] {
        let (pool, gate) = occupied(Queue::unbounded());
        let before = BYTES.get();
        (0..TASKS).for_each(|_| pool.execute(|| ()).unwrap());
        let full = BYTES.get() - before;
        if is_drained {
            assert_eq!(pool.drain().count(), TASKS);
        }
        drop(gate);
        let on_worker = pool.submit(|| BYTES.get()).unwrap().join().unwrap();
        let kept = BYTES.get() - before + on_worker;
        // A few spare blocks stay.
        assert!(full > 10_000_000 && kept < 200_000, "{kept} of {full} bytes are kept");
    }
}

#[test]
fn without_memory_for_a_closure_or_a_handle_the_task_comes_back() {
    let (pool, _gate) = occupied(Queue::bounded(8));
    let large = allowing(0, || pool.execute(closure::<49>())).unwrap_err();
    let with_handle = allowing(0, || pool.submit(closure::<8>())).unwrap_err();
    assert_eq!([large.reason(), with_handle.reason()], [Reason::OutOfMemory; 2]);
    large.into_task()();
    with_handle.into_task()();
    assert_eq!((pool.stats().rejected, pool.stats().queued), (2, 0));
}

#[test]
fn without_memory_to_grow_the_queue_refuses_and_keeps_what_it_has() {
    let ((pool, gate), (sender, ran)) = (occupied(Queue::unbounded()), mpsc::channel());
    let mut refusals = 0;
    for n in 0..3000 {
        // Each allocation of a growth fails in its turn.
        for count in 0.. {
            let sender = sender.clone();
            match allowing(count, || pool.execute(move || sender.send(n).unwrap())) {
                Ok(()) => break,
                Err(rejected) => assert_eq!(rejected.reason(), Reason::OutOfMemory),
            }
            refusals += 1;
        }
    }
    assert!(refusals > 1 && pool.stats().rejected == refusals);
    drop((gate, sender));
    assert!(ran.iter().eq(0..3000));
}

#[test]
fn without_memory_for_a_worker_the_start_is_rolled_back() {
    // The standard library aborts if it cannot allocate for a thread, so that part is exempt.
    let factory = |start: WorkerStart| {
        Ok(allowing(usize::MAX, || Thread::from(std::thread::spawn(|| start.run()))))
    };
    let succeeds = |count| {
        let pool = Pool::builder().max_size(1).thread_factory(factory).build().unwrap();
        let result = allowing(count, || pool.execute(|| ())).map_err(|it| it.reason());
        assert!(matches!(result, Ok(()) | Err(Reason::OutOfMemory)), "{result:?}");
        assert_eq!(pool.stats().pool_size, usize::from(result.is_ok()));
        assert_eq!(pool.submit(|| 7).unwrap().join().unwrap(), 7);
        result.is_ok()
    };
    assert!(matches!((0..20).position(succeeds), Some(1..)));
}

#[test]
fn a_capacity_that_cannot_be_allocated_is_an_error() {
    let capacity = Queue::MAX_CAPACITY;
    let builder = Pool::builder().queue(Queue::bounded(capacity));
    let error = limited((usize::MAX, 1 << 20), || builder.build()).unwrap_err();
    assert_eq!(error, BuildError::OutOfMemory { capacity });
    assert!(error.to_string().contains(&format!("capacity {capacity}")), "{error}");
}
