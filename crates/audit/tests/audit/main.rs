//! The audit, tried on tidypool, on pools with planted faults, and on mistakes in its use.

mod mishaps;
mod planted;
mod tidy;

use planted::{CORRECT, FAULTS, Small};
use std::time::Duration;
use tidy::Tidypool;
use tidypool_audit::{Audit, Guarantee, Verdict};

fn assert_full_pass(audit: Audit) {
    let report = audit.run().unwrap();
    let mut verdicts = report.pools.iter().flat_map(|pool| pool.verdicts.values());
    assert!(verdicts.all(|it| matches!(it, Verdict::NoViolation { .. })), "{report}");
}

#[test]
fn tidypool_keeps_every_guarantee() {
    assert_full_pass(Audit::new().pool::<Tidypool>("tidypool").pool::<Tidypool>("tidypool, eager"));
}

#[test]
fn the_correct_pool_is_cleared() {
    assert_full_pass(Audit::new().pool::<Small>(CORRECT).trials(40));
}

/// Only the scenarios for that guarantee run here. `cargo xtask audit` runs them all.
fn assert_faults_found(guarantee: Guarantee) {
    let faults = FAULTS.iter().filter(|(.., it)| *it == guarantee);
    let audit = faults.fold(Audit::new(), |audit, (_, name, _)| audit.pool::<Small>(name));
    let audit = audit.only(&guarantee.to_string()).trials(60).patience(Duration::from_secs(1));
    let report = audit.run().unwrap();
    let mut verdicts = report.pools.iter().map(|pool| &pool.verdicts[&guarantee]);
    assert!(verdicts.all(|it| matches!(it, Verdict::Broken | Verdict::Stalled)), "{report}");
}

// A test can run only one audit.
macro_rules! planted_faults_are_found {
    ($($guarantee:ident)*) => {
        #[expect(non_snake_case)]
        mod planted_faults_are_found {
            $(#[test]
            fn $guarantee() {
                super::assert_faults_found(super::Guarantee::$guarantee);
            })*
        }
    };
}

planted_faults_are_found!(G1 G2 G3 G4 G5 G6 G7 G8 G9 G10 G11 G12 G13 G14 G15 G16);
