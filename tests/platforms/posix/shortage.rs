//! Fails each allocation and each spawn of every scene in turn, whichever thread asks for it.

use super::scenes::{SCENES, Scene};
use super::{POSIX, ledger, on_worker};
use crate::PATIENCE_MS;
use crate::allocator::{MEMORY, Ration, bytes_held, exempt};
use rusty_fork::rusty_fork_test;
use std::error::Error;
use std::ops::Range;
use tidypool::platform::{Platform, PosixError, SpawnError, Thread, WorkerStart};
use tidypool::{Builder, Reason, RunState};

static SPAWNS: Ration = Ration::new();
const NONE: Range<usize> = 0..0;
const ALL: Range<usize> = 0..usize::MAX;

/// It is `pthread_create` itself that fails, so the platform's own way back is taken too.
fn spawn(start: WorkerStart) -> Result<Thread, SpawnError> {
    let no_such_core = POSIX.affinity(&[1023]);
    if SPAWNS.ask() { POSIX.spawn(start) } else { no_such_core.spawn(start) }
}

/// A refusal must name something that did run out.
pub fn check_refusal(reason: Option<Reason>, error: &dyn Error) {
    let (expected, ration) = match error.source() {
        None => (Reason::OutOfMemory, &MEMORY),
        Some(cause) if cause.is::<PosixError>() => (Reason::SpawnFailed, &SPAWNS),
        Some(cause) => {
            assert_eq!(exempt(|| cause.to_string()), "memory ran out");
            (Reason::SpawnFailed, &MEMORY)
        }
    };
    assert!(reason.is_none_or(|reason| reason == expected) && ration.has_refused(), "{error:?}");
}

/// Returns whether an allocation was refused, and whether a spawn was.
fn play((name, configure, scene): Scene, memory: Range<usize>, spawns: Range<usize>) -> [bool; 2] {
    // The last line that a failure shows, be it an abort or a hang.
    println!("{name}, without allocations {memory:?} and spawns {spawns:?}");
    let held = bytes_held();
    // With no spinning, every wait goes as far as parking.
    let pool = configure(Builder::on(&POSIX).spin(0).thread_factory(spawn)).build().unwrap();
    SPAWNS.refuse(spawns);
    MEMORY.refuse(memory);
    scene(&pool);
    pool.wait_idle().unwrap();
    let has_refused = [MEMORY.has_refused(), SPAWNS.has_refused()];

    [&MEMORY, &SPAWNS].iter().for_each(|ration| ration.refuse(NONE));
    if pool.state() == RunState::Running {
        assert_eq!(on_worker(&pool, || 7), 7);
    }
    MEMORY.refuse(ALL);
    drop(pool);
    MEMORY.refuse(NONE);
    ledger::settle();
    assert_eq!(bytes_held(), held, "memory leaked");
    has_refused
}

/// Has `attempt` refuse request 0, 1, 2... alone, and then from there on, until it is never made.
fn in_turn(attempt: impl Fn(Scene, Range<usize>) -> bool) {
    for &scene in SCENES {
        let alone = (0..).take_while(|&n| attempt(scene, n..n + 1)).count();
        let onwards = (0..).take_while(|&n| attempt(scene, n..usize::MAX)).count();
        assert!(alone > 0 && onwards > 0);
    }
}

rusty_fork_test! {
    #![rusty_fork(timeout_ms = PATIENCE_MS)]

    #[test]
    fn each_allocation_fails_in_turn() {
        in_turn(|scene, refused| play(scene, refused, NONE)[0]);
    }

    #[test]
    fn each_spawn_fails_in_turn() {
        in_turn(|scene, refused| play(scene, NONE, refused)[1]);
    }

    #[test]
    fn each_allocation_fails_in_turn_while_no_spawn_succeeds() {
        // Every task now tries a start of its own, so the first few tasks stand for the rest.
        in_turn(|scene, refused| refused.start < 24 && play(scene, refused, ALL)[0]);
    }
}
