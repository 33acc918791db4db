//! The platforms that ship, on real threads, and the conformance test that judges them.

#![cfg(all(feature = "std", not(loom)))]

mod allocator;
#[cfg(feature = "conformance")]
mod broken;
#[cfg(all(feature = "posix", target_os = "linux", target_env = "gnu"))]
mod posix;
mod steady;

/// A watchdog for what takes a second or so.
const PATIENCE_MS: u64 = 300_000;

#[test]
#[cfg(feature = "conformance")]
fn std_conforms() {
    use tidypool::platform::{Std, conformance::Suite};
    Suite::on(&Std).catches_panics(true).check_all().unwrap();
}
