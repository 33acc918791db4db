//! Parking on a futex, with one static bit for each thread id that the kernel can give.
//!
//! So a waker is only a number: making one cannot fail, and one that outlives its thread at worst
//! ends another's `park` early. There is no lock, and thus no priority to invert. A condition
//! variable or a semaphore would need memory that lasts as long as any waker, and so an allocation.

use super::clock::{self, NANOS_PER_SECOND};
use crate::sync::{Acquire, AtomicU32, Release};
use core::ptr;
use core::task::{RawWaker, RawWakerVTable, Waker};
use core::time::Duration;
use libc::{c_int, c_long};

#[cfg(any(target_arch = "riscv32", target_abi = "x32"))]
compile_error!(
    "the `posix` feature does not support this target, whose futex has another time type"
);

/// The highest that `pid_max` can be set; see `proc(5)`.
const THREAD_IDS: usize = 1 << 22;
const BITS: usize = u32::BITS as usize;
const WORDS: usize = THREAD_IDS / BITS;

/// 512 KiB of zeros, of which only the pages that are used take memory.
static TOKENS: [AtomicU32; WORDS] = [const { AtomicU32::new(0) }; WORDS];

/// Set while its thread has a wake-up to use.
struct Token {
    word: &'static AtomicU32,
    bit: u32,
}

impl Token {
    #[allow(clippy::indexing_slicing, reason = "the index is a remainder of the length")]
    fn of(thread: usize) -> Self {
        Self { word: &TOKENS[thread / BITS % WORDS], bit: 1 << (thread % BITS) }
    }

    /// The bit is also the futex's mask, so that a wake-up leaves the word's other threads asleep.
    fn futex(&self, operation: c_int, value: u32, deadline: Option<&[c_long; 2]>) {
        let (word, operation) = (self.word.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG);
        let deadline = deadline.map_or(ptr::null(), ptr::from_ref);
        let unused = ptr::null::<u32>();
        // SAFETY: the word is static, and the deadline is null or the kernel's `timespec`.
        unsafe {
            libc::syscall(libc::SYS_futex, word, operation, value, deadline, unused, self.bit)
        };
    }
}

fn this_thread() -> usize {
    // SAFETY: `gettid` has no conditions and cannot fail. glibc before 2.30 has no wrapper for it.
    unsafe { libc::syscall(libc::SYS_gettid) as usize }
}

/// When `timeout` ends, as the kernel's `timespec`. `None` if that overflows, and so never comes.
fn deadline(timeout: Duration) -> Option<[c_long; 2]> {
    let end = clock::now().checked_add(timeout.as_nanos().try_into().ok()?)?;
    Some([(end / NANOS_PER_SECOND).try_into().ok()?, (end % NANOS_PER_SECOND) as c_long])
}

pub fn park(timeout: Option<Duration>) {
    let token = Token::of(this_thread());
    // Both pair with `wake`.
    let word = token.word.fetch_and(!token.bit, Acquire);
    if word & token.bit == 0 {
        // It ends on a wake-up, the deadline, a signal or a changed word. Any may end a `park`.
        token.futex(libc::FUTEX_WAIT_BITSET, word, timeout.and_then(deadline).as_ref());
        token.word.fetch_and(!token.bit, Acquire);
    }
}

fn wake(thread: *const ()) {
    let token = Token::of(thread.addr());
    // Pairs with `park`.
    token.word.fetch_or(token.bit, Release);
    // Even if the bit was set: whoever set it may have been preempted before this call.
    token.futex(libc::FUTEX_WAKE_BITSET, 1, None);
}

pub fn waker() -> Waker {
    static VTABLE: RawWakerVTable =
        RawWakerVTable::new(|thread| RawWaker::new(thread, &VTABLE), wake, wake, |_| {});
    // SAFETY: the data is only a number, which any thread may use at any time.
    unsafe { Waker::new(ptr::without_provenance(this_thread()), &VTABLE) }
}
