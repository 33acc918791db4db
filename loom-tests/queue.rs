//! The queues and the flags in their cursors. Every model starts two positions before they wrap.

use crate::harness::*;
use std::collections::VecDeque;
use std::sync::Arc;
use tidypool::parts::{ClaimError, JobQueue, Position, with_handle};
use tidypool::platform::Loom;
use tidypool::{Builder, Container, Context, Job, Queue, Task};

/// Its number is plain data, so reading it checks that the push happened before the pop (G12).
pub struct Numbered(pub Data, pub Capture);

impl Job for Numbered {
    fn run(&mut self, _: &Context<'_>) {}
}

pub type Shared<J = Numbered> = Arc<JobQueue<J>>;

pub fn open<J: Job>(capacity: Option<usize>) -> Shared<J> {
    let start = Position::ZERO.plus(usize::MAX - 1);
    let queue = JobQueue::new(capacity, start, &Loom, 0).unwrap();
    queue.set_guard(false);
    Arc::new(queue)
}

/// Returns whether the pusher must wake a sleeper.
pub fn push(queue: &Shared, number: u32, probe: &Probe) -> Result<bool, ClaimError> {
    let job = Numbered(Data::default(), probe.capture());
    job.0.set(number);
    Ok(queue.claim()?.fill(job).is_some())
}

fn pusher(
    queue: &Shared,
    number: u32,
    probe: &Probe,
) -> loom::thread::JoinHandle<Result<bool, ClaimError>> {
    let probe = probe.clone();
    race(queue, move |queue| push(&queue, number, &probe))
}

pub fn pop(queue: &Shared) -> Option<u32> {
    queue.pop().map(|job| job.0.get())
}

fn drain(queue: &Shared, probes: &[Probe]) -> Vec<u32> {
    let rest = std::iter::from_fn(|| pop(queue)).collect();
    probes.iter().for_each(|probe| probe.assert_ran(false));
    rest
}

/// G4: the capacity is exact, though the ring has four slots.
#[test]
fn two_producers_for_the_last_place() {
    part([vec![0, 1, 2], vec![0, 1, 3]], || {
        let (queue, probes) = (open(Some(3)), probes::<4>());
        (0..2).for_each(|n| drop(push(&queue, n, &probes[n as usize])));
        let other = pusher(&queue, 2, &probes[2]);
        let results = [push(&queue, 3, &probes[3]), other.join().unwrap()];
        assert!(results.contains(&Ok(false)) && results.contains(&Err(ClaimError::Full)));
        drain(&queue, &probes)
    });
}

fn two_consumers(capacity: Option<usize>) -> Option<u32> {
    let (queue, probes) = (open(capacity), probes::<3>());
    (0..3).for_each(|n| drop(push(&queue, n, &probes[n as usize])));
    assert_eq!(pop(&queue), Some(0));
    let other = race(&queue, |queue| pop(&queue));
    let (mine, theirs) = (pop(&queue), other.join().unwrap());
    assert_eq!((mine.min(theirs), mine.max(theirs)), (Some(1), Some(2)));
    assert_eq!(drain(&queue, &probes), []);
    mine
}

/// G2, G13
#[test]
fn two_consumers_on_the_ring() {
    part([Some(1), Some(2)], || two_consumers(Some(4)));
}

/// G2, G13: one moves to the next block, and may free the block that the other reads.
#[test]
fn two_consumers_across_a_block_boundary() {
    part([Some(1), Some(2)], || two_consumers(None));
}

/// G2, G13: one finds the next block, and the other may use what that one found.
#[test]
fn two_consumers_entering_a_block() {
    part([Some(2), Some(3)], || {
        let (queue, probes) = (open(None), probes::<4>());
        (0..4).for_each(|n| drop(push(&queue, n, &probes[n as usize])));
        assert_eq!([pop(&queue), pop(&queue)], [Some(0), Some(1)]);
        let other = race(&queue, |queue| pop(&queue));
        let (mine, theirs) = (pop(&queue), other.join().unwrap());
        assert_eq!((mine.min(theirs), mine.max(theirs)), (Some(2), Some(3)));
        assert_eq!(drain(&queue, &probes), []);
        mine
    });
}

fn pop_against_push(capacity: Option<usize>) -> Option<u32> {
    let (queue, probes) = (open(capacity), probes::<1>());
    let producer = pusher(&queue, 7, &probes[0]);
    let is_claimed = !queue.is_empty();
    let popped = pop(&queue);
    assert!(popped.is_some() || !is_claimed, "a claimed slot counts, filled or not");
    producer.join().unwrap().unwrap();
    assert_eq!(drain(&queue, &probes).len(), popped.is_none().into());
    popped
}

/// G5, G12, G15
#[test]
fn pop_against_a_half_written_ring_slot() {
    part([None, Some(7)], || pop_against_push(Some(1)));
}

/// G5, G12, G15
#[test]
fn pop_against_the_first_block() {
    part([None, Some(7)], || pop_against_push(None));
}

/// G4, G15: a slot that is still being read is waited for, and is not "full".
#[test]
fn push_against_a_half_read_ring_slot() {
    part([vec![], vec![1]], || {
        let (queue, probes) = (open(Some(1)), probes::<2>());
        push(&queue, 0, &probes[0]).unwrap();
        let consumer = race(&queue, |queue| pop(&queue));
        let has_room = queue.is_empty();
        assert!(push(&queue, 1, &probes[1]).is_ok() || !has_room);
        assert_eq!(consumer.join().unwrap(), Some(0));
        drain(&queue, &probes)
    });
}

/// G2, G13
#[test]
fn two_producers_across_a_block_boundary() {
    part([vec![0, 1, 2], vec![0, 2, 1]], || {
        let (queue, probes) = (open(None), probes::<3>());
        push(&queue, 0, &probes[0]).unwrap();
        let other = pusher(&queue, 1, &probes[1]);
        push(&queue, 2, &probes[2]).unwrap();
        other.join().unwrap().unwrap();
        drain(&queue, &probes)
    });
}

/// G2: a block is used again only once its last reader has left it.
#[test]
fn block_reuse_against_its_last_reader() {
    part([vec![2, 3, 4, 5]], || {
        let (queue, probes) = (open(None), probes::<6>());
        (0..2).for_each(|n| drop(push(&queue, n, &probes[n as usize])));
        assert_eq!(pop(&queue), Some(0));
        let reader = race(&queue, |queue| pop(&queue));
        (2..6).for_each(|n| drop(push(&queue, n, &probes[n as usize])));
        assert_eq!(reader.join().unwrap(), Some(1));
        drain(&queue, &probes)
    });
}

impl Container<Numbered> for VecDeque<Numbered> {
    fn push(&mut self, job: Numbered) {
        self.push_back(job);
    }

