//! On the platform of `std`, with threads that really race.

use crate::support::*;
use std::cell::RefCell;
use std::process::Command;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;
use std::{env, thread};
use tidypool::{Growth, MAX_WORKERS, Policy, Pool, Queue, Reason};

thread_local!(static AT_EXIT: RefCell<Vec<OnDrop>> = const { RefCell::new(Vec::new()) });

fn at_thread_exit(action: impl FnOnce() + Send + 'static) {
    AT_EXIT.with_borrow_mut(|actions| actions.push(OnDrop::new(action)));
}

#[test]
fn the_presets_have_their_sizes_and_queues() {
    let shape = |pool: Pool| (pool.core_size(), pool.max_size(), pool.stats().room);
    let cores = thread::available_parallelism().unwrap().get();
    assert_eq!(shape(Pool::builder().build().unwrap()), (cores, cores, Some(1024)));
    assert_eq!(shape(Pool::fixed(5).unwrap()), (5, 5, None));
    assert_eq!(shape(Pool::single().unwrap()), (1, 1, None));
    assert_eq!(shape(Pool::cached().unwrap()), (0, MAX_WORKERS, Some(0)));
}

#[test]
fn a_cached_pool_has_a_thread_for_each_task_at_once_and_reuses_them() {
    let (pool, barrier) = (Pool::cached().unwrap(), Arc::new(Barrier::new(8)));
    for _ in 0..3 {
        let meet = |barrier: Arc<Barrier>| pool.submit(move || barrier.wait()).unwrap();
        let handles = [(); 8].map(|()| meet(barrier.clone()));
        handles.into_iter().for_each(|it| _ = it.join().unwrap());
        assert_eq!(pool.stats().largest_pool_size, 8);
    }
}

#[test]
fn drop_joins_even_the_threads_that_have_retired() {
    let threads = Probe::default();
    let probe = threads.clone();
    let pool = Pool::builder().max_size(4).core_timeout(true).keep_alive(Duration::ZERO);
    let on_start = move || {
        let capture = probe.capture();
        capture.run();
        at_thread_exit(|| drop(capture));
    };
    let pool = pool.on_worker_start(on_start).build().unwrap();
    (0..100).for_each(|_| pool.submit(|| ()).unwrap().join().unwrap());
    drop(pool);
    let (started, ended) = threads.runs_and_drops();
    assert!(started >= 4 && ended == started, "{started} started and {ended} ended");
}

/// G16
#[test]
fn a_thread_that_is_slow_to_end_holds_up_one_other_at_most() {
    let ((stopped, has_stopped), (ended, has_ended)) = (mpsc::channel(), mpsc::channel());
    let pool = Pool::builder().max_size(1).core_timeout(true).keep_alive(Duration::ZERO);
    let pool = pool.on_worker_stop(move || stopped.send(()).unwrap()).build().unwrap();
    let (open, gate) = mpsc::channel::<()>();
    let mut gate = Some(gate);
    for thread in 0..3 {
        let (ended, gate) = (ended.clone(), gate.take());
        let at_exit = move || _ = (ended.send(()), gate.map(|gate| gate.recv()));
        pool.execute(|| at_thread_exit(at_exit)).unwrap();
        has_stopped.recv().unwrap();
        if thread != 1 {
            has_ended.recv_timeout(secs(60)).unwrap();
        }
    }
    drop(open);
}

#[test]
fn drop_inside_a_thread_local_of_the_pools_own_worker() {
    let pool = Pool::builder().max_size(2).core_timeout(true).keep_alive(Duration::ZERO);
    let (pool, (sender, dropped)) = (pool.build().unwrap(), mpsc::channel());
    let spawner = pool.spawner();
    let action = move || {
        drop(pool);
        sender.send(()).unwrap();
    };
    spawner.execute(|| at_thread_exit(action)).unwrap();
    dropped.recv().unwrap();
    assert_eq!(spawner.execute(|| ()).unwrap_err().reason(), Reason::ShutDown);
}

#[test]
fn drop_inside_a_thread_local_of_another_thread_waits_for_the_tasks() {
    let (pool, probe) = (Pool::fixed(2).unwrap(), Probe::default());
    let (spawner, task) = (pool.spawner(), probe.task());
    let owner = thread::spawn(move || {
        let last_act = move || pool.execute(task).unwrap();
        at_thread_exit(last_act);
        // A first wait, so that what the pool keeps for this thread is destroyed before the pool.
        spawner.submit_with(|cx| cx.sleep(Duration::from_millis(1))).unwrap().join().unwrap()
    });
    assert_eq!(owner.join().unwrap(), Ok(()));
    assert_eq!(probe.runs_and_drops(), (1, 1));
}

