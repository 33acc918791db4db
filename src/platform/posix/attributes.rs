//! A worker's stack, scheduling and affinity, as `pthread_create` takes them.

use super::Posix;
use super::error::{PosixError, check};
use core::mem::{self, MaybeUninit};
use core::num::NonZeroUsize;
use libc::{c_int, cpu_set_t, pthread_attr_t};

/// A scheduling policy of `sched(7)`. The real-time ones take a priority from 1 to 99, and need
/// `CAP_SYS_NICE` or an `RLIMIT_RTPRIO` that high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheduling {
    /// That of the thread that starts the worker, which may be any submitter.
    #[default]
    Inherited,
    /// `SCHED_OTHER`, ordinary time-sharing.
    Other,
    /// `SCHED_FIFO` at this priority.
    Fifo(u8),
    /// `SCHED_RR` at this priority.
    RoundRobin(u8),
}

/// Initialised, and destroyed on drop. It is borrowed because POSIX does not let it move.
pub struct Attributes<'a>(&'a mut pthread_attr_t);

pub fn with<R>(
    settings: Posix,
    body: impl FnOnce(&Attributes<'_>) -> Result<R, PosixError>,
) -> Result<R, PosixError> {
    let mut place = MaybeUninit::zeroed();
    // SAFETY: the pointer is to room for one, and zeros are a valid value of the type.
    let mut attributes = unsafe {
        check("pthread_attr_init", libc::pthread_attr_init(place.as_mut_ptr()))?;
        Attributes(place.assume_init_mut())
    };
    settings.stack_size.map_or(Ok(()), |bytes| attributes.set_stack_size(bytes))?;
    attributes.set_scheduling(settings.scheduling)?;
    #[cfg(target_env = "gnu")]
    settings.affinity.map_or(Ok(()), |cores| attributes.set_affinity(cores))?;
    body(&attributes)
}

impl Attributes<'_> {
    pub fn as_raw(&self) -> &pthread_attr_t {
        self.0
    }

    fn set_stack_size(&mut self, bytes: usize) -> Result<(), PosixError> {
        // SAFETY: `sysconf` takes any name.
        let limit = |name| usize::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
        let bytes = bytes.max(limit(libc::_SC_THREAD_STACK_MIN));
        // glibc would round down. A size that overflows is left for it to refuse.
        let bytes = bytes.checked_next_multiple_of(limit(libc::_SC_PAGESIZE)).unwrap_or(bytes);
        // SAFETY: the attributes are initialised.
        let code = unsafe { libc::pthread_attr_setstacksize(self.0, bytes) };
        check("setting the stack size", code)
    }

    fn set_scheduling(&mut self, scheduling: Scheduling) -> Result<(), PosixError> {
        let (policy, priority) = match scheduling {
            Scheduling::Inherited => return Ok(()),
            Scheduling::Other => (libc::SCHED_OTHER, 0),
            Scheduling::Fifo(priority) => (libc::SCHED_FIFO, priority),
            Scheduling::RoundRobin(priority) => (libc::SCHED_RR, priority),
        };
        const POLICY: &str = "setting the scheduling policy";
        // SAFETY: the attributes are initialised, and a `sched_param` holds only numbers.
        unsafe {
            let mut param: libc::sched_param = mem::zeroed();
            param.sched_priority = c_int::from(priority);
            // Without this, the other two are ignored.
            check(
                POLICY,
                libc::pthread_attr_setinheritsched(self.0, libc::PTHREAD_EXPLICIT_SCHED),
            )?;
            // The policy comes first, since the priority is checked against it.
            check(POLICY, libc::pthread_attr_setschedpolicy(self.0, policy))?;
            check("setting the priority", libc::pthread_attr_setschedparam(self.0, &param))
        }
    }

    #[cfg(target_env = "gnu")]
    fn set_affinity(&mut self, cores: &[usize]) -> Result<(), PosixError> {
        let code = core_set(cores).map_or(libc::EINVAL, |set| {
            // SAFETY: the attributes are initialised, and the size is that of the set, which is copied.
            unsafe { libc::pthread_attr_setaffinity_np(self.0, size_of_val(&set), &set) }
        });
        check("setting the affinity", code)
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: they are initialised, and not used again.
        unsafe { libc::pthread_attr_destroy(self.0) };
    }
}

// SAFETY: a set is an array of numbers.
const NO_CORES: cpu_set_t = unsafe { mem::zeroed() };

/// `None` if there are no cores, or one does not fit.
fn core_set(cores: &[usize]) -> Option<cpu_set_t> {
    const LIMIT: usize = 8 * size_of::<cpu_set_t>();
    cores.first()?;
    cores.iter().try_fold(NO_CORES, |mut set, &core| {
        // SAFETY: the core is within the set.
        (core < LIMIT).then(|| unsafe { libc::CPU_SET(core, &mut set) })?;
        Some(set)
    })
}

/// How many cores `affinity` names, or failing that, how many the calling thread may use.
pub fn count_cores(affinity: Option<&[usize]>) -> Option<NonZeroUsize> {
    let set = affinity.and_then(core_set).or_else(|| {
        let mut set = NO_CORES;
        // SAFETY: the size is that of the set. It fails if the kernel's own sets are larger.
        (unsafe { libc::sched_getaffinity(0, size_of_val(&set), &mut set) } == 0).then_some(set)
    })?;
    // SAFETY: it only reads the set.
    NonZeroUsize::new(unsafe { libc::CPU_COUNT(&set) }.try_into().ok()?)
}
