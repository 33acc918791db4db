//! Lets `cargo xtask orderings` weaken an ordering with no rebuild. An operation is known by the
//! line that calls it.
//!
//! - `TIDYPOOL_WEAKEN` lists halves to take away, as in `src/a.rs:7:acquire,src/b.rs:9:release`.
//!   The third kind, `failure`, is the acquiring that a CAS does when it fails.
//! - `TIDYPOOL_LIST_SITES` has each line that uses more than `Relaxed` printed once.

#![allow(clippy::expect_used, reason = "a panic fails the model")]

use core::panic::Location;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};
use std::collections::BTreeSet;
use std::env;
use std::prelude::rust_2024::*;
use std::sync::{LazyLock, Mutex};

struct Half {
    file: String,
    line: u32,
    role: String,
}

static WEAKENED: LazyLock<Vec<Half>> = LazyLock::new(|| {
    let parse = |text: &str| {
        let (file, rest) = text.split_once(':')?;
        let (line, role) = rest.split_once(':')?;
        Some(Half { file: file.into(), line: line.parse().ok()?, role: role.into() })
    };
    let list = env::var("TIDYPOOL_WEAKEN").unwrap_or_default();
    let halves: Option<_> = list.split_terminator(',').map(parse).collect();
    halves.expect("TIDYPOOL_WEAKEN must be a list of FILE:LINE:HALF")
});

type Sites = Mutex<BTreeSet<(u32, &'static str)>>;

static LISTED: LazyLock<Option<Sites>> =
    LazyLock::new(|| env::var_os("TIDYPOOL_LIST_SITES").map(|_| Mutex::default()));

#[track_caller]
fn keeps(role: &str) -> bool {
    let (file, line) = (Location::caller().file(), Location::caller().line());
    if LISTED.as_ref().is_some_and(|it| it.lock().expect("never poisoned").insert((line, file))) {
        std::eprintln!("reached {file}:{line}");
    }
    !WEAKENED.iter().any(|half| half.line == line && half.role == role && half.file == file)
}

/// What is left of an operation's ordering.
#[track_caller]
pub fn success(order: Ordering) -> Ordering {
    let acquires = matches!(order, Acquire | AcqRel) && keeps("acquire");
    let releases = matches!(order, Release | AcqRel) && keeps("release");
    match (acquires, releases) {
        (true, true) => AcqRel,
        (true, false) => Acquire,
        (false, true) => Release,
        (false, false) => Relaxed,
    }
}

/// What is left of the ordering of a CAS that fails.
#[track_caller]
pub fn failure(order: Ordering) -> Ordering {
    if order == Relaxed || keeps("failure") { order } else { Relaxed }
}
