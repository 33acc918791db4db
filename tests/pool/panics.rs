//! Whatever panics, the panic is delivered or reported once, and the pool goes on (G10, G11).

use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use tidypool::{Builder, Context, Job, JoinError, Panic, Policy, Pool, Reason};

fn bomb(message: &'static str) -> OnDrop {
    OnDrop::new(move || explode(message))
}

/// A task that panics when it is dropped, whether it has run or not.
fn holding_bomb(message: &'static str) -> impl FnOnce() + Send {
    let bomb = bomb(message);
    move || drop(bomb)
}

fn panic_of<T: Send + 'static>(pool: &Pool, task: impl FnOnce() -> T + Send + 'static) -> Panic {
    match pool.submit(task).unwrap().join() {
        Err(JoinError::Panicked(panic)) => panic,
        _ => panic!("the task did not panic"),
    }
}

#[test]
fn join_gives_the_payload_and_nothing_is_reported() {
    sim::run(|| {
        let pool = fixed(1);
        assert_eq!(panic_of(&pool, || explode::<()>("literal")).message(), Some("literal"));
        let owned = panic_of(&pool, || resume_unwind(Box::new(String::from("owned"))));
        assert_eq!(owned.message(), Some("owned"));
        assert_eq!(panic_of(&pool, holding_bomb("capture")).message(), Some("capture"));
        let number = panic_of(&pool, || resume_unwind(Box::new(7u8)));
        assert_eq!(number.message(), None);
        assert_eq!(number.into_payload().downcast_ref(), Some(&7u8));
        drop(pool);
        assert_eq!(sim::reports(), [""; 0]);
    });
}

#[test]
fn what_nobody_collects_is_reported_once() {
    sim::run(|| {
        let pool = fixed(1);
        let gate = occupy(&pool, 1);
        let kept = pool.submit(|| explode::<()>("handle dropped after")).unwrap();
        pool.execute(|| explode("no handle")).unwrap();
        drop(pool.submit(|| explode::<()>("handle dropped before")).unwrap());
        drop(pool.submit(|| bomb("value")).unwrap());
        gate.open();
        drop(pool);
        assert_eq!(sim::reports(), ["no handle", "handle dropped before", "value"]);
        drop(kept);
        assert_eq!(sim::reports()[3..], ["handle dropped after"]);
    });
}

#[test]
fn on_panic_takes_the_report_and_after_task_sees_the_panic_first() {
    sim::run(|| {
        let log = Log::new();
        let (after, reported) = (log.clone(), log.clone());
        let pool = builder()
            .after_task(move |_, panic| after.push(format!("after {}", panic.unwrap())))
            .on_panic(move |panic| reported.push(format!("reported {panic}")));
        pool.build().unwrap().execute(|| explode("it")).unwrap();
        assert_eq!(log.take(), ["after it", "reported it"]);
        assert_eq!(sim::reports(), [""; 0]);
    });
}

#[test]
fn every_hook_may_panic() {
    sim::run(|| {
        let pool = builder()
            .on_worker_start(|| explode("start"))
            .before_task(|_| explode("before"))
            .after_task(|_, _| explode("after"))
            .on_shutdown(|| explode("shutdown"))
            .on_worker_stop(|| explode("stop"))
            .on_terminated(|| explode("terminated"))
            .on_panic(|panic| resume_unwind(panic.into_payload()));
        assert_eq!(pool.build().unwrap().submit(|| 7).unwrap().join().unwrap(), 7);
        let mut reports = sim::reports();
        // A worker may stop before the shutdown hook has run.
        reports[3..5].sort();
        assert_eq!(reports, ["start", "before", "after", "shutdown", "stop", "terminated"]);
    });
}

#[test]
fn a_panicking_thread_factory_is_a_failed_start() {
    sim::run(|| {
        let pool = builder().thread_factory(|_| explode("factory")).build().unwrap();
        assert_eq!(pool.execute(|| ()).unwrap_err().reason(), Reason::SpawnFailed);
        assert_eq!(sim::reports(), ["factory"]);
    });
}

#[test]
fn a_payload_whose_destructors_panic_without_end_spares_the_worker() {
    struct Endless;
    impl Drop for Endless {
        fn drop(&mut self) {
            resume_unwind(Box::new(Endless));
        }
    }
    sim::run(|| {
        let pool = fixed(1);
        pool.execute(|| resume_unwind(Box::new(Endless))).unwrap();
        assert_eq!(pool.submit(|| 7).unwrap().join().unwrap(), 7);
        assert_eq!(pool.stats().panicked, 1);
    });
}

#[test]
fn a_jobs_destructor_may_panic_on_the_worker() {
    struct Armed(#[expect(dead_code, reason = "only dropped")] OnDrop);
    impl Job for Armed {
        fn run(&mut self, _: &Context<'_>) {}
    }
    sim::run(|| {
        let pool = Builder::<Armed>::on(&sim::Sim).max_size(1).build().unwrap();
        for name in ["first", "second"] {
            pool.execute_job(Armed(bomb(name))).unwrap();
        }
        drop(pool);
        assert_eq!(sim::reports(), ["first", "second"]);
    });
}

#[test]
fn a_destructor_that_panics_in_cancel_reaches_the_caller_and_the_handle_resolves() {
    sim::run(|| {
        let pool = fixed(1);
        let gate = occupy(&pool, 1);
        let handle = pool.submit(holding_bomb("cancelled")).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| handle.cancel())).is_err());
        assert!(handle.join().unwrap_err().is_cancelled());
        gate.open();
    });
}

#[test]
fn destructors_of_evicted_and_drained_tasks_are_contained() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::DiscardOldest);
        let handles = ["evicted", "drained"].map(|it| pool.submit(holding_bomb(it)).unwrap());
        pool.shutdown_now();
        assert_eq!(sim::reports(), ["evicted", "drained"]);
        assert_eq!(handles.map(|it| it.join().unwrap_err().is_cancelled()), [true; 2]);
        gate.open();
    });
}

#[test]
fn a_panicking_policy_reaches_the_submitter_and_the_task_is_dropped() {
    sim::run(|| {
        let (pool, gate, queued) = saturated(Policy::custom(|_| explode("policy")));
        let probe = Probe::default();
        assert!(catch_unwind(AssertUnwindSafe(|| pool.submit(probe.task()))).is_err());
        assert_eq!(probe.runs_and_drops(), (0, 1));
        gate.open();
        queued.join().unwrap();
    });
}
