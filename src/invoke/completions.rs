//! Outcomes in the order in which their tasks end.

use crate::memory::{Notify, OutOfMemory, Shared};
use crate::platform::{BriefLock, Deadline, Platform};
use crate::{Handle, JoinError};
use alloc::alloc::{Layout, handle_alloc_error};
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;
use core::task::Waker;
use core::time::Duration;

/// A set of [`Handle`]s that gives their outcomes in the order in which the tasks end, each with the
/// index that [`push`](Self::push) gave it. The handles may come from several pools.
///
/// As an iterator it blocks, and gives `None` whenever it is empty. Each outcome takes constant
/// time. Dropping it leaves the tasks to run. Like [`Handle::join`], it never runs a task itself, so
/// a task that waits on it needs another worker.
///
/// ```
/// use tidypool::{Completions, Pool};
///
/// let pool = Pool::fixed(4)?;
/// let squares: Completions<_> = (0..10).map(|n| pool.submit(move || n * n).unwrap()).collect();
/// for (index, square) in squares {
///     assert_eq!(square?, index * index);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Completions<T> {
    slots: Vec<Slot<T>>,
    /// The slots that hold no task. It has room for them all.
    free: Vec<usize>,
    pushed: usize,
    /// Made for the first handle, whose platform and spin count it takes.
    inbox: Option<Shared<Inbox>>,
}

struct Slot<T> {
    bell: Waker,
    task: Option<(usize, Handle<T>)>,
}

struct Inbox {
    platform: &'static dyn Platform,
    spin: u32,
    mail: BriefLock<Mail>,
}

#[derive(Default)]
struct Mail {
    /// The slots whose tasks have ended. It has room for them all, so a worker never allocates.
    ended: VecDeque<usize>,
    reader: Option<Waker>,
}

/// Rung once for each task that its slot holds.
struct Bell {
    slot: usize,
    inbox: Shared<Inbox>,
}

impl Notify for Bell {
    fn notify(&self) {
        let reader = self.inbox.mail.with(|mail| {
            mail.ended.push_back(self.slot);
            mail.reader.take()
        });
        reader.into_iter().for_each(Waker::wake);
    }
}

