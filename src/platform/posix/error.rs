//! Why a thread did not start, told without a need for memory.

use crate::memory::try_box;
use crate::platform::SpawnError;
use alloc::boxed::Box;
use core::error::Error;
use core::fmt;
use libc::c_int;

/// The system refused to start a worker on [`Posix`](super::Posix).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PosixError {
    step: &'static str,
    code: c_int,
}

impl PosixError {
    /// The error number, such as `EPERM` or `EAGAIN`.
    pub fn code(&self) -> i32 {
        self.code
    }

    /// `?` would box it too, but abort if memory has run out.
    pub(super) fn boxed(self) -> SpawnError {
        try_box(self).map_or_else(|_| no_memory(), |error| error as _)
    }
}

/// Takes the result of a pthreads function, which is an error number or 0.
pub fn check(step: &'static str, code: c_int) -> Result<(), PosixError> {
    if code == 0 { Ok(()) } else { Err(PosixError { step, code }) }
}

impl fmt::Display for PosixError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = match self.code {
            libc::EPERM => "; real-time scheduling needs CAP_SYS_NICE or RLIMIT_RTPRIO",
            libc::EAGAIN => "; there are too many threads, or no memory for a stack of this size",
            libc::EINVAL => "; check the stack size, the priority (1 to 99) and the cores",
            libc::ENOTSUP => "; the system does not support it",
            _ => "",
        };
        write!(f, "{} failed with error {}{advice}", self.step, self.code)
    }
}

// A derived `Debug` would link code that can panic.
impl fmt::Debug for PosixError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for PosixError {}

/// It has no size, so its box allocates nothing.
#[derive(Debug)]
struct NoMemory;

pub fn no_memory() -> SpawnError {
    Box::new(NoMemory)
}

impl fmt::Display for NoMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("memory ran out")
    }
}

impl Error for NoMemory {}
