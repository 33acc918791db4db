//! Further owners of a [`Shared`] that hide its type: trait objects and wakers.

use super::{Counted, Shared};
use core::mem::ManuallyDrop;
use core::ptr::NonNull;
use core::task::{RawWaker, RawWakerVTable, Waker};

/// `Wake`, for a [`Shared`]. An `Arc` cannot be allocated fallibly.
pub trait Notify: Send + Sync {
    fn notify(&self);
}

impl<T> Shared<T> {
    /// Makes another owner, which sees `T` as a trait object.
    ///
    /// # Safety
    /// `view` must return its argument, unsized.
    pub unsafe fn view<U: ?Sized>(
        &self,
        view: fn(NonNull<Counted<T>>) -> NonNull<Counted<U>>,
    ) -> Shared<U> {
        Shared(view(ManuallyDrop::new(self.clone()).0))
    }
}

impl<T: Notify> Shared<T> {
    const VTABLE: RawWakerVTable = RawWakerVTable::new(
        // SAFETY: for all four, the data is that of a waker that `raw_waker` made.
        |data| unsafe { Self::of_waker(data) }.raw_waker(),
        // SAFETY: as above. The waker is used up, and so is its ownership.
        |data| ManuallyDrop::into_inner(unsafe { Self::of_waker(data) }).notify(),
        // SAFETY: as above.
        |data| unsafe { Self::of_waker(data) }.notify(),
        // SAFETY: as above. The waker is used up, and so is its ownership.
        |data| drop(ManuallyDrop::into_inner(unsafe { Self::of_waker(data) })),
    );

    /// Makes another owner, which calls [`Notify::notify`] when woken.
    ///
    /// # Safety
    /// If `T` borrows, neither notifying nor dropping it may use a borrow that has ended.
    pub unsafe fn waker(&self) -> Waker {
        // SAFETY: the table treats the data as a `Shared<T>`, which is `Send` and `Sync`.
        unsafe { Waker::from_raw(self.raw_waker()) }
    }

    fn raw_waker(&self) -> RawWaker {
        RawWaker::new(ManuallyDrop::new(self.clone()).0.as_ptr().cast(), &Self::VTABLE)
    }

    /// # Safety
    /// `data` must come from `raw_waker`, and still be an owner.
    unsafe fn of_waker(data: *const ()) -> ManuallyDrop<Self> {
        // SAFETY: it was made from a `NonNull`.
        ManuallyDrop::new(Self(unsafe { NonNull::new_unchecked(data.cast_mut().cast()) }))
    }
}
