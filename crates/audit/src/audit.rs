//! Choosing what to audit, and running it.

use crate::parent::{self, Outcome};
use crate::scenarios::{self, Scenario};
use crate::wire::{JOB, Job};
use crate::{Ability, Adapter, Guarantee, PoolReport, Report, Setup, child};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{any, env, fmt, thread};

/// An audit of one pool or several.
#[must_use]
pub struct Audit {
    pub(crate) subjects: Vec<Subject>,
    tolerated: Vec<Guarantee>,
    only: Vec<String>,
    seed: u64,
    trials: u64,
    patience: Duration,
}

pub(crate) struct Subject {
    pub name: String,
    pub adapter: &'static str,
    pub abilities: Vec<Ability>,
    pub build: fn(&Setup) -> Option<Arc<dyn Adapter>>,
}

/// Why an audit could not be carried out. It says nothing about the pool.
pub struct Error(pub(crate) String);

impl Audit {
    /// An audit of no pool yet: 200 trials for each race, from seed 0, with 3 s of patience.
    #[expect(clippy::new_without_default, reason = "an audit of nothing is no default")]
    pub fn new() -> Self {
        let (subjects, tolerated, only) = Default::default();
        Self { subjects, tolerated, only, seed: 0, trials: 200, patience: Duration::from_secs(3) }
    }

    /// Adds a pool, under the name that the report is to give it.
    pub fn pool<A: Adapter>(mut self, name: &str) -> Self {
        self.subjects.push(Subject {
            name: name.into(),
            adapter: any::type_name::<A>(),
            abilities: A::abilities(),
            build: |setup| Some(Arc::new(A::build(setup)?)),
        });
        self
    }

    /// Reports findings against `guarantee`, but lets the audit pass in spite of them.
    pub fn tolerate(mut self, guarantee: Guarantee) -> Self {
        self.tolerated.push(guarantee);
        self
    }

    /// Runs only the scenario of this name, or those for a guarantee such as `"G5"`. Calls add up.
    pub fn only(mut self, scenario_or_guarantee: &str) -> Self {
        self.only.push(scenario_or_guarantee.into());
        self
    }

    /// The seed of each scenario's first trial. It fixes sizes and delays, but not the scheduler.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The trials for each race. A gated scenario gets a 20th as many, and a slow one a 1,000th.
    pub fn trials(self, trials: u64) -> Self {
        Self { trials, ..self }
    }

    /// How long every thread must be seen asleep before a wait counts as stalled: 1 s at least.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Runs each scenario in a copy of this program, which comes back to this call and never
    /// returns from it. So call it once in a test or in `main`, after nothing with side effects.
    pub fn run(self) -> Result<Report, Error> {
        let audit = self.serve_if_subprocess();
        audit.validate().and_then(|()| audit.run_jobs()).map_err(Error)
    }

    pub(crate) fn serve_if_subprocess(self) -> Self {
        match env::var(JOB) {
            Ok(job) => child::serve(&job, self.subjects),
            Err(_) => self,
        }
    }

    fn validate(&self) -> Result<(), String> {
        for (index, Subject { name, .. }) in self.subjects.iter().enumerate() {
            if name.is_empty() || name.contains(char::is_control) {
                return Err(format!("a pool's name must be one line of text, not {name:?}"));
            } else if self.subjects[..index].iter().any(|it| it.name == *name) {
                return Err(format!("two pools are named {name:?}"));
            }
        }
        if let Some(word) = self.only.iter().find(|word| !scenarios::all().any(|it| fits(it, word)))
        {
            let names = scenarios::all().map(|it| it.name).collect::<Vec<_>>().join(", ");
            Err(format!("{word:?} is neither G1 to G16 nor one of the scenarios: {names}"))
        } else if self.subjects.is_empty() {
            Err("there is no pool to audit; add one with `Audit::pool`".into())
        } else if self.trials == 0 {
            Err("the number of trials must be 1 at least".into())
        } else if self.patience < Duration::from_secs(1) {
            Err("patience must be 1 s at least, since scenarios themselves sleep".into())
        } else {
            Ok(())
        }
    }

    fn run_jobs(&self) -> Result<Report, String> {
        let args = parent::way_back()?;
        let is_chosen =
            |it: &_| self.only.is_empty() || self.only.iter().any(|word| fits(it, word));
        let jobs = self.subjects.iter().flat_map(|subject| {
            let can_run = |it: &&Scenario| it.needs.iter().all(|it| subject.abilities.contains(it));
            scenarios::all().filter(can_run).filter(|it| is_chosen(it)).map(move |it| (subject, it))
        });
        let jobs: Vec<_> = jobs.collect();
        let outcomes = in_parallel(&jobs, |&(subject, scenario)| {
            let job = Job {
                pool: subject.name.clone(),
                adapter: subject.adapter.into(),
                scenario: scenario.name.into(),
                seed: self.seed,
                trials: scenario.trials(self.trials),
                patience: self.patience,
                trace: false,
            };
            parent::run(&job, &args, scenario.tries[0])
                .map_err(|it| format!("{}, scenario {}: {it}", job.pool, job.scenario))
        })?;
        let pools = self.subjects.iter().map(|subject| {
            let own = jobs.iter().zip(&outcomes).filter(|((it, _), _)| it.name == subject.name);
            let own: Vec<_> = own.map(|(&(_, scenario), outcome)| (scenario, outcome)).collect();
            if own.iter().all(|(_, it)| it.trials == 0 && it.findings.is_empty()) {
                let causes = "`build` gave `None`, or no chosen scenario fits its abilities";
                return Err(format!("{}: no trial ran: {causes}", subject.name));
            }
            Ok(PoolReport::new(subject, &own))
        });
        Ok(Report { pools: pools.collect::<Result<_, _>>()?, tolerated: self.tolerated.clone() })
    }
}

fn fits(scenario: &Scenario, word: &str) -> bool {
    scenario.name == word || scenario.tries.iter().any(|it| it.to_string() == word)
}

/// The outcomes in the order of the jobs, or the first error, after which no job is begun.
fn in_parallel<J: Sync>(
    jobs: &[J],
    run: impl Fn(&J) -> Result<Outcome, String> + Sync,
) -> Result<Vec<Outcome>, String> {
    let mut outcomes: Vec<_> = jobs.iter().map(|_| Ok(Outcome::default())).collect();
    let waiting = Mutex::new(Some(jobs.iter().zip(&mut outcomes)));
    let next = || waiting.lock().unwrap().as_mut()?.next();
    thread::scope(|scope| {
        // Most scenarios mostly sleep.
        for _ in 0..2 * thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((job, outcome)) = next() {
                    *outcome = run(job).inspect_err(|_| *waiting.lock().unwrap() = None);
                }
            });
        }
    });
    outcomes.into_iter().collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing test print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
