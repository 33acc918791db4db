//! The public API. Most tests run on the simulated platform of `support::sim`.
//!
//! What can be asked of any pool is a scenario in `crates/audit` instead.

#![cfg(all(feature = "std", not(loom)))]

mod bad_input;
mod closures;
mod context;
mod costs;
mod custom_queues;
mod durations;
mod factories;
mod handles;
mod hooks;
mod invoke;
mod known_faults;
mod lifecycle;
mod panics;
mod policies;
mod programs;
mod reentry;
mod removal;
mod scope;
mod settings;
mod simulation;
mod sizing;
mod slow_starts;
mod stats;
mod support;
mod threads;
mod unlike_java;
mod workers;
