//! Models of the shipped code: `RUSTFLAGS="--cfg loom" cargo test`.
//!
//! Each is named for its race and cites the guarantees that it checks. A hang is a deadlock to loom,
//! and a leaked pool, worker or task cell fails the model too.

#![cfg(loom)]

mod harness;
mod litmus;

// Parts, with no bound on preemptions.
mod ctl;
mod cursors;
mod handle;
mod parking;
mod queue;
mod visibility;
mod worker_lock;

// The whole pool.
mod admission;
mod conformance;
mod interruption;
mod invoke;
mod removal;
mod saturation;
mod scope;
mod termination;
mod waking;
