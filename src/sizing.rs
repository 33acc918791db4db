//! Rules of thumb for a pool's size. Each is at least 1 and at most [`MAX_WORKERS`].
//!
//! ```
//! use std::time::Duration;
//! use tidypool::{Pool, sizing};
//!
//! let (wait, compute) = (Duration::from_millis(90), Duration::from_millis(10));
//! assert_eq!(sizing::for_mixed(4, wait, compute), 40);
//! let pool = Pool::fixed(sizing::for_io(sizing::cores()))?;
//! # Ok::<(), tidypool::BuildError>(())
//! ```

use crate::MAX_WORKERS;
use core::time::Duration;

/// The cores that this process could use when it was first asked.
#[cfg(feature = "std")]
pub fn cores() -> usize {
    crate::platform::DEFAULT.cores().map_or(1, usize::from)
}

/// Cores + 1, for tasks that compute. The spare worker covers page faults and the like.
pub fn for_compute(cores: usize) -> usize {
    cores.saturating_add(1).min(MAX_WORKERS)
}

/// 2 × cores, for tasks that wait on I/O about as long as they compute.
pub fn for_io(cores: usize) -> usize {
    cores.saturating_mul(2).clamp(1, MAX_WORKERS)
}

/// Cores × (1 + wait ÷ compute), rounded up, given how long a typical task does each. A `compute` of
/// zero counts as a nanosecond.
pub fn for_mixed(cores: usize, wait: Duration, compute: Duration) -> usize {
    let cores = cores.max(1) as u128;
    let waiting = cores.saturating_mul(wait.as_nanos()).div_ceil(compute.as_nanos().max(1));
    cores.saturating_add(waiting).min(MAX_WORKERS as u128) as usize
}