    fn pop(&mut self) -> Option<Numbered> {
        self.pop_front()
    }
}

/// G2, G5: the worker has claimed a job that is not yet in the container.
#[test]
fn pop_against_a_push_into_the_users_container() {
    whole([()], || {
        let builder = Builder::new().queue(Queue::bounded(2).stored_in(VecDeque::new()));
        let (pool, probes) = (builder.build().unwrap(), probes::<2>());
        assert!(unexplored(|| pool.prestart_core_worker()).unwrap());
        for probe in &probes {
            pool.execute_job(Numbered(Data::default(), probe.capture())).unwrap();
        }
        pool.wait_idle().unwrap();
        assert_eq!(pool.stats().completed, 2);
        probes.iter().for_each(|probe| probe.assert_ran(false));
    });
}

/// G5: the last worker leaves, or the task is queued, and never both.
#[test]
fn guard_against_push() {
    part([false, true], || {
        let (queue, probes) = (open(Some(1)), probes::<1>());
        let producer = pusher(&queue, 0, &probes[0]);
        let guarded = queue.guard_if_empty();
        let expected = if guarded { Err(ClaimError::Guarded) } else { Ok(false) };
        assert_eq!(producer.join().unwrap(), expected);
        assert_eq!(drain(&queue, &probes).is_empty(), guarded);
        guarded
    });
}

/// G5: a worker that goes to sleep is woken, and by one submitter only.
#[test]
fn sleep_against_two_pushes() {
    part([false, true], || {
        let (queue, probes) = (open(Some(2)), probes::<2>());
        let producer = race(&(queue.clone(), probes.clone()), |(queue, probes)| {
            [0, 1].map(|n| push(&queue, n, &probes[n as usize]).unwrap())
        });
        let sleeps = queue.sleep_if_empty(&mut None);
        assert_eq!(producer.join().unwrap(), [sleeps, false]);
        assert_eq!(drain(&queue, &probes), [0, 1]);
        sleeps
    });
}

/// G5: with a worker asleep, exactly one of the watcher and the submitter wakes it.
#[test]
fn watch_against_push() {
    part([false, true], || {
        let (queue, probes) = (open(Some(1)), probes::<1>());
        assert!(queue.sleep_if_empty(&mut None));
        let producer = pusher(&queue, 0, &probes[0]);
        let watcher_wakes = queue.try_watch().and_then(|watch| queue.release(watch)).is_some();
        assert_eq!(producer.join().unwrap(), Ok(!watcher_wakes));
        assert_eq!(drain(&queue, &probes), [0]);
        watcher_wakes
    });
}

fn request_for_room_against_a_pop(prepare: fn(&Shared)) -> Vec<u32> {
    let (queue, probes) = (open(Some(1)), probes::<2>());
    push(&queue, 0, &probes[0]).unwrap();
    prepare(&queue);
    let consumer = race(&queue, |queue| pop(&queue));
    queue.room.wait(tidypool::parts::Deadline::NEVER, || (!queue.request_room()).then_some(()));
    push(&queue, 1, &probes[1]).unwrap();
    assert_eq!(consumer.join().unwrap(), Some(0));
    drain(&queue, &probes)
}

/// G5
#[test]
fn request_for_room_against_pop() {
    part([vec![1]], || request_for_room_against_a_pop(|_| ()));
}

/// G5: the flag is left over from a submitter that gave up, so this request changes no bit.
#[test]
fn second_request_for_room_against_pop() {
    part([vec![1]], || request_for_room_against_a_pop(|queue| assert!(queue.request_room())));
}

/// G2: one of the two gets the entry, and neither reads it under the other.
#[test]
fn clearing_a_cancelled_head_against_pop() {
    part([false, true], || {
        let (queue, [probe]) = (open::<Task>(Some(1)), probes());
        let work = probe.task();
        let (task, handle) = with_handle(|_| work()).unwrap();
        assert!(queue.claim().unwrap().fill(task).is_none() && handle.cancel());
        let consumer = race(&queue, |queue| queue.pop().is_some());
        let cleared = queue.pop_cancelled(false).is_some();
        assert_ne!(cleared, consumer.join().unwrap());
        probe.assert_ran(false);
        cleared
    });
}

/// G5: the second waker takes the first one's place, and leaves the task's state as it was.
#[test]
fn listening_to_the_head_again_against_its_cancellation() {
    part([false, true], || {
        let (queue, (task, handle)) = (open::<Task>(Some(1)), with_handle(|_| ()).unwrap());
        assert!(queue.claim().unwrap().fill(task).is_none() && queue.pop_cancelled(true).is_none());
        let canceller = spawn(move || handle.cancel());
        let cleared = queue.pop_cancelled(true).is_some();
        assert!(canceller.join().unwrap());
        cleared
    });
}
