//! Submitters that find the pool full.

use crate::harness::*;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake};
use std::time::Duration;
use tidypool::platform::{Loom, Platform};
use tidypool::{Builder, Handle, Policy, Pool, Queue, Reason, Spawner};

/// One worker held at the gate, and a full queue of one task.
fn full(policy: Policy, gate: &Gate, queued: &Probe) -> (Pool, Handle<()>) {
    let pool = sized(1, 1).queue(Queue::bounded(1)).policy(policy).build().unwrap();
    pool.execute(gate.waiter()).unwrap();
    let handle = pool.submit(queued.task()).unwrap();
    (pool, handle)
}

/// G2, G5: the worker's panic changes nothing.
#[test]
fn blocking_against_room_being_made() {
    whole([None, Some(Reason::TimedOut)], || {
        let [first, queued, blocked] = probes();
        let policy = Policy::BlockFor(Duration::from_secs(1));
        let pool =
            sized(1, 1).queue(Queue::bounded(1)).policy(policy).on_panic(drop).build().unwrap();
        let capture = std::mem::ManuallyDrop::new(first.task());
        pool.execute(|| (std::mem::ManuallyDrop::into_inner(capture)(), fail()).1).unwrap();
        pool.execute(queued.task()).unwrap();
        let refusal = pool.execute(blocked.task()).err().map(|error| error.reason());
        drop(pool);
        first.assert_ran(true);
        queued.assert_ran(true);
        blocked.assert_ran(refusal.is_none());
        refusal
    });
}

/// G5
#[test]
fn blocking_against_a_worker_becoming_free_for_hand_off() {
    whole([()], || {
        let pool = sized(0, 1).queue(Queue::handoff()).policy(Policy::Block).build().unwrap();
        let probes = probes::<3>();
        probes.iter().for_each(|probe| pool.execute(probe.task()).unwrap());
        drop(pool);
        probes.iter().for_each(|probe| probe.assert_ran(true));
    });
}

/// Blocks a submitter, which only `release` can set free since the worker is held meanwhile.
fn block_against(release: fn(&Pool, &Handle<()>)) -> (Option<Reason>, bool) {
    let (gate, [queued, blocked]) = (Gate::default(), probes());
    let (pool, head) = full(Policy::Block, &gate, &queued);
    let task = blocked.task();
    let submitter = race(&pool.spawner(), |it| it.execute(task).err().map(|error| error.reason()));
    release(&pool, &head);
    let refusal = submitter.join().unwrap();
    gate.open();
    drop(pool);
    let head_ran = head.join().is_ok();
    queued.assert_ran(head_ran);
    blocked.assert_ran(refusal.is_none());
    (refusal, head_ran)
}

/// G3, G5
#[test]
fn blocking_against_shutdown() {
    whole([(Some(Reason::ShutDown), true)], || block_against(|pool, _| pool.shutdown()));
}

/// G5
#[test]
fn blocking_against_cancelling_the_head() {
    whole([(None, false)], || block_against(|_, head| assert!(head.cancel())));
}

/// G5
#[test]
fn blocking_against_a_larger_max_size() {
    whole_in_order([(None, true)], || block_against(|pool, _| pool.resize(1, 2).unwrap()));
}

/// G4: the test for "full" takes no lock, and must still obey a size that the submitter has seen.
#[test]
fn refusal_against_a_larger_max_size() {
    whole([false, true], || {
        let (gate, [queued, late]) = (Gate::default(), probes());
        let pool = Arc::new(unexplored(|| full(Policy::Abort, &gate, &queued).0));
        let resizer = race(&pool, |pool| pool.resize(1, 2).unwrap());
        let has_grown = pool.max_size() == 2;
        let accepted = pool.execute(late.task()).is_ok();
        assert!(accepted || !has_grown);
        resizer.join().unwrap();
        unexplored(|| (gate.open(), drop(pool)));
        queued.assert_ran(true);
        late.assert_ran(accepted);
        accepted
    });
}

/// G5: a submitter that is blocked only by another's reservation goes on when that fails.
#[test]
fn blocking_against_a_failing_start() {
    whole_in_order([()], || {
        let builder = sized(0, 1).queue(Queue::handoff()).policy(Policy::Block);
        let (pool, [a, b]) = (failing_start(builder, 1).build().unwrap(), probes());
        let task = a.task();
        let other = race(&pool.spawner(), |spawner| spawner.execute(task).is_ok());
        let (mine, theirs) = (pool.execute(b.task()).is_ok(), other.join().unwrap());
        assert!(mine || theirs);
        drop(pool);
        a.assert_ran(theirs);
        b.assert_ran(mine);
    });
}

/// G5: the last reservation fails after this submitter's own start has, so nothing else would wake it.
#[test]
fn blocking_against_every_start_failing() {
    whole_in_order([[Reason::SpawnFailed; 2]], || {
        let builder = sized(0, 2).queue(Queue::handoff()).policy(Policy::Block);
        let (pool, [a, b]) =
            (builder.thread_factory(|_| Err("no thread".into())).build().unwrap(), probes());
        let task = a.task();
        let other = race(&pool.spawner(), |spawner| spawner.execute(task).unwrap_err().reason());
        let reasons = [pool.execute(b.task()).unwrap_err().reason(), other.join().unwrap()];
        [a, b].iter().for_each(|probe| probe.assert_ran(false));
        reasons
    });
}

