//! Tests a [`Platform`] against its contracts, from a `#[test]` or from firmware.
//!
//! ```
//! use tidypool::platform::{Std, conformance};
//!
//! conformance::check(&Std)?;
//! # Ok::<(), conformance::Violation>(())
//! ```
//!
//! It needs as many threads as a pool of max size 2, and neither unwinding nor joining. It allocates,
//! and aborts if it cannot. After a violation, its threads may be left blocked.
//!
//! The calling thread keeps watch between calls to [`Platform::nap`], so if `nap` never returns,
//! neither does the test.

mod contract;
mod locks;
mod parking;
mod rig;
mod threads;

pub use contract::{Contract, Violation};

use super::Platform;
use core::fmt;
use core::time::Duration;
use rig::Rig;

/// Tests every contract, with the defaults of [`Suite`].
pub fn check(platform: &'static dyn Platform) -> Result<(), Violation> {
    Suite::on(platform).check_all()
}

/// Settings for the test.
///
/// ```
/// use tidypool::platform::Std;
/// use tidypool::platform::conformance::{Contract, Suite};
///
/// let suite = Suite::on(&Std).catches_panics(true);
/// for &contract in Contract::ALL {
///     println!("{contract}");
///     suite.check(contract)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Suite {
    rig: Rig,
    catches_panics: bool,
}

impl Suite {
    /// The defaults, for the given platform.
    pub fn on(platform: &'static dyn Platform) -> Self {
        Self { rig: Rig { platform, patience: Duration::from_secs(30) }, catches_panics: false }
    }

    /// How long to wait for what must happen, before that is a violation. The default is 30 s.
    pub fn patience(self, patience: Duration) -> Self {
        Self { rig: Rig { patience, ..self.rig }, ..self }
    }

    /// Whether to panic once inside [`Platform::catch`], which must catch it. The default is no.
    pub fn catches_panics(self, catches_panics: bool) -> Self {
        Self { catches_panics, ..self }
    }

    /// Tests each of [`Contract::ALL`], and stops at the first that is broken.
    pub fn check_all(&self) -> Result<(), Violation> {
        Contract::ALL.iter().try_for_each(|&contract| self.check(contract))
    }

    /// Tests one contract, and relies on those before it in [`Contract::ALL`].
    pub fn check(&self, contract: Contract) -> Result<(), Violation> {
        let rig = self.rig;
        let verdict = match contract {
            Contract::Clock => parking::clock(rig),
            Contract::Spawn => threads::spawn(rig),
            Contract::Respawn => threads::respawn(rig),
            Contract::Join => threads::join(rig),
            Contract::ThreadId => threads::thread_id(rig),
            Contract::TimeOut => parking::time_out(rig),
            Contract::Wake => parking::wake(rig),
            Contract::Park => parking::park(rig),
            Contract::Lock => locks::exclusion(rig),
            Contract::NestedLocks => locks::nesting(rig),
            Contract::Catch => threads::catch(rig, self.catches_panics),
        };
        verdict.map_err(|fault| Violation { contract, fault })
    }
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suite")
            .field("patience", &self.rig.patience)
            .field("catches_panics", &self.catches_panics)
            .finish_non_exhaustive()
    }
}
