//! Adapters that are wrong, pools that are beyond a history, and audits that are misused.

use crate::planted::Small;
use std::time::Duration;
use std::{hint, thread};
use tidypool_audit::Guarantee::*;
use tidypool_audit::{Ability, Adapter, Audit, Kind, Setup, Task, Verdict};

/// Starts a thread for each task, and does what its name says.
struct Odd(&'static str);

impl Adapter for Odd {
    fn abilities() -> Vec<Ability> {
        vec![Ability::WaitIdle, Ability::ShutdownOnDrop]
    }

    fn build(setup: &Setup) -> Option<Self> {
        assert_ne!(setup.name, "panics in build");
        (setup.name != "cannot be built").then_some(Self(setup.name))
    }

    fn execute(&self, task: Task) -> bool {
        let name = self.0;
        thread::spawn(move || {
            loop {
                match name {
                    "spins" => hint::spin_loop(),
                    "sleeps" => thread::park(),
                    _ => break task.run(),
                }
            }
            loop {
                thread::park();
            }
        });
        true
    }
}

fn odd(name: &str, scenario: &str) -> Audit {
    Audit::new().pool::<Odd>(name).only(scenario).trials(1).patience(Duration::from_secs(1))
}

fn assert_error(audit: Audit, expected: &str) {
    let error = audit.run().unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_declared_ability_needs_its_method() {
    assert_error(
        odd("plain", "wait-idle"),
        "declares `Ability::WaitIdle`, which needs `wait_idle`",
    );
}

#[test]
fn a_panic_in_build_is_no_finding() {
    assert_error(odd("panics in build", "order"), "`build` panicked for size 1");
}

#[test]
fn an_audit_without_trials_does_not_pass() {
    assert_error(odd("cannot be built", "order"), "no trial ran");
}

#[test]
fn pools_need_names_of_their_own() {
    assert_error(Audit::new(), "no pool");
    assert_error(odd("a", "order").pool::<Odd>("a"), r#"two pools are named "a""#);
    assert_error(odd("a\u{1b}[2J", "order"), "one line of text");
}

#[test]
fn a_second_audit_in_one_test_is_refused() {
    assert!(odd("first", "one-at-a-time").run().is_ok());
    assert_error(odd("second", "one-at-a-time"), "one audit in each test");
}

#[test]
fn only_a_sleeping_pool_is_stalled() {
    let report = odd("sleeps", "one-at-a-time").pool::<Odd>("spins").run().unwrap();
    let findings = report.pools.iter().flat_map(|pool| &pool.findings);
    let findings: Vec<_> = findings.map(|it| (it.guarantee, it.kind)).collect();
    assert_eq!(findings, [(G5, Kind::Stalled), (G15, Kind::Broken)], "{report}");
    let verdict = |guarantee| report.pools[0].verdicts[&guarantee].to_string();
    assert_eq!(verdict(G2), "not observable: its trials ended early, on G5");
    assert_eq!(verdict(G11), "not applicable: needs Handles");
}

#[test]
fn leaked_threads_are_found_and_may_be_tolerated() {
    let report = odd("leaks", "drop").tolerate(G10).tolerate(G4).tolerate(G13).run().unwrap();
    assert_eq!(report.pools[0].verdicts[&G10], Verdict::Stalled);
    assert!(report.passed(), "{report}");
}

#[test]
fn a_crash_comes_with_its_history() {
    let audit = Audit::new().pool::<Small>("a task's panic aborts the process");
    let report = audit.only("panics").run().unwrap().to_string();
    assert!(report.contains("SIGABRT") && report.contains(" panics\n"), "{report}");
}
