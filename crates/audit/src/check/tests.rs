//! Each rule against the smallest history that breaks it, and a neighbour that it must excuse.

use super::History;
use crate::Guarantee::{self, *};
use crate::history::{Answer, Answer::*, Call, Call::*, Span};
use crate::{Queue, State as Is};

/// A call, its first and last moments, and its answer.
type Step = (Call, usize, usize, Answer);

/// The verdict on a pool of one worker and a queue of one, whose calls all come from one thread.
fn judge(steps: &[Step]) -> Vec<Guarantee> {
    let span = |&(call, begin, end, answer): &Step| Span { call, thread: 0, begin, end, answer };
    let mut spans: Vec<_> = steps.iter().map(span).collect();
    spans.sort_by_key(|it| it.begin);
    let has_hook = steps.iter().any(|it| it.0 == Hook);
    let history = History { spans, max_size: 1, queue: Queue::Refusing(1), has_hook };
    history.violations().map(|it| it.guarantee).collect()
}

/// After `start`, `bad` breaks `guarantee` alone, and `good` breaks nothing.
#[track_caller]
fn divides(guarantee: Guarantee, start: &[Step], bad: Step, good: Step) {
    assert_eq!(judge(&[start, &[bad]].concat()), [guarantee]);
    assert_eq!(judge(&[start, &[good]].concat()), []);
}

const ACCEPTED: Step = (Execute(1), 1, 2, Yes);
const RAN: Step = (Run(1), 10, 20, Done);
const SHUT: Step = (Shutdown, 4, 6, Done);

#[test]
fn states() {
    let read = |begin, state| (Call::State, begin, begin + 2, Answer::State(state));
    divides(G1, &[SHUT], read(7, Is::Running), read(5, Is::Running));
    divides(G1, &[SHUT], read(1, Is::Shutdown), read(3, Is::Shutdown));
    divides(G1, &[SHUT], read(7, Is::Stop), read(7, Is::Terminated));
    divides(G1, &[SHUT, read(7, Is::Terminated)], read(10, Is::Tidying), read(8, Is::Tidying));
}

#[test]
fn fates() {
    divides(G2, &[ACCEPTED, RAN], (Run(1), 21, 22, Done), (Destroy(1), 21, 22, Done));
    divides(G2, &[ACCEPTED, RAN], (Cancel(1), 3, 4, Yes), (Cancel(1), 3, 4, No));
    divides(G2, &[SHUT, RAN], (Execute(1), 3, 5, No), (Execute(1), 3, 5, Yes));
    divides(G2, &[ACCEPTED, (Destroy(1), 5, 6, Done)], (Stop, 7, 8, Done), (Stop, 4, 8, Done));
    divides(G3, &[ACCEPTED, (Destroy(1), 7, 8, Done)], SHUT, (Stop, 4, 6, Done));
    divides(G3, &[SHUT], (Execute(1), 7, 8, Yes), (Execute(1), 5, 8, Yes));
    divides(G3, &[SHUT, (Submit(1), 7, 30, Yes)], RAN, (Destroy(1), 8, 9, Done));
}

#[test]
fn the_end() {
    let waiter = |end| (AwaitTermination, 7, end, Done);
    divides(G9, &[ACCEPTED, SHUT, RAN], waiter(19), waiter(21));
    divides(G9, &[ACCEPTED, SHUT, RAN], (Hook, 19, 22, Done), (Hook, 21, 22, Done));
    divides(G9, &[SHUT, (Hook, 8, 10, Done)], waiter(9), waiter(11));
    divides(G9, &[SHUT, (Hook, 8, 10, Done)], (Hook, 11, 12, Done), waiter(11));
    divides(G10, &[SHUT], (AwaitTermination, 7, 8, Panicked), waiter(8));
}

#[test]
fn limits() {
    let two = [ACCEPTED, RAN, (Execute(2), 11, 12, Yes)];
    divides(G4, &two, (Run(2), 19, 22, Done), (Run(2), 21, 22, Done));
    divides(G4, &two, (Execute(3), 13, 14, Yes), (Execute(3), 13, 21, Yes));
    divides(G4, &[ACCEPTED, RAN], (Execute(2), 11, 12, No), (Execute(2), 9, 12, No));
    divides(G4, &[(Execute(1), 2, 5, No)], (FailedSpawn, 0, 1, Done), (FailedSpawn, 3, 4, Done));
}

#[test]
fn interrupts() {
    let seen = [ACCEPTED, RAN, (Look(1), 11, 13, Yes)];
    divides(G6, &seen, SHUT, (Stop, 12, 14, Done));
    divides(G8, &seen, (Interrupt(2), 3, 4, Done), (Interrupt(1), 3, 4, Done));
    divides(G7, &[ACCEPTED, RAN, (Look(1), 11, 13, No)], (Stop, 3, 4, Done), (Stop, 3, 12, Done));
}

#[test]
fn waits() {
    divides(G12, &[ACCEPTED, RAN], (Join(1), 3, 19, Yes), (Join(1), 3, 21, Yes));
    divides(G11, &[ACCEPTED, RAN], (Join(1), 3, 21, No), (Join(1), 3, 21, Yes));
    divides(G11, &[ACCEPTED, (Join(1), 3, 21, Yes)], (Run(1), 10, 20, Panicked), RAN);
    divides(G12, &[ACCEPTED, RAN], (WaitIdle, 3, 19, Done), (WaitIdle, 0, 19, Done));
}

#[test]
fn order() {
    let two = [ACCEPTED, RAN, (Execute(2), 3, 4, Yes)];
    divides(G13, &two, (Run(2), 5, 6, Done), (Run(2), 21, 22, Done));
}
