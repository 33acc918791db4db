//! Each use of a pool, written to go on whatever is refused.

use super::ledger::{Gate, Token, cancelled, execute, join, or_run, take_back, task};
use super::shortage::check_refusal;
use crate::allocator::exempt;
use std::hint::black_box;
use std::time::Duration;
use tidypool::{Builder, Completions, Context, Failure, Growth, InvokeAnyError};
use tidypool::{Policy, Pool, Queue, Spawner};

pub type Scene = (&'static str, fn(Builder) -> Builder, fn(&Pool));

pub const SCENES: &[Scene] = &[
    ("large closures", |it| it.max_size(2), large_closures),
    ("handles", |it| it.max_size(2), handles),
    ("queue growth", |it| it.max_size(1).queue(Queue::unbounded()), |it| held(it, 600)),
    ("growth", |it| it.core_size(1).max_size(6).queue(Queue::bounded(1)), |it| held(it, 7)),
    ("eager growth", |it| it.core_size(0).max_size(3).growth(Growth::Eager), |it| held(it, 5)),
    ("hand-off", |it| it.core_size(0).max_size(3).queue(Queue::handoff()), |it| held(it, 3)),
    ("caller runs", |it| tiny(it).policy(Policy::CallerRuns), |it| held(it, 5)),
    ("blocking", |it| tiny(it).policy(Policy::Block), |it| execute(it, 50)),
    ("prestart", |it| it.max_size(3), prestart),
    ("cancel", |it| it.max_size(1), cancel),
    ("interrupt", |it| it.max_size(1), interrupt),
    ("resize", |it| it.max_size(1).keep_alive(Duration::ZERO), resize),
    ("shutdown", |it| it.max_size(2), shutdown),
    ("shutdown_now", |it| it.max_size(2), shutdown_now),
    ("scope", |it| it.max_size(2), |it| scope(it)),
    ("scope in a task", |it| it.max_size(1), |it| in_a_task(it, scope)),
    ("invoke_all", tiny, |it| invoke_all(it)),
    ("invoke_all in a task", |it| it.max_size(1), |it| in_a_task(it, invoke_all)),
    ("invoke_any", tiny, invoke_any),
    ("completions", |it| it.max_size(2), completions),
];

fn tiny(builder: Builder) -> Builder {
    builder.core_size(1).max_size(2).queue(Queue::bounded(1))
}

/// Submits while no worker can finish a task.
fn held(pool: &Pool, count: usize) {
    let _gate = Gate::shut();
    execute(pool, count);
}

fn in_a_task(pool: &Pool, scene: fn(&Spawner)) {
    let spawner = pool.spawner();
    or_run(pool.submit(move || scene(&spawner))).into_iter().for_each(join);
}

fn large_closures(pool: &Pool) {
    for _ in 0..3 {
        let (task, ballast) = (task(), [7u8; 200]);
        or_run(pool.execute(move || (assert_eq!(black_box(ballast), [7; 200]), task()).1));
    }
}

fn handles(pool: &Pool) {
    let gate = Gate::shut();
    let handles = [(); 3].map(|()| or_run(pool.submit(task())));
    let handles = handles.map(|it| it?.join_timeout(Duration::from_micros(100)).err());
    drop(gate);
    handles.into_iter().flatten().for_each(join);
}

fn prestart(pool: &Pool) {
    if let Err(error) = pool.prestart_core_workers() {
        check_refusal(None, &error);
    }
    execute(pool, 2);
}

fn cancel(pool: &Pool) {
    let gate = Gate::shut();
    let handles = [(); 4].map(|()| or_run(pool.submit(task())));
    handles[1].as_ref().map(|handle| handle.cancel());
    pool.purge();
    handles[2].as_ref().map(|handle| pool.remove(handle));
    drop(gate);
    handles.into_iter().flatten().for_each(join);
}

fn interrupt(pool: &Pool) {
    let token = Token::new();
    match pool.submit_with(move |cx| (token.run(), cx.sleep(Duration::MAX))) {
        Ok(sleeper) => {
            let sleeper = sleeper.join_timeout(Duration::from_millis(1)).unwrap_err();
            assert!(sleeper.interrupt());
            join(sleeper);
        }
        Err(rejected) => (drop(take_back(rejected)), cancelled(1)).1,
    }
}

fn resize(pool: &Pool) {
    let gate = Gate::shut();
    execute(pool, 5);
    pool.resize(4, 4).unwrap();
    drop(gate);
    pool.resize(0, 1).unwrap();
    pool.wait_idle().unwrap();
    execute(pool, 2);
}

fn shutdown(pool: &Pool) {
    let gate = Gate::shut();
    execute(pool, 4);
    pool.shutdown();
    drop(gate);
    pool.wait_terminated().unwrap();
}

fn shutdown_now(pool: &Pool) {
    let gate = Gate::shut();
    execute(pool, 4);
    cancelled(pool.shutdown_now().count());
    drop(gate);
    pool.wait_terminated().unwrap();
}

fn scope(spawner: &Spawner) {
    let outcome = spawner.scope(|scope| {
        let joined = or_run(scope.spawn(task()));
        for _ in 0..5 {
            let task = task();
            or_run(scope.spawn(move || drop(or_run(scope.spawn(task)))));
        }
        joined.into_iter().for_each(|handle| handle.join().unwrap());
    });
    outcome.unwrap();
}

/// A `Vec`, since collecting anything else aborts if memory runs out.
fn batch(
    results: [Result<u8, u8>; 3],
) -> Vec<impl FnOnce(&Context) -> Result<u8, u8> + Send + use<>> {
    let tasks = results.map(|result| (Token::new(), result));
    exempt(|| tasks.map(|(token, result)| move |_: &Context| (token.run(), result).1).into())
}

fn invoke_all(spawner: &Spawner) {
    let outcomes = match spawner.invoke_all(batch([Ok(7); 3])) {
        Ok(outcomes) => outcomes,
        Err(rejected) => return cancelled(take_back(rejected).len()),
    };
    for outcome in outcomes {
        match outcome {
            Err(Failure::Refused(rejected)) => (drop(take_back(rejected)), cancelled(1)).1,
            outcome => assert_eq!(outcome.unwrap(), Ok(7)),
        }
    }
}

fn invoke_any(pool: &Pool) {
    let failures = match pool.invoke_any(batch([Err(7); 3])).unwrap_err() {
        InvokeAnyError::AllFailed(failures) => failures,
        InvokeAnyError::Refused(rejected) => return cancelled(take_back(rejected).len()),
        other => panic!("{other:?}"),
    };
    for failure in failures {
        match failure {
            Failure::Refused(rejected) => (drop(take_back(rejected)), cancelled(1)).1,
            other => assert!(matches!(other, Failure::Returned(7)), "{other:?}"),
        }
    }
    // Losers are dropped unannounced, so these show only that nothing leaks or hangs.
    let race = exempt(|| vec![|_: &Context| Ok::<u8, u8>(7); 3]);
    assert!(pool.invoke_any(race).ok().is_none_or(|value| value == 7));
}

fn completions(pool: &Pool) {
    let (mut set, mut pushed) = (Completions::new(), 0);
    for handle in (0..6).filter_map(|_| or_run(pool.submit(task()))) {
        set.try_push(handle).map_or_else(join, |_| pushed += 1);
    }
    assert_eq!(set.filter(|(_, outcome)| outcome.is_ok()).count(), pushed);
}
