//! Starting, naming and joining a worker's thread.

use super::Posix;
use super::attributes::{self, Attributes};
use super::error::{PosixError, check, no_memory};
use crate::memory::try_box;
use crate::platform::{SpawnError, Thread, WorkerStart};
use alloc::boxed::Box;
use core::fmt::{self, Write};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr;
use libc::{c_void, pthread_t};

pub fn spawn(settings: Posix, start: WorkerStart) -> Result<Thread, SpawnError> {
    // Both come first, so that nothing can fail once the thread exists.
    let (Ok(start), Ok(join)) = (try_box(start), try_box(MaybeUninit::uninit())) else {
        return Err(no_memory());
    };
    let thread = attributes::with(settings, |attributes| Joinable::create(attributes, start));
    let thread = thread.map_err(PosixError::boxed)?;
    let join = Box::write(join, move || thread.join());
    Ok(Thread::joined_by(join))
}

/// A thread that has been neither joined nor detached. Dropping it detaches it.
struct Joinable(pthread_t);

// SAFETY: any thread may join or detach it. In musl the type is a pointer.
unsafe impl Send for Joinable {}

impl Joinable {
    fn create(attributes: &Attributes<'_>, start: Box<WorkerStart>) -> Result<Self, PosixError> {
        let (mut thread, start) = (MaybeUninit::uninit(), Box::into_raw(start));
        // SAFETY: the pointers are valid. On success `thread` is written and the box is `main`'s; on
        // failure `main` is never called, so the box is still ours.
        unsafe {
            let code =
                libc::pthread_create(thread.as_mut_ptr(), attributes.as_raw(), main, start.cast());
            check("pthread_create", code).inspect_err(|_| drop(Box::from_raw(start)))?;
            Ok(Self(thread.assume_init()))
        }
    }

    fn join(self) {
        // SAFETY: it is joinable, and is used up here. A signal does not end the wait.
        unsafe { libc::pthread_join(ManuallyDrop::new(self).0, ptr::null_mut()) };
    }
}

impl Drop for Joinable {
    fn drop(&mut self) {
        // SAFETY: it is joinable, and is not used again.
        unsafe { libc::pthread_detach(self.0) };
    }
}

/// `extern "C"` aborts if a panic gets this far.
extern "C" fn main(start: *mut c_void) -> *mut c_void {
    // SAFETY: `create` gave this box away.
    let start = *unsafe { Box::from_raw(start.cast::<WorkerStart>()) };
    let mut name = Name::default();
    _ = write!(name, "{}", start.name());
    // SAFETY: the name ends in a NUL, and is short enough not to be refused.
    unsafe { libc::pthread_setname_np(libc::pthread_self(), name.bytes.as_ptr().cast()) };
    start.run();
    ptr::null_mut()
}

/// As many whole characters as the kernel keeps, and a NUL.
#[derive(Default)]
struct Name {
    bytes: [u8; 16],
    length: usize,
}

impl Write for Name {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let [room @ .., _nul] = &mut self.bytes;
        let room = room.get_mut(self.length..).unwrap_or_default();
        let fits = (0..=room.len()).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        room.iter_mut().zip(text.bytes().take(fits)).for_each(|(place, byte)| *place = byte);
        self.length = self.length.saturating_add(fits);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
