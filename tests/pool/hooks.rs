//! When each hook runs, on which thread, and what it may do. `panics` and `reentry` have the rest.

use crate::support::*;
use std::sync::{Arc, OnceLock, Weak};
use tidypool::platform::Platform;
use tidypool::{Builder, Context, Job, Policy, Pool, Queue, Reason, RunState, TaskState};

/// A pool whose every hook calls `hook` with the pool and its own name.
fn hooked(hook: impl Fn(&Pool, &'static str) + Send + Sync + 'static) -> Arc<Pool> {
    let slot = Arc::new(OnceLock::<Weak<Pool>>::new());
    let own = slot.clone();
    let hook = Arc::new(move |name| hook(&own.get().unwrap().upgrade().unwrap(), name));
    let named = |name| {
        let hook = hook.clone();
        move || hook(name)
    };
    let (before, after, panic) = (named("before"), named("after"), named("panic"));
    let pool = builder()
        .max_size(1)
        .on_worker_start(named("start"))
        .before_task(move |_| before())
        .after_task(move |_, _| after())
        .on_panic(move |_| panic())
        .on_shutdown(named("shutdown"))
        .on_worker_stop(named("stop"))
        .on_terminated(named("terminated"));
    let pool = Arc::new(pool.build().unwrap());
    slot.set(Arc::downgrade(&pool)).unwrap();
    pool
}

#[test]
fn each_hook_runs_in_its_turn_on_its_thread_and_may_call_the_pool() {
    use RunState::*;
    sim::run(|| {
        let (log, owner) = (Log::new(), sim::Sim.thread_id());
        let events = log.clone();
        let pool = hooked(move |pool, name| {
            pool.resize(1, 1).unwrap();
            assert_eq!((pool.purge(), pool.prestart_core_workers().unwrap()), (0, 0));
            assert!(pool.wait_idle().is_err() && pool.wait_terminated().is_err());
            let is_on_worker = sim::Sim.thread_id() != owner;
            events.push((name, is_on_worker, pool.state(), pool.stats().pool_size));
        });
        pool.execute(|| explode("task")).unwrap();
        let gate = occupy(&pool, 1);
        pool.shutdown();
        gate.open();
        pool.wait_terminated().unwrap();
        let expected = [
            ("start", true, Running, 1),
            ("before", true, Running, 1),
            ("after", true, Running, 1),
            ("panic", true, Running, 1),
            ("before", true, Running, 1),
            ("shutdown", false, Shutdown, 1),
            ("after", true, Shutdown, 1),
            ("stop", true, Shutdown, 0),
            ("terminated", true, Tidying, 0),
        ];
        assert_eq!(log.take(), expected);
    });
}

#[test]
fn each_hook_may_submit_and_stop_the_pool() {
    let closed = Err(Reason::ShutDown);
    let running = ["start", "before", "after", "panic"].map(|name| (name, Ok(())));
    let ending = ["shutdown", "stop", "terminated"].map(|name| (name, closed));
    for (chosen, answer) in running.into_iter().chain(ending) {
        sim::run(move || {
            let log = Log::new();
            let answers = log.clone();
            let pool = hooked(move |pool, name| {
                if name == chosen {
                    answers.push(pool.execute(|| ()).map_err(|it| it.reason()));
                    pool.shutdown_now();
                }
            });
            pool.execute(|| explode("task")).unwrap();
            sim::settle();
            pool.shutdown();
            assert!(pool.await_termination(secs(1)), "{chosen}");
            assert_eq!(log.take(), [answer], "{chosen}");
        });
    }
}

#[test]
fn termination_waits_for_the_shutdown_hook_and_the_stop_hook_which_run_once() {
    for slow in ["shutdown", "stop"] {
        sim::run(move || {
            let (gate, log) = (Gate::default(), Log::new());
            let (held, events) = (gate.clone(), log.clone());
            let pool = hooked(move |_, name| {
                if name == slow {
                    held.wait();
                    events.push(name);
                } else if name == "terminated" {
                    events.push(name);
                }
            });
            pool.prestart_core_worker().unwrap();
            let closers = [pool.clone(), pool.clone()].map(|it| sim::spawn(move || it.shutdown()));
            assert!(!pool.await_termination(secs(1)));
            pool.shutdown_now();
            gate.open();
            closers.into_iter().for_each(sim::Joiner::join);
            pool.wait_terminated().unwrap();
            assert_eq!(log.take(), [slow, "terminated"]);
        });
    }
}

#[test]
fn a_pool_without_workers_runs_its_last_hooks_inside_shutdown() {
    sim::run(|| {
        let log = Log::new();
        let events = log.clone();
        let pool = hooked(move |_, name| events.push(name));
        pool.shutdown();
        assert_eq!(log.take(), ["shutdown", "terminated"]);
    });
}

#[test]
fn the_handle_resolves_only_after_the_after_hook() {
    sim::run(|| {
        let gate = Gate::default();
        let held = gate.clone();
        let pool = builder().after_task(move |_, _| held.wait()).build().unwrap();
        let handle = pool.submit(|| 7).unwrap().join_timeout(secs(1)).unwrap_err();
        assert_eq!(handle.state(), TaskState::Running);
        gate.open();
        assert_eq!(handle.join().unwrap(), 7);
    });
}

#[test]
fn the_task_hooks_skip_what_is_cancelled_or_run_by_its_submitter() {
    sim::run(|| {
        let log = Log::new();
        let (before, after) = (log.task("before"), log.task("after"));
        let pool = builder().max_size(1).queue(Queue::bounded(1)).policy(Policy::CallerRuns);
        let pool = pool.before_task(move |_| before()).after_task(move |_, _| after());
        let pool = pool.build().unwrap();
        let gate = occupy(&pool, 1);
        let queued = pool.submit(log.task("cancelled")).unwrap();
        pool.execute(log.task("by the submitter")).unwrap();
        assert!(queued.cancel());
        gate.open();
        drop(pool);
        assert_eq!(log.take(), ["before", "by the submitter", "after"]);
    });
}

#[test]
fn the_after_hook_sees_a_typed_job_as_its_panic_left_it() {
    struct Steps(u32);
    impl Job for Steps {
        fn run(&mut self, _: &Context<'_>) {
            self.0 += 1;
            explode("halfway")
        }
    }
    sim::run(|| {
        let log = Log::new();
        let events = log.clone();
        let pool = Builder::<Steps>::on(&sim::Sim)
            .after_task(move |job, panic| events.push((job.0, panic.map(ToString::to_string))));
        pool.build().unwrap().execute_job(Steps(6)).unwrap();
        assert_eq!(log.take(), [(7, Some("halfway".into()))]);
    });
}
