//! Each policy on a saturated pool, and on one that is shut down.

use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tidypool::platform::Platform;
use tidypool::{Builder, Context, Job, JoinError, Policy, Queue, Reason, Spawner};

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

#[test]
fn a_pool_refuses_when_stopped_and_when_terminated() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::CallerRuns);
        let reasons = || {
            [pool.execute(|| ()).unwrap_err().reason(), pool.submit(|| ()).unwrap_err().reason()]
        };
        pool.shutdown_now();
        assert_eq!(reasons(), [Reason::ShutDown; 2]);
        gate.open();
        pool.wait_terminated().unwrap();
        assert_eq!((reasons(), pool.stats().completed), ([Reason::ShutDown; 2], 1));
    });
}

#[test]
fn a_refused_task_can_be_offered_until_it_is_taken() {
    sim::run(|| {
        let (pool, probe) = (tiny(Policy::Abort), Probe::default());
        for _ in 0..30 {
            let mut task = probe.task();
            while let Err(rejected) = pool.execute(task) {
                task = rejected.into_task();
                sim::settle();
            }
        }
        pool.wait_idle().unwrap();
        assert!(pool.stats().rejected > 0);
        assert_eq!(probe.runs_and_drops(), (30, 30));
    });
}

#[test]
fn with_policy_overrides_the_pools_for_that_spawner_and_its_clones() {
    sim::run(|| {
        let (pool, gate, _) = saturated(Policy::Discard);
        let offer = |it: &Spawner| sim::timed(|| it.execute(|| ()).map_err(|it| it.reason()));
        let patient = pool.with_policy(Policy::BlockFor(secs(2)));
        assert_eq!(offer(&patient.clone()), (Err(Reason::TimedOut), secs(2)));
        assert_eq!(offer(&patient.with_policy(Policy::Abort)), (Err(Reason::Full), secs(0)));
        assert_eq!(offer(&pool), (Ok(()), secs(0)));
        let blocks = pool.with_policy(Policy::Block);
        let submitter = sim::spawn(move || blocks.submit(|| 7).unwrap());
        assert!(submitter.is_blocked());
        gate.open();
        assert_eq!(submitter.join().join().unwrap(), 7);
    });
}

#[test]
fn a_task_may_block_on_its_own_pool_while_another_worker_could_make_room() {
    sim::run(|| {
        let pool = builder().max_size(2).queue(Queue::bounded(1)).policy(Policy::Block);
        let pool = pool.build().unwrap();
        pool.execute_with(|cx| cx.sleep(secs(3)).unwrap()).unwrap();
        let spawner = pool.spawner();
        let task = move || [(); 2].map(|()| sim::timed(|| spawner.execute(|| ()).is_ok()));
        assert_eq!(pool.submit(task).unwrap().join().unwrap(), [(true, secs(0)), (true, secs(3))]);
    });
}

#[test]
fn of_two_workers_that_would_wait_for_each_other_only_one_is_refused() {
    sim::run(|| {
        let pool = builder().max_size(2).queue(Queue::bounded(1)).policy(Policy::Block);
        let (pool, gate) = (pool.build().unwrap(), Gate::default());
        let handles = [(); 2].map(|()| {
            let (spawner, wait) = (pool.spawner(), gate.task());
            let task = move || {
                wait();
                spawner.execute(|| ()).err().map(|it| it.reason())
            };
            pool.submit(task).unwrap()
        });
        pool.execute(|| ()).unwrap();
        gate.open();
        let refusals: Vec<_> = handles.into_iter().filter_map(|it| it.join().unwrap()).collect();
        assert_eq!(refusals, [Reason::WouldDeadlock]);
    });
}