/// G5, G14: the worker that runs the waker may hold the watch, while the other one sleeps.
#[test]
fn blocking_in_a_joiners_waker() {
    struct Resubmit(Spawner, [Probe; 2], Gate);
    impl Wake for Resubmit {
        fn wake(self: Arc<Self>) {
            self.1.iter().for_each(|probe| self.0.execute(probe.task()).unwrap());
            self.2.open();
        }
    }
    whole_in_order([()], || {
        let (gate, woken, probes) = (Gate::default(), Gate::default(), probes());
        let pool = asleep(sized(2, 2).queue(Queue::bounded(1)).policy(Policy::Block));
        let mut handle = unexplored(|| pool.submit(gate.waiter()).unwrap());
        let waker = Arc::new(Resubmit(pool.spawner(), probes.clone(), woken.clone())).into();
        assert!(
            unexplored(|| Pin::new(&mut handle).poll(&mut Context::from_waker(&waker)))
                .is_pending()
        );
        gate.open();
        woken.wait();
        unexplored(|| drop(pool));
        probes.iter().for_each(|probe| probe.assert_ran(true));
    });
}

/// G2, G3, G10, G11
#[test]
fn discarding_the_oldest_against_the_worker_and_shutdown() {
    whole([(false, false), (false, true), (true, false), (true, true)], || {
        let [oldest, newest] = probes();
        let pool = asleep(sized(1, 1).queue(Queue::bounded(1)).policy(Policy::DiscardOldest));
        let (handle, task) = (pool.submit(oldest.task()).unwrap(), newest.task());
        let submitter = race(&pool.spawner(), |spawner| spawner.execute(task).is_ok());
        pool.shutdown();
        let accepted = submitter.join().unwrap();
        assert_ends(&pool);
        let oldest_ran = handle.join().is_ok();
        oldest.assert_ran(oldest_ran);
        newest.assert_ran(accepted);
        (oldest_ran, accepted)
    });
}

/// The only worker blocks on its own pool while another thread starts a second, by `start`.
fn own_pool_against(start: fn(&Pool), builder: Builder) -> bool {
    let (gate, [blocked]) = (Gate::default(), probes());
    let pool = builder.queue(Queue::handoff()).policy(Policy::Block).build().unwrap();
    let (spawner, wait, task) = (pool.spawner(), gate.waiter(), blocked.task());
    let own = unexplored(|| pool.submit(move || (wait(), spawner.execute(task).is_ok()).1));
    gate.open();
    start(&pool);
    let accepted = own.unwrap().join().unwrap();
    unexplored(|| drop(pool));
    blocked.assert_ran(accepted);
    accepted
}

fn prestart(pool: &Pool) {
    _ = pool.prestart_core_worker();
}

fn with_only_one_thread() -> Builder {
    sized(2, 2).thread_factory(|start| match start.number() {
        1 => Loom.spawn(start),
        _ => Err("no thread".into()),
    })
}

/// G5
#[test]
fn a_task_blocking_on_its_own_pool_against_a_start() {
    whole_in_order([true], || own_pool_against(prestart, sized(2, 2)));
}

/// G5: if the other thread's start fails, the task makes its own.
#[test]
fn a_task_blocking_on_its_own_pool_against_a_failing_start() {
    whole_in_order([true], || {
        let prestarter = Loom.thread_id();
        own_pool_against(
            prestart,
            sized(2, 2).thread_factory(move |start| {
                let fails = start.number() > 1 && Loom.thread_id() == prestarter;
                if fails { Err("no thread".into()) } else { Loom.spawn(start) }
            }),
        )
    });
}

/// G5, G15
#[test]
fn a_task_blocking_on_its_own_pool_against_starts_that_all_fail() {
    whole([false], || own_pool_against(prestart, with_only_one_thread()));
}

/// G5: the wake-up for a failed start goes to the first in line, which is not the task.
#[test]
fn a_task_blocking_on_its_own_pool_behind_a_submitter_whose_starts_fail() {
    let submit = |pool: &Pool| pool.execute(|| ()).unwrap();
    whole_in_order([false], move || own_pool_against(submit, with_only_one_thread()));
}

/// G5: of two tasks that would each wait for the other's worker, one is refused and one goes on.
#[test]
fn two_tasks_blocking_on_their_own_pool() {
    whole_in_order([[false, true], [true, false]], || {
        let pool = sized(2, 2).queue(Queue::handoff()).policy(Policy::Block).build().unwrap();
        let (gate, probes) = (Gate::default(), probes::<2>());
        let [first, second] = probes.each_ref().map(|probe| {
            let (spawner, task) = (pool.spawner(), probe.task());
            move || spawner.execute(task).is_ok()
        });
        let wait = gate.waiter();
        let handles = [pool.submit(|| (wait(), first()).1).unwrap(), pool.submit(second).unwrap()];
        gate.open();
        let accepted = handles.map(|handle| handle.join().unwrap());
        drop(pool);
        probes.iter().zip(accepted).for_each(|(probe, accepted)| probe.assert_ran(accepted));
        accepted
    });
}
