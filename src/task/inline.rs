//! A closure stored in 48 bytes, with no allocation unless it is larger.

use super::{Context, Repr, Task};
use crate::memory::try_box;
use alloc::boxed::Box;
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};

type Space = MaybeUninit<[u64; 6]>;

const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Space>() && align_of::<F>() <= align_of::<Space>()
}

pub struct InlineFn {
    /// Moves the closure out of the space, and calls it if given a context.
    consume: unsafe fn(*mut Space, Option<&Context<'_>>),
    space: Space,
    /// The closure is `Send`, and need not be `Sync`.
    _not_sync: PhantomData<Cell<()>>,
}

impl InlineFn {
    /// # Safety
    /// `F` must fit.
    #[inline]
    unsafe fn new<F: FnOnce(&Context<'_>) + Send + 'static>(work: F) -> Self {
        unsafe fn consume<F: FnOnce(&Context<'_>)>(space: *mut Space, cx: Option<&Context<'_>>) {
            // SAFETY: `new` wrote an `F` here, and each `InlineFn` is consumed once.
            let work = unsafe { space.cast::<F>().read() };
            if let Some(cx) = cx {
                work(cx);
            }
        }
        let mut space = Space::uninit();
        // SAFETY: the caller checked size and alignment.
        unsafe { space.as_mut_ptr().cast::<F>().write(work) };
        Self { consume: consume::<F>, space, _not_sync: PhantomData }
    }

    /// Only the first call does anything.
    #[inline]
    pub fn call(&mut self, cx: &Context<'_>) {
        let consume = mem::replace(&mut self.consume, |_, _| {});
        // SAFETY: `consume` belongs to this space, and is not used again.
        unsafe { consume(&raw mut self.space, Some(cx)) }
    }
}

impl Drop for InlineFn {
    fn drop(&mut self) {
        // SAFETY: `consume` belongs to this space, or does nothing.
        unsafe { (self.consume)(&raw mut self.space, None) }
    }
}

/// A value that can become a [`Task`] with no further allocation, or be given back.
pub struct Storable<F>(Stored<F>);

enum Stored<F> {
    Fitting(F),
    Boxed(Box<F>),
}

impl<F: Send + 'static> Storable<F> {
    #[inline]
    pub fn new(work: F) -> Self {
        Self(if fits::<F>() { Stored::Fitting(work) } else { Stored::Boxed(Box::new(work)) })
    }

    #[inline]
    pub fn try_new(work: F) -> Result<Self, F> {
        Ok(Self(if fits::<F>() { Stored::Fitting(work) } else { Stored::Boxed(try_box(work)?) }))
    }

    pub fn into_inner(self) -> F {
        match self.0 {
            Stored::Fitting(work) => work,
            Stored::Boxed(work) => *work,
        }
    }

    /// `call` says how to call an `F`, and must capture nothing.
    #[inline]
    pub fn into_task<C: FnOnce(F, &Context<'_>) + Send + 'static>(self, call: C) -> Task {
        const { assert!(size_of::<C>() == 0 && align_of::<C>() == 1) };
        Task(Repr::Plain(match self.0 {
            // SAFETY: only an `F` that fits is `Fitting`, and `call` adds nothing to it.
            Stored::Fitting(work) => unsafe { InlineFn::new(move |cx| call(work, cx)) },
            // SAFETY: a thin pointer fits.
            Stored::Boxed(work) => unsafe { InlineFn::new(move |cx| call(*work, cx)) },
        }))
    }
}
