//! The library's tests and a short soak, under AddressSanitizer and ThreadSanitizer.

use crate::rust_src;
use anyhow::{Context, Result, bail};
use std::path::Path;
use xshell::{Shell, cmd};

/// These tests leak on purpose, so they run without the check for leaks.
const LEAKING: [&str; 6] = [
    // A platform must be `'static`, and these make theirs with `Box::leak`.
    "broken::",
    "posix::",
    // These give a handle or a task to `mem::forget`.
    "scope::a_leaked_handle_is_waited_for_and_its_value_may_spawn_as_it_drops",
    "scope::each_panic_goes_to_the_joiner_the_scope_or_the_hook",
    "scope::it_outlasts_what_started_and_reports_what_was_taken_away_and_kept",
    "scope::panicking_destructors_neither_hang_it_nor_get_lost",
];

/// ThreadSanitizer itself can hang these.
const NOT_FOR_THREAD: [&str; 2] = [
    // Its own locks spin and yield, so under `SCHED_FIFO` they starve their holder.
    "posix::realtime::submitters_cancellers_and_workers_at_mixed_priorities_do_not_livelock",
    // It holds a signal back for as long as the thread that got it is parked.
    "ctrl_c_stops_huge_files_halfway_and_counts_what_is_left",
];

pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    let sanitizers = match args {
        [] => &["address", "thread"],
        ["address" | "thread"] => args,
        _ => bail!("usage: cargo xtask sanitize [address | thread]"),
    };
    sanitizers.iter().try_for_each(|sanitizer| {
        run_under(sh, target, sanitizer)
            .with_context(|| format!("the {sanitizer} sanitizer failed"))
    })
}

fn run_under(sh: &Shell, target: &Path, sanitizer: &str) -> Result<()> {
    println!("\n== {sanitizer} sanitizer");
    let unstable = rust_src::environment(sh, target)?;
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let flags = format!("-Zsanitizer={sanitizer}");
    // Variables, not options, so that they reach the test that builds an example.
    let cargo = |args: &str| {
        cmd!(sh, "cargo")
            .args(args.split_whitespace())
            .envs(unstable.clone())
            .envs([("RUSTFLAGS", &flags), ("RUSTDOCFLAGS", &flags)])
            // Naming the target keeps the flags from build scripts and macros.
            .env("CARGO_BUILD_TARGET", &host)
            // ThreadSanitizer must see the standard library's locks.
            .env("CARGO_UNSTABLE_BUILD_STD", "std")
            .env("CARGO_TARGET_DIR", target.join(format!("sanitize-{sanitizer}")))
            .env("ASAN_OPTIONS", "detect_stack_use_after_return=1")
            // Stopping at the first race lets the soak name its seed.
            .env("TSAN_OPTIONS", "halt_on_error=1")
    };
    // Both are for the checksum example. It exits without joining its threads, as a program may, and
    // its handler of Ctrl-C takes a second's sleep at exit for a hang. The soak has neither.
    let lenient = "halt_on_error=1:report_thread_leaks=0:atexit_sleep_ms=0";
    let skipped = if sanitizer == "thread" { &NOT_FOR_THREAD[..] } else { &[] };
    let test = |args: &str| {
        cargo(&format!("test --all-features --no-fail-fast {args} -- --quiet"))
            .args(skipped.iter().flat_map(|name| ["--skip", name]))
            .env("TSAN_OPTIONS", lenient)
    };

    test("").args(LEAKING.iter().flat_map(|name| ["--skip", name])).run()?;
    test("--test pool --test platforms")
        .args(LEAKING)
        .env("LSAN_OPTIONS", "detect_leaks=0")
        .run()?;
    test("--doc").run()?;
    Ok(cargo("run --profile test -p tidypool-soak -- --short --sanitized").run()?)
}
