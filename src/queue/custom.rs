//! Storage that the user supplies. The cursors still count the jobs; it only chooses their order.

use crate::platform::{Mutex, stall_until};
use crate::sync::{AtomicUsize, Relaxed, Unordered};
use crate::task::Host;
use alloc::boxed::Box;
use alloc::sync::Arc;

/// A plain collection of jobs, for [`Queue::stored_in`](crate::Queue::stored_in). The pool locks it,
/// keeps it within the queue's capacity, and does all the waiting and waking.
///
/// Its methods run under a lock, so they must not call the pool. A panic in one is reported, a job
/// that it loses counts as cancelled, and the pool carries on.
///
/// ```
/// use tidypool::{Container, Pool, Queue, Task};
///
/// struct NewestFirst(Vec<Task>);
///
/// impl Container<Task> for NewestFirst {
///     fn push(&mut self, task: Task) {
///         self.0.push(task);
///     }
///
///     fn pop(&mut self) -> Option<Task> {
///         self.0.pop()
///     }
/// }
///
/// let pool = Pool::builder().queue(Queue::bounded(100).stored_in(NewestFirst(vec![]))).build()?;
/// assert_eq!(pool.submit(|| 1)?.join()?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Container<J>: Send + 'static {
    /// Keeps `job`.
    fn push(&mut self, job: J);

    /// Gives up the job that should run next.
    fn pop(&mut self) -> Option<J>;

    /// Gives up the job that [`Policy::DiscardOldest`](crate::Policy::DiscardOldest) should drop.
    /// If this gives none, [`pop`](Self::pop) chooses.
    fn evict(&mut self) -> Option<J> {
        self.pop()
    }
}

#[derive(Clone, Copy)]
pub enum Pick {
    Next,
    Victim,
}

/// Between a claim on a cursor and the container's call, a thread takes one from a count and gives one
/// to the other. It gives after it has had the lock and takes before, so the lock orders the two.
pub struct Custom<J> {
    container: Mutex<Box<dyn Container<J>>>,
    vacant: AtomicUsize,
    /// Counted here, so that no reader waits for a job that the container has lost.
    unread: AtomicUsize,
    pub lost: Unordered,
    host: Arc<Host>,
}

impl<J: 'static> Custom<J> {
    pub fn new(container: Box<dyn Container<J>>, capacity: Option<usize>, host: Arc<Host>) -> Self {
        Self {
            container: Mutex::new(host.platform, container),
            vacant: AtomicUsize::new(capacity.unwrap_or(usize::MAX)),
            unread: AtomicUsize::new(0),
            lost: Unordered::default(),
            host,
        }
    }

    fn with_container(&self, call: impl FnOnce(&mut dyn Container<J>)) {
        let _reported_outside_the_lock =
            self.container.with(|it| self.host.catch(|| call(&mut **it)));
    }

    /// The caller's claim means that one is in `from`, or on its way.
    fn call(&self, from: &AtomicUsize, to: &AtomicUsize, call: impl FnOnce(&mut dyn Container<J>)) {
        let take_one = || from.fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok();
        stall_until(self.host.platform, take_one);
        self.with_container(call);
        to.fetch_add(1, Relaxed);
    }

    #[inline(never)]
    pub fn write(&self, job: J) {
        self.call(&self.vacant, &self.unread, |container| container.push(job));
    }

    #[inline(never)]
    pub fn read(&self, pick: Pick) -> Option<J> {
        let mut job = None;
        self.call(&self.unread, &self.vacant, |container| match pick {
            Pick::Next => job = container.pop(),
            Pick::Victim => job = container.evict(),
        });
        if job.is_none() {
            // The job may still be there, and every later one would then be a turn behind.
            self.with_container(|container| job = container.pop());
        }
        if job.is_none() {
            self.lost.add(1);
        }
        job
    }
}
