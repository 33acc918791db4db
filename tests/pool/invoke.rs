//! `Completions`, `invoke_all` and `invoke_any`.

use crate::support::*;
use std::sync::Arc;
use std::time::Duration;
use tidypool::{Completions, Context, Failure, InvokeAnyError, Policy, Pool, Queue, Reason};

type Work = Box<dyn FnOnce(&Context<'_>) -> Result<u32, &'static str> + Send>;

fn after(seconds: u64, result: Result<u32, &'static str>) -> Work {
    Box::new(move |cx| cx.sleep(secs(seconds)).map_err(|_| "interrupted").and(result))
}

fn ok(value: u32) -> Work {
    after(0, Ok(value))
}

fn panicking(message: &'static str) -> Work {
    Box::new(move |_| explode(message))
}

/// Ends only when interrupted, and then claims success.
fn endless(probe: &Probe) -> Work {
    let capture = probe.capture();
    Box::new(move |cx| {
        capture.run();
        cx.sleep(Duration::MAX).unwrap_err();
        Ok(0)
    })
}

/// Takes no notice of interrupts.
fn deaf(gate: &Gate) -> Work {
    let wait = gate.task();
    Box::new(move |_| (wait(), Ok(0)).1)
}

fn describe<E: ToString>(failure: &Failure<Work, E>) -> String {
    match failure {
        Failure::Returned(error) => error.to_string(),
        Failure::Panicked(panic) => format!("panic {panic}"),
        Failure::Cancelled => "cancelled".into(),
        Failure::TimedOut => "late".into(),
        Failure::Refused(rejected) => format!("refused {:?}", rejected.reason()),
        _ => unreachable!(),
    }
}

fn summary(outcomes: &[Result<Result<u32, &str>, Failure<Work>>]) -> Vec<String> {
    let value = |result: &Result<u32, &str>| result.map_or_else(String::from, |n| n.to_string());
    outcomes.iter().map(|outcome| outcome.as_ref().map_or_else(describe, value)).collect()
}

fn verdict(outcome: Result<u32, InvokeAnyError<Work, &str>>) -> String {
    let list = |failures: Vec<_>| failures.iter().map(describe).collect::<Vec<_>>().join(", ");
    match outcome {
        Ok(value) => value.to_string(),
        Err(InvokeAnyError::AllFailed(failures)) => format!("failed: {}", list(failures)),
        Err(InvokeAnyError::TimedOut(failures)) => format!("timed out: {}", list(failures)),
        Err(other) => format!("{other:?}"),
    }
}

/// The untimed calls, and the timed ones with time to spare.
const AMPLE: [Option<Duration>; 2] = [None, Some(Duration::from_secs(1000))];

fn all(pool: &Pool, timeout: Option<Duration>, tasks: Vec<Work>) -> Vec<String> {
    let outcomes = match timeout {
        Some(timeout) => pool.invoke_all_within(timeout, tasks),
        None => pool.invoke_all(tasks),
    };
    summary(&outcomes.unwrap())
}

fn any(pool: &Pool, timeout: Option<Duration>, tasks: Vec<Work>) -> String {
    verdict(match timeout {
        Some(timeout) => pool.invoke_any_within(timeout, tasks),
        None => pool.invoke_any(tasks),
    })
}

fn with_ample_time(test: fn(Option<Duration>)) {
    AMPLE.into_iter().for_each(|timeout| sim::run(move || test(timeout)));
}

#[test]
fn completions_come_in_the_order_of_ending_whenever_they_were_pushed() {
    sim::run(|| {
        let pool = fixed(3);
        let sleeper = |seconds| pool.submit_with(after(seconds, Ok(seconds as u32))).unwrap();
        let mut set: Completions<_> = [9, 2, 5].map(sleeper).into_iter().collect();
        let next = |set: &mut Completions<_>| {
            let (outcome, waited) = sim::timed(|| set.next());
            outcome.map(|(index, outcome)| (index, outcome.unwrap(), waited.as_secs()))
        };
        assert_eq!((next(&mut set), set.len()), (Some((1, Ok(2), 2)), 2));
        assert_eq!(set.push(sleeper(1)), 3);
        assert_eq!(next(&mut set), Some((3, Ok(1), 1)));
        assert_eq!(next(&mut set), Some((2, Ok(5), 2)));
        assert_eq!(next(&mut set), Some((0, Ok(9), 4)));
        assert_eq!(next(&mut set), None);
        let finished = sleeper(0);
        sim::settle();
        set.push(finished);
        assert_eq!(next(&mut set), Some((4, Ok(0), 0)));
    });
}

#[test]
fn a_timed_next_waits_no_longer_than_it_must() {
    sim::run(|| {
        let (pool, mut set) = (fixed(1), Completions::new());
        set.push(pool.submit_with(after(5, Ok(1))).unwrap());
        let mut next = |timeout| sim::timed(|| set.next_timeout(secs(timeout)).is_some());
        assert_eq!([next(0), next(3)], [(false, secs(0)), (false, secs(3))]);
        assert_eq!([next(60), next(60)], [(true, secs(2)), (false, secs(0))]);
    });
}

#[test]
fn completions_cancel_or_interrupt_the_rest_and_still_give_every_outcome() {
    sim::run(|| {
        let (pool, probe) = (fixed(1), Probe::default());
        let mut set: Completions<_> =
            (0..3).map(|_| pool.submit_with(endless(&probe)).unwrap()).collect();
        sim::settle();
        assert_eq!((set.cancel_all(), probe.runs_and_drops()), (2, (1, 2)));
        set.push(pool.submit_with(endless(&probe)).unwrap());
        assert_eq!(set.interrupt_all(), 1);
        let outcomes: Vec<_> = set.map(|(index, outcome)| (index, outcome.is_ok())).collect();
        assert_eq!(outcomes, [(1, false), (2, false), (3, false), (0, true)]);
    });
}

#[test]
fn dropping_completions_leaves_the_tasks_to_run_and_loses_no_panic() {
    sim::run(|| {
        let (pool, probe) = (fixed(1), Probe::default());
        let handles =
            [pool.submit(|| explode("unseen")).unwrap(), pool.submit(probe.task()).unwrap()];
        drop(Completions::from_iter(handles));
        pool.wait_idle().unwrap();
        assert_eq!((probe.runs_and_drops(), sim::reports()), ((1, 1), vec!["unseen".into()]));
    });
}

#[test]
fn no_tasks_are_no_outcomes_for_all_and_an_error_for_any() {
    with_ample_time(|timeout| {
        assert!(all(&fixed(1), timeout, vec![]).is_empty());
        assert_eq!(any(&fixed(1), timeout, vec![]), "NoTasks");
    });
}

#[test]
fn all_gives_every_outcome_in_the_order_given() {
    with_ample_time(|timeout| {
        let pool = fixed(4);
        let tasks = vec![after(7, Ok(1)), panicking("two"), after(3, Err("three")), ok(4)];
        let (outcomes, waited) = sim::timed(|| all(&pool, timeout, tasks));
        assert_eq!(outcomes, ["1", "panic two", "three", "4"]);
        assert_eq!((waited, sim::reports()), (secs(7), vec![]));
    });
}

#[test]
fn more_tasks_than_the_pool_holds_wait_for_room_under_every_policy() {
    with_ample_time(|timeout| {
        let handoff = builder().max_size(1).queue(Queue::handoff()).build().unwrap();
        let policies = [Policy::Abort, Policy::Discard, Policy::DiscardOldest, Policy::CallerRuns];
        for pool in policies.map(tiny).into_iter().chain([handoff]) {
            let tasks = (0..5).map(|n| after(1, Ok(n))).collect();
            assert_eq!(all(&pool, timeout, tasks), ["0", "1", "2", "3", "4"]);
            assert_eq!((pool.stats().completed, pool.stats().rejected), (5, 0));
        }
    });
}

#[test]
fn the_deadline_keeps_what_ended_stops_the_rest_and_does_not_wait_for_it() {
    sim::run(|| {
        let (pool, gate) = (fixed(2), Gate::default());
        let (running, queued) = (Probe::default(), Probe::default());
        let tasks = vec![ok(1), deaf(&gate), endless(&running), endless(&queued)];
        let (outcomes, waited) = sim::timed(|| all(&pool, Some(secs(5)), tasks));
        assert_eq!(
            (outcomes, waited),
            (["1", "late", "late", "late"].map(Into::into).into(), secs(5))
        );
        sim::settle();
        assert_eq!((running.runs_and_drops(), queued.runs_and_drops()), ((1, 1), (0, 1)));
        gate.open();
    });
}

#[test]
fn the_deadline_bounds_the_wait_for_room_and_the_tasks_come_back() {
    sim::run(|| {
        let (pool, gate, _queued) = saturated(Policy::Block);
        let (outcomes, waited) = sim::timed(|| pool.invoke_all_within(secs(5), [ok(1), ok(2)]));
        let late = sim::timed(|| any(&pool, Some(secs(5)), vec![ok(1)]));
        assert_eq!((waited, late), (secs(5), ("timed out: refused TimedOut".into(), secs(5))));
        gate.open();
        let again = outcomes.unwrap().into_iter().map(|outcome| match outcome {
            Err(Failure::Refused(rejected)) => rejected.into_task(),
            other => panic!("{other:?}"),
        });
        assert_eq!(all(&pool, None, again.collect()), ["1", "2"]);
    });
}

#[test]
fn a_pool_that_is_shut_down_gives_the_whole_batch_back() {
    sim::run(|| {
        let pool = fixed(1);
        pool.shutdown();
        let rejected = pool.invoke_all([ok(1), ok(2)]).unwrap_err();
        assert_eq!(rejected.reason(), Reason::ShutDown);
        let Err(InvokeAnyError::Refused(rejected)) = pool.invoke_any(rejected.into_task()) else {
            panic!("not refused")
        };
        assert_eq!(all(&fixed(1), None, rejected.into_task()), ["1", "2"]);
    });
}

#[test]
fn a_shutdown_part_way_keeps_the_outcomes_of_what_was_accepted() {
    with_ample_time(|timeout| {
        let pool = Arc::new(tiny(Policy::Abort));
        let (caller, tasks) = (pool.clone(), (1..=4).map(|n| after(1, Ok(n))).collect());
        let caller = sim::spawn(move || all(&caller, timeout, tasks));
        assert!(caller.is_blocked());
        pool.shutdown();
        assert_eq!(caller.join(), ["1", "2", "refused ShutDown", "refused ShutDown"]);
    });
}

#[test]
fn a_refusal_keeps_its_cause() {
    sim::run(|| {
        let pool = fixed(1);
        sim::fail_spawns(true);
        let Err(InvokeAnyError::AllFailed(failures)) = pool.invoke_any([ok(1)]) else { panic!() };
        assert_eq!(std::error::Error::source(&failures[0]).unwrap().to_string(), "no more threads");
    });
}

#[test]
fn any_gives_the_first_success_and_stops_the_others_without_waiting() {
    with_ample_time(|timeout| {
        let (pool, gate) = (fixed(3), Gate::default());
        let (running, queued) = (Probe::default(), Probe::default());
        let tasks = vec![
            after(1, Err("no")),
            deaf(&gate),
            endless(&running),
            after(2, Ok(7)),
            endless(&queued),
        ];
        assert_eq!(sim::timed(|| any(&pool, timeout, tasks)), ("7".into(), secs(3)));
        sim::settle();
        assert_eq!((running.runs_and_drops(), queued.runs_and_drops()), ((1, 1), (0, 1)));
        gate.open();
    });
}

#[test]
fn any_carries_every_failure_or_with_a_winner_reports_the_panics() {
    with_ample_time(|timeout| {
        let pool = fixed(2);
        let tasks = vec![after(2, Err("slow")), panicking("carried"), after(1, Err("fast"))];
        assert_eq!(any(&pool, timeout, tasks), "failed: slow, panic carried, fast");
        assert_eq!(any(&pool, timeout, vec![panicking("reported"), after(1, Ok(1))]), "1");
        assert_eq!(sim::reports(), ["reported"]);
    });
}

#[test]
fn any_says_when_time_ran_out_and_interrupts() {
    sim::run(|| {
        let (pool, probe) = (fixed(2), Probe::default());
        let tasks = vec![after(1, Err("no")), endless(&probe)];
        let outcome = sim::timed(|| any(&pool, Some(secs(5)), tasks));
        assert_eq!(outcome, ("timed out: no, late".into(), secs(5)));
        pool.wait_idle().unwrap();
        assert_eq!(probe.runs_and_drops(), (1, 1));
    });
}

#[test]
fn a_winner_frees_a_caller_that_waits_for_room() {
    for queue in [Queue::handoff(), Queue::bounded(1)] {
        sim::run(move || {
            let (pool, probe) =
                (builder().max_size(2).queue(queue).build().unwrap(), Probe::default());
            let tasks = [after(1, Ok(7))].into_iter().chain((0..5).map(|_| endless(&probe)));
            assert_eq!(sim::timed(|| any(&pool, None, tasks.collect())), ("7".into(), secs(1)));
            pool.wait_idle().unwrap();
            assert_eq!(probe.runs_and_drops(), (1, 5));
        });
    }
}

/// Takes queued tasks away, and returns what the user keeps of them.
type Removal = fn(&Pool) -> Box<dyn Send>;

type Invoke = fn(&Pool, Option<Duration>, Vec<Work>) -> String;

/// The only worker stays busy, so nothing but the removal itself can end the wait.
#[test]
fn a_queued_task_that_is_taken_away_is_noticed_at_once() {
    let removals: [Removal; 5] = [
        |pool| Box::new(pool.with_policy(Policy::DiscardOldest).submit(|| ()).unwrap()),
        |pool| Box::new(pool.drain().count()),
        |pool| Box::new(pool.drain().collect::<Vec<_>>()),
        |pool| Box::new(pool.shutdown_now().collect::<Vec<_>>()),
        |pool| Box::new(pool.shutdown_now()),
    ];
    let calls: [(Invoke, _); 2] = [
        (|pool, timeout, tasks| all(pool, timeout, tasks).concat(), "cancelled"),
        (any, "failed: cancelled"),
    ];
    for remove in removals {
        for ((call, expected), timeout) in calls.into_iter().flat_map(|it| AMPLE.map(|t| (it, t))) {
            sim::run(move || {
                let (pool, probe) = (Arc::new(tiny(Policy::Abort)), Probe::default());
                let (gate, caller, task) = (occupy(&pool, 1), pool.clone(), endless(&probe));
                let caller = sim::spawn(move || call(&caller, timeout, vec![task]));
                assert!(caller.is_blocked());
                let _kept = remove(&pool);
                assert!(!caller.is_blocked());
                assert_eq!((caller.join(), probe.runs_and_drops()), (expected.into(), (0, 1)));
                gate.open();
            });
        }
    }
}

fn from_inside<T: Send + 'static>(pool: Pool, call: impl FnOnce(&Pool) -> T + Send + 'static) -> T {
    let pool = Arc::new(pool);
    let inner = pool.clone();
    pool.submit(move || call(&inner)).unwrap().join().unwrap()
}