impl<T> Completions<T> {
    /// An empty set. It allocates nothing.
    ///
    /// ```
    /// assert!(tidypool::Completions::<()>::new().next().is_none());
    /// ```
    pub const fn new() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), pushed: 0, inbox: None }
    }

    /// Adds a handle and returns its index, which counts from 0. A task that has ended counts as
    /// ending now. Like `Vec::push`, this aborts if memory runs out, and so do `extend` and
    /// `collect`; [`try_push`](Self::try_push) does not.
    ///
    /// ```
    /// let (pool, mut set) = (tidypool::Pool::single()?, tidypool::Completions::new());
    /// assert_eq!(set.push(pool.submit(|| "first")?), 0);
    /// assert!(matches!(set.next(), Some((0, Ok("first")))));
    /// assert_eq!(set.push(pool.submit(|| "second")?), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn push(&mut self, handle: Handle<T>) -> usize {
        self.try_push(handle).unwrap_or_else(|_| handle_alloc_error(Layout::new::<Slot<T>>()))
    }

    /// As [`push`](Self::push), but gives the handle back if memory runs out.
    ///
    /// ```
    /// let (pool, mut set) = (tidypool::Pool::single()?, tidypool::Completions::new());
    /// if let Err(handle) = set.try_push(pool.submit(|| ())?) {
    ///     handle.join()?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_push(&mut self, handle: Handle<T>) -> Result<usize, Handle<T>> {
        let (index, (platform, spin)) = (self.pushed, handle.platform_and_spin());
        if self.reserve(1, platform, spin).is_err() {
            return Err(handle);
        }
        self.pushed = index.wrapping_add(1);
        self.insert(index, handle);
        Ok(index)
    }

    /// As `next`, but gives `None` too if no task ends within `timeout`.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let (pool, mut set) = (tidypool::Pool::single()?, tidypool::Completions::new());
    /// set.push(pool.submit_with(|cx| cx.sleep(Duration::MAX))?);
    /// assert!(set.next_timeout(Duration::from_millis(1)).is_none() && !set.is_empty());
    /// # set.interrupt_all();
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_timeout(&mut self, timeout: Duration) -> Option<(usize, Result<T, JoinError>)> {
        let Inbox { platform, spin, .. } = **self.inbox.as_ref().filter(|_| !self.is_empty())?;
        Deadline::after(platform, timeout).wait(platform, spin, || self.poll())
    }

    /// How many outcomes have yet to be taken.
    ///
    /// ```
    /// let (pool, mut set) = (tidypool::Pool::single()?, tidypool::Completions::new());
    /// set.extend([pool.submit(|| 1)?, pool.submit(|| 2)?]);
    /// set.next();
    /// assert_eq!((set.len(), set.is_empty()), (1, false));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn len(&self) -> usize {
        self.slots.len().saturating_sub(self.free.len())
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Cancels the tasks that have not started, and returns how many. Their outcomes still come.
    ///
    /// ```
    /// let (pool, mut set) = (tidypool::Pool::single()?, tidypool::Completions::new());
    /// set.extend((0..100).map(|n| pool.submit(move || n).unwrap()));
    /// let cancelled = set.cancel_all();
    /// assert_eq!(set.filter(|(_, outcome)| outcome.is_err()).count(), cancelled);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cancel_all(&self) -> usize {
        self.handles().filter(|handle| handle.cancel()).count()
    }

    /// As [`cancel_all`](Self::cancel_all), and then interrupts the tasks that are running.
    ///
    /// ```
    /// let (pool, mut set) = (tidypool::Pool::fixed(2)?, tidypool::Completions::new());
    /// for _ in 0..3 {
    ///     set.push(pool.submit_with(|cx| cx.sleep(std::time::Duration::MAX))?);
    /// }
    /// set.interrupt_all();
    /// assert_eq!(set.count(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interrupt_all(&self) -> usize {
        // First, or an interrupted worker would start the next task.
        let cancelled = self.cancel_all();
        self.handles().for_each(|handle| _ = handle.interrupt());
        cancelled
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = &Handle<T>> {
        self.slots.iter().filter_map(|slot| slot.task.as_ref().map(|(_, handle)| handle))
    }

    /// Makes sure of `count` free slots.
    pub(super) fn reserve(
        &mut self,
        count: usize,
        platform: &'static dyn Platform,
        spin: u32,
    ) -> Result<(), OutOfMemory> {
        let more = count.saturating_sub(self.free.len());
        if more == 0 {
            return Ok(());
        }
        let inbox = match &mut self.inbox {
            Some(inbox) => inbox,
            none => {
                let mail = BriefLock::new(platform, Mail::default());
                none.insert(Shared::try_new(Inbox { platform, spin, mail })?)
            }
        };
        let total = self.slots.len().saturating_add(more);
        let lacking = |len| total.saturating_sub(len);
        (self.slots.try_reserve(more))
            .and_then(|()| self.free.try_reserve(lacking(self.free.len())))
            .and_then(|()| inbox.mail.with(|it| it.ended.try_reserve(lacking(it.ended.len()))))
            .map_err(|_| OutOfMemory)?;
        for slot in self.slots.len()..total {
            let bell = Shared::try_new(Bell { slot, inbox: inbox.clone() })?;
            // SAFETY: a bell borrows nothing.
            self.slots.push(Slot { bell: unsafe { bell.waker() }, task: None });
            self.free.push(slot);
        }
        // So that a batch fills its slots in order.
        self.free.reverse();
        Ok(())
    }

    /// Uses a slot that [`reserve`](Self::reserve) made sure of.
    pub(super) fn insert(&mut self, index: usize, mut handle: Handle<T>) {
        if let Some(slot) = self.free.pop().and_then(|slot| self.slots.get_mut(slot)) {
            if !handle.wake_when_finished(&slot.bell) {
                slot.bell.wake_by_ref();
            }
            slot.task = Some((index, handle));
        }
    }

    /// Takes the next outcome, or has this thread woken when there is one.
    pub(super) fn poll(&mut self) -> Option<(usize, Result<T, JoinError>)> {
        let inbox = self.inbox.as_ref()?;
        let slot = inbox.mail.with(|mail| {
            let slot = mail.ended.pop_front();
            mail.reader = slot.is_none().then(|| inbox.platform.waker());
            slot
        })?;
        let (index, handle) = self.slots.get_mut(slot)?.task.take()?;
        self.free.push(slot);
        Some((index, handle.join()))
    }
}

impl<T> Iterator for Completions<T> {
    type Item = (usize, Result<T, JoinError>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_timeout(Duration::MAX)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

impl<T> Extend<Handle<T>> for Completions<T> {
    fn extend<I: IntoIterator<Item = Handle<T>>>(&mut self, handles: I) {
        handles.into_iter().for_each(|handle| _ = self.push(handle));
    }
}

impl<T> FromIterator<Handle<T>> for Completions<T> {
    fn from_iter<I: IntoIterator<Item = Handle<T>>>(handles: I) -> Self {
        let mut set = Self::new();
        set.extend(handles);
        set
    }
}

impl<T> Default for Completions<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Completions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completions").field("len", &self.len()).finish_non_exhaustive()
    }
}
