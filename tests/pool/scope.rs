//! Tasks that borrow.

use crate::support::*;
use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tidypool::platform::Platform;
use tidypool::{Interrupted, JoinError, Policy, Pool, Queue, Reason, Scope, ScopedHandle};

fn visit<'scope>(scope: &'scope Scope<'scope, '_>, depth: u32, log: &'scope Log<u32>) {
    log.push(depth);
    for _ in 0..depth {
        scope.spawn(move || visit(scope, depth - 1, log)).unwrap();
    }
}

#[test]
fn tasks_borrow_run_on_workers_and_give_results() {
    sim::run(|| {
        let (pool, mut numbers, text) = (fixed(2), [1, 2, 3], String::from("a b"));
        let (word, thread) = pool
            .scope(|scope| {
                for number in &mut numbers {
                    scope.spawn_with(|cx| cx.sleep(secs(1)).map(|()| *number *= 2)).unwrap();
                }
                scope.spawn(|| (&text[2..], sim::Sim.thread_id())).unwrap().join().unwrap()
            })
            .unwrap();
        assert_eq!((numbers, word), ([2, 4, 6], "b"));
        assert_ne!(thread, sim::Sim.thread_id());
    });
}

#[test]
fn it_waits_for_tasks_that_tasks_spawn() {
    sim::run(|| {
        let (pool, log) = (fixed(2), Log::new());
        pool.scope(|scope| visit(scope, 4, &log)).unwrap();
        assert_eq!(log.take().len(), 65);
    });
}

#[test]
fn each_panic_goes_to_the_joiner_the_scope_or_the_hook() {
    sim::run(|| {
        let pool = fixed(1);
        let error = pool.scope(|scope| {
            scope.spawn(|| explode::<()>("first")).unwrap();
            sim::settle();
            forget(scope.spawn(|| explode::<()>("leaked")).unwrap());
            scope.spawn(|| explode::<()>("joined")).unwrap().join()
        });
        let error = error.unwrap_err();
        assert_eq!(
            error.to_string(),
            "of the scope's tasks, 0 did not start and 2 panicked: first"
        );
        let (Err(JoinError::Panicked(joined)), Some(first)) = error.into_parts() else { panic!() };
        assert_eq!((joined.message(), first.message()), (Some("joined"), Some("first")));
        assert_eq!((sim::reports(), pool.stats().panicked), (vec!["leaked".into()], 3));
    });
}

#[test]
fn a_panicking_body_waits_for_the_tasks_and_reports_their_panics() {
    sim::run(|| {
        let (pool, mut done) = (fixed(1), false);
        let unwound = catch_unwind(AssertUnwindSafe(|| {
            pool.scope(|scope| {
                scope.spawn(|| explode::<()>("task")).unwrap();
                scope.spawn_with(|cx| done = cx.sleep(secs(5)).is_ok()).unwrap();
                explode::<()>("body")
            })
        }));
        assert_eq!(unwound.unwrap_err().downcast_ref(), Some(&"body"));
        assert_eq!((done, sim::reports()), (true, vec!["task".into()]));
    });
}

#[test]
fn panicking_destructors_neither_hang_it_nor_get_lost() {
    sim::run(|| {
        let (pool, bomb) = (fixed(1), |name| OnDrop::new(move || explode(name)));
        let gate = occupy(&pool, 1);
        let error = pool.scope(|scope| {
            let capture = bomb("cancelled capture");
            assert!(scope.spawn(|| drop(capture)).unwrap().cancel());
            scope.spawn(|| bomb("unwanted value")).unwrap();
            forget(scope.spawn(|| bomb("leaked value")).unwrap());
            gate.open();
        });
        assert_eq!(error.unwrap_err().panic().unwrap().message(), Some("unwanted value"));
        assert_eq!(sim::reports(), ["cancelled capture", "leaked value"]);
    });
}

#[test]
fn a_leaked_handle_is_waited_for_and_its_value_may_spawn_as_it_drops() {
    struct Spawns<'scope, 'env>(&'scope Scope<'scope, 'env>, &'scope Probe);
    impl Drop for Spawns<'_, '_> {
        fn drop(&mut self) {
            self.0.spawn(self.1.task()).unwrap();
        }
    }
    sim::run(|| {
        let (pool, probe) = (fixed(1), &Probe::default());
        pool.scope(|scope| forget(scope.spawn(|| Spawns(scope, probe)).unwrap())).unwrap();
        assert_eq!(probe.runs_and_drops(), (1, 1));
    });
}

