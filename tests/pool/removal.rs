//! Taking tasks out of the queue of a running pool: `remove`, `purge` and `drain`.

use crate::support::*;
use tidypool::{Handle, Policy, Pool, Queue, RunState, Task, TaskState};

/// A pool whose worker waits at the gate, and six queued tasks that log their numbers.
struct Backlog {
    pool: Pool,
    gate: Gate,
    handles: [Handle<()>; 6],
    log: Log<usize>,
}

impl Backlog {
    fn new(queue: Queue) -> Self {
        let pool = builder().max_size(1).queue(queue).policy(Policy::Block).build().unwrap();
        let (gate, log) = (occupy(&pool, 1), Log::new());
        let handles = std::array::from_fn(|n| pool.submit(log.task(n)).unwrap());
        Self { pool, gate, handles, log }
    }

    /// The order in which the tasks ran, and how many were cancelled and handed back.
    fn finish(&self) -> (Vec<usize>, usize, usize) {
        self.gate.open();
        self.pool.wait_idle().unwrap();
        let stats = self.pool.stats();
        assert_eq!(stats.accepted, stats.completed + stats.cancelled + stats.handed_back);
        (self.log.take(), stats.cancelled, stats.handed_back)
    }
}

fn with_each_queue(test: fn(Backlog)) {
    for queue in [Queue::bounded(6), Queue::unbounded()] {
        sim::run(move || test(Backlog::new(queue)));
    }
}

#[test]
fn remove_takes_one_task_and_keeps_the_order_of_the_rest() {
    with_each_queue(|it| {
        let [head, middle, tail] = [0, 3, 5].map(|n| it.pool.remove(&it.handles[n]).unwrap());
        assert!(it.pool.remove(&it.handles[3]).is_none());
        assert_eq!((it.pool.stats().queued, it.pool.stats().accepted), (3, 7));
        middle.run();
        it.pool.execute_job(head).unwrap();
        drop(tail);
        let states = [0, 3, 5].map(|n| it.handles[n].state());
        assert_eq!(states, [TaskState::Queued, TaskState::Finished, TaskState::Cancelled]);
        assert_eq!(it.finish(), (vec![3, 1, 2, 4, 0], 0, 3));
    });
}

#[test]
fn remove_finds_no_task_that_has_started_or_is_in_another_pool() {
    sim::run(|| {
        let (it, other, gate) = (Backlog::new(Queue::bounded(6)), fixed(1), Gate::default());
        let [running, queued] = [(); 2].map(|()| other.submit(gate.task()).unwrap());
        sim::settle();
        assert!(other.remove(&running).is_none() && it.pool.remove(&queued).is_none());
        gate.open();
        assert_eq!(it.finish(), (Vec::from_iter(0..6), 0, 0));
        assert!(it.pool.remove(&it.handles[0]).is_none());
    });
}

#[test]
fn purge_takes_only_the_cancelled_and_keeps_the_order_of_the_rest() {
    with_each_queue(|it| {
        assert!(it.handles[1].cancel() && it.handles[2].interrupt() && it.handles[5].cancel());
        assert_eq!([it.pool.purge(), it.pool.purge()], [3, 0]);
        assert_eq!((it.pool.stats().queued, it.pool.stats().cancelled), (3, 3));
        it.pool.execute(it.log.task(6)).unwrap();
        assert_eq!(it.finish(), (vec![0, 3, 4, 6], 3, 0));
    });
}

#[test]
fn drain_yields_in_order_what_was_queued_and_not_cancelled() {
    with_each_queue(|it| {
        assert!(it.handles[1].cancel());
        let mut drain = it.pool.drain();
        drain.next().unwrap().run();
        assert_eq!(it.pool.stats().queued, 5);
        it.pool.execute(it.log.task(6)).unwrap();
        drain.by_ref().take(2).for_each(Task::run);
        drop(drain);
        assert_eq!(it.handles[5].state(), TaskState::Cancelled);
        assert_eq!(it.finish(), (vec![0, 2, 3, 6], 1, 5));
        assert_eq!(it.pool.state(), RunState::Running);
    });
}

#[test]
fn purge_and_drain_wake_the_blocked_submitters() {
    let ways: [fn(&Backlog); 2] = [
        |it| assert!(it.handles[2].cancel() && it.handles[3].cancel() && it.pool.purge() == 2),
        |it| assert_eq!(it.pool.drain().count(), 6),
    ];
    for make_room in ways {
        sim::run(move || {
            let it = Backlog::new(Queue::bounded(6));
            let submitters = [(); 2].map(|()| {
                let (spawner, task) = (it.pool.spawner(), it.log.task(6));
                sim::spawn(move || spawner.execute(task).unwrap())
            });
            assert!(submitters.iter().all(sim::Joiner::is_blocked));
            make_room(&it);
            submitters.into_iter().for_each(sim::Joiner::join);
            assert!(it.finish().0.ends_with(&[6, 6]));
        });
    }
}

#[test]
fn all_three_work_after_shutdown_and_the_pool_still_ends() {
    with_each_queue(|it| {
        it.pool.shutdown();
        assert!(it.handles[1].cancel() && it.pool.remove(&it.handles[2]).is_some());
        assert_eq!(it.pool.purge(), 1);
        assert!(it.pool.execute(|| ()).is_err(), "the queue is open again");
        assert_eq!(it.pool.drain().count(), 4);
        assert_eq!(it.finish(), (vec![], 1, 5));
        assert!(it.pool.await_termination(secs(1)));
    });
}

/// The second removal can meet a slot that the first submitter has claimed and not yet filled.
#[test]
fn each_removal_wakes_a_blocked_submitter() {
    sim::run(|| {
        let it = Backlog::new(Queue::bounded(6));
        let submitters = [(); 2].map(|()| {
            let (spawner, task) = (it.pool.spawner(), it.log.task(6));
            sim::spawn(move || spawner.execute(task).unwrap())
        });
        assert!(submitters.iter().all(sim::Joiner::is_blocked));
        assert!(it.handles[2..4].iter().all(|handle| it.pool.remove(handle).is_some()));
        submitters.into_iter().for_each(sim::Joiner::join);
        assert_eq!(it.finish(), (vec![0, 1, 4, 5, 6, 6], 0, 2));
    });
}

#[test]
fn a_cancelled_task_gives_up_its_place_before_the_pool_grows() {
    sim::run(|| {
        let pool = builder().core_size(1).max_size(2).queue(Queue::bounded(1)).build().unwrap();
        let gate = occupy(&pool, 1);
        assert!(pool.submit(|| ()).unwrap().cancel());
        pool.execute(|| ()).unwrap();
        assert_eq!(sim::other_threads(), 1);
        gate.open();
    });
}

#[test]
fn a_drain_ends_if_the_workers_have_taken_its_tasks() {
    with_each_queue(|it| {
        let mut drain = it.pool.drain();
        assert_eq!(it.finish(), (vec![0, 1, 2, 3, 4, 5], 0, 0));
        assert!(drain.next().is_none());
    });
}
