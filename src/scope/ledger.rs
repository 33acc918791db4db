//! What a scope must know of its tasks: how many have yet to end, and what went wrong unseen.

use crate::memory::{OutOfMemory, Shared};
use crate::platform::BriefLock;
use crate::sync::{Acquire, AtomicUsize, Relaxed, Release};
use crate::task::Host;
use crate::{JoinError, Panic};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::task::Waker;

/// It is not in the scope's frame, which may be gone as soon as the count is zero.
pub struct Ledger {
    pub host: Arc<Host>,
    /// The thread that called `scope`.
    pub owner: Waker,
    pending: AtomicUsize,
    losses: BriefLock<Losses>,
}

/// The failures that no handle collected.
#[derive(Debug, Default)]
pub struct Losses {
    pub not_started: usize,
    pub panicked: usize,
    pub first_panic: Option<Panic>,
    later_panics: Vec<Panic>,
}

impl Ledger {
    pub fn try_new(host: &Arc<Host>) -> Result<Shared<Self>, OutOfMemory> {
        Shared::try_new(Self {
            host: host.clone(),
            owner: host.platform.waker(),
            pending: AtomicUsize::new(0),
            losses: BriefLock::new(host.platform, Losses::default()),
        })
    }

    pub fn is_quiet(&self) -> bool {
        // Pairs with the drop of `Pending`.
        self.pending.load(Acquire) == 0
    }

    /// This may run in a waker, where the panic hook must not, so later panics wait for the scope's end
    /// unless memory has run out.
    pub fn record(&self, error: JoinError) {
        let surplus = self.losses.with(|losses| {
            let JoinError::Panicked(panic) = error else {
                losses.not_started = losses.not_started.saturating_add(1);
                return None;
            };
            losses.panicked = losses.panicked.saturating_add(1);
            if losses.first_panic.is_none() {
                return losses.first_panic.replace(panic);
            } else if losses.later_panics.try_reserve(1).is_err() {
                return Some(panic);
            }
            losses.later_panics.push(panic);
            None
        });
        surplus.into_iter().for_each(|panic| self.host.report(panic));
    }

    pub fn take_losses(&self) -> Losses {
        let mut losses = self.losses.with(core::mem::take);
        losses.later_panics.drain(..).for_each(|panic| self.host.report(panic));
        losses
    }
}

/// Keeps the scope from ending.
pub struct Pending(Shared<Ledger>);

impl Pending {
    pub fn new(ledger: &Shared<Ledger>) -> Self {
        // Whoever spawns is the owner, or is kept pending until after this.
        ledger.pending.fetch_add(1, Relaxed);
        Self(ledger.clone())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        // Pairs with `is_quiet`.
        if self.0.pending.fetch_sub(1, Release) == 1 {
            self.0.owner.wake_by_ref();
        }
    }
}
