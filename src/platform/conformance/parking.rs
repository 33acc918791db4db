//! The tests of `now`, `park` and `waker`.

use super::rig::{NEVER_RAN, Rig, Verdict, ensure};
use crate::platform::Deadline;
use core::task::Waker;
use core::time::Duration;

pub fn clock(rig: Rig) -> Verdict {
    const WENT_BACK: &str = "`now` went back";
    let platform = rig.platform;
    // Counted in naps, since every other wait needs a clock that moves.
    let start = platform.now();
    let has_moved = (0..20_000).any(|_| (platform.nap(), platform.now()).1 != start);
    ensure(has_moved, "`now` stood still for 20,000 naps")?;
    let before = (0..10_000).try_fold(start, |earlier, _| {
        let now = platform.now();
        ensure(now >= earlier, WENT_BACK).map(|()| now)
    })?;
    // A thread that does not start breaks the next contract.
    let Ok(elsewhere) = rig.run(NEVER_RAN, move || platform.now()) else { return Ok(()) };
    ensure(before <= elsewhere && elsewhere <= platform.now(), "`now` went back between threads")
}

pub fn time_out(rig: Rig) -> Verdict {
    rig.run("`park` did not return after its time-out", move || {
        for nanos in [0, 1, 999, 1_000_000] {
            rig.platform.park(Some(Duration::from_nanos(nanos)));
        }
    })
}

pub fn wake(rig: Rig) -> Verdict {
    let platform = rig.platform;
    let orphan = rig.run("a wake-up that came before `park` was lost", move || {
        platform.waker().wake_by_ref();
        platform.park(None);
        platform.waker().wake();
        platform.park(Some(Duration::MAX));
        platform.waker()
    })?;
    take_turns(rig)?;
    // Its thread has had time to end. If that freed it, only a crash or a sanitizer will tell.
    rig.linger();
    orphan.wake_by_ref();
    drop(orphan.clone());
    orphan.wake();
    Ok(())
}

/// A helper and the caller, whose thread the platform did not start, wake each other in turn.
/// Nothing here naps unless a note is contended, so each wake-up races with a `park`.
fn take_turns(rig: Rig) -> Verdict {
    const TURNS: u32 = 200;
    let platform = rig.platform;
    let ((serve, served), (reply, replied)) = (rig.note::<Waker>(), rig.note::<Waker>());
    let (introduce, introduced) = rig.note();
    let helper = rig.start(move || {
        introduce.send(platform.waker());
        for _ in 0..TURNS {
            let caller = Deadline::NEVER.wait(platform, 0, || served.take());
            reply.send(platform.waker());
            caller.into_iter().for_each(Waker::wake);
        }
    })?;
    let mut other = introduced.wait(NEVER_RAN)?;
    // The first wake-up should find it asleep.
    rig.linger();
    for _ in 0..TURNS {
        serve.send(platform.waker());
        other.wake_by_ref();
        let deadline = Deadline::after(platform, rig.patience);
        let answer = deadline.wait(platform, 0, || replied.take());
        ensure(!deadline.has_passed(platform.now()), "a wake-up from another thread was lost")?;
        other = answer.unwrap_or(other);
    }
    helper.result.wait(NEVER_RAN)
}

/// Early returns are allowed, so this objects only to more than one in each 500 µs.
pub fn park(rig: Rig) -> Verdict {
    // Each overflows some count of nanoseconds, milliseconds or seconds.
    let long = [1 << 31, 1 << 32, 1 << 55, 1 << 63].map(Duration::from_secs);
    let platform = rig.platform;
    for timeout in long.map(Some).into_iter().chain([Some(Duration::MAX), None]) {
        let ((introduce, introduced), (stop, stopped)) = (rig.note(), rig.note());
        let helper = rig.start(move || {
            let (start, mut returns) = (platform.now(), 0_u32);
            // A wake-up must not outlast the `park` that it ends.
            platform.waker().wake();
            introduce.send(platform.waker());
            while stopped.take().is_none() {
                platform.park(timeout);
                returns = returns.saturating_add(1);
            }
            let least = Duration::from_micros(500).saturating_mul(returns.saturating_sub(10));
            ensure(platform.now().saturating_sub(start) >= least, "`park` kept returning at once")
        })?;
        let waker = introduced.wait(NEVER_RAN)?;
        rig.linger();
        stop.send(());
        waker.wake();
        helper.result.wait("a wake-up did not end a long `park`")??;
    }
    Ok(())
}