#[test]
fn an_unwanted_value_is_dropped_before_the_scope_ends() {
    sim::run(|| {
        let (pool, value) = (fixed(1), Probe::default());
        pool.scope(|scope| {
            scope.spawn(|| value.capture()).unwrap();
            let kept = scope.spawn(|| value.capture()).unwrap();
            sim::settle();
            assert_eq!((kept.is_finished(), value.runs_and_drops()), (true, (0, 1)));
            drop(kept);
            assert_eq!(value.runs_and_drops(), (0, 2));
        })
        .unwrap();
    });
}

#[test]
fn a_refused_task_comes_back_and_the_accepted_ones_are_waited_for() {
    sim::run(|| {
        let (pool, log) = (tiny(Policy::Abort), Log::new());
        pool.scope(|scope| {
            scope.spawn_with(|cx| cx.sleep(secs(1))).unwrap();
            scope.spawn(|| log.push("queued")).unwrap();
            let full = scope.spawn(|| log.push("given back")).unwrap_err();
            pool.shutdown();
            let closed = scope.spawn(|| ()).unwrap_err();
            assert_eq!((full.reason(), closed.reason()), (Reason::Full, Reason::ShutDown));
            full.into_task()();
        })
        .unwrap();
        assert_eq!(log.take(), ["given back", "queued"]);
    });
}

#[test]
fn the_policy_applies_and_discarded_tasks_are_reported() {
    let cases: [(Policy, &[u32]); 4] = [
        (Policy::Discard, &[1]),
        (Policy::DiscardOldest, &[3]),
        (Policy::CallerRuns, &[2, 3, 1]),
        (Policy::Block, &[1, 2, 3]),
    ];
    for (policy, ran) in cases {
        sim::run(move || {
            let (pool, log) = (tiny(policy.clone()), Log::new());
            let result = pool.scope(|scope| {
                scope.spawn_with(|cx| cx.sleep(secs(1))).unwrap();
                (1..=3).for_each(|n| drop(scope.spawn(log.task(n)).unwrap()));
            });
            assert_eq!(log.take(), ran);
            assert_eq!(result.err().map_or(0, |error| error.not_started()), 3 - ran.len());
        });
    }
}

#[test]
fn a_panicking_policy_unwinds_the_body_after_the_tasks() {
    sim::run(|| {
        let (pool, probe) = (tiny(Policy::custom(|_| explode("policy"))), Probe::default());
        let unwound = catch_unwind(AssertUnwindSafe(|| {
            pool.scope(|scope| {
                scope.spawn_with(|cx| cx.sleep(secs(1))).unwrap();
                (0..2).for_each(|_| drop(scope.spawn(probe.task())));
            })
        }));
        assert_eq!((unwound.is_err(), probe.runs_and_drops()), (true, (1, 2)));
    });
}

/// Takes queued tasks away, and returns what the user keeps of them.
type Removal = fn(&Pool) -> Box<dyn Send>;

#[test]
fn it_outlasts_what_started_and_reports_what_was_taken_away_and_kept() {
    let removals: [Removal; 4] = [
        |pool| Box::new(pool.shutdown_now().count()),
        |pool| Box::new(pool.shutdown_now()),
        |pool| Box::new(pool.shutdown_now().collect::<Vec<_>>()),
        |pool| Box::new(pool.drain().map(forget).count()),
    ];
    for remove in removals {
        sim::run(move || {
            let (pool, gate, probe) = (Arc::new(fixed(1)), Gate::default(), Probe::default());
            let (inner, wait, tasks) = (pool.clone(), gate.task(), [(); 3].map(|()| probe.task()));
            let owner = sim::spawn(move || {
                inner.scope(|scope| {
                    scope.spawn(wait).unwrap();
                    let [joined, _, _] = tasks.map(|task| scope.spawn(task).unwrap());
                    joined.join().unwrap_err().is_cancelled()
                })
            });
            assert!(owner.is_blocked());
            let _kept = remove(&pool);
            assert_eq!((owner.is_blocked(), probe.runs_and_drops()), (true, (0, 3)));
            gate.open();
            let error = owner.join().unwrap_err();
            assert_eq!((error.not_started(), error.into_parts().0), (2, true));
        });
    }
}

#[test]
fn a_handed_back_task_does_nothing_after_the_scope() {
    sim::run(|| {
        let (pool, probe) = (fixed(1), Probe::default());
        let gate = occupy(&pool, 1);
        let result = pool.scope(|scope| {
            scope.spawn(probe.task()).unwrap();
            pool.drain().next().unwrap()
        });
        result.unwrap_err().into_parts().0.run_on(&sim::Sim);
        assert_eq!(probe.runs_and_drops(), (0, 1));
        gate.open();
    });
}

