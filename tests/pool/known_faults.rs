//! Faults that users of other pools have reported, one test for each.
//!
//! `invoke` has the one about a task that is cancelled while `invoke_all` waits for it. Three more are
//! scenarios of `tidypool-audit`: `last-worker-expires`, `interrupt-race` and `shrink`.

use crate::support::*;
use std::collections::BTreeSet;
use std::sync::Arc;
use tidypool::platform::{Platform, Thread};
use tidypool::{Context, Growth, Handle, Policy, Pool, Reason, TaskState, WouldDeadlock};

/// What `race` returns under many schedules, so that a test can show that it reaches both sides.
fn outcomes<T: Ord + Send + 'static>(race: impl Fn() -> T + Copy + Send + 'static) -> Vec<T> {
    let log = Log::new();
    for seed in 0..64 {
        let log = log.clone();
        sim::run_seeded(seed, move || log.push(race()));
    }
    BTreeSet::from_iter(log.take()).into_iter().collect()
}

#[test]
fn under_eager_growth_two_tasks_do_not_count_on_one_idle_worker() {
    sim::run(|| {
        let pool = builder().core_size(1).max_size(2).growth(Growth::Eager).build().unwrap();
        pool.prestart_core_worker().unwrap();
        let gate = Gate::default();
        let a = pool.submit(gate.task()).unwrap();
        pool.execute(move || gate.open()).unwrap();
        a.join().unwrap();
        assert_eq!(pool.stats().pool_size, 2);
    });
}

#[test]
fn a_wake_up_that_reaches_a_leaving_worker_is_passed_on() {
    let survivors = outcomes(|| {
        let in_hook = Gate::default();
        let gate = in_hook.clone();
        let pool = builder().max_size(2).on_worker_stop(move || gate.wait()).build().unwrap();
        pool.prestart_core_workers().unwrap();
        // Worker 2 is the most recently idle, so the wake-up goes to it unless it has left.
        pool.resize(1, 1).unwrap();
        // The resize alone may rouse the survivor for the first task, but not for the second.
        for n in 0..2 {
            assert_eq!(pool.submit(move || n).unwrap().join().unwrap(), n);
            sim::settle();
        }
        in_hook.open();
        pool.worker_stats()[0].number
    });
    assert_eq!(survivors, [1, 2]);
}

#[test]
fn blocked_submitters_go_on_after_a_panic_and_are_refused_after_a_shutdown() {
    type Event = fn(&Pool, &Gate);
    let cases: [(Event, _); 3] = [
        (|_, gate| gate.open(), Ok(7)),
        (|pool, _| pool.shutdown(), Err(Reason::ShutDown)),
        (|pool, _| drop(pool.shutdown_now()), Err(Reason::ShutDown)),
    ];
    for (event, expected) in cases {
        sim::run(move || {
            let (pool, gate) = (tiny(Policy::Block), Gate::default());
            for wait in [gate.task(), gate.task()] {
                let task = || {
                    wait();
                    explode("the only worker")
                };
                pool.execute(task).unwrap();
            }
            let submitters = [pool.spawner(), pool.spawner()].map(|spawner| {
                let submit = move || spawner.submit(|| 7).map_err(|it| it.reason());
                sim::spawn(move || submit().map(|it| it.join().unwrap()))
            });
            assert!(submitters.iter().all(sim::Joiner::is_blocked));
            event(&pool, &gate);
            assert_eq!(submitters.map(sim::Joiner::join), [expected; 2]);
            gate.open();
        });
    }
}

#[test]
fn a_factory_that_works_only_once_is_tried_once_for_each_task_and_all_run() {
    for panics in [false, true] {
        sim::run(move || {
            let (attempts, probe) = (Log::new(), Probe::default());
            let log = attempts.clone();
            let pool = builder().max_size(50).thread_factory(move |start| {
                log.push(start.number());
                match start.number() {
                    1 => sim::Sim.spawn(start),
                    _ if panics => explode("factory"),
                    _ => Err("no more threads".into()),
                }
            });
            let pool = pool.build().unwrap();
            let gate = occupy(&pool, 1);
            (0..9).for_each(|_| pool.execute(probe.task()).unwrap());
            sim::advance(secs(1000));
            pool.shutdown();
            gate.open();
            assert!(pool.await_termination(secs(1)));
            assert_eq!((attempts.take(), probe.runs_and_drops()), ((1..=10).collect(), (9, 9)));
        });
    }
}

