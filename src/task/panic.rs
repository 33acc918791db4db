//! A caught panic, and the rule that one is never lost.

use super::{Host, JoinError};
use crate::exclusive::Exclusive;
use crate::platform::Payload;
use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;

/// A panic that the pool caught.
///
/// ```
/// use tidypool::{JoinError, Pool};
///
/// let pool = Pool::single()?;
/// let Err(JoinError::Panicked(panic)) = pool.submit(|| panic!("no luck"))?.join() else {
///     unreachable!()
/// };
/// assert_eq!(panic.message(), Some("no luck"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Panic(Exclusive<Payload>);

impl Panic {
    pub(crate) fn new(payload: Payload) -> Self {
        Self(Exclusive::new(payload))
    }

    /// The message, unless the payload is not a string.
    pub fn message(&self) -> Option<&str> {
        let literal = self.0.downcast_ref::<&str>().copied();
        literal.or_else(|| self.0.downcast_ref::<String>().map(String::as_str))
    }

    /// The payload, to inspect or to pass to `std::panic::resume_unwind`.
    pub fn into_payload(self) -> Payload {
        self.0.into_inner()
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message().unwrap_or("(no message)"))
    }
}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Panic").field(&self.message()).finish()
    }
}

/// A panic that is reported when dropped, unless it is collected first.
pub struct Uncollected {
    panic: Option<Panic>,
    host: Arc<Host>,
}

impl Uncollected {
    #[cold]
    pub fn new(payload: Payload, host: &Arc<Host>) -> Self {
        Self { panic: Some(Panic::new(payload)), host: host.clone() }
    }

    pub fn panic(&self) -> Option<&Panic> {
        self.panic.as_ref()
    }

    pub fn collect(mut self) -> JoinError {
        self.panic.take().map_or(JoinError::Cancelled, JoinError::Panicked)
    }
}

impl Drop for Uncollected {
    fn drop(&mut self) {
        if let Some(panic) = self.panic.take() {
            self.host.report(panic);
        }
    }
}
