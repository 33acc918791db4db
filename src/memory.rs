//! Allocation that can fail, for everything on a task's path. `Box::try_new` and `Arc::try_new`
//! are unstable.

mod reserved;
mod views;

pub use reserved::{Fifo, extend_reserved};
pub use views::Notify;

use crate::sync::{AcqRel, AtomicUsize, LeakCheck, Relaxed};
use alloc::alloc::{Layout, alloc};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::ptr::NonNull;

/// The allocator refused.
#[derive(Debug)]
pub struct OutOfMemory;

/// Boxes `value`, or gives it back.
#[inline]
pub fn try_box<T>(value: T) -> Result<Box<T>, T> {
    let layout = Layout::new::<T>();
    if layout.size() == 0 {
        return Ok(Box::new(value));
    }
    // SAFETY: the layout's size is not zero.
    let Some(place) = NonNull::new(unsafe { alloc(layout) }.cast::<T>()) else { return Err(value) };
    // SAFETY: `place` is fresh from the global allocator with the layout of `T`, as `Box` requires.
    unsafe {
        place.write(value);
        Ok(Box::from_raw(place.as_ptr()))
    }
}

/// A box whose value has been moved out. Dropping it only frees the memory.
pub struct Emptied(#[expect(dead_code, reason = "held for its drop")] Box<dyn Send>);

#[inline]
pub fn take_out<T: Send + 'static>(boxed: Box<T>) -> (T, Emptied) {
    // SAFETY: the layout is the same, and the value is read once and never dropped in the box.
    unsafe {
        let boxed = Box::from_raw(Box::into_raw(boxed).cast::<MaybeUninit<T>>());
        (boxed.assume_init_read(), Emptied(boxed))
    }
}

/// Collects `items` into one allocation of their exact size.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut all = Vec::new();
    all.try_reserve_exact(items.len()).map_err(|_| OutOfMemory)?;
    extend_reserved(&mut all, items);
    Ok(all)
}

/// What a [`Shared`] points to.
pub struct Counted<T: ?Sized> {
    owners: AtomicUsize,
    _leak_check: LeakCheck,
    value: T,
}

impl<T> Counted<T> {
    /// Allocates `value` for one owner so far, or gives it back.
    #[inline]
    pub fn try_new(value: T) -> Result<Box<Self>, T> {
        try_box(Self { owners: AtomicUsize::new(1), _leak_check: LeakCheck::new(), value })
            .map_err(|counted| counted.value)
    }

    pub fn into_inner(self) -> T {
        self.value
    }

    /// Makes two owners, which may see `T` as different trait objects.
    ///
    /// # Safety
    /// Each view must return its argument, unsized.
    #[inline]
    pub unsafe fn split<A: ?Sized, B: ?Sized>(
        mut self: Box<Self>,
        first: fn(NonNull<Self>) -> NonNull<Counted<A>>,
        second: fn(NonNull<Self>) -> NonNull<Counted<B>>,
    ) -> (Shared<A>, Shared<B>) {
        self.owners = AtomicUsize::new(2);
        let counted = NonNull::from(Box::leak(self));
        (Shared(first(counted)), Shared(second(counted)))
    }
}

/// Shared ownership, like `Arc`, that loom can see.
pub struct Shared<T: ?Sized>(NonNull<Counted<T>>);

// SAFETY: as for `Arc`: any owner may use the value, and any may be the one to drop it.
unsafe impl<T: ?Sized + Send + Sync> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized + Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn try_new(value: T) -> Result<Self, OutOfMemory> {
        let counted = Counted::try_new(value).map_err(|_| OutOfMemory)?;
        Ok(Self(NonNull::from(Box::leak(counted))))
    }
}

impl<T: ?Sized> Shared<T> {
    /// A count this high can only come from forgotten clones. It is pinned halfway to
    /// overflow, so the value leaks and is never freed early.
    const SATURATED: usize = usize::MAX / 2;
    const PINNED: usize = usize::MAX / 4 * 3;

    #[inline]
    fn counted(&self) -> &Counted<T> {
        // SAFETY: the allocation lives while it has an owner.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        let owners = &self.counted().owners;
        if owners.fetch_add(1, Relaxed) >= Self::SATURATED {
            owners.store(Self::PINNED, Relaxed);
        }
        Self(self.0)
    }
}

impl<T: ?Sized> Drop for Shared<T> {
    #[inline]
    fn drop(&mut self) {
        // Pairs with itself: every owner's use happens before the last one's drop.
        if self.counted().owners.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: this was the last owner, and the pointer came from `Box::leak`.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}