/// On real threads, since a simulated one is never preempted between two atomic operations.
#[test]
fn a_handle_that_says_it_is_finished_joins_with_no_time_to_wait() {
    let pool = Pool::single().unwrap();
    let signs: [fn(&Handle<usize>) -> bool; 2] =
        [Handle::is_finished, |it| it.state() == TaskState::Finished];
    for (n, has_finished) in signs.iter().cycle().take(1000).enumerate() {
        let handle = pool.submit(move || n).unwrap();
        while !has_finished(&handle) {
            std::thread::yield_now();
        }
        assert_eq!(handle.join_timeout(secs(0)).unwrap().unwrap(), n);
    }
}

#[test]
fn a_first_task_that_meets_shutdown_now_comes_back_or_starts_interrupted() {
    for held_in in ["the factory", "the new thread", "the start hook"] {
        sim::run(move || {
            let gate = Gate::default();
            let held = gate.clone();
            let hold = move |place| {
                if place == held_in {
                    held.wait();
                }
            };
            let in_hook = hold.clone();
            let pool = builder().on_worker_start(move || in_hook("the start hook"));
            let pool = pool.thread_factory(move |start| {
                hold("the factory");
                let hold = hold.clone();
                sim::spawn(move || {
                    hold("the new thread");
                    start.run();
                });
                Ok(Thread::detached())
            });
            let pool = pool.build().unwrap();
            let spawner = pool.spawner();
            let task = |cx: &Context<'_>| cx.is_interrupted();
            let submitter = sim::spawn(move || spawner.submit_with(task).map_err(|it| it.reason()));
            sim::settle();
            assert_eq!(pool.shutdown_now().count(), 0);
            gate.open();
            let fate = submitter.join().map(|it| it.join().unwrap());
            assert!(matches!(fate, Ok(true) | Err(Reason::ShutDown)), "{held_in}: {fate:?}");
        });
    }
}

#[test]
fn a_task_may_drop_the_last_reference_to_its_pool_and_the_queue_still_runs() {
    sim::run(|| {
        let pool = Arc::new(fixed(1));
        let (gate, own) = (occupy(&pool, 1), pool.clone());
        let dropper = pool.submit_with(|cx| {
            let waits = [own.wait_idle(), own.wait_terminated()];
            let has_ended = sim::timed(|| own.await_termination(secs(9)));
            drop(Arc::into_inner(own).unwrap());
            (waits, has_ended, cx.is_interrupted())
        });
        let later = pool.submit(|| 7).unwrap();
        drop(pool);
        gate.open();
        let expected = ([Err(WouldDeadlock); 2], (false, secs(0)), false);
        assert_eq!(dropper.unwrap().join().unwrap(), expected);
        assert_eq!(later.join().unwrap(), 7);
        sim::settle();
        assert_eq!(sim::other_threads(), 0);
    });
}

#[test]
fn the_destructor_of_a_task_that_never_runs_may_call_the_pool() {
    use Policy::*;
    fn on_full_queue(pool: &Pool, task: Box<dyn FnOnce() + Send>) {
        pool.execute(|| ()).unwrap();
        drop(pool.execute(task));
    }
    type Way = fn(&Pool, Box<dyn FnOnce() + Send>);
    // Each with the answer to the destructor's own submission.
    let ways: [(Policy, Way, _); 7] = [
        (Abort, on_full_queue, Err(Reason::Full)),
        (Discard, on_full_queue, Ok(())),
        (DiscardOldest, |it, task| _ = (it.execute(task), it.execute(|| ())), Ok(())),
        (Abort, |it, task| _ = it.submit(task).unwrap().cancel(), Ok(())),
        (Abort, |it, task| _ = it.remove(&it.submit(task).unwrap()), Ok(())),
        (Abort, |it, task| _ = (it.execute(task), it.drain()), Ok(())),
        (Abort, |it, task| _ = (it.execute(task), it.shutdown_now()), Err(Reason::ShutDown)),
    ];
    for (policy, lose, answer) in ways {
        sim::run(move || {
            let (pool, log) = (Arc::new(tiny(policy.clone())), Log::new());
            let (gate, own, answers) = (occupy(&pool, 1), pool.clone(), log.clone());
            let capture = OnDrop::new(move || {
                own.resize(1, 1).unwrap();
                answers.push(own.execute(|| ()).map_err(|it| it.reason()));
                own.purge();
            });
            lose(&pool, Box::new(|| drop(capture)));
            assert_eq!(log.take(), [answer]);
            gate.open();
        });
    }
}
