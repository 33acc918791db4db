//! Each remedy in `src/sync/checked.rs` and the loom platform, on the smallest case that needs it.

use crate::harness::*;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;
use std::time::Duration;
use tidypool::parts::{AtomicU32, Deadline};
use tidypool::platform::{Loom, Platform};

macro_rules! load_against_load_then_cas {
    ($atomic:ty) => {
        || {
            let x = Arc::new(<$atomic>::new(0));
            let writer = race(&x, |x| x.compare_exchange(x.load(Acquire), 1, AcqRel, Acquire));
            let seen = x.load(Acquire);
            writer.join().unwrap().unwrap();
            seen
        }
    };
}

#[test]
fn load_is_explored_after_load_then_cas() {
    part([0, 1], load_against_load_then_cas!(AtomicU32));
}

/// When this fails, loom has been mended and the shadows can go.
#[test]
fn plain_loom_misses_load_after_load_then_cas() {
    part([0], load_against_load_then_cas!(loom::sync::atomic::AtomicU32));
}

/// Every pair of two-step threads over two atomics, beside a third that loads both, must show each
/// result that some interleaving gives.
#[test]
fn shadows_lose_no_interleaving_of_small_programs() {
    /// Which atomic, and whether to write it.
    type Step = (usize, bool);
    type Seen = [Vec<u32>; 3];

    fn interleave(threads: [[Step; 2]; 3], memory: [u32; 2], seen: Seen, all: &mut HashSet<Seen>) {
        for (id, steps) in threads.iter().enumerate() {
            if let Some(&(atomic, writes)) = steps.get(seen[id].len()) {
                let (mut memory, mut seen) = (memory, seen.clone());
                seen[id].push(memory[atomic]);
                memory[atomic] |= u32::from(writes) << id;
                interleave(threads, memory, seen, all);
            }
        }
        if seen.iter().all(|values| values.len() == 2) {
            all.insert(seen);
        }
    }

    let step = |bits: usize| (bits & 1, bits & 2 != 0);
    for bits in 0..256 {
        let threads = [0b0100, bits, bits >> 4].map(|bits| [step(bits), step(bits >> 2)]);
        let mut missing = HashSet::new();
        interleave(threads, [0; 2], Seen::default(), &mut missing);
        let missing = Arc::new(std::sync::Mutex::new(missing));
        let unseen = missing.clone();
        checker(None).check(move || {
            let memory = Arc::new([AtomicU32::new(0), AtomicU32::new(0)]);
            let run = move |memory: &[AtomicU32; 2], id: usize| {
                Vec::from(threads[id].map(|(atomic, writes)| match writes {
                    true => memory[atomic].fetch_or(1 << id, AcqRel),
                    false => memory[atomic].load(Acquire),
                }))
            };
            let others = [1, 2].map(|id| race(&memory, move |memory| run(&memory, id)));
            let mine = run(&memory, 0);
            let [second, third] = others.map(|other| other.join().unwrap());
            unseen.lock().unwrap().remove(&[mine, second, third]);
        });
        assert_eq!(*missing.lock().unwrap(), HashSet::new(), "{threads:?}");
    }
}

#[test]
fn shadows_keep_stale_reads() {
    part([(0, 0), (0, 1), (1, 0), (1, 1)], || {
        let xy = Arc::new([AtomicU32::new(0), AtomicU32::new(0)]);
        let writer = race(&xy, |xy| xy.iter().for_each(|it| it.store(1, Relaxed)));
        let seen = (xy[1].load(Relaxed), xy[0].load(Relaxed));
        writer.join().unwrap();
        seen
    });
}

#[test]
fn store_against_read_modify_write_has_one_order() {
    part([(0, 2), (2, 3)], || {
        let x = Arc::new(AtomicU32::new(0));
        let storer = race(&x, |x| x.store(2, Relaxed));
        let old = x.fetch_or(1, Relaxed);
        storer.join().unwrap();
        (old, x.load(Relaxed))
    });
}

#[test]
fn two_nappers_let_the_writer_run() {
    part([()], || {
        let x = Arc::new(AtomicU32::new(0));
        let wait = |x: Arc<AtomicU32>| {
            while x.load(Relaxed) == 0 {
                Loom.nap();
            }
        };
        let others = [race(&x, wait), race(&x, |x| x.store(1, Relaxed))];
        wait(x);
        others.into_iter().for_each(|other| other.join().unwrap());
    });
}

#[test]
fn wake_keeps_its_token_while_the_target_is_blocked_elsewhere() {
    part([()], || {
        let waker = Loom.waker();
        spawn(|| waker.wake()).join().unwrap();
        Loom.park(None);
    });
}

#[test]
fn each_timed_wait_is_explored_timing_out() {
    part([(true, true), (false, true), (true, false)], || {
        let wait = || {
            let (x, waker) = (Arc::new(AtomicU32::new(0)), Loom.waker());
            let setter = race(&x, |x| (x.store(1, Release), waker.wake()));
            let deadline = Deadline::after(&Loom, Duration::from_secs(1));
            let was_set = deadline.wait(&Loom, 0, || (x.load(Acquire) == 1).then_some(()));
            setter.join().unwrap();
            was_set.is_some()
        };
        (wait(), wait())
    });
}

/// Runs `model` in a child process, since a failure inside loom can abort.
fn assert_fails(message: &str, model: fn()) {
    if std::env::var_os("EXPECTED_FAILURE").is_some() {
        return part([()], model);
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "--nocapture", std::thread::current().name().unwrap()])
        .envs([("EXPECTED_FAILURE", "1"), ("RUST_BACKTRACE", "0")])
        .output()
        .unwrap();
    let output = String::from_utf8_lossy(&child.stderr);
    assert!(!child.status.success() && output.contains(message), "{output}");
}

#[test]
fn nap_that_nobody_ends_is_a_deadlock() {
    assert_fails("deadlock; threads", || {
        let x = AtomicU32::new(0);
        while x.load(Relaxed) == 0 {
            Loom.nap();
        }
    });
}

#[test]
fn shadows_hide_no_data_race() {
    assert_fails("Causality violation", || {
        let shared = (Arc::new(AtomicU32::new(0)), Data::default());
        let writer = race(&shared, |(flag, data)| (data.set(1), flag.store(1, Relaxed)));
        if shared.0.load(Relaxed) == 1 {
            shared.1.get();
        }
        writer.join().unwrap();
    });
}

#[test]
fn leaked_pool_is_found() {
    assert_fails("Allocation leaked", || std::mem::forget(sized(1, 1).build()));
}

#[test]
fn failed_assertion_in_a_task_is_found() {
    assert_fails("nobody collected", || {
        unexplored(|| sized(1, 1).build().unwrap().execute(fail).unwrap());
    });
}
