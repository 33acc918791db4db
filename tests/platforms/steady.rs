//! Once its workers have started, a pool with a bounded queue allocates nothing on any thread.

use crate::PATIENCE_MS;
use crate::allocator::MEMORY;
use rusty_fork::rusty_fork_test;
use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;
use tidypool::platform::{Platform, Std};
use tidypool::{Builder, Policy, Pool, Queue, Reason, Spawner};

const CALLS: usize = 1_000_000;
const SUBMITTERS: usize = 2;
const CAPACITY: usize = 64;

static IS_HELD: AtomicBool = AtomicBool::new(true);
static ACCEPTED: AtomicUsize = AtomicUsize::new(0);
static RAN: AtomicUsize = AtomicUsize::new(0);

/// Submits the largest closure that is stored in place.
fn execute(spawner: &Spawner) -> Result<(), Reason> {
    let bytes = [1u8; 48];
    let task = move || {
        while IS_HELD.load(Relaxed) {
            thread::sleep(Duration::from_micros(100));
        }
        RAN.fetch_add(black_box(bytes)[47].into(), Relaxed);
    };
    spawner.execute(task).map_err(|rejected| rejected.reason())?;
    ACCEPTED.fetch_add(1, Relaxed);
    Ok(())
}

fn submit(pool: &Pool, together: &Barrier) {
    let briefly = Policy::BlockFor(Duration::from_millis(1));
    let [refusing, timed, blocking] =
        [Policy::Abort, briefly, Policy::Block].map(|policy| pool.with_policy(policy));
    // While the workers are held, each submitter is sure to be refused, and to block.
    while execute(&refusing) != Err(Reason::Full) {}
    while execute(&timed) != Err(Reason::TimedOut) {}
    together.wait();
    IS_HELD.store(false, Relaxed);
    for call in 0..CALLS / SUBMITTERS {
        match call / 1000 % 2 {
            0 => execute(&blocking).unwrap(),
            _ => assert!(matches!(execute(&refusing), Ok(()) | Err(Reason::Full))),
        }
    }
}

/// `warm_up` is what each submitter may do before the count starts.
fn allocates_nothing(platform: &'static dyn Platform, warm_up: fn()) {
    let pool = Builder::on(platform).max_size(2).queue(Queue::bounded(CAPACITY)).build().unwrap();
    assert_eq!(pool.prestart_core_workers().unwrap(), 2);
    let (together, all) = (Barrier::new(SUBMITTERS), Barrier::new(SUBMITTERS + 1));
    let allocations = thread::scope(|scope| {
        for _ in 0..SUBMITTERS {
            scope.spawn(|| {
                warm_up();
                (0..2).for_each(|_| _ = all.wait());
                submit(&pool, &together);
                (0..2).for_each(|_| _ = all.wait());
            });
        }
        all.wait();
        let before = MEMORY.asked();
        (0..2).for_each(|_| _ = all.wait());
        pool.wait_idle().unwrap();
        let allocations = MEMORY.asked() - before;
        all.wait();
        allocations
    });
    assert_eq!(allocations, 0);
    assert_eq!(RAN.load(Relaxed), ACCEPTED.load(Relaxed));
    assert!(RAN.load(Relaxed) >= CALLS / 2 && pool.stats().rejected >= 2 * SUBMITTERS);

    // The count does see this thread and a worker.
    let before = MEMORY.asked();
    pool.submit(|| drop(black_box(Box::new(1)))).unwrap().join().unwrap();
    assert!(MEMORY.asked() >= before + 2);
}

rusty_fork_test! {
    #![rusty_fork(timeout_ms = PATIENCE_MS)]

    #[test]
    fn a_million_calls_allocate_nothing_on_std_once_each_submitter_has_a_waker() {
        allocates_nothing(&Std, || drop(Std.waker()));
    }

    #[test]
    #[cfg(all(feature = "posix", target_os = "linux"))]
    fn a_million_calls_allocate_nothing_on_posix() {
        static POSIX: tidypool::platform::Posix = tidypool::platform::Posix::new();
        allocates_nothing(&POSIX, || ());
    }
}
