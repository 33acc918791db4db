//! Tasks that borrow from their caller.

mod error;
mod handle;
mod ledger;
mod node;
mod roll;

pub use error::ScopeError;
pub use handle::ScopedHandle;

use crate::memory::Shared;
use crate::platform::{BriefLock, Deadline};
use crate::task::Remote;
use crate::{Context, Handle, Policy, Reason, Rejected, Spawner};
use core::marker::PhantomData;
use core::{fmt, mem};
use ledger::{Ledger, Losses};
use node::{Entry, Node};
use roll::{Place, Roll};

impl Spawner {
    /// Calls `body` with a [`Scope`], whose tasks may borrow from the caller, and waits for them all.
    ///
    /// ```
    /// let pool = tidypool::Pool::fixed(4)?;
    /// let mut numbers = [1, 2, 3, 4, 5, 6];
    /// pool.scope(|scope| {
    ///     for pair in numbers.chunks_mut(2) {
    ///         scope.spawn(|| pair.reverse()).unwrap();
    ///     }
    /// })?;
    /// assert_eq!(numbers, [2, 1, 4, 3, 6, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// - If a task panics or never starts, and is not joined, the result is a [`ScopeError`].
    /// - If `body` panics, the scope waits as usual, gives its tasks' panics to
    ///   [`Builder::on_panic`](crate::Builder::on_panic), and lets that of `body` go on.
    /// - `shutdown_now` and `drain` cancel the tasks that have not started, even if they are kept.
    /// - Inside one of the pool's own tasks, the waiting thread runs the tasks that no worker has
    ///   started, so one worker is enough. It does so without the hooks, and
    ///   [`Stats`](crate::Stats) counts such a task as cancelled.
    ///
    /// A task cannot borrow from `body`, which ends before it may:
    ///
    /// ```compile_fail,E0373
    /// # let pool = tidypool::Pool::single().unwrap();
    /// pool.scope(|scope| {
    ///     let local = 1;
    ///     scope.spawn(|| assert_eq!(local, 1)).unwrap();
    /// });
    /// ```
    ///
    /// What a task borrows stays borrowed until the scope ends, even if its handle is leaked:
    ///
    /// ```compile_fail,E0506
    /// # let pool = tidypool::Pool::single().unwrap();
    /// let mut count = 0;
    /// pool.scope(|scope| {
    ///     std::mem::forget(scope.spawn(|| count += 1));
    ///     count = 5;
    /// });
    /// ```
    ///
    /// Neither the scope nor a handle can leave:
    ///
    /// ```compile_fail,E0521
    /// # let pool = tidypool::Pool::single().unwrap();
    /// let mut kept = None;
    /// pool.scope(|scope| kept = Some(scope));
    /// ```
    ///
    /// ```compile_fail,E0521
    /// # let pool = tidypool::Pool::single().unwrap();
    /// let mut kept = None;
    /// pool.scope(|scope| kept = scope.spawn(|| 1).ok());
    /// ```
    pub fn scope<'env, F, R>(&self, body: F) -> Result<R, ScopeError<R>>
    where
        F: for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    {
        let scope = Scope {
            spawner: self.clone(),
            ledger: Ledger::try_new(&self.core.host).ok(),
            roll: BriefLock::new(self.core.platform(), Roll::default()),
            _invariant: PhantomData,
        };
        let on_unwind = Finish(&scope);
        let value = body(&scope);
        let losses = scope.finish();
        mem::forget(on_unwind);
        ScopeError::check(value, losses)
    }
}

/// Spawns tasks that may borrow whatever outlives the call to [`Spawner::scope`], and that may spawn
/// more. The lifetimes are those of `std::thread::Scope`.
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
/// use tidypool::{Pool, Scope};
///
/// fn visit<'scope>(scope: &'scope Scope<'scope, '_>, depth: u32, nodes: &'scope AtomicU32) {
///     nodes.fetch_add(1, Relaxed);
///     for _ in 0..depth {
///         scope.spawn(move || visit(scope, depth - 1, nodes)).unwrap();
///     }
/// }
///
/// let nodes = AtomicU32::new(0);
/// Pool::fixed(2)?.scope(|scope| visit(scope, 3, &nodes))?;
/// assert_eq!(nodes.into_inner(), 16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scope<'scope, 'env: 'scope> {
    spawner: Spawner,
    /// `None` if memory ran out, and then every task is refused.
    ledger: Option<Shared<Ledger>>,
    roll: BriefLock<Roll>,
    /// If `'scope` could shrink, a task could borrow from the body or from another task.
    _invariant: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

