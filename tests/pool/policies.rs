//! Each policy on a saturated pool, and on one that is shut down.

use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tidypool::platform::Platform;
use tidypool::{Builder, Context, Job, JoinError, Policy, Queue, Reason};

#[test]
fn abort_gives_the_task_back_untouched() {
    sim::run(|| {
        let ((pool, gate, _), probe) = (saturated(Policy::Abort), Probe::default());
        let rejected = pool.execute(probe.task()).unwrap_err();
        assert_eq!((rejected.reason(), probe.runs_and_drops()), (Reason::Full, (0, 0)));
        rejected.into_task()();
        assert_eq!((probe.runs_and_drops(), pool.stats().rejected), ((1, 1), 1));
        gate.open();
    });
}

#[test]
fn caller_runs_runs_here_and_a_panic_goes_to_the_handle_or_the_caller() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::CallerRuns);
        let thread = pool.submit(|| sim::Sim.thread_id()).unwrap();
        assert_eq!(thread.join().unwrap(), sim::Sim.thread_id());
        let panicked = pool.submit(|| explode::<()>("to the handle")).unwrap().join();
        assert!(matches!(panicked, Err(JoinError::Panicked(_))));
        let execute = AssertUnwindSafe(|| drop(pool.execute(|| explode("to the caller"))));
        assert_eq!(catch_unwind(execute).unwrap_err().downcast_ref(), Some(&"to the caller"));
        assert_eq!(pool.stats().ran_by_caller, 3);
        gate.open();
    });
}

#[test]
fn discard_drops_the_newest_and_discard_oldest_the_oldest() {
    for (policy, ran) in [(Policy::Discard, [true, false]), (Policy::DiscardOldest, [false, true])]
    {
        sim::run(move || {
            let (pool, gate, oldest) = saturated(policy.clone());
            let handles = [oldest, pool.submit(|| ()).unwrap()];
            assert_eq!(handles.each_ref().map(|it| !it.is_finished()), ran);
            gate.open();
            assert_eq!(handles.map(|it| it.join().is_ok()), ran);
            assert_eq!(pool.stats().discarded, 1);
        });
    }
}

#[test]
fn block_goes_on_after_a_task_ends_or_is_cancelled_or_the_pool_grows() {
    for cause in 0..3 {
        sim::run(move || {
            let (pool, gate, queued) = saturated(Policy::Block);
            let spawner = pool.spawner();
            let submitter = sim::spawn(move || spawner.submit(|| 7).unwrap());
            assert!(submitter.is_blocked());
            match cause {
                0 => gate.open(),
                1 => assert!(queued.cancel()),
                _ => pool.resize(1, 2).unwrap(),
            }
            let handle = submitter.join();
            gate.open();
            assert_eq!(handle.join().unwrap(), 7);
        });
    }
}

#[test]
fn shutdown_refuses_every_blocked_submitter() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::Block);
        let submitters = [pool.spawner(), pool.spawner()]
            .map(|spawner| sim::spawn(move || spawner.execute(|| ()).unwrap_err().reason()));
        assert!(submitters.iter().all(sim::Joiner::is_blocked));
        pool.shutdown();
        assert_eq!(submitters.map(sim::Joiner::join), [Reason::ShutDown; 2]);
        gate.open();
    });
}

#[test]
fn block_for_waits_until_there_is_room_or_its_time_is_up() {
    sim::run(|| {
        let pool = tiny(Policy::BlockFor(secs(3)));
        let submit = || {
            sim::timed(|| pool.execute_with(|cx| _ = cx.sleep(secs(5))).map_err(|it| it.reason()))
        };
        assert_eq!([submit(), submit()], [(Ok(()), secs(0)); 2]);
        assert_eq!(submit(), (Err(Reason::TimedOut), secs(3)));
        assert_eq!(submit(), (Ok(()), secs(2)));
    });
}

#[test]
fn blocked_submitters_sleep_while_threads_fail_to_start() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::BlockFor(secs(3)));
        pool.resize(1, 2).unwrap();
        sim::fail_spawns(true);
        let submitters = [pool.spawner(), pool.spawner()]
            .map(|spawner| sim::spawn(move || sim::timed(|| spawner.execute(|| ()).is_ok())));
        assert_eq!(submitters.map(sim::Joiner::join), [(false, secs(3)); 2]);
        gate.open();
    });
}

#[test]
fn block_refuses_a_task_that_would_wait_for_itself() {
    sim::run(|| {
        let pool = tiny(Policy::Block);
        let spawner = pool.spawner();
        let task = move || [(); 2].map(|()| spawner.execute(|| ()).map_err(|it| it.reason()));
        assert_eq!(
            pool.submit(task).unwrap().join().unwrap(),
            [Ok(()), Err(Reason::WouldDeadlock)]
        );
    });
}

#[test]
fn a_custom_policy_decides_by_the_job() {
    #[derive(Debug, PartialEq)]
    struct Urgent(bool);
    impl Job for Urgent {
        fn run(&mut self, cx: &Context<'_>) {
            cx.sleep(secs(1)).unwrap();
        }
    }
    sim::run(|| {
        let policy =
            Policy::custom(|job: &Urgent| if job.0 { Policy::Block } else { Policy::Abort });
        let pool = Builder::on(&sim::Sim).max_size(1).queue(Queue::handoff()).policy(policy);
        let pool = pool.build().unwrap();
        pool.execute_job(Urgent(false)).unwrap();
        assert_eq!(pool.execute_job(Urgent(false)).unwrap_err().into_task(), Urgent(false));
        assert_eq!(sim::timed(|| pool.execute_job(Urgent(true)).is_ok()), (true, secs(1)));
    });
}

#[test]
fn every_policy_refuses_once_shut_down() {
    use Policy::*;
    let custom = Policy::custom(|_| CallerRuns);
    for policy in [Abort, CallerRuns, Discard, DiscardOldest, Block, BlockFor(secs(1)), custom] {
        sim::run(move || {
            let ((pool, gate, queued), probe) = (saturated(policy.clone()), Probe::default());
            let reason = || pool.execute(probe.task()).unwrap_err().reason();
            pool.shutdown();
            assert_eq!(reason(), Reason::ShutDown, "{policy:?}, full");
            gate.open();
            queued.join().unwrap();
            assert_eq!(reason(), Reason::ShutDown, "{policy:?}, empty");
            assert_eq!(probe.runs_and_drops(), (0, 2));
        });
    }
}
