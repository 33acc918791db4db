//! Random programs over the public API, compared after each step with a sequential reference.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override the defaults here.

mod language;
mod reference;
mod subject;

use crate::support::sim;
use language::{Setup, Step};
use proptest::prelude::*;
use proptest::test_runner::{FileFailurePersistence, RngSeed};
use reference::Reference;
use std::collections::HashSet;
use subject::Subject;
use tidypool::RunState;

struct Comparison {
    setup: Setup,
    subject: Subject,
    /// Every state of the reference that fits what has been seen. All agree on each task's fate.
    candidates: Vec<Reference>,
    submitted: usize,
}

impl Comparison {
    fn step(&mut self, step: Step) -> RunState {
        let (setup, seen) = (&self.setup, self.subject.after(step));
        let next: HashSet<_> =
            self.candidates.drain(..).flat_map(|it| it.after(step, setup)).collect();
        self.candidates = next.iter().filter(|it| it.view(setup) == seen).cloned().collect();
        if self.candidates.is_empty() {
            let allowed: Vec<_> = next.iter().map(|it| it.view(setup)).collect();
            panic!("after {step:?} the pool shows\n{seen:?}\nbut the reference\n{allowed:?}");
        }
        self.submitted = seen.tasks.len();
        seen.state
    }

    /// Turns a drawn step into one that fits the moment, or into none.
    fn aim(&self, step: Step) -> Option<Step> {
        let (pending, blocked) =
            (self.candidates[0].pending(), self.candidates[0].blocked_submitters());
        // Mostly a task that has yet to end, and now and then the first, which probably has.
        let task = |choice: usize| match pending.len() {
            length @ 1.. if choice < 7 => Some(pending[choice % length]),
            _ => (self.submitted > 0).then_some(0),
        };
        match step {
            Step::OpenGate(choice) => task(choice).map(Step::OpenGate),
            Step::Cancel(choice) => task(choice).map(Step::Cancel),
            Step::Interrupt(choice) => task(choice).map(Step::Interrupt),
            Step::Remove(choice) => task(choice).map(Step::Remove),
            // A drain is many steps, between which a blocked submitter may refill the queue.
            Step::Drain if blocked > 0 => None,
            // The reference tries every order of the blocked submitters.
            Step::Submit(_) if blocked >= 3 => None,
            // Nothing tells a blocked submitter that the system has threads again.
            Step::FailSpawns(false) if blocked > 0 => None,
            step => Some(step),
        }
    }
}

fn check(setup: Setup, steps: Vec<Step>, ends_gently: bool) {
    let (subject, candidates) = (Subject::new(&setup), vec![Reference::new(&setup)]);
    let mut comparison = Comparison { setup, subject, candidates, submitted: 0 };
    for step in steps {
        if let Some(step) = comparison.aim(step) {
            comparison.step(step);
        }
    }
    comparison.step(if ends_gently { Step::Shutdown } else { Step::ShutdownNow });
    for id in comparison.candidates[0].pending() {
        comparison.step(Step::OpenGate(id));
    }
    assert_eq!(comparison.step(Step::ShutdownNow), RunState::Terminated);
    assert_eq!(comparison.candidates[0].pending(), []);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1024,
        rng_seed: RngSeed::Fixed(1),
        // Each attempt that deadlocks leaves its threads behind.
        max_shrink_iters: 500,
        failure_persistence: Some(Box::new(FileFailurePersistence::Direct(
            "proptest-regressions/programs.txt",
        ))),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_pool_behaves_like_the_reference(
        setup in language::setup(),
        steps in language::steps(),
        ends_gently: bool,
        schedule: u64,
    ) {
        sim::run_seeded(schedule, move || check(setup, steps, ends_gently));
    }
}
