//! Property tests of the parts, each against a plain model on one thread. The races are loom's.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override the defaults here.

#![cfg(feature = "std")]

mod ctl;
mod mailbox;
mod probe;
mod queue;

use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), ..Config::default() }
}
