//! Filling room that `try_reserve` has made. The standard library's `push` and `extend` would link in
//! their own way of growing, which can panic or abort.

use super::OutOfMemory;
use alloc::vec::Vec;
use core::mem;

/// Appends `items`, for which the caller has reserved room.
#[inline]
pub fn extend_reserved<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    let (mut length, mut items) = (list.len(), items.into_iter());
    for (place, item) in list.spare_capacity_mut().iter_mut().zip(&mut items) {
        place.write(item);
        length = length.wrapping_add(1);
    }
    // SAFETY: the places up to `length` are within the capacity, and were just written.
    unsafe { list.set_len(length) };
    debug_assert!(items.next().is_none(), "too little room was reserved");
}

/// A first-in, first-out list that gives memory back as it empties.
pub struct Fifo<T> {
    /// The first `gone` places are empty.
    places: Vec<Option<T>>,
    gone: usize,
}

impl<T> Fifo<T> {
    pub fn new() -> Self {
        Self { places: Vec::new(), gone: 0 }
    }

    pub fn len(&self) -> usize {
        self.places.len().wrapping_sub(self.gone)
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.places.get(self.gone.checked_add(index)?)?.as_ref()
    }

    pub fn reserve_one(&mut self) -> Result<(), OutOfMemory> {
        self.places.try_reserve(1).map_err(|_| OutOfMemory)
    }

    /// Follows `reserve_one`.
    pub fn push(&mut self, item: T) {
        extend_reserved(&mut self.places, [Some(item)]);
    }

    pub fn pop(&mut self) -> Option<T> {
        let item = self.places.get_mut(self.gone)?.take();
        self.gone = self.gone.wrapping_add(1);
        // The items are moved only when as many have been popped, which pays for it.
        if self.gone >= self.len() {
            self.close_gap();
        }
        item
    }

    fn close_gap(&mut self) {
        self.places.retain(Option::is_some);
        self.gone = 0;
        // `shrink_to_fit` would abort if memory ran out.
        let mut smaller = Vec::new();
        let oversized = self.places.capacity() / 64 > self.len().max(1);
        if oversized && smaller.try_reserve(self.len()).is_ok() {
            extend_reserved(&mut smaller, mem::take(&mut self.places));
            self.places = smaller;
        }
    }
}
