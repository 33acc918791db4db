//! Reports the steps of `tla/Pool.tla` as the code takes them, for `cargo xtask conform`. Outside loom
//! all of this compiles to nothing.
//!
//! A report follows its step, and comes before the same thread's next step writes anything.

#[cfg(loom)]
pub mod recorder;

/// The calling thread has just taken `action`.
#[inline(always)]
pub fn step(_action: &'static str) {
    #[cfg(loom)]
    recorder::step(_action, None);
}
