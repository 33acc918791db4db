//! Calling a pool, and dropping it, from its own tasks and callbacks (G6, G14).

use crate::support::*;
use std::sync::Arc;
use std::time::Duration;
use tidypool::platform::Platform;
use tidypool::{Builder, Executor, Handle, Policy, Pool, Queue, Reason, Spawner, WouldDeadlock};

type Callback = Arc<dyn Fn() + Send + Sync>;

/// Has `install` put a callback into the builder, which tries every wait and then drops the pool.
fn drop_from_hook(install: fn(Builder, Callback) -> Builder) {
    sim::run(move || {
        let (slot, submitted, log) = (Log::new(), Gate::default(), Log::new());
        let (owner, wait, events) = (slot.clone(), submitted.clone(), log.clone());
        let callback = Arc::new(move || {
            wait.wait();
            owner.take().into_iter().for_each(|pool| events.push(wait_and_drop(pool)));
        });
        let pool = builder().max_size(1).keep_alive(secs(0)).core_timeout(true);
        let pool = install(pool, callback).build().unwrap();
        pool.execute(|| explode("task")).unwrap();
        let spawner = pool.spawner();
        slot.push(pool);
        submitted.open();
        sim::settle();
        assert_eq!((log.take(), sim::other_threads()), (vec![REFUSED], 0));
        assert_eq!(spawner.execute(|| ()).unwrap_err().reason(), Reason::ShutDown);
    });
}

const REFUSED: (Result<(), WouldDeadlock>, bool) = (Err(WouldDeadlock), false);

fn wait_and_drop(pool: Pool) -> (Result<(), WouldDeadlock>, bool) {
    assert_eq!(pool.wait_terminated(), Err(WouldDeadlock));
    (pool.wait_idle(), pool.await_termination(Duration::MAX))
}

#[test]
fn drop_inside_each_hook_of_a_worker() {
    drop_from_hook(|it, call| it.on_worker_start(move || call()));
    drop_from_hook(|it, call| it.before_task(move |_| call()));
    drop_from_hook(|it, call| it.after_task(move |_, _| call()));
    drop_from_hook(|it, call| it.on_panic(move |_| call()));
    drop_from_hook(|it, call| it.on_worker_stop(move || call()));
}

#[test]
fn drop_inside_the_terminated_hook() {
    sim::run(|| {
        let (slot, log) = (Log::new(), Log::new());
        let (owner, events) = (slot.clone(), log.clone());
        let hook = move || events.push(wait_and_drop(owner.take().remove(0)));
        let pool = builder().on_terminated(hook).build().unwrap();
        let gate = occupy(&pool, 1);
        pool.shutdown();
        slot.push(pool);
        gate.open();
        sim::settle();
        assert_eq!(log.take(), [REFUSED]);
    });
}

#[test]
fn an_interrupt_callback_that_would_block_on_its_own_tasks_worker_is_refused() {
    sim::run(|| {
        let (pool, gate, log) = (tiny(Policy::Block), Gate::default(), Log::new());
        let (spawner, wait, events) = (pool.spawner(), gate.task(), log.clone());
        let callback = move || events.push(spawner.execute(|| ()).map_err(|it| it.reason()));
        let task = pool.submit_with(|cx| cx.on_interrupt(callback, wait)).unwrap();
        pool.execute(|| ()).unwrap();
        sim::settle();
        assert!(task.interrupt());
        gate.open();
        assert_eq!(log.take(), [Err(Reason::WouldDeadlock)]);
    });
}

fn two_workers_and_one_place() -> Pool {
    builder().max_size(2).queue(Queue::bounded(1)).policy(Policy::Block).build().unwrap()
}

/// One worker is in a task whose interrupt's callback submits to a full queue.
fn with_a_submitting_callback(
    body: impl FnOnce(Spawner) + Send + 'static,
) -> (Pool, Handle<()>, Log<Result<(), Reason>>) {
    let (pool, log) = (two_workers_and_one_place(), Log::new());
    let (spawner, own, events) = (pool.spawner(), pool.spawner(), log.clone());
    let callback = move || events.push(spawner.execute(|| ()).map_err(|it| it.reason()));
    let task = pool.submit_with(|cx| cx.on_interrupt(callback, || body(own))).unwrap();
    (pool, task, log)
}

#[test]
fn a_callback_that_holds_up_its_tasks_worker_and_the_interrupters_is_refused() {
    sim::run(|| {
        let (pool, task, log) = with_a_submitting_callback(|_| sim::sleep(secs(2)));
        pool.execute(move || (sim::sleep(secs(1)), _ = task.interrupt()).0).unwrap();
        pool.execute(|| ()).unwrap();
        pool.wait_idle().unwrap();
        assert_eq!(log.take(), [Err(Reason::WouldDeadlock)]);
    });
}

#[test]
fn a_worker_that_is_held_up_twice_counts_once() {
    sim::run(|| {
        let submit_later = |it: Spawner| (sim::sleep(secs(1)), it.execute(|| ()).unwrap()).0;
        let (pool, task, log) = with_a_submitting_callback(submit_later);
        pool.execute(|| sim::sleep(secs(3))).unwrap();
        pool.execute(|| ()).unwrap();
        sim::sleep(secs(2));
        assert!(task.interrupt());
        assert_eq!(log.take(), [Ok(())]);
    });
}

