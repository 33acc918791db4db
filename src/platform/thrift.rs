//! Guesses at whether a spin will pay. They change only how long a thread waits, never what it does.

use crate::sync::{Unordered, pause};

/// After each spin in vain it skips twice as many, up to a limit, so a trickle of tasks costs little
/// more than its wake-ups.
#[derive(Default)]
pub struct Thrift {
    penalty: Unordered,
    skips_left: Unordered,
}

impl Thrift {
    pub fn should_spin(&self) -> bool {
        let skips_left = self.skips_left.get().checked_sub(1);
        skips_left.inspect(|&left| self.skips_left.set(left)).is_none()
    }

    pub fn record(&self, spin_paid: bool) {
        let penalty = self.penalty.get();
        self.skips_left.set(if spin_paid { 0 } else { penalty });
        self.penalty.set(if spin_paid { 0 } else { (penalty << 1 | 1).min(63) });
    }
}

/// A worker that was handed a short task is back sooner than another can be woken or started.
#[derive(Default)]
pub struct Patience {
    is_away: Unordered,
    thrift: Thrift,
}

impl Patience {
    pub fn note_away(&self, is_away: bool) {
        self.is_away.set(is_away.into());
    }

    /// Gives that worker a microsecond or two.
    pub fn wait(&self, rounds: u32) {
        let is_back = || self.is_away.get() == 0;
        if !is_back() && self.thrift.should_spin() {
            self.thrift.record((0..rounds.min(25)).inspect(|_| pause(4)).any(|_| is_back()));
        }
    }
}