impl<'scope> Scope<'scope, '_> {
    /// Has `task` run on a worker before the scope ends. The policy applies as to any task, except
    /// that where it would block its own pool for ever, `task` runs here.
    ///
    /// A refused task is given back, and is not the scope's concern. To spawn more tasks than the
    /// queue holds, open the scope on a spawner that waits for room:
    ///
    /// ```
    /// use tidypool::{Policy, Pool, Queue};
    ///
    /// let pool = Pool::builder().queue(Queue::bounded(4)).build()?;
    /// let mut squares = [0; 100];
    /// pool.with_policy(Policy::Block).scope(|scope| {
    ///     for (n, square) in squares.iter_mut().enumerate() {
    ///         scope.spawn(move || *square = n * n).unwrap();
    ///     }
    /// })?;
    /// assert_eq!(squares[99], 9801);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// A task cannot lend its own variables to the tasks that it spawns:
    ///
    /// ```compile_fail,E0373
    /// # let pool = tidypool::Pool::single().unwrap();
    /// pool.scope(|scope| {
    ///     scope.spawn(|| {
    ///         let local = 1;
    ///         scope.spawn(|| assert_eq!(local, 1)).unwrap();
    ///     });
    /// });
    /// ```
    pub fn spawn<F, T>(&'scope self, task: F) -> Result<ScopedHandle<'scope, T>, Rejected<F>>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        self.spawn_by(task, |task, _| task())
    }

    /// As [`spawn`](Self::spawn), for a task that takes a [`Context`].
    ///
    /// ```
    /// let pool = tidypool::Pool::single()?;
    /// let mut interrupted = true;
    /// pool.scope(|scope| drop(scope.spawn_with(|cx| interrupted = cx.is_interrupted())))?;
    /// assert!(!interrupted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_with<F, T>(&'scope self, task: F) -> Result<ScopedHandle<'scope, T>, Rejected<F>>
    where
        F: FnOnce(&Context<'_>) -> T + Send + 'scope,
        T: Send + 'scope,
    {
        self.spawn_by(task, |task, cx| task(cx))
    }

    fn spawn_by<F: Send + 'scope, T: Send + 'scope>(
        &'scope self,
        task: F,
        call: fn(F, &Context<'_>) -> T,
    ) -> Result<ScopedHandle<'scope, T>, Rejected<F>> {
        let spawner = &self.spawner;
        let Some(ledger) = &self.ledger else { return Err(spawner.out_of_memory(task)) };
        let Some(place) = Place::keep(&self.roll) else { return Err(spawner.out_of_memory(task)) };
        let node = Node::try_new(ledger, task, call).map_err(|task| spawner.out_of_memory(task))?;
        // SAFETY: `F` and `T` outlive `'scope`, which `finish` holds open for this node.
        let entry = unsafe { Node::entry(&node) };
        let handle = match self.submit(entry.clone()) {
            Ok(handle) => handle,
            // SAFETY: only a task that was accepted is run or ended.
            Err(rejected) => return Err(rejected.map(|_| unsafe { node.take_back() })),
        };
        let remote = handle.remote().clone();
        let scoped = ScopedHandle { node: Node::outcome(&node), remote: remote.clone(), spawner };
        remote.tie(&ledger.host);
        // SAFETY: as for `entry`.
        unsafe { Node::follow(&node, handle) };
        // Listed only now, so that the owner never runs a task that the pool refused (G3).
        if place.fill(remote, entry) {
            ledger.owner.wake_by_ref();
        }
        Ok(scoped)
    }

    fn submit(&self, entry: Shared<dyn Entry>) -> Result<Handle<()>, Rejected<Shared<dyn Entry>>> {
        let run = |entry: Shared<dyn Entry>, cx: &Context<'_>| entry.run(cx);
        self.spawner.submit_by(entry, run).or_else(|rejected| match rejected.reason() {
            Reason::WouldDeadlock => {
                self.spawner.with_policy(Policy::CallerRuns).submit_by(rejected.into_task(), run)
            }
            _ => Err(rejected),
        })
    }

    /// Returns once no task has anything left that borrows.
    fn finish(&self) -> Losses {
        enum Step {
            TakeOver(Remote<()>),
            /// Does nothing unless its handle was leaked. The value's destructor may spawn again.
            Release(Shared<dyn Entry>),
            End,
        }
        let Some(ledger) = &self.ledger else { return Losses::default() };
        let (core, is_inside) = (&self.spawner.core, self.spawner.core.is_inside());
        let next_step = |roll: &mut Roll| {
            if ledger.is_quiet() {
                return Some(roll.pop().map_or(Step::End, Step::Release));
            }
            roll.is_watched = is_inside || core.was_stopped();
            if roll.is_watched { roll.next_unseen().map(Step::TakeOver) } else { None }
        };
        loop {
            match self.spawner.wait_or_stop(Deadline::NEVER, || self.roll.with(next_step)) {
                Some(Step::TakeOver(task)) => self.spawner.take_over(&task),
                Some(Step::Release(node)) => core.host.contain(|| node.release()),
                Some(Step::End) => return ledger.take_losses(),
                None => {}
            }
        }
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

/// Holds an unwinding caller back until its tasks have ended.
struct Finish<'a, 'scope, 'env>(&'a Scope<'scope, 'env>);

impl Drop for Finish<'_, '_, '_> {
    fn drop(&mut self) {
        if let Some(panic) = self.0.finish().first_panic {
            self.0.spawner.core.host.report(panic);
        }
    }
}
