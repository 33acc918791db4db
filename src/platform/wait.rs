//! Bounded spinning, and deadlines that any `Duration` fits (G15).

use super::Platform;
use crate::sync::pause;
use core::time::Duration;

/// Leaves a contended cache line alone for a microsecond or two. Moving a line between cores costs
/// as much as ten tasks, so threads get more done by turns than in step.
#[inline]
pub fn stand_back() {
    pause(if cfg!(loom) { 0 } else { 100 });
}

/// Polls `rounds` times at most, with a short pause before each. The thread that it waits for may
/// need this core, so after the first few rounds it yields too.
#[inline]
pub fn spin<R>(
    platform: &dyn Platform,
    rounds: u32,
    mut poll: impl FnMut() -> Option<R>,
) -> Option<R> {
    (0..rounds).find_map(|round| {
        if round >= 8 && round % 4 == 0 {
            platform.yield_now()
        } else {
            pause(4)
        }
        poll()
    })
}

/// Waits for a thread that is a few instructions from making `ready` true. That thread may have
/// been preempted, even by this one, so after a short spin this one sleeps.
#[inline(always)]
pub fn stall_until(platform: &dyn Platform, mut ready: impl FnMut() -> bool) {
    if !ready() {
        stall(platform, ready);
    }
}

#[cold]
fn stall(platform: &dyn Platform, mut ready: impl FnMut() -> bool) {
    const ROUNDS: u32 = if cfg!(loom) { 0 } else { 32 };
    const NAPS: u32 = if cfg!(loom) { u32::MAX } else { 64 };
    stand_back();
    if spin(platform, ROUNDS, || ready().then_some(())).is_none() {
        let mut naps = 0_u32;
        while !ready() {
            platform.nap();
            // Enough threads that keep waking could starve a lower priority, so they slow down.
            if let Some(more) = naps.checked_sub(NAPS) {
                platform.park(Some(Duration::from_micros(100 << more.min(7))));
            }
            naps = naps.saturating_add(1);
        }
    }
}

/// A time on the platform's clock. One too far off to represent never comes.
///
/// It is kept in nanoseconds, because even the checked arithmetic of `Duration` links in a panic.
#[derive(Clone, Copy)]
pub struct Deadline(Option<u128>);

impl Deadline {
    pub const NEVER: Self = Self(None);

    pub fn at(start: Duration, wait: Duration) -> Self {
        Self(
            start
                .as_nanos()
                .checked_add(wait.as_nanos())
                .filter(|&end| end < Duration::MAX.as_nanos()),
        )
    }

    pub fn after(platform: &dyn Platform, wait: Duration) -> Self {
        Self::at(platform.now(), wait)
    }

    pub fn is_never(self) -> bool {
        self.0.is_none()
    }

    pub fn has_passed(self, now: Duration) -> bool {
        self.0.is_some_and(|deadline| deadline <= now.as_nanos())
    }

    /// At most 584 years.
    pub fn left(self, platform: &dyn Platform) -> Option<Duration> {
        let nanos = self.0?.saturating_sub(platform.now().as_nanos());
        Some(Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX)))
    }

    /// Polls after a spin and after every wake-up, until there is a result or the time has come.
    pub fn wait<R>(
        self,
        platform: &dyn Platform,
        rounds: u32,
        mut poll: impl FnMut() -> Option<R>,
    ) -> Option<R> {
        let mut rounds = Some(rounds).filter(|&rounds| rounds > 0);
        loop {
            if let Some(result) = poll() {
                return Some(result);
            }
            let left = self.left(platform);
            if left == Some(Duration::ZERO) {
                return None;
            }
            match rounds.take().map(|rounds| spin(platform, rounds, &mut poll)) {
                Some(Some(result)) => return Some(result),
                Some(None) => {}
                None => platform.park(left),
            }
        }
    }
}
