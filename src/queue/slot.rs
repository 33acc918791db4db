//! One job's place, on one cache line. Its stamp holds a position and how far that has come.

use super::Position;
use crate::platform::{Platform, stall_until};
use crate::sync::{Acquire, AtomicUsize, Relaxed, Release, UnsafeCell};
use crate::task::{Job, Task, Ticket, ticket_of};
use core::mem::{MaybeUninit, forget};

const VACANT: usize = 0;
const FILLED: usize = 1;
/// In a ring, filled with a job that can be cancelled, so `peek` may want it.
const PEEKABLE: usize = 2;
/// Being read or peeked at.
const HELD: usize = 3;

/// Each store to the stamp is `Release`, and pairs with the `Acquire` of the slot's next user.
#[repr(C, align(64))]
pub struct Slot<J> {
    stamp: AtomicUsize,
    job: UnsafeCell<MaybeUninit<J>>,
}

#[cfg(not(loom))]
static_assertions::const_assert_eq!(size_of::<Slot<Task>>(), 64);
static_assertions::const_assert!(size_of::<Task>() <= 56);

// SAFETY: the stamp gives the job to one thread at a time.
unsafe impl<J: Send> Sync for Slot<J> {}

impl<J: Job> Slot<J> {
    /// A slot that is vacant for `position`.
    pub fn new(position: Position) -> Self {
        let job = UnsafeCell::new(MaybeUninit::uninit());
        Self { stamp: AtomicUsize::new(position.with(VACANT)), job }
    }

    #[inline]
    pub fn is_vacant_for(&self, position: Position) -> bool {
        self.stamp.load(Acquire) == position.with(VACANT)
    }

    /// This and `read` take a pointer, since the slot may be freed before they return.
    ///
    /// # Safety
    /// The caller must be the one producer of `position`, the slot be that position's, and its last
    /// reader be done.
    #[inline(always)]
    pub unsafe fn write(slot: *const Self, position: Position, job: J, is_peeked_at: bool) {
        // SAFETY: the slot lives until this position has been read.
        let slot = unsafe { &*slot };
        let stage = if is_peeked_at && ticket_of(&job).is_some() { PEEKABLE } else { FILLED };
        // SAFETY: nobody else touches the job until the stamp says so.
        slot.job.with_mut(|place| unsafe { place.write(MaybeUninit::new(job)) });
        slot.stamp.store(position.with(stage), Release);
    }

    /// Waits for the job, moves it into an empty `hand`, and leaves the slot vacant for `next`.
    ///
    /// # Safety
    /// The caller must be the one consumer of `position`, and the slot be that position's.
    #[inline(always)]
    pub unsafe fn read(
        slot: *const Self,
        position: Position,
        next: Position,
        platform: &dyn Platform,
        hand: &mut Option<J>,
    ) {
        // SAFETY: the slot lives until the store below.
        let slot = unsafe { &*slot };
        let is_mine = move || {
            let stamp = slot.stamp.load(Acquire);
            stamp == position.with(FILLED)
                || (stamp == position.with(PEEKABLE) && slot.hold(position))
        };
        stall_until(platform, is_mine);
        // SAFETY: the job is written, and no `peek` can have it.
        slot.job.with_mut(|place| forget(hand.replace(unsafe { (*place).assume_init_read() })));
        slot.stamp.store(next.with(VACANT), Release);
    }

    #[inline]
    fn hold(&self, position: Position) -> bool {
        let (peekable, held) = (position.with(PEEKABLE), position.with(HELD));
        self.stamp.compare_exchange(peekable, held, Acquire, Relaxed).is_ok()
    }

    /// Applies `test` to the ticket of the job at `position`, which a producer has claimed. False if
    /// the job has none or is gone.
    pub fn peek(
        &self,
        position: Position,
        platform: &dyn Platform,
        test: impl FnOnce(&Ticket) -> bool,
    ) -> bool {
        let mut held = false;
        stall_until(platform, || {
            // The job is touched only after `hold`, which acquires.
            let stamp = self.stamp.load(Relaxed);
            held = stamp == position.with(PEEKABLE) && self.hold(position);
            held || stamp == position.with(FILLED) || position.is_before(Position::of(stamp))
        });
        held && {
            // SAFETY: the job is written, and its reader waits while the slot is held.
            let passes = self
                .job
                .with(|job| ticket_of(unsafe { (*job).assume_init_ref() }).is_some_and(test));
            self.stamp.store(position.with(PEEKABLE), Release);
            passes
        }
    }
}