#[test]
fn one_worker_is_enough_from_inside_a_task() {
    for queue in [Queue::handoff(), Queue::bounded(1), Queue::unbounded()] {
        sim::run(move || {
            let pool = builder().max_size(1).queue(queue).policy(Policy::Block).build().unwrap();
            let (spawner, log) = (pool.spawner(), Log::new());
            let outer = pool.submit(move || {
                let answer = spawner.scope(|scope| {
                    visit(scope, 3, &log);
                    let nested = || spawner.scope(|it| it.spawn(|| 21).unwrap().join().unwrap());
                    scope.spawn(move || nested().unwrap() * 2).unwrap().join().unwrap()
                });
                (answer.unwrap(), log.take().len())
            });
            assert_eq!(outer.unwrap().join().unwrap(), (42, 16));
        });
    }
}

#[test]
fn a_waiting_worker_runs_what_a_blocked_task_spawns() {
    sim::run(|| {
        let (pool, gate) = (fixed(2), Gate::default());
        let spawner = pool.spawner();
        let outer = pool.submit(move || {
            spawner.scope(|scope| {
                let parent = scope.spawn_with(|cx| {
                    cx.sleep(secs(1)).unwrap();
                    scope.spawn(|| gate.open()).unwrap();
                    gate.wait();
                });
                sim::settle();
                drop(parent);
            })
        });
        assert!(outer.unwrap().join().unwrap().is_ok());
    });
}

#[test]
fn a_task_that_the_owner_runs_can_be_interrupted_and_stopped() {
    for by_stop in [false, true] {
        sim::run(move || {
            let pool = Arc::new(fixed(2));
            let inner = pool.clone();
            let outer = pool.submit(move || {
                let mut slept = Ok(());
                let result = inner.scope(|scope| {
                    let sleeper = Arc::new(OnceLock::<ScopedHandle<'_, ()>>::new());
                    let (seen, inner) = (sleeper.clone(), &inner);
                    // This keeps the other worker from the sleeper.
                    let stopper = scope.spawn_with(move |cx| {
                        cx.sleep(secs(1)).unwrap();
                        match by_stop {
                            true => drop(inner.shutdown_now()),
                            false => assert!(seen.get().unwrap().interrupt()),
                        }
                    });
                    stopper.unwrap();
                    sim::settle();
                    let handle = scope.spawn_with(|cx| slept = cx.sleep(Duration::MAX));
                    sleeper.set(handle.unwrap()).unwrap();
                });
                (result.is_ok(), slept)
            });
            assert_eq!(outer.unwrap().join().unwrap(), (true, Err(Interrupted)));
        });
    }
}

fn fibonacci<'scope>(scope: &'scope tidypool::Scope<'scope, '_>, n: u32) -> u32 {
    if n < 2 {
        return n;
    }
    let halves = [1, 2].map(|step| scope.spawn(move || fibonacci(scope, n - step)).unwrap());
    halves.into_iter().map(|half| half.join().unwrap()).sum()
}

#[test]
fn entries_of_tasks_that_their_waiter_ran_do_not_fill_the_queue() {
    sim::run(|| {
        let pool = builder().max_size(1).queue(tidypool::Queue::bounded(16)).build().unwrap();
        let spawner = pool.spawner();
        let task = pool.submit(move || spawner.scope(|scope| fibonacci(scope, 10)).unwrap());
        assert_eq!(task.unwrap().join().unwrap(), 55);
    });
}

#[test]
fn a_nested_scope_does_not_block_on_a_worker_that_waits_for_it() {
    sim::run(|| {
        let queue = tidypool::Queue::bounded(1);
        let pool =
            builder().max_size(2).queue(queue).policy(tidypool::Policy::Block).build().unwrap();
        let (spawner, started) = (pool.spawner(), Gate::default());
        let outer = pool.submit(move || {
            let inner = || {
                started.open();
                let sum = spawner.scope(|scope| {
                    let parts = [1, 2, 3].map(|n| scope.spawn(move || n).unwrap());
                    parts.into_iter().map(|part| part.join().unwrap()).sum::<u32>()
                });
                sum.unwrap()
            };
            let total = spawner.scope(|scope| {
                let inner = scope.spawn(inner).unwrap();
                started.wait();
                inner.join().unwrap()
            });
            total.unwrap()
        });
        assert_eq!(outer.unwrap().join().unwrap(), 6);
    });
}
