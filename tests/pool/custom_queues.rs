//! Queues whose storage is the user's.

use crate::support::*;
use tidypool::{Builder, Container, Context, Job, Policy, Pool, Queue, Reason, Task};

/// Logs its rank when it has run for a second.
struct Ranked(u32, Log<u32>);

impl Job for Ranked {
    fn run(&mut self, cx: &Context<'_>) {
        _ = cx.sleep(secs(1));
        self.1.push(self.0);
    }
}

/// Runs the highest rank first and evicts the lowest.
struct Sorted(Vec<Ranked>);

impl Container<Ranked> for Sorted {
    fn push(&mut self, job: Ranked) {
        self.0.insert(self.0.partition_point(|it| it.0 < job.0), job);
    }

    fn pop(&mut self) -> Option<Ranked> {
        self.0.pop()
    }

    fn evict(&mut self) -> Option<Ranked> {
        Some(self.0.remove(0))
    }
}

/// One worker, busy with rank 0, and ranks 2, 3 and 1 in the queue.
fn ranked(queue: Queue, policy: Policy<Ranked>) -> (Pool<Ranked>, Log<u32>) {
    let pool = Builder::on(&sim::Sim).max_size(1).queue(queue.stored_in(Sorted(Vec::new())));
    let (pool, log) = (pool.policy(policy).build().unwrap(), Log::new());
    [0, 2, 3, 1].into_iter().for_each(|rank| pool.execute_job(Ranked(rank, log.clone())).unwrap());
    (pool, log)
}

#[test]
fn the_container_chooses_the_order_and_the_pool_applies_the_bound_and_the_policy() {
    for (queue, policy, answer, order) in [
        (Queue::unbounded(), Policy::Abort, Ok(()), &[0, 9, 3, 2, 1][..]),
        (Queue::bounded(3), Policy::Abort, Err(Reason::Full), &[0, 3, 2, 1]),
        (Queue::bounded(3), Policy::DiscardOldest, Ok(()), &[0, 9, 3, 2]),
    ] {
        sim::run(move || {
            let (pool, log) = ranked(queue, policy.clone());
            assert_eq!(pool.stats().queued, 3);
            assert_eq!(pool.execute_job(Ranked(9, log.clone())).map_err(|it| it.reason()), answer);
            drop(pool);
            assert_eq!(log.take(), order, "{policy:?}");
        });
    }
}

#[test]
fn jobs_are_handed_back_in_the_containers_order() {
    for take_back in [Pool::drain, Pool::shutdown_now] {
        sim::run(move || {
            let (pool, _) = ranked(Queue::unbounded(), Policy::Abort);
            assert_eq!(take_back(&pool).map(|job| job.0).collect::<Vec<_>>(), [3, 2, 1]);
        });
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    None,
    PushPanics,
    PushLoses,
    PopPanics,
    PopLoses,
}

/// Newest first. It goes wrong once, as its second task comes or goes.
struct Stack(Vec<Task>, Flaw);

impl Stack {
    fn fails(&mut self, length: usize, flaw: Flaw) -> bool {
        (self.0.len(), self.1) == (length, flaw)
            && std::mem::replace(&mut self.1, Flaw::None) == flaw
    }
}

impl Container<Task> for Stack {
    fn push(&mut self, task: Task) {
        if self.fails(1, Flaw::PushPanics) {
            explode("container")
        } else if !self.fails(1, Flaw::PushLoses) {
            self.0.push(task);
        }
    }

    fn pop(&mut self) -> Option<Task> {
        let task = self.0.pop();
        if self.fails(1, Flaw::PopPanics) {
            explode("container")
        } else {
            task.filter(|_| !self.fails(1, Flaw::PopLoses))
        }
    }
}

/// A busy worker and a queue of three, filled with tasks that return their numbers.
fn stacked(flaw: Flaw) -> (Pool, Gate, [tidypool::Handle<u32>; 3]) {
    let queue = Queue::bounded(3).stored_in(Stack(Vec::new(), flaw));
    let pool = builder().max_size(1).queue(queue).build().unwrap();
    let gate = occupy(&pool, 1);
    let handles = [0, 1, 2].map(|n| pool.submit(move || n).unwrap());
    (pool, gate, handles)
}

#[test]
fn by_default_the_task_evicted_is_the_one_that_would_run_next() {
    sim::run(|| {
        let (pool, gate, handles) = stacked(Flaw::None);
        pool.with_policy(Policy::DiscardOldest).execute(|| ()).unwrap();
        gate.open();
        assert_eq!(handles.map(|it| it.join().ok()), [Some(0), Some(1), None]);
    });
}

#[test]
fn a_cancelled_task_keeps_its_place_until_its_turn() {
    sim::run(|| {
        let (pool, gate, handles) = stacked(Flaw::None);
        assert!(handles[2].cancel() && pool.remove(&handles[1]).is_none());
        assert_eq!((pool.purge(), pool.execute(|| ()).unwrap_err().reason()), (0, Reason::Full));
        gate.open();
        assert_eq!(handles.map(|it| it.join().ok()), [Some(0), Some(1), None]);
        assert_eq!(pool.stats().cancelled, 1);
    });
}

#[test]
fn a_container_that_panics_or_loses_a_task_costs_only_that_task() {
    use Flaw::*;
    for (flaw, reports) in [(PushPanics, 1), (PushLoses, 0), (PopPanics, 1), (PopLoses, 0)] {
        sim::run(move || {
            let (pool, gate, handles) = stacked(flaw);
            gate.open();
            assert_eq!(handles.map(|it| it.join().is_ok()), [true, false, true], "{flaw:?}");
            pool.wait_idle().unwrap();
            assert_eq!((pool.stats().room, sim::reports().len()), (Some(3), reports), "{flaw:?}");
            assert_eq!(pool.submit(|| 7).unwrap().join().unwrap(), 7);
        });
    }
}

#[test]
fn a_task_that_the_container_lost_is_not_counted_as_active() {
    sim::run(|| {
        let (pool, gate, _) = stacked(Flaw::PushPanics);
        gate.open();
        pool.wait_idle().unwrap();
        let stats = pool.stats();
        assert_eq!((stats.accepted, stats.active, stats.idle), (4, 0, 1));
    });
}

/// If the container were given rank 9 before it gave up rank 3, it would hold four and run 9 first.
#[test]
fn a_blocked_submitter_does_not_push_the_container_past_its_capacity() {
    sim::run(|| {
        let (pool, log) = ranked(Queue::bounded(3), Policy::Block);
        pool.execute_job(Ranked(9, log.clone())).unwrap();
        drop(pool);
        assert_eq!(log.take(), [0, 3, 9, 2, 1]);
    });
}
