//! One scope, whose tasks write to its caller's stack and whose report must match the ledger.

use crate::events::{self, Event};
use crate::ledger::{Fate, Id, Mark};
use crate::panics;
use crate::plan::pick;
use crate::submitter::offer;
use crate::task::{Doing, Flaw, Token, check_outcome};
use fastrand::Rng;
use tidypool::{Scope, Spawner};

#[derive(Default)]
struct Child {
    id: Option<Id>,
    was_joined: bool,
    was_cancelled: bool,
}

pub fn open(spawner: &Spawner, may_discard: bool, rng: &mut Rng) {
    events::note(Event::Scope);
    let mut written = [false; 6];
    let report = Doing::AwaitingScope.during(|| {
        spawner.scope(|scope| {
            let places = written.iter_mut().take(rng.usize(1..=6));
            places.map(|place| spawn(scope, place, rng)).collect::<Vec<_>>()
        })
    });
    let (children, reported) = match report {
        Ok(children) => (children, (0, 0)),
        Err(error) => {
            let reported = (error.not_started(), error.panicked());
            let (children, first_panic) = error.into_parts();
            first_panic.into_iter().for_each(panics::collect);
            (children, reported)
        }
    };

    let may_lose = may_discard || events::count(Event::Drained) > 0;
    let (mut not_started, mut panicked) = (0, 0);
    for (Child { id, was_joined, was_cancelled }, is_written) in children.into_iter().zip(written) {
        let Some(id) = id else { continue };
        let ran = id.fate().is_some_and(Fate::is_a_run);
        let is_gone = id.is(Mark::Dropped) && id.is(Mark::ValueMade) == id.is(Mark::ValueDropped);
        assert!(is_gone, "{id:?} has outlived its scope");
        assert_eq!(is_written, ran, "the scope cannot see the work of {id:?}");
        assert!(!(ran && was_cancelled), "{id:?} ran, though it was cancelled");
        assert!(ran || was_cancelled || may_lose, "{id:?} is lost: it never started");
        not_started += usize::from(!was_joined && !ran && !was_cancelled);
        panicked += usize::from(!was_joined && ran && !id.is(Mark::ValueMade));
    }
    assert_eq!(reported, (not_started, panicked), "a scope misreports (not started, panicked)");
}

fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    place: &'scope mut bool,
    rng: &mut Rng,
) -> Child {
    let flaw = pick(rng, [Flaw::Panics, Flaw::DestructorPanics]);
    let token = Token::scoped(if rng.u32(..5) == 0 { flaw } else { Flaw::None });
    let (id, treatment) = (token.id, rng.u32(..8));
    let spawn = || scope.spawn_with(move |cx| token.run_for_value(cx, |_| *place = true));
    let Some(handle) = offer(spawn) else { return Child::default() };

    let mut child = Child { id: Some(id), ..Child::default() };
    match treatment {
        0 => child.was_cancelled = handle.cancel(),
        1 | 2 => {
            check_outcome(id, handle.join());
            child.was_joined = true;
        }
        _ => {}
    }
    child
}