#[test]
fn one_worker_is_enough_from_inside_a_task() {
    for queue in [Queue::handoff(), Queue::bounded(1), Queue::unbounded()] {
        sim::run(move || {
            from_inside(builder().max_size(1).queue(queue).build().unwrap(), |pool| {
                assert_eq!(
                    all(pool, None, vec![ok(1), panicking("two"), ok(3)]),
                    ["1", "panic two", "3"]
                );
                assert_eq!(any(pool, None, vec![after(0, Err("no")), ok(2)]), "2");
            });
        });
    }
}

#[test]
fn a_winner_interrupts_the_task_that_the_caller_runs() {
    sim::run(|| {
        let probe = Probe::default();
        let tasks = vec![after(1, Ok(7)), endless(&probe), endless(&probe)];
        assert_eq!(from_inside(fixed(2), |pool| any(pool, None, tasks)), "7");
        assert_eq!(probe.runs_and_drops(), (1, 2));
    });
}

#[test]
fn a_timed_batch_on_its_own_only_worker_keeps_the_deadline() {
    sim::run(|| {
        let call = |pool: &Pool| sim::timed(|| all(pool, Some(secs(5)), vec![ok(1), ok(2)]));
        let (outcomes, waited) = from_inside(tiny(Policy::Abort), call);
        assert_eq!(outcomes, ["late", "refused WouldDeadlock"]);
        assert_eq!(waited, secs(5));
    });
}
