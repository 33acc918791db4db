//! Where a scoped task's closure and value are kept.
//!
//! The pool gets an ordinary task that points here, and that task's handle wakes the node. So
//! however the task meets its fate, [`Notify::notify`] runs once and ends it.
//!
//! A node can outlive its scope, but by then it is empty: the closure is gone before the node stops
//! being [`Pending`], and the value is gone once it is released, which the scope sees to.

use super::ledger::{Ledger, Pending};
use crate::memory::{Notify, Shared};
use crate::platform::BriefLock;
use crate::{Context, Handle, JoinError};
use core::mem;
use core::task::Waker;

pub struct Node<F, T> {
    ledger: Shared<Ledger>,
    call: fn(F, &Context<'_>) -> T,
    state: BriefLock<State<F, T>>,
}

struct State<F, T> {
    work: Option<F>,
    value: Option<T>,
    error: Option<JoinError>,
    handle: Option<Handle<()>>,
    joiner: Option<Waker>,
    /// Nobody will join the task.
    is_released: bool,
    /// Its own handle cancelled it, so that needs no report.
    is_excused: bool,
    /// `None` once the task has ended. Last, so that it is dropped after all that borrows.
    pending: Option<Pending>,
}

/// A node as the pool and the scope see it.
pub trait Entry: Send + Sync {
    fn run(&self, cx: &Context<'_>);
    /// Gives up the outcome, now or when there is one.
    fn release(&self);
    /// Whether the scope has nothing left to do for it.
    fn is_spent(&self) -> bool;
}

/// A node as its handle sees it.
pub trait Outcome<T>: Entry {
    fn has_ended(&self) -> bool;
    /// Takes the outcome, or has `joiner` woken when there is one.
    fn poll(&self, joiner: &Waker) -> Option<Result<T, JoinError>>;
    fn excuse(&self);
}

impl<F: Send, T: Send> Entry for Node<F, T> {
    fn run(&self, cx: &Context<'_>) {
        if let Some(work) = self.state.with(|state| state.work.take()) {
            let value = (self.call)(work, cx);
            // An unwanted value is dropped as part of the task.
            drop(self.state.with(|state| match state.is_released {
                true => Some(value),
                false => state.value.replace(value),
            }));
        }
    }

    fn release(&self) {
        let (value, error) = self.state.with(|state| {
            state.is_released = true;
            (state.value.take(), state.error.take_if(|_| !state.is_excused))
        });
        error.into_iter().for_each(|error| self.ledger.record(error));
        drop(value);
    }

    fn is_spent(&self) -> bool {
        self.state.with(|state| state.is_released && state.pending.is_none())
    }
}

impl<F: Send, T: Send> Outcome<T> for Node<F, T> {
    fn has_ended(&self) -> bool {
        self.state.with(|state| state.pending.is_none())
    }

    fn poll(&self, joiner: &Waker) -> Option<Result<T, JoinError>> {
        self.state.with(|state| {
            if state.pending.is_some() {
                state.joiner.get_or_insert_with(|| joiner.clone());
                return None;
            }
            let error = state.error.take();
            Some(state.value.take().ok_or(error.unwrap_or(JoinError::Cancelled)))
        })
    }

    fn excuse(&self) {
        self.state.with(|state| state.is_excused = true);
    }
}

impl<F: Send, T: Send> Notify for Node<F, T> {
    fn notify(&self) {
        let (work, handle) = self.state.with(|state| (state.work.take(), state.handle.take()));
        if work.is_some() {
            self.ledger.host.contain(|| drop(work));
        }
        let error = handle.and_then(|handle| handle.join().err());
        let (unwanted, joiner, pending) = self.state.with(|state| {
            state.error = error;
            (state.error.take_if(|_| state.is_released), state.joiner.take(), state.pending.take())
        });
        unwanted.into_iter().for_each(|error| self.ledger.record(error));
        drop(pending);
        joiner.into_iter().for_each(Waker::wake);
    }
}

impl<F: Send, T: Send> Node<F, T> {
    /// Gives `work` back if memory runs out.
    pub fn try_new(
        ledger: &Shared<Ledger>,
        work: F,
        call: fn(F, &Context<'_>) -> T,
    ) -> Result<Shared<Self>, F> {
        let state = State {
            work: None,
            value: None,
            error: None,
            handle: None,
            joiner: None,
            is_released: false,
            is_excused: false,
            pending: Some(Pending::new(ledger)),
        };
        let state = BriefLock::new(ledger.host.platform, state);
        let Ok(node) = Shared::try_new(Self { ledger: ledger.clone(), call, state }) else {
            return Err(work);
        };
        node.state.with(|state| state.work = Some(work));
        Ok(node)
    }

    /// # Safety
    /// The node must not have been run, notified or taken back.
    pub unsafe fn take_back(&self) -> F {
        // SAFETY: nothing else takes the closure.
        unsafe { self.state.with(|state| state.work.take()).unwrap_unchecked() }
    }

    /// # Safety
    /// What `F` and `T` borrow must last until the ledger is quiet and the node is released.
    pub unsafe fn entry(this: &Shared<Self>) -> Shared<dyn Entry> {
        // SAFETY: the view is the identity. Only the lifetime changes, and an empty node uses no borrow.
        unsafe {
            let entry = this.view::<dyn Entry + '_>(|node| node);
            mem::transmute::<Shared<dyn Entry + '_>, Shared<dyn Entry>>(entry)
        }
    }

    pub fn outcome<'a>(this: &Shared<Self>) -> Shared<dyn Outcome<T> + 'a>
    where
        Self: 'a,
    {
        // SAFETY: the view is the identity.
        unsafe { this.view::<dyn Outcome<T> + 'a>(|node| node) }
    }

    /// Has the task end when `handle` resolves.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    pub unsafe fn follow(this: &Shared<Self>, handle: Handle<()>) {
        // SAFETY: it is woken while the node is pending, and an empty node uses no borrow.
        let waker = unsafe { this.waker() };
        if !this.state.with(|state| state.handle.insert(handle).wake_when_finished(&waker)) {
            this.notify();
        }
    }
}
