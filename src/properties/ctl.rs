//! The control word against a state and a count that are kept apart (G1, G4, G9).

use crate::RunState::{self, *};
use crate::protocol::ctl::Ctl;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Written out, so that a change of the packing cannot move the model with it.
const LIMIT: usize = (1 << 29) - 1;

#[derive(Clone, Debug)]
enum Op {
    Reserve(usize),
    Release,
    Advance(RunState),
    /// Reads the word for a later `Tidy`, by when it may be stale.
    Look,
    Tidy,
}

fn count() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 0..4usize, 2 => LIMIT - 3..=LIMIT, 1 => 0..=LIMIT]
}

fn op() -> impl Strategy<Value = Op> {
    prop_oneof![
        4 => prop_oneof![count(), Just(LIMIT + 1), Just(usize::MAX)].prop_map(Op::Reserve),
        4 => Just(Op::Release),
        1 => select(&[Running, Shutdown, Shutdown, Stop, Stop, Tidying, Terminated][..])
            .prop_map(Op::Advance),
        2 => Just(Op::Look),
        2 => Just(Op::Tidy),
    ]
}

proptest! {
    #![proptest_config(super::config(4096))]

    #[test]
    fn the_halves_stay_apart_and_the_state_only_advances(
        mut count in count(),
        ops in vec(op(), 0..40),
    ) {
        let (ctl, mut state, mut seen) = (Ctl::with_count(count as u32), Running, None);
        for op in ops {
            let before = ctl.load().state();
            match op {
                Op::Reserve(limit) => {
                    let allowed = state == Running && count < limit && count < LIMIT;
                    prop_assert_eq!(ctl.reserve(limit), allowed);
                    count += usize::from(allowed);
                }
                Op::Release if count > 0 => {
                    ctl.release();
                    count -= 1;
                }
                Op::Advance(target) => {
                    prop_assert_eq!(ctl.advance_run_state(target), state < target);
                    state = state.max(target);
                }
                Op::Look if count == 0 && matches!(state, Shutdown | Stop) => {
                    seen = Some((ctl.load(), state));
                }
                Op::Tidy => {
                    if let Some((word, seen_state)) = seen {
                        let wins = state == seen_state;
                        prop_assert_eq!(ctl.tidy(word), wins);
                        state = if wins { Tidying } else { state };
                    }
                }
                Op::Release | Op::Look => {}
            }
            let word = ctl.load();
            prop_assert!(word.state() >= before);
            prop_assert_eq!((word.state(), word.count()), (state, count));
            prop_assert_eq!(word.is_running(), state == Running);
            prop_assert_eq!(word.is_stopping(), !matches!(state, Running | Shutdown));
        }
    }
}
