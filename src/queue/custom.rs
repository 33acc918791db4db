//! Storage that the user supplies. The cursors still count the jobs; it only chooses their order.

use crate::platform::{Mutex, stall_until};
use crate::sync::{Acquire, AtomicUsize, Relaxed, Release};
use crate::task::Host;
use alloc::boxed::Box;
use alloc::sync::Arc;

/// A plain collection of jobs, for [`Queue::stored_in`](crate::Queue::stored_in). The pool locks it,
/// keeps it within the queue's capacity, and does all the waiting and waking.
///
/// Its methods run under a lock, so they must not call the pool. If one panics or loses a job, the
/// pool reports the panic and carries on.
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
    fn evict(&mut self) -> Option<J> {
        self.pop()
    }
}

#[derive(Clone, Copy)]
pub enum Pick {
    Next,
    Victim,
}

pub struct Custom<J> {
    container: Mutex<Box<dyn Container<J>>>,
    /// Jobs pushed that no reader has spoken for. Counted here, so that no reader waits for a job that
    /// the container has lost. Each decrement pairs with the increments before it.
    unread: AtomicUsize,
    host: Arc<Host>,
}

impl<J: 'static> Custom<J> {
    pub fn new(container: Box<dyn Container<J>>, host: Arc<Host>) -> Self {
        Self { container: Mutex::new(host.platform, container), unread: AtomicUsize::new(0), host }
    }

    #[inline(never)]
    pub fn write(&self, job: J) {
        let _reported_outside_the_lock =
            self.container.with(|container| self.host.catch(|| container.push(job)));
        self.unread.fetch_add(1, Release);
    }

    /// For a consumer that has claimed a position, so that a job is there or on its way.
    #[inline(never)]
    pub fn read(&self, pick: Pick) -> Option<J> {
        let speak_for_one =
            || self.unread.fetch_update(Acquire, Relaxed, |n| n.checked_sub(1)).is_ok();
        if !speak_for_one() {
            stall_until(self.host.platform, speak_for_one);
        }
        let mut job = None;
        let _reported_outside_the_lock = self.container.with(|container| {
            self.host.catch(|| match pick {
                Pick::Next => job = container.pop(),
                Pick::Victim => job = container.evict(),
            })
        });
        job
    }
}
