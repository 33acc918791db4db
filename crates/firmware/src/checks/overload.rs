//! More tasks than the pool has room for.

use super::tools::{Fate, Gate, Record, builder, execute, sleep};
use crate::HEAP;
use crate::harts::WORKERS;
use alloc::vec::Vec;
use core::time::Duration;
use tidypool::{Policy, Queue, Reason};

pub fn each_policy() {
    use Fate::{Dropped, Ran};
    // The policy, its refusal, and the fates of two queued tasks and of one too many.
    let cases = [
        (Policy::Abort, Some(Reason::Full), [Ran, Ran, Dropped]),
        (Policy::CallerRuns, None, [Ran, Ran, Ran]),
        (Policy::Discard, None, [Ran, Ran, Dropped]),
        (Policy::DiscardOldest, None, [Dropped, Ran, Ran]),
        (Policy::BlockFor(Duration::from_millis(2)), Some(Reason::TimedOut), [Ran, Ran, Dropped]),
        (Policy::custom(|_| Policy::Discard), None, [Ran, Ran, Dropped]),
    ];
    for (policy, refusal, fates) in cases {
        let pool = builder().queue(Queue::bounded(2)).policy(policy.clone()).build().unwrap();
        let gate = Gate::holding(&pool);
        let (first, second, (third, task)) = (execute(&pool), execute(&pool), Record::with_task());
        assert_eq!(pool.execute(task).err().map(|it| it.reason()), refusal, "{policy:?}");
        gate.open();
        pool.wait_idle().unwrap();
        assert_eq!([first, second, third].map(|it| it.fate()), fates, "{policy:?}");
    }
}

pub fn blocking() {
    let pool = builder().queue(Queue::bounded(1)).policy(Policy::Block).build().unwrap();
    for _ in 0..WORKERS {
        pool.execute(|| sleep(Duration::from_millis(10))).unwrap();
    }
    let records = [(); 100].map(|()| execute(&pool));
    pool.wait_idle().unwrap();
    assert_eq!(records.map(|it| it.fate()), [Fate::Ran; 100]);
}

pub fn no_memory() {
    let pool = builder().build().unwrap();
    pool.prestart_core_workers().unwrap();
    let [(refused, with_handle), (accepted, inline)] = [(); 2].map(|()| Record::with_task());

    let hoard = take_all_memory();
    let rejected = pool.submit(with_handle).unwrap_err();
    pool.execute(inline).unwrap();
    pool.wait_idle().unwrap();
    drop(hoard);

    assert_eq!(rejected.reason(), Reason::OutOfMemory);
    assert_eq!((refused.fate(), accepted.fate()), (Fate::Pending, Fate::Ran));
    pool.submit(rejected.into_task()).unwrap().join().unwrap();
    assert_eq!(refused.fate(), Fate::Ran);
}

fn take_all_memory() -> Vec<Vec<u8>> {
    let mut hoard = Vec::with_capacity(256);
    let mut bytes = HEAP.lock().free();
    while bytes > 0 {
        let mut block = Vec::new();
        match block.try_reserve_exact(bytes) {
            Ok(()) => hoard.push(block),
            Err(_) => bytes /= 2,
        }
    }
    hoard
}
