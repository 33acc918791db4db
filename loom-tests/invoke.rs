//! `Completions` and the batches against their tasks.

use crate::harness::*;
use crate::scope::held;
use std::time::Duration;
use tidypool::parts::with_handle;
use tidypool::platform::Loom;
use tidypool::{Completions, Context, Failure, Queue};

/// G11, G12: each outcome comes once, whether its task ends before or after the push.
#[test]
fn pushing_and_waiting_against_two_tasks_ending() {
    whole([[0, 1], [1, 0]], || {
        let (probes, mut set) = (probes::<2>(), Completions::new());
        let runners = probes.each_ref().map(|probe| {
            let work = probe.task();
            let (task, handle) = with_handle(|_| work()).unwrap();
            let runner = spawn(|| task.run());
            set.push(handle);
            runner
        });
        let order = [(); 2].map(|()| {
            let (index, outcome) = set.next().unwrap();
            probes[index].assert_ran(outcome.is_ok());
            index
        });
        assert!(set.next().is_none());
        runners.into_iter().for_each(|runner| runner.join().unwrap());
        order
    });
}

/// G2, G7, G11: the task is cancelled or interrupted, or the pool would never end.
#[test]
fn deadline_against_the_task_starting() {
    whole([0, 1], || {
        let (pool, [probe]) = (asleep(sized(1, 1)), probes());
        let capture = probe.capture();
        let task = move |cx: &Context| (capture.run(), cx.sleep(FOREVER)).1;
        // The harness first searches with no time-out, so this makes the first timed wait end.
        Loom::time_out(1);
        let outcomes = pool.invoke_all_within(Duration::from_secs(1), [task]).unwrap();
        assert!(matches!(outcomes[..], [Err(Failure::TimedOut)]));
        Loom::time_out(0);
        drop(pool);
        probe.assert_ran(probe.runs() == 1);
        probe.runs()
    });
}

/// G2, G11: the task is refused, or cancelled though it is still in the queue.
#[test]
fn batch_against_a_stop_whose_drain_is_kept() {
    whole(["all refused", "refused", "cancelled"], || {
        let (gate, [probe]) = (Gate::default(), probes());
        let (pool, work) = (held(&gate), probe.task());
        let stopper = race(&pool, |pool| pool.shutdown_now());
        let fate = match pool.invoke_all([|_: &Context| work()]).as_deref() {
            Err(_) => "all refused",
            Ok([Err(Failure::Refused(_))]) => "refused",
            Ok([Err(Failure::Cancelled)]) => "cancelled",
            Ok(other) => panic!("{other:?}"),
        };
        probe.assert_ran(false);
        let drain = stopper.join().unwrap();
        unexplored(|| (drop(drain), gate.open(), drop(pool)));
        fate
    });
}

/// The first task wins at once. The others end only when interrupted, and then claim success too.
fn race_of<const N: usize>(builder: tidypool::Builder) -> usize {
    let (pool, probes) = (asleep(builder), probes::<N>());
    let data = Data::default();
    let tasks = probes.iter().enumerate().map(|(index, probe)| {
        let (capture, data) = (probe.capture(), data.clone());
        move |cx: &Context| {
            capture.run();
            match index {
                0 => data.set(1),
                _ => assert!(cx.sleep(FOREVER).is_err() && data.get() == 1),
            }
            Ok::<_, ()>(index)
        }
    });
    assert!(matches!(pool.invoke_any(tasks), Ok(0)));
    unexplored(|| drop(pool));
    probes.iter().for_each(|probe| probe.assert_ran(probe.runs() == 1));
    probes.iter().map(Probe::runs).sum()
}

/// G2, G8: the loser may be published first, but only the winner's value is returned.
#[test]
fn winner_against_an_interrupted_loser() {
    whole([1, 2], || race_of::<2>(sized(2, 2)));
}

/// G5: the worker is free before the winner's outcome can be seen, so the caller may give it a loser.
#[test]
fn winner_against_the_caller_waiting_for_room() {
    whole([1], || race_of::<3>(sized(1, 1).queue(Queue::handoff())));
}
