//! The one allocation behind `submit`: first the closure, then its outcome.
//!
//! [`State`] says who may touch the stage: the claimant until it settles, and then the handle or,
//! if that is gone, still the claimant. Each type here is the proof of one such right.

mod waiter;

use super::panic::Uncollected;
use super::state::State;
use super::{Context, Host, JoinError, Repr, Task};
use crate::memory::{Counted, Shared};
use crate::sync::UnsafeCell;
use alloc::boxed::Box;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::task::Waker;

struct TaskCell<B: ?Sized> {
    state: State,
    body: B,
}

enum Stage<F, T> {
    Ready(F),
    Returned(T),
    Panicked(Uncollected),
    Empty,
}

/// `call` says how to call an `F`.
struct Body<F, C, T> {
    stage: UnsafeCell<Stage<F, T>>,
    call: C,
}

// SAFETY: the stage has one user at a time, and `call` is only copied.
unsafe impl<F: Send, C: Sync, T: Send> Sync for Body<F, C, T> {}

impl<F, C, T> Body<F, C, T> {
    /// # Safety
    /// The caller must have the right to the stage.
    #[inline]
    unsafe fn replace(&self, stage: Stage<F, T>) -> Stage<F, T> {
        // SAFETY: passed on.
        self.stage.with_mut(|old| unsafe { old.replace(stage) })
    }
}

/// For every method here and in [`Outcome`], the caller must have the right to the stage.
trait Work: Send + Sync {
    unsafe fn call(&self, cx: &Context<'_>);
    /// Drops what is stored, and stores the panic if there is one.
    unsafe fn reset(&self, panic: Option<Uncollected>);
}

trait Outcome<T>: Work {
    unsafe fn take(&self) -> Result<T, JoinError>;
}

/// How to call an `F`: with the context or without.
pub trait Call<F, T>: FnOnce(F, &Context<'_>) -> T + Copy + Send + Sync + 'static {}
impl<F, T, C: FnOnce(F, &Context<'_>) -> T + Copy + Send + Sync + 'static> Call<F, T> for C {}

impl<F: Send, C: Call<F, T>, T: Send> Work for Body<F, C, T> {
    unsafe fn call(&self, cx: &Context<'_>) {
        // SAFETY: passed on.
        if let Stage::Ready(work) = unsafe { self.replace(Stage::Empty) } {
            let value = (self.call)(work, cx);
            // SAFETY: passed on.
            unsafe { self.replace(Stage::Returned(value)) };
        }
    }

    unsafe fn reset(&self, panic: Option<Uncollected>) {
        // SAFETY: passed on.
        unsafe { self.replace(panic.map_or(Stage::Empty, Stage::Panicked)) };
    }
}

impl<F: Send, C: Call<F, T>, T: Send> Outcome<T> for Body<F, C, T> {
    unsafe fn take(&self) -> Result<T, JoinError> {
        // SAFETY: passed on.
        match unsafe { self.replace(Stage::Empty) } {
            Stage::Returned(value) => Ok(value),
            Stage::Panicked(panic) => Err(panic.collect()),
            Stage::Ready(_) | Stage::Empty => Err(JoinError::Cancelled),
        }
    }
}

/// A cell that nobody shares yet, so the closure can still be given back.
pub struct Prepared<F, C, T>(Box<Counted<TaskCell<Body<F, C, T>>>>);

impl<F: Send + 'static, C: Call<F, T>, T: Send + 'static> Prepared<F, C, T> {
    #[inline]
    pub fn try_new(work: F, call: C) -> Result<Self, F> {
        let body = Body { stage: UnsafeCell::new(Stage::Ready(work)), call };
        Counted::try_new(TaskCell { state: State::new(), body }).map(Self).map_err(Self::unwrap)
    }

    pub fn into_inner(self) -> F {
        Self::unwrap(self.0.into_inner())
    }

    fn unwrap(cell: TaskCell<Body<F, C, T>>) -> F {
        // SAFETY: the cell is owned.
        match unsafe { cell.body.replace(Stage::Empty) } {
            Stage::Ready(work) => work,
            // SAFETY: only a cell that was never shared comes here, and it was made `Ready`.
            _ => unsafe { core::hint::unreachable_unchecked() },
        }
    }

    #[inline]
    pub fn split(self) -> (Task, Receipt<T>) {
        // SAFETY: both views are the identity.
        let (work, outcome) = unsafe {
            self.0.split::<TaskCell<dyn Work>, TaskCell<dyn Outcome<T>>>(|cell| cell, |cell| cell)
        };
        let ticket = Ticket(ManuallyDrop::new(work), PhantomData);
        (Task(Repr::WithHandle(Some(ticket))), Receipt(Remote(outcome)))
    }
}

/// Gives the outcome to the handle, or drops it if that is gone.
///
/// # Safety
/// The caller must be the claimant, and not have settled.
#[inline(always)]
unsafe fn settle<B: Work + ?Sized>(cell: &TaskCell<B>, panic: Option<Uncollected>, host: &Host) {
    if panic.is_some() {
        // SAFETY: passed on.
        unsafe { cell.body.reset(panic) };
    }
    if cell.state.settle() {
        // SAFETY: the handle is gone, so the right stays here.
        host.contain(|| unsafe { cell.body.reset(None) });
    }
}

/// Claims the closure and drops it, unless someone has claimed it.
fn cancel<B: Work + ?Sized>(cell: &TaskCell<B>) -> bool {
    struct Resolve<'a>(&'a State);
    impl Drop for Resolve<'_> {
        fn drop(&mut self) {
            self.0.settle();
            self.0.publish().into_iter().for_each(Waker::wake);
        }
    }
    let cancelled = cell.state.cancel();
    if cancelled {
        let _even_if_a_destructor_panics = Resolve(&cell.state);
        // SAFETY: this thread is the claimant.
        unsafe { cell.body.reset(None) };
    }
    cancelled
}

/// The right to try to claim the closure. Dropping it cancels the task (G11). It is not `Sync`.
pub struct Ticket(ManuallyDrop<Shared<TaskCell<dyn Work>>>, PhantomData<core::cell::Cell<()>>);

impl Ticket {
    /// `None` if the task was cancelled.
    #[inline]
    pub fn claim(self) -> Option<Claimed> {
        // SAFETY: the ticket is not used or dropped again.
        let cell = unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).0) };
        cell.state.claim().then_some(Claimed(cell))
    }

    /// Every step at once, for a task that is run outside a worker.
    pub fn run(self, cx: &Context<'_>) {
        if let Some(mut claimed) = self.claim() {
            let panic = cx.host.catch(|| claimed.call(cx));
            claimed.settle(panic, cx).publish().wake(cx.host);
        }
    }

    pub fn is_for(&self, state: &State) -> bool {
        core::ptr::eq(&self.0.state, state)
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.state.is_cancelled()
    }

    /// Has `waker` woken when the task is cancelled. Returns false if it has been.
    pub fn wake_on_cancel(&self, waker: &Waker) -> bool {
        // SAFETY: a ticket is not `Sync`, and storing a waker does not reach it again.
        unsafe { self.0.state.set_holder(waker) }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let cell = unsafe { ManuallyDrop::take(&mut self.0) };
        cancel(&cell);
    }
}