#[test]
fn a_worker_whose_wait_for_room_timed_out_is_no_longer_held_up() {
    sim::run(|| {
        let pool = two_workers_and_one_place();
        let (brief, patient) = (pool.with_policy(Policy::BlockFor(secs(1))), pool.spawner());
        let give_up = move || {
            sim::sleep(secs(1));
            let reason = brief.execute(|| ()).unwrap_err().reason();
            sim::sleep(secs(2));
            reason
        };
        let first = pool.submit(give_up).unwrap();
        let second = pool.submit(move || (sim::sleep(secs(3)), patient.execute(|| ()).is_ok()).1);
        pool.execute(|| ()).unwrap();
        assert_eq!(first.join().unwrap(), Reason::TimedOut);
        assert!(second.unwrap().join().unwrap());
    });
}

#[test]
fn a_place_that_a_scope_has_emptied_is_freed_before_a_task_is_refused() {
    sim::run(|| {
        let pool = builder().max_size(2).queue(Queue::bounded(2)).policy(Policy::Block);
        let (pool, log) = (pool.build().unwrap(), Log::new());
        let (own, events) = (pool.spawner(), log.clone());
        let owner = move || {
            let submit = || (sim::sleep(secs(2)), events.push(own.execute(|| ()).is_ok())).1;
            own.scope(|scope| {
                scope.spawn(submit).unwrap();
                sim::sleep(secs(1));
                own.execute(|| ()).unwrap();
                scope.spawn(|| ()).unwrap();
                sim::sleep(secs(2));
            })
        };
        pool.submit(owner).unwrap().join().unwrap().unwrap();
        assert_eq!(log.take(), [true]);
    });
}

#[test]
fn a_start_hook_that_would_block_on_the_task_that_prestarts_it_is_refused() {
    sim::run(|| {
        let (slot, log) = (Log::<Spawner>::new(), Log::new());
        let (spawner, events) = (slot.clone(), log.clone());
        let hook = move || {
            for own in spawner.take() {
                events.push(own.execute(|| ()).map_err(|it| it.reason()));
            }
        };
        let pool = builder().max_size(2).queue(Queue::handoff()).policy(Policy::Block);
        let pool = Arc::new(pool.on_worker_start(hook).build().unwrap());
        let own = pool.clone();
        let prestart = move || (slot.push(own.spawner()), own.prestart_core_worker().unwrap()).1;
        assert!(pool.submit(prestart).unwrap().join().unwrap());
        assert_eq!(log.take(), [Err(Reason::WouldDeadlock)]);
    });
}

#[test]
fn a_callback_that_waits_for_its_scope_holds_up_its_tasks_worker() {
    sim::run(|| {
        let pool = two_workers_and_one_place();
        let (gate, spawner, log) = (Gate::default(), pool.spawner(), Log::new());
        let (wait, events) = (gate.task(), log.clone());
        let callback = move || {
            let overfill = || events.push([(); 2].map(|()| spawner.execute(|| ()).is_ok()));
            // Settling lets the other worker take it.
            spawner.scope(|it| (_ = it.spawn(overfill), sim::settle()).0).unwrap();
        };
        let task = pool.submit_with(|cx| cx.on_interrupt(callback, wait)).unwrap();
        sim::settle();
        assert!(task.interrupt());
        assert_eq!(log.take(), [[true, false]]);
        gate.open();
    });
}

#[test]
fn drop_inside_an_interrupt_callback() {
    sim::run(|| {
        let (pool, gate, log) = (fixed(1), Gate::default(), Log::new());
        let (spawner, wait, events) = (pool.spawner(), gate.task(), log.clone());
        let callback = move || events.push(wait_and_drop(pool));
        let task = spawner.submit_with(|cx| cx.on_interrupt(callback, wait)).unwrap();
        sim::settle();
        assert!(task.interrupt());
        gate.open();
        assert_eq!(log.take(), [REFUSED]);
    });
}

#[test]
fn drop_by_cancelling_the_task_that_owns_the_pool() {
    sim::run(|| {
        let pool = fixed(1);
        pool.execute_with(|cx| cx.sleep(secs(1)).unwrap()).unwrap();
        let owner = pool.spawner().submit(|| drop(pool)).unwrap();
        assert_eq!(sim::timed(|| owner.cancel()), (true, secs(1)));
    });
}

#[test]
fn a_task_may_wait_for_another_pool() {
    sim::run(|| {
        let (outer, inner) = (fixed(1), fixed(1));
        inner.execute_with(|cx| cx.sleep(secs(1)).unwrap()).unwrap();
        let waited = outer.submit(move || sim::timed(|| inner.wait_idle())).unwrap();
        assert_eq!(waited.join().unwrap(), (Ok(()), secs(1)));
    });
}

#[test]
fn the_factory_of_the_first_worker_is_refused() {
    sim::run(|| {
        let (slot, log) = (Log::<Spawner>::new(), Log::new());
        let (spawner, events) = (slot.clone(), log.clone());
        let pool = builder().thread_factory(move |start| {
            events.push(spawner.take()[0].execute(|| ()).map_err(|it| it.reason()));
            sim::Sim.spawn(start)
        });
        let pool = pool.build().unwrap();
        slot.push(pool.spawner());
        pool.submit(|| ()).unwrap().join().unwrap();
        assert_eq!(log.take(), [Err(Reason::WouldDeadlock)]);
    });
}

#[test]
fn pool_and_spawner_are_both_executors() {
    sim::run(|| {
        let (pool, probe) = (fixed(2), Probe::default());
        let spawner = pool.spawner();
        let executors: [&dyn Executor; 2] = [&pool, &spawner];
        executors.iter().for_each(|it| it.execute(probe.task()).unwrap());
        pool.shutdown();
        assert!(pool.await_termination(secs(1)));
        executors.iter().for_each(|it| it.execute(probe.task()).unwrap_err().into_task().run());
        assert_eq!(probe.runs_and_drops(), (4, 4));
    });
}
