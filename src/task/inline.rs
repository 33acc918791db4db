//! A closure stored in 48 bytes, with no allocation unless it is larger.

use super::{Call, Context, Repr, Task};
use alloc::boxed::Box;
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};

type Space = MaybeUninit<[u64; 6]>;

const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Space>() && align_of::<F>() <= align_of::<Space>()
}

/// The space comes first, so that the closure is read in the same pieces as it was copied in.
#[repr(C)]
pub struct InlineFn {
    space: Space,
    /// Moves the closure out of the space, and calls it if given a context.
    consume: unsafe fn(*mut Space, Option<&Context<'_>>),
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

/// A value that can become a [`Task`] with no allocation, or be given back.
pub struct Fitting<F>(F);

impl<F: Send + 'static> Fitting<F> {
    #[inline]
    pub fn new(work: F) -> Result<Self, F> {
        if fits::<F>() { Ok(Self(work)) } else { Err(work) }
    }

    pub fn into_inner(self) -> F {
        self.0
    }

    /// `call` must capture nothing.
    #[inline]
    pub fn into_task<C: Call<F, ()>>(self, call: C) -> Task {
        const { assert!(size_of::<C>() == 0 && align_of::<C>() == 1) };
        // SAFETY: the `F` fits, and `call` adds nothing to it.
        Task(Repr::Plain(unsafe { InlineFn::new(move |cx| call(self.0, cx)) }))
    }
}

impl<F> From<Box<F>> for Fitting<Box<F>> {
    fn from(thin_pointer: Box<F>) -> Self {
        Self(thin_pointer)
    }
}

/// How to call an `F` that was too large to fit.
pub fn unboxing<F: Send + 'static>(call: impl Call<F, ()>) -> impl Call<Box<F>, ()> {
    move |work: Box<F>, cx: &Context<'_>| call(cx.unbox(work), cx)
}
