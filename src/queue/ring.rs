//! Storage for a bounded queue: slots allocated once and used in turn.

use super::Position;
use super::slot::Slot;
use crate::memory::{OutOfMemory, try_collect};
use crate::platform::{Platform, stall_until};
use crate::task::Job;
use alloc::vec::Vec;

pub struct Ring<J> {
    /// A power of two of them, so that positions map to the same slots when they wrap.
    slots: Vec<Slot<J>>,
}

impl<J: Job> Ring<J> {
    pub fn new(capacity: usize, start: Position) -> Result<Self, OutOfMemory> {
        let length = capacity.checked_next_power_of_two().ok_or(OutOfMemory)?;
        let first_use = |index: usize| {
            let lap = if index < start.index(length) { length } else { 0 };
            start.floor(length).plus(lap).plus(index)
        };
        Ok(Self { slots: try_collect((0..length).map(first_use).map(Slot::new))? })
    }

    #[inline]
    pub fn slot(&self, position: Position) -> &Slot<J> {
        // SAFETY: the length is not 0, and an index is below the length.
        unsafe { self.slots.get_unchecked(position.index(self.slots.len())) }
    }

    /// The position that has the same slot on the next lap.
    #[inline]
    pub fn next_lap(&self, position: Position) -> Position {
        position.plus(self.slots.len())
    }

    /// The slot of a claimed position, once the previous lap's reader is done with it.
    #[inline(always)]
    pub fn await_vacancy(&self, position: Position, platform: &dyn Platform) -> *const Slot<J> {
        let slot = self.slot(position);
        stall_until(platform, move || slot.is_vacant_for(position));
        slot
    }
}
