//! A scope against its tasks. Each model checks, as the scope returns, that nothing borrowed is left.

use crate::harness::*;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use tidypool::Pool;

/// G2, G12: the value is dropped once, by the task or by its handle.
#[test]
fn scope_ending_against_its_task_ending() {
    whole([1], || {
        let (pool, data, [task, value]) = (asleep(sized(1, 1)), Data::default(), probes());
        let work = task.then(|| (data.set(1), value.capture()));
        pool.scope(|scope| drop(scope.spawn(work).unwrap())).unwrap();
        task.assert_ran(true);
        value.assert_ran(false);
        let seen = data.get();
        unexplored(|| drop(pool));
        seen
    });
}

/// G11, G12: a second task keeps the scope open, so that only the join's own wake-up can end it.
#[test]
fn scoped_join_against_the_task_ending() {
    whole([1], || {
        let (pool, data, [task]) = (asleep(sized(1, 1)), Data::default(), probes());
        let seen = pool.scope(|scope| {
            let (handle, gate) = (scope.spawn(task.then(|| data.set(1))).unwrap(), Gate::default());
            scope.spawn(gate.waiter()).unwrap();
            handle.join().unwrap();
            task.assert_ran(true);
            gate.open();
            data.get()
        });
        unexplored(|| drop(pool));
        seen.unwrap()
    });
}

/// G11: the panic is in the error, and a report to the hook would fail the model.
#[test]
fn releasing_the_handle_against_a_panic() {
    whole([1], || {
        let (pool, [task]) = (asleep(sized(1, 1)), probes());
        let capture = ManuallyDrop::new(task.task());
        let work = || (ManuallyDrop::into_inner(capture)(), fail()).1;
        let error = pool.scope(|scope| drop(scope.spawn(work).unwrap())).unwrap_err();
        task.assert_ran(true);
        unexplored(|| drop(pool));
        error.panicked()
    });
}

/// G2: the count must not touch zero between parent and child.
#[test]
fn scope_ending_against_a_task_spawning() {
    whole([()], || {
        let (pool, [parent, child]) = (asleep(sized(1, 1)), probes());
        let result = pool.scope(|scope| {
            scope.spawn(parent.then(|| drop(scope.spawn(child.task()).unwrap()))).unwrap();
        });
        parent.assert_ran(result.is_ok());
        child.assert_ran(true);
        unexplored(|| drop(pool));
    });
}

/// A pool whose only worker is held, so that nothing but the race can end a wait.
pub fn held(gate: &Gate) -> Arc<Pool> {
    unexplored(|| {
        let (pool, started) = (sized(1, 1).build().unwrap(), Gate::default());
        let (open, wait) = (started.opener(), gate.waiter());
        pool.execute(|| (open(), wait()).1).unwrap();
        started.wait();
        Arc::new(pool)
    })
}

/// G2, G11: the task is refused, or cancelled though it is still in the queue.
#[test]
fn scope_against_a_stop_whose_drain_is_kept() {
    whole([None, Some(1)], || {
        let (gate, [task]) = (Gate::default(), probes());
        let pool = held(&gate);
        let stopper = race(&pool, |pool| pool.shutdown_now());
        let result = pool.scope(|scope| drop(scope.spawn(task.task())));
        task.assert_ran(false);
        let drain = stopper.join().unwrap();
        unexplored(|| (drop(drain), gate.open(), drop(pool)));
        result.err().map(|error| error.not_started())
    });
}

/// G2, G11: a task that is handed back is cancelled, even before `spawn` has tied it to the scope.
#[test]
fn spawning_against_a_drain_whose_task_is_kept() {
    whole([0, 1], || {
        let (gate, [task]) = (Gate::default(), probes());
        let pool = held(&gate);
        let drainer = race(&pool, |pool| pool.drain().collect::<Vec<_>>());
        let result = pool.scope(|scope| {
            scope.spawn(task.task()).unwrap();
            let kept = drainer.join().unwrap();
            unexplored(|| drop(pool.drain()));
            kept
        });
        task.assert_ran(false);
        let (kept, _) = result.unwrap_err().into_parts();
        unexplored(|| (gate.open(), drop(pool)));
        kept.len()
    });
}

/// G5: both workers wait, so the owner must be woken for the task that the other one spawns.
#[test]
fn owner_going_to_sleep_against_a_blocked_task_spawning() {
    whole([()], || {
        let (pool, [child]) = (asleep(sized(2, 2)), probes());
        let spawner = pool.spawner();
        let outer = move || {
            let (started, done) = (Gate::default(), Gate::default());
            let result = spawner.scope(|scope| {
                let parent = || {
                    started.open();
                    scope.spawn(child.then(done.opener())).unwrap();
                    done.wait();
                };
                unexplored(|| drop(scope.spawn(parent).unwrap()));
                started.wait();
            });
            child.assert_ran(result.is_ok());
        };
        unexplored(|| pool.submit(outer).unwrap()).join().unwrap();
        unexplored(|| drop(pool));
    });
}

/// G2, G5: the task runs once, on the other worker or on the one that waits for it.
#[test]
fn owner_taking_over_against_a_worker() {
    whole([false, true], || {
        let (pool, [task]) = (asleep(sized(2, 2)), probes());
        let spawner = pool.spawner();
        let outer = move || {
            let (owner, mut runner) = (loom::thread::current().id(), None);
            let work = task.then(|| runner = Some(loom::thread::current().id()));
            spawner.scope(|scope| drop(scope.spawn(work).unwrap())).unwrap();
            task.assert_ran(true);
            runner == Some(owner)
        };
        let by_owner = unexplored(|| pool.submit(outer).unwrap()).join().unwrap();
        unexplored(|| drop(pool));
        by_owner
    });
}
