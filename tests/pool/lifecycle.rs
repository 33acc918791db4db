//! Waiting for a pool, and ending it.

use crate::support::*;
use std::sync::Arc;
use tidypool::{Builder, Context, Job, Reason, RunState};

#[test]
fn shutdown_runs_what_was_accepted_and_the_hook_comes_last() {
    sim::run(|| {
        let (log, in_hook) = (Log::new(), Gate::default());
        let (events, hook_gate) = (log.clone(), in_hook.clone());
        let pool = builder()
            .max_size(1)
            .on_worker_start(log.task("start"))
            .on_worker_stop(log.task("stop"))
            .on_terminated(move || {
                events.push("terminated");
                hook_gate.wait();
            });
        let pool = pool.build().unwrap();
        let gate = occupy(&pool, 1);
        pool.execute(log.task("queued")).unwrap();
        let state = || (sim::timed(|| pool.await_termination(secs(2))), pool.state());
        assert_eq!(state(), ((false, secs(2)), RunState::Running));
        pool.shutdown();
        assert_eq!(state(), ((false, secs(2)), RunState::Shutdown));
        gate.open();
        assert_eq!(state(), ((false, secs(2)), RunState::Tidying));
        in_hook.open();
        assert_eq!(state(), ((true, secs(0)), RunState::Terminated));
        pool.shutdown();
        assert_eq!((pool.shutdown_now().count(), pool.state()), (0, RunState::Terminated));
        assert_eq!(log.take(), ["start", "queued", "stop", "terminated"]);
    });
}

#[test]
fn a_pool_that_never_started_a_worker_ends_at_once() {
    sim::run(|| {
        let pool = fixed(2);
        pool.wait_idle().unwrap();
        pool.shutdown();
        assert_eq!(pool.state(), RunState::Terminated);
    });
}

#[test]
fn hooks_and_shutdown_now_see_the_users_own_jobs_in_order() {
    struct Numbered(u32, &'static str);
    impl Job for Numbered {
        fn run(&mut self, cx: &Context<'_>) {
            self.1 = if cx.sleep(secs(1)).is_ok() { "done" } else { "interrupted" };
        }
    }
    sim::run(|| {
        let log = Log::new();
        let (before, after) = (log.clone(), log.clone());
        let pool = Builder::<Numbered>::on(&sim::Sim)
            .max_size(1)
            .before_task(move |job| before.push((job.0, job.1)))
            .after_task(move |job, _| after.push((job.0, job.1)));
        let pool = pool.build().unwrap();
        (0..5).for_each(|n| pool.execute_job(Numbered(n, "new")).unwrap());
        sim::advance(secs(1));
        let leftovers = pool.shutdown_now();
        assert!(pool.await_termination(secs(1)), "termination does not wait for the drain");
        assert_eq!(leftovers.map(|job| job.0).collect::<Vec<_>>(), [2, 3, 4]);
        assert_eq!(log.take(), [(0, "new"), (0, "done"), (1, "new"), (1, "interrupted")]);
    });
}

#[test]
fn close_stops_what_outlasts_the_grace() {
    sim::run(|| {
        let pool = fixed(1);
        let handles = [(); 3].map(|()| pool.submit_with(|cx| cx.sleep(secs(2)).is_ok()).unwrap());
        assert_eq!(sim::timed(|| pool.close(secs(3)).count()), (1, secs(3)));
        assert_eq!(handles.map(|it| it.join().ok()), [Some(true), Some(false), None]);
    });
}

#[test]
fn drop_finishes_the_tasks_and_joins_every_thread() {
    sim::run(|| {
        let pool = fixed(3);
        let handles = [(); 5].map(|()| pool.submit_with(|cx| cx.sleep(secs(1))).unwrap());
        assert_eq!(sim::timed(|| drop(pool)).1, secs(2));
        assert_eq!(sim::other_threads(), 0);
        assert_eq!(handles.map(|it| it.join().unwrap()), [Ok(()); 5]);
    });
}

#[test]
fn detach_shuts_down_without_waiting_and_the_pool_is_freed_at_its_end() {
    sim::run(|| {
        let hook = Probe::default();
        let capture = hook.capture();
        let pool = builder().max_size(1).on_terminated(move || capture.run()).build().unwrap();
        let (gate, spawner) = (occupy(&pool, 1), pool.spawner());
        let queued = pool.submit(|| 7).unwrap();
        pool.detach();
        assert_eq!(spawner.execute(|| ()).unwrap_err().reason(), Reason::ShutDown);
        drop(spawner);
        gate.open();
        assert_eq!(queued.join().unwrap(), 7);
        sim::settle();
        assert_eq!((sim::other_threads(), hook.runs_and_drops()), (0, (1, 1)));
    });
}

#[test]
fn wait_idle_covers_tasks_that_tasks_submit_and_leaves_the_pool_running() {
    sim::run(|| {
        let pool = Arc::new(fixed(2));
        let spawner = pool.spawner();
        let outer = pool.submit_with(move |cx| {
            cx.sleep(secs(1)).unwrap();
            spawner.submit_with(|cx| cx.sleep(secs(2))).unwrap()
        });
        let waiters = [pool.clone(), pool.clone()]
            .map(|pool| sim::spawn(move || sim::timed(|| pool.wait_idle())));
        assert_eq!(waiters.map(sim::Joiner::join), [(Ok(()), secs(3)); 2]);
        assert!(outer.unwrap().join().unwrap().is_finished());
        assert_eq!(pool.state(), RunState::Running);
    });
}

#[test]
fn stats_account_for_every_task() {
    sim::run(|| {
        let pool = fixed(1);
        pool.execute(|| ()).unwrap();
        pool.execute(|| explode("counted")).unwrap();
        let gate = occupy(&pool, 1);
        assert!(pool.submit(|| ()).unwrap().cancel());
        pool.execute(|| ()).unwrap();
        assert_eq!(
            pool.stats().to_string(),
            "workers 1 (active 1, largest 1), queued 2, accepted 5, completed 1, panicked 1"
        );
        pool.shutdown_now();
        pool.execute(|| ()).unwrap_err();
        gate.open();
        sim::settle();
        assert_eq!(
            pool.stats().to_string(),
            "workers 0 (active 0, largest 1), queued 0, accepted 5, completed 2, panicked 1, \
             cancelled 1, handed back 1, rejected 1"
        );
    });
}
