//! The platforms that ship, and the conformance test that judges them.

#![cfg(all(feature = "std", feature = "conformance", not(loom)))]

mod broken;

use tidypool::platform::Std;
use tidypool::platform::conformance::Suite;

#[test]
fn std_conforms() {
    Suite::on(&Std).catches_panics(true).check_all().unwrap();
}
