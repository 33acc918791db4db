//! The tests of `Lock`. They keep no data behind one, so a broken lock does no harm.

use super::rig::{NEVER_RAN, Rig, Verdict, ensure};
use crate::platform::Lock;
use crate::sync::Unordered;
use alloc::sync::Arc;

const STUCK: &str = "a thread did not get a lock that had been released";

pub fn exclusion(rig: Rig) -> Verdict {
    let lock = Arc::<dyn Lock>::from(rig.platform.new_lock());
    let mut calls = 0_u32;
    lock.with(&mut || calls = calls.saturating_add(1));
    ensure(calls == 1, "a section was not called exactly once")?;
    waits_for_a_holder_that_naps(rig, lock.clone())?;
    counts_in_a_race(rig, &lock)
}

fn waits_for_a_holder_that_naps(rig: Rig, lock: Arc<dyn Lock>) -> Verdict {
    let ((hold, is_held), (knock, has_knocked)) = (rig.note(), rig.note());
    let ((enter, has_entered), same_lock) = (rig.note(), lock.clone());
    let holder = rig.start(move || {
        let mut verdict = Ok(());
        lock.with(&mut || {
            hold.send(());
            verdict = has_knocked.wait("no other thread ran during a section").and_then(|()| {
                rig.linger();
                ensure(has_entered.take().is_none(), "two sections ran at once")
            });
        });
        verdict
    })?;
    is_held.wait(STUCK)?;
    rig.run(STUCK, move || (knock.send(()), same_lock.with(&mut || enter.send(()))))?;
    holder.result.wait(NEVER_RAN)?
}

fn counts_in_a_race(rig: Rig, lock: &Arc<dyn Lock>) -> Verdict {
    const SECTIONS: usize = 2_000;
    let count = Arc::new(Unordered::default());
    let racer = || {
        let (lock, count) = (lock.clone(), count.clone());
        rig.start(move || (0..SECTIONS).for_each(|_| lock.with(&mut || count.bump())))
    };
    [racer()?, racer()?].iter().try_for_each(|racer| racer.result.wait(STUCK))?;
    ensure(count.get() == 2 * SECTIONS, "sections were skipped, repeated or run at once")
}

pub fn nesting(rig: Rig) -> Verdict {
    let (outer, inner) = (rig.platform.new_lock(), rig.platform.new_lock());
    rig.run("a lock could not be taken under another", move || {
        outer.with(&mut || inner.with(&mut || ()));
    })
}
