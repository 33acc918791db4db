//! The subprocess: one thread plays a scenario's trials, and another watches for a stall.

use crate::audit::Subject;
use crate::check::{History, Violation, describe};
use crate::history::narrate;
use crate::threads::{self, Snapshot};
use crate::trial::Trial;
use crate::wire::{Job, Message, give_up};
use crate::{Ability, Finding, Guarantee, Kind, scenarios};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// The time between two looks at a trial.
const BEAT: Duration = Duration::from_millis(50);

pub fn serve(job: &str, subjects: Vec<Subject>) -> ! {
    let job = serde_json::from_str(job).unwrap_or_else(|it| give_up(format!("bad job: {it}")));
    let job: &'static Job = Box::leak(Box::new(job));
    let subject =
        subjects.leak().iter().find(|it| it.name == job.pool && it.adapter == job.adapter);
    let scenario = scenarios::all().find(|it| it.name == job.scenario);
    let (Some(subject), Some(scenario)) = (subject, scenario) else {
        give_up("it met another audit first; run one audit in each test or program".into())
    };
    let (watchdog, is_race) = (threads::current(), scenario.pace == scenarios::Pace::Race);
    let (announce, trials) = mpsc::channel();
    thread::spawn(move || {
        for seed in (0..job.trials).map(|count| job.seed.wrapping_add(count)) {
            Message::TrialBegins { seed }.send();
            let trial = Trial::new(subject, seed, is_race, watchdog, job.trace);
            announce.send(trial).expect("the watchdog outlives the trials");
            let is_complete = (scenario.play)(trial).is_some();
            trial.finish();
            judge(job, trial);
            if is_complete {
                Message::TrialEnds.send();
            }
        }
        Message::Done.send_and_exit()
    });
    watch(job, &trials)
}

fn history(trial: &Trial) -> Option<History> {
    let (setup, has_hook) = (trial.setup.get()?, trial.can(Ability::TerminatedHook));
    Some(History {
        spans: trial.log.spans(),
        max_size: setup.max_size,
        queue: setup.queue,
        has_hook,
    })
}

fn judge(job: &Job, trial: &Trial) {
    let history = history(trial);
    history.iter().flat_map(History::violations).for_each(|it| send(job, trial, Kind::Broken, &it));
    trial.observed.get().inspect(|it| send(job, trial, Kind::Broken, it));
}

fn send(job: &Job, trial: &Trial, kind: Kind, violation: &Violation) {
    let settings = trial.setup.get().map(|it| format!("a pool of {}", describe(it)));
    let finding = Finding {
        guarantee: violation.guarantee,
        kind,
        scenario: job.scenario.clone(),
        seed: trial.seed,
        claim: violation.claim.clone(),
        history: settings.into_iter().chain(narrate(&violation.proof)).collect(),
    };
    Message::Found(finding).send();
}

/// Ends the process once a trial has recorded nothing while its threads slept, or spun, for the
/// whole of `patience`. It counts its own looks and not the clock, and a look at which any thread
/// waits for a processor counts for nothing. So neither load nor a suspension can run it out.
fn watch(job: &Job, trials: &Receiver<&'static Trial>) -> ! {
    let mut trial = trials.recv().expect("a job has a trial");
    let (mut progress, mut earlier) = (None, None);
    let (mut slept, mut spun) = (Duration::ZERO, Duration::ZERO);
    while slept.max(spun) < job.patience {
        thread::sleep(BEAT);
        loop {
            match trials.try_recv() {
                Ok(next) => trial = next,
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => give_up("the scenario panicked".into()),
            }
        }
        let now = Some((trial.seed, trial.log.now()));
        if now != progress {
            (progress, earlier, slept, spun) = (now, None, Duration::ZERO, Duration::ZERO);
            continue;
        }
        let threads = Snapshot::take();
        slept += if threads.all_asleep() { BEAT } else { Duration::ZERO };
        spun += earlier.map_or(Duration::ZERO, |it| threads.processor_time_since(&it).min(BEAT));
        earlier = Some(threads);
    }

    let Some(stall) = history(trial).and_then(|it| it.stall()) else {
        give_up("nothing moved, and no call was under way; does `build` return?".into())
    };
    judge(job, trial);
    if slept >= job.patience {
        let claim = format!("{}, and every thread slept for {slept:?}", stall.claim);
        send(job, trial, Kind::Stalled, &Violation { claim, ..stall });
    } else {
        let claim = format!("threads spun for {spun:?} of processor time, and {}", stall.claim);
        send(job, trial, Kind::Broken, &Violation { guarantee: Guarantee::G15, claim, ..stall });
    }
    Message::Done.send_and_exit()
}
