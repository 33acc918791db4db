//! The public API. Most tests run on the simulated platform of `support::sim`.

#![cfg(all(feature = "std", not(loom)))]

mod bad_input;
mod closures;
mod context;
mod durations;
mod handles;
mod invoke;
mod lifecycle;
mod panics;
mod policies;
mod programs;
mod reentry;
mod scope;
mod simulation;
mod support;
mod threads;
mod unlike_java;
mod workers;
