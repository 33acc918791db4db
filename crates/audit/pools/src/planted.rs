//! Audits the small pool, and each copy of it that has a planted fault, with every scenario.

#[path = "../../tests/audit/planted/mod.rs"]
mod planted;

use planted::{CORRECT, FAULTS, Small};
use std::process::ExitCode;
use std::time::Duration;
use tidypool_audit::Audit;

fn main() -> ExitCode {
    let audit = Audit::new().pool::<Small>(CORRECT).trials(60).patience(Duration::from_secs(1));
    FAULTS.iter().fold(audit, |audit, (_, name, _)| audit.pool::<Small>(name)).main()
}
