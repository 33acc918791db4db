//! The CAS loops on the control word.

use crate::harness::*;
use std::sync::Arc;
use tidypool::RunState::*;
use tidypool::parts::Ctl;

fn ctl() -> Arc<Ctl> {
    Arc::default()
}

/// G4
#[test]
fn three_reservations_against_a_limit_of_two() {
    part([0, 1, 2], || {
        let ctl = ctl();
        let others = [(); 2].map(|()| race(&ctl, |ctl| ctl.reserve(2)));
        let mine = ctl.reserve(2);
        let [first, second] = others.map(|other| other.join().unwrap());
        let won = [mine, first, second];
        assert_eq!((won.iter().filter(|&&won| won).count(), ctl.load().count()), (2, 2));
        won.iter().position(|&won| !won).unwrap()
    });
}

/// G3, G9: the count cannot rise once the state has moved.
#[test]
fn reservation_against_shutdown() {
    part([false, true], || {
        let ctl = ctl();
        let reserver = race(&ctl, |ctl| ctl.reserve(1));
        assert!(ctl.advance_run_state(Shutdown));
        let counted = ctl.load().count();
        let reserved = reserver.join().unwrap();
        assert_eq!((ctl.load().state(), ctl.load().count()), (Shutdown, counted));
        assert_eq!(counted, reserved.into());
        reserved
    });
}

/// G1, G4: neither half of the word loses an update.
#[test]
fn release_against_reservation_and_stop() {
    part([false, true], || {
        let ctl = ctl();
        assert!(ctl.reserve(1));
        let (leaver, reserver) =
            (race(&ctl, |ctl| ctl.release()), race(&ctl, |ctl| ctl.reserve(1)));
        assert!(ctl.advance_run_state(Stop));
        leaver.join().unwrap();
        let reserved = reserver.join().unwrap();
        assert_eq!((ctl.load().state(), ctl.load().count()), (Stop, reserved.into()));
        reserved
    });
}

/// G1
#[test]
fn shutdown_against_stop_under_an_observer() {
    part([false, true], || {
        let ctl = ctl();
        let closer = race(&ctl, |ctl| ctl.advance_run_state(Shutdown));
        let stopper = race(&ctl, |ctl| ctl.advance_run_state(Stop));
        let (earlier, later) = (ctl.load().state(), ctl.load().state());
        assert!(earlier <= later);
        assert!(stopper.join().unwrap());
        let closed = closer.join().unwrap();
        assert_eq!(ctl.load().state(), Stop);
        closed
    });
}

/// G1, G9: one of two wins, though the state changes under them.
#[test]
fn tidy_against_tidy_and_stop() {
    part([false, true], || {
        let ctl = ctl();
        ctl.advance_run_state(Shutdown);
        let try_tidy =
            |ctl: Arc<Ctl>| Some(ctl.load()).is_some_and(|it| it.state() < Tidying && ctl.tidy(it));
        let other = race(&ctl, try_tidy);
        ctl.advance_run_state(Stop);
        let mine = try_tidy(ctl.clone());
        assert_ne!(mine, other.join().unwrap());
        assert_eq!(ctl.load().state(), Tidying);
        mine
    });
}
