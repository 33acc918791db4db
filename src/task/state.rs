//! The state of a task that has a handle: one word, and the two wakers that it guards.
//!
//! The word only gains bits, apart from those that say that a waker is stored. Every change is a
//! read-modify-write, so a `Release` pairs with every later `Acquire`. They hand over three things:
//!
//! - the outcome, from `settle` and `publish` to `detach` and the loads;
//! - a waker, from `WakerSlot::store` to `publish`, `cancel` and `interrupt`;
//! - what came before a claim, a cancellation or an interrupt, to whoever sees it.

use super::TaskState;
use crate::sync::{AcqRel, Acquire, AtomicU32, Relaxed, Release, UnsafeCell};
use core::task::Waker;

/// Someone has taken the closure, to run it or to drop it.
const CLAIMED: u32 = 1;
/// The outcome is stored. From here on it belongs to the handle, if there still is one.
const SETTLED: u32 = 1 << 1;
/// The outcome may be taken.
const PUBLISHED: u32 = 1 << 2;
const CANCELLED: u32 = 1 << 3;
const INTERRUPTED: u32 = 1 << 4;
/// The handle is gone.
const DETACHED: u32 = 1 << 5;
/// A scope or a batch waits for the task, so it is not the user's to keep.
const TIED: u32 = 1 << 8;
const HANDED_BACK: u32 = 1 << 9;
/// The running task has asked to hear of an interrupt.
const LISTENING: u32 = 1 << 10;

/// A waker that one party stores and that the first to set an `EVENT` bit takes. `STORED` says
/// which of them may touch it.
struct WakerSlot<const STORED: u32, const EVENT: u32>(UnsafeCell<Option<Waker>>);

impl<const STORED: u32, const EVENT: u32> WakerSlot<STORED, EVENT> {
    /// Returns false if the event has happened.
    ///
    /// # Safety
    /// Calls must not overlap.
    unsafe fn store(&self, word: &AtomicU32, waker: &Waker) -> bool {
        if word.fetch_and(!STORED, Relaxed) & EVENT != 0 {
            return false;
        }
        let waker = Some(waker.clone());
        // SAFETY: `STORED` is clear, so the event leaves the slot alone.
        let _replaced = self.0.with_mut(|slot| unsafe { slot.replace(waker) });
        let is_stored = word.fetch_or(STORED, Release) & EVENT == 0;
        if !is_stored {
            // SAFETY: the event found `STORED` clear. Left here, the waker would drop on a worker.
            let _unused = self.0.with_mut(|slot| unsafe { slot.replace(None) });
        }
        is_stored
    }

    /// # Safety
    /// The caller must just have set an `EVENT` bit in a word that was `old`.
    #[inline]
    unsafe fn take(&self, old: u32) -> Option<Waker> {
        if old & (STORED | EVENT) != STORED {
            return None;
        }
        // SAFETY: this was the first event, and `store` leaves the slot alone after it.
        self.0.with_mut(|slot| unsafe { (*slot).take() })
    }
}

pub struct State {
    word: AtomicU32,
    /// Who waits for the outcome.
    joiner: WakerSlot<{ 1 << 6 }, PUBLISHED>,
    /// Who must hear of a cancellation while the task is queued, or an interrupt while it runs.
    holder: WakerSlot<{ 1 << 7 }, { CANCELLED | INTERRUPTED }>,
}

// SAFETY: the word decides who may touch each waker.
unsafe impl Sync for State {}

impl State {
    #[inline]
    pub fn new() -> Self {
        let (joiner, holder) = (UnsafeCell::new(None), UnsafeCell::new(None));
        Self { word: AtomicU32::new(0), joiner: WakerSlot(joiner), holder: WakerSlot(holder) }
    }

    #[inline]
    fn has(&self, bits: u32) -> bool {
        self.word.load(Acquire) & bits != 0
    }

    #[inline]
    pub fn is_published(&self) -> bool {
        self.has(PUBLISHED)
    }

    pub fn is_cancelled(&self) -> bool {
        self.has(CANCELLED)
    }

    pub fn progress(&self) -> TaskState {
        match self.word.load(Acquire) {
            word if word & CANCELLED != 0 => TaskState::Cancelled,
            word if word & PUBLISHED != 0 => TaskState::Finished,
            word if word & CLAIMED != 0 => TaskState::Running,
            _ => TaskState::Queued,
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.has(INTERRUPTED)
    }

    /// True for at most one caller of this and `cancel` (G2).
    #[inline]
    pub fn claim(&self) -> bool {
        self.word.fetch_or(CLAIMED, Release) & CLAIMED == 0
    }

    pub fn cancel(&self) -> bool {
        let claim = |old| (old & CLAIMED == 0).then_some(old | CLAIMED | CANCELLED);
        let Ok(old) = self.word.fetch_update(AcqRel, Acquire, claim) else { return false };
        // SAFETY: `CANCELLED` was just set.
        unsafe { self.holder.take(old) }.into_iter().for_each(Waker::wake);
        true
    }

    /// Of this and `hand_back`, the second returns true, and its caller must cancel the task.
    pub fn tie(&self) -> bool {
        self.word.fetch_or(TIED, Relaxed) & HANDED_BACK != 0
    }

    pub fn hand_back(&self) -> bool {
        self.word.fetch_or(HANDED_BACK, Relaxed) & TIED != 0
    }

    /// Returns whether the task had yet to end.
    pub fn interrupt(&self) -> bool {
        let old = self.word.fetch_or(INTERRUPTED, AcqRel);
        // SAFETY: `INTERRUPTED` was just set.
        unsafe { self.holder.take(old) }.into_iter().for_each(Waker::wake);
        old & (SETTLED | CANCELLED) == 0
    }

    /// Returns whether the outcome is the caller's to drop, because the handle is gone.
    #[inline]
    pub fn settle(&self) -> bool {
        self.word.fetch_or(SETTLED, Release) & DETACHED != 0
    }

    /// Returns whether the outcome is the caller's to drop, because the task has ended.
    #[inline]
    pub fn detach(&self) -> bool {
        self.has(SETTLED) || self.word.fetch_or(DETACHED, Acquire) & SETTLED != 0
    }

    #[inline]
    #[must_use = "the joiner must be woken"]
    pub fn publish(&self) -> Option<Waker> {
        // SAFETY: `PUBLISHED` is set here.
        unsafe { self.joiner.take(self.word.fetch_or(PUBLISHED, AcqRel)) }
    }

    /// Has `waker` woken on publication. Returns false if that has happened.
    ///
    /// # Safety
    /// The caller must have the handle to itself.
    pub unsafe fn set_joiner(&self, waker: &Waker) -> bool {
        // SAFETY: passed on.
        unsafe { self.joiner.store(&self.word, waker) }
    }

    /// True only for the first call.
    pub fn begin_listening(&self) -> bool {
        self.word.fetch_or(LISTENING, Relaxed) & LISTENING == 0
    }

    /// Has `waker` woken on a cancellation or an interrupt. Returns false if one has happened.
    ///
    /// # Safety
    /// The caller must have the ticket, or the claim made with it, to itself.
    pub unsafe fn set_holder(&self, waker: &Waker) -> bool {
        // SAFETY: passed on.
        unsafe { self.holder.store(&self.word, waker) }
    }
}