#[test]
fn the_system_takes_the_longest_waits() {
    for long in [Duration::MAX, secs(u64::MAX / 2), secs(u64::MAX - 1000)] {
        let pool = Pool::builder().max_size(1).queue(Queue::handoff()).spin(0);
        let pool = pool.keep_alive(long).core_timeout(true).policy(Policy::BlockFor(long));
        let (pool, (sender, started)) = (pool.build().unwrap(), mpsc::channel());
        (0..20).for_each(|_| pool.execute(|| ()).unwrap());
        let sleeper = pool.submit_with(move |cx| sender.send(()).map(|()| cx.sleep(long))).unwrap();
        started.recv().unwrap();
        assert!(sleeper.interrupt());
        assert_eq!(pool.close(long).count(), 0);
        assert!(pool.await_termination(long) && sleeper.join().unwrap().unwrap().is_err());
    }
}

/// It runs itself again in a child process, to read that one's standard error.
#[test]
fn an_uncollected_panic_reaches_standard_error() {
    if env::var_os("TIDYPOOL_TEST_CHILD").is_some() {
        let pool = Pool::single().unwrap();
        pool.execute(|| explode("without a handle")).unwrap();
        drop(pool.submit(|| explode::<()>("never joined")).unwrap());
        pool.submit(|| explode::<()>("collected")).unwrap().join().unwrap_err();
        return;
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "threads::an_uncollected_panic_reaches_standard_error"])
        .env("TIDYPOOL_TEST_CHILD", "1")
        .output()
        .unwrap();
    let stderr = String::from_utf8(child.stderr).unwrap();
    let mut messages: Vec<_> = stderr.lines().filter_map(|it| it.rsplit(": ").next()).collect();
    messages.sort();
    assert!(child.status.success());
    assert_eq!(messages, ["never joined", "without a handle"], "{stderr}");
}

/// Submits, cancels and resizes. Returns for each task whether it was accepted, and any handle.
fn produce(
    pool: &Pool,
    probes: &[Probe],
    stops: bool,
) -> Vec<(bool, Option<tidypool::Handle<()>>)> {
    let submit = |(n, probe): (usize, &Probe)| {
        if n % 256 == 0 {
            let size = 1 + n / 256 % 4;
            pool.resize(size, size).unwrap();
        }
        if stops && n == probes.len() * 9 / 10 {
            pool.shutdown_now();
        }
        if n % 2 == 0 {
            return (pool.execute(probe.task()).is_ok(), None);
        }
        let handle = pool.submit(probe.task()).ok();
        handle.iter().filter(|_| n % 3 == 0).for_each(|handle| _ = handle.cancel());
        (handle.is_some(), handle)
    };
    probes.iter().enumerate().map(submit).collect()
}

#[test]
fn under_stress_every_task_has_one_fate() {
    for (queue, growth, policy) in [
        (Queue::bounded(3), Growth::QueueFirst, Policy::Block),
        (Queue::bounded(8), Growth::Eager, Policy::DiscardOldest),
        (Queue::bounded(64), Growth::QueueFirst, Policy::Abort),
        (Queue::unbounded(), Growth::QueueFirst, Policy::Abort),
        (Queue::handoff(), Growth::QueueFirst, Policy::Block),
        (Queue::handoff(), Growth::Eager, Policy::Discard),
    ] {
        let pool = Pool::builder().max_size(2).queue(queue).growth(growth).policy(policy);
        let pool = pool.core_timeout(true).keep_alive(Duration::from_micros(50)).build().unwrap();
        let probes: Vec<_> = (0..9000).map(|_| Probe::default()).collect();
        let answers: Vec<_> = thread::scope(|scope| {
            let (pool, shares) = (&pool, probes.chunks(3000).enumerate());
            let producers: Vec<_> = shares
                .map(|(n, share)| scope.spawn(move || produce(pool, share, n == 0)))
                .collect();
            producers.into_iter().flat_map(|it| it.join().unwrap()).collect()
        });
        assert!(pool.await_termination(secs(60)));
        let (mut accepted, mut ran) = (0, 0);
        for (probe, (was_accepted, handle)) in probes.iter().zip(answers) {
            let (runs, drops) = probe.runs_and_drops();
            assert!(runs <= usize::from(was_accepted) && drops == 1, "{runs} runs, {drops} drops");
            assert!(handle.is_none_or(|handle| handle.join().is_ok() == (runs == 1)));
            (accepted, ran) = (accepted + usize::from(was_accepted), ran + runs);
        }
        let stats = pool.stats();
        assert_eq!((stats.accepted, stats.rejected), (accepted, probes.len() - accepted));
        assert_eq!(stats.completed, ran);
        assert_eq!(stats.cancelled + stats.discarded + stats.handed_back, accepted - ran);
        assert!(stats.largest_pool_size <= 4, "{stats}");
    }
}
