//! QEMU's `virt` machine: starting harts, a clock, and sleeping.
//!
//! No interrupt is ever taken. They stay masked, and a pending one only ends a hart's `wfi`.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use riscv::asm::{fence, wfi};
use riscv::register::{mhartid, mie, time};

pub const HARTS: usize = 4;

/// In the core-local interruptor, each hart's software interrupt: its doorbell.
const MSIP: *mut u32 = 0x200_0000 as _;
/// And the time from which each hart's timer interrupt is pending.
const MTIMECMP: *mut u64 = 0x200_4000 as _;
const NANOS_PER_TICK: u64 = 100;

/// How often a hart has woken, so that a check can tell sleeping from spinning.
pub static WAKE_UPS: AtomicU32 = AtomicU32::new(0);

// Hart 0 goes on to initialise memory. The others wait for their doorbell, bit 3 of `mip`.
core::arch::global_asm!(
    ".section .init.mp_hook, \"ax\"
     .global _mp_hook
     _mp_hook:
         beqz a0, 2f
         csrsi mie, 8
     1:  wfi
         csrr t0, mip
         andi t0, t0, 8
         beqz t0, 1b
         fence
     2:  seqz a0, a0
         ret"
);

/// Lets the doorbell and the timer wake the calling hart.
pub fn init_hart() {
    // SAFETY: `mstatus` keeps every interrupt masked, so no handler runs.
    unsafe {
        mie::set_msoft();
        mie::set_mtimer();
    }
}

pub fn hart() -> usize {
    mhartid::read()
}

pub fn now() -> Duration {
    Duration::from_nanos(time::read64() * NANOS_PER_TICK)
}

/// Makes `hart` test the condition that it sleeps on, after all that precedes this call.
pub fn ring(hart: usize) {
    set_doorbell(hart, true);
}

pub fn ring_all() {
    (0..HARTS).for_each(ring);
}

/// Sleeps until `poll` gives a result. Whoever brings that about must then ring this hart.
pub fn sleep_until<R>(mut poll: impl FnMut() -> Option<R>) -> R {
    set_timer(u64::MAX);
    loop {
        // Cleared before the test, so a ring that comes after the test ends the `wfi`.
        set_doorbell(hart(), false);
        if let Some(result) = poll() {
            return result;
        }
        wfi();
        WAKE_UPS.fetch_add(1, Relaxed);
    }
}

/// As [`sleep_until`], for `timeout` at most.
pub fn sleep_at_most(timeout: Duration, mut is_over: impl FnMut() -> bool) {
    let ticks = u64::try_from(timeout.as_nanos()).unwrap_or(u64::MAX).div_ceil(NANOS_PER_TICK);
    let end = time::read64().saturating_add(ticks);
    sleep_until(|| {
        set_timer(end);
        (is_over() || time::read64() >= end).then_some(())
    });
}

fn set_doorbell(hart: usize, ringing: bool) {
    assert!(hart < HARTS);
    // The fences order the device's register with memory, which atomics do not.
    fence();
    // SAFETY: the machine has this register for each hart.
    unsafe { MSIP.wrapping_add(hart).write_volatile(ringing.into()) };
    fence();
}

fn set_timer(tick: u64) {
    // SAFETY: the machine has this register for each hart. A half-written value does no harm, since
    // the interrupt is masked and stops pending when the value is whole.
    unsafe { MTIMECMP.wrapping_add(hart()).write_volatile(tick) };
}
