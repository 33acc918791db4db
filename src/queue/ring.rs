//! Storage for a bounded queue: slots allocated once and used in turn.

use super::Position;
use super::slot::Slot;
use crate::memory::{OutOfMemory, try_collect};
use crate::platform::{Platform, stall_until};
use crate::task::{Job, Ticket};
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
    fn slot(&self, position: Position) -> &Slot<J> {
        // SAFETY: the length is not 0, and an index is below the length.
        unsafe { self.slots.get_unchecked(position.index(self.slots.len())) }
    }

    /// # Safety
    /// The caller must be the one producer of `position`.
    #[inline(always)]
    pub unsafe fn write(&self, position: Position, job: J, platform: &dyn Platform) {
        let slot = self.slot(position);
        stall_until(platform, || slot.is_vacant_for(position));
        // SAFETY: the previous lap's reader is done.
        unsafe { Slot::write(slot, position, job) }
    }

    /// # Safety
    /// The caller must be the one consumer of `position`.
    #[inline(always)]
    pub unsafe fn read(&self, position: Position, platform: &dyn Platform) -> J {
        // SAFETY: passed on.
        unsafe {
            Slot::read(self.slot(position), position, position.plus(self.slots.len()), platform)
        }
    }

    pub fn peek(
        &self,
        position: Position,
        platform: &dyn Platform,
        test: impl FnOnce(&Ticket) -> bool,
    ) -> bool {
        self.slot(position).peek(position, platform, test)
    }
}