/// The right to run the closure. Its holder must go on to settle and publish.
pub struct Claimed(Shared<TaskCell<dyn Work>>);

impl Claimed {
    #[inline]
    pub fn call(&mut self, cx: &Context<'_>) {
        // SAFETY: this is the claimant, which has not settled, and the only context of this task.
        unsafe { self.0.body.call(&cx.for_task(&self.0.state)) };
    }

    /// After this, no destructor of the task's is left for the worker to run.
    #[inline(always)]
    pub fn settle(self, panic: Option<Uncollected>, cx: &Context<'_>) -> Completion {
        // SAFETY: this is the claimant, which has not settled.
        unsafe { settle(&self.0, panic, cx.host) };
        Completion(self.0)
    }
}

/// An outcome that the handle cannot see yet.
#[must_use = "the handle resolves only when this is published"]
pub struct Completion(Shared<TaskCell<dyn Work>>);

impl Completion {
    /// Runs no user code, so it may be called under a lock. Waking does.
    #[inline]
    pub fn publish(self) -> Published {
        Published { joiner: self.0.state.publish(), cell: self.0 }
    }
}

#[must_use = "the joiner must be woken"]
pub struct Published {
    joiner: Option<Waker>,
    cell: Shared<TaskCell<dyn Work>>,
}

impl Published {
    #[inline]
    pub fn wake(self, host: &Host) {
        drop(self.cell);
        if let Some(joiner) = self.joiner {
            host.contain(|| joiner.wake());
        }
    }
}

/// No right to the stage, only the means to cancel and interrupt.
pub struct Remote<T>(Shared<TaskCell<dyn Outcome<T>>>);

impl<T> Remote<T> {
    pub fn cancel(&self) -> bool {
        let is_cancelled = cancel(&self.0);
        if is_cancelled {
            crate::journal::step("Cancel");
        }
        is_cancelled
    }

    pub fn interrupt(&self) -> bool {
        self.cancel() || self.0.state.interrupt()
    }
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The right to the outcome, once there is one.
pub struct Receipt<T>(Remote<T>);

impl<T> Receipt<T> {
    #[inline]
    pub fn state(&self) -> &State {
        &self.0.0.state
    }

    #[inline]
    pub fn remote(&self) -> &Remote<T> {
        &self.0
    }

    #[inline]
    pub fn try_take(&mut self) -> Option<Result<T, JoinError>> {
        // SAFETY: published comes after settled, and this is the handle.
        self.state().is_published().then(|| unsafe { self.0.0.body.take() })
    }

    /// Has `waker` woken on publication, unless that has happened.
    pub fn set_joiner(&mut self, waker: &Waker) {
        // SAFETY: `self` is borrowed mutably.
        unsafe { self.state().set_joiner(waker) };
    }
}

impl<T> Drop for Receipt<T> {
    #[inline]
    fn drop(&mut self) {
        if self.state().detach() {
            // SAFETY: the task settled while this handle existed.
            unsafe { self.0.0.body.reset(None) };
        }
    }
}
