//! The tests of `spawn`, joining, `thread_id` and `catch`.

use super::rig::{Helper, NEVER_RAN, Rig, Verdict, ensure};
use alloc::vec::Vec;

pub fn spawn(rig: Rig) -> Verdict {
    let (returned, has_returned) = rig.note();
    let helper = rig.start(move || has_returned.wait("`spawn` waited for its thread"))?;
    returned.send(());
    helper.result.wait(NEVER_RAN)?
}

/// Does what a pool of max size 2 does as its workers come and go.
pub fn respawn(rig: Rig) -> Verdict {
    for _ in 0..3 {
        let leaver = || -> Verdict<_> {
            let (leave, has_left) = rig.note();
            rig.start(move || (leave.send(()), rig.linger()))?;
            Ok(has_left)
        };
        [leaver()?, leaver()?].iter().try_for_each(|has_left| has_left.wait(NEVER_RAN))?;
    }
    Ok(())
}

pub fn join(rig: Rig) -> Verdict {
    let (joining, is_joining) = rig.note();
    let Helper { thread, result } =
        rig.start(move || (is_joining.wait(NEVER_RAN), rig.linger()))?;
    rig.run("joining a thread did not return", move || {
        joining.send(());
        let is_joinable = thread.is_joinable();
        thread.join();
        ensure(!is_joinable || result.take().is_some(), "joining returned before the thread ended")
    })?
}

pub fn thread_id(rig: Rig) -> Verdict {
    let (platform, mut retired) = (rig.platform, Vec::new());
    let own = platform.thread_id();
    for _ in 0..4 {
        let identify = || -> Verdict<_> {
            let ((tell, id), (release, is_released)) = (rig.note(), rig.note::<()>());
            let helper = rig.start(move || {
                tell.send(platform.thread_id());
                is_released.wait(NEVER_RAN).map(|()| platform.thread_id())
            })?;
            Ok((id.wait(NEVER_RAN)?, release, helper))
        };
        let (first, second) = (identify()?, identify()?);
        let are_distinct = first.0 != second.0 && ![first.0, second.0].contains(&own);
        for (id, release, helper) in [first, second] {
            release.send(());
            ensure(are_distinct, "two running threads had one number")?;
            let is_constant = helper.result.wait(NEVER_RAN)?? == id && platform.thread_id() == own;
            ensure(is_constant, "a thread's number changed")?;
            ensure(!retired.contains(&id), "the number of a joinable thread was used again")?;
            retired.extend(helper.thread.is_joinable().then_some(id));
            helper.thread.join();
        }
    }
    Ok(())
}

pub fn catch(rig: Rig, catches_panics: bool) -> Verdict {
    let mut calls = 0_u32;
    let outcome = rig.platform.catch(&mut || calls = calls.saturating_add(1));
    ensure(calls == 1, "`catch` did not call its body exactly once")?;
    ensure(outcome.is_ok(), "`catch` reported a panic where there was none")?;
    if !catches_panics {
        return Ok(());
    }
    #[allow(clippy::panic, reason = "the caller asked for it")]
    let caught = rig.run("a panic went past `catch`", move || {
        rig.platform.catch(&mut || panic!("the conformance test panics on purpose"))
    })?;
    ensure(caught.is_err_and(|payload| payload.is::<&str>()), "`catch` lost the panic's payload")
}
