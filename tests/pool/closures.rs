//! Closures on both sides of the inline limit arrive whole, and are dropped once (G2).

use crate::support::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tidypool::{Policy, Queue, Task};

/// Static, so that a closure can be exactly as large as the test wants. One test uses them.
static RUNS: AtomicUsize = AtomicUsize::new(0);
static DROPS: AtomicUsize = AtomicUsize::new(0);

#[repr(align(16))]
struct Align16;
#[repr(align(64))]
struct Align64;
#[repr(align(4096))]
struct Align4096;

/// `N` bytes with the alignment of `A`. It is `Send` and not `Sync`.
struct Load<A, const N: usize>([Cell<u8>; N], [A; 0]);

impl<A, const N: usize> Load<A, N> {
    fn verify(&self, count: &AtomicUsize) {
        let this = std::hint::black_box(self);
        let is_whole = this.0.iter().enumerate().all(|(i, byte)| byte.get() == !(i as u8));
        count.fetch_add(usize::from(is_whole && std::ptr::from_ref(this).is_aligned()), Relaxed);
    }
}

impl<A, const N: usize> Drop for Load<A, N> {
    fn drop(&mut self) {
        self.verify(&DROPS);
    }
}

fn check<A: Send + 'static, const N: usize>() {
    let closure = || {
        let load = Load::<A, N>(std::array::from_fn(|i| Cell::new(!(i as u8))), []);
        let closure = move || load.verify(&RUNS);
        assert_eq!(size_of_val(&closure), N.next_multiple_of(align_of::<A>()));
        closure
    };
    let expect = |path: &str, runs, drops| {
        sim::settle();
        let counts = (RUNS.swap(0, Relaxed), DROPS.swap(0, Relaxed));
        assert_eq!(counts, (runs, drops), "{path}: {N} bytes aligned to {}", align_of::<A>());
    };
    sim::run_seeded(0, move || {
        let pool = builder().max_size(1).queue(Queue::bounded(2)).policy(Policy::Discard);
        let pool = pool.build().unwrap();
        pool.execute(closure()).unwrap();
        expect("as a first task", 1, 1);
        pool.execute(closure()).unwrap();
        let _handle = pool.submit(closure()).unwrap();
        expect("through the queue", 2, 2);

        let gate = occupy(&pool, 1);
        (0..3).for_each(|_| pool.execute(closure()).unwrap());
        expect("discarded", 0, 1);
        pool.shutdown_now().next().unwrap().run();
        expect("handed back, one to run and one to drop", 1, 2);
        gate.open();

        pool.execute(closure()).unwrap_err().into_task()();
        pool.submit(closure()).unwrap_err().into_task()();
        drop(pool.execute(closure()));
        expect("refused", 2, 3);
        Task::new(closure()).run();
        drop(Task::new(closure()));
        expect("without a pool", 1, 2);
    });
}

#[test]
fn every_size_and_alignment_on_every_path() {
    let cases = [
        check::<u8, 0>,
        check::<u8, 1>,
        check::<u8, 47>,
        check::<u8, 48>,
        check::<u8, 49>,
        check::<u64, 40>,
        check::<u64, 48>,
        check::<u64, 56>,
        check::<u64, 1024>,
        check::<Align16, 16>,
        check::<Align16, 48>,
        check::<Align64, 0>,
        check::<Align64, 64>,
        check::<Align4096, 1>,
    ];
    cases.iter().for_each(|case| case());
}
