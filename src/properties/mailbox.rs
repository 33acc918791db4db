//! The mailbox against an `Option`.

use super::probe::{Count, CountsDrop};
use crate::queue::Mailbox;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::sync::Arc;

#[derive(Clone, Debug)]
enum Op {
    Open,
    Send,
    Nudge,
    Take,
}

const OPS: &[Op] = &[Op::Open, Op::Send, Op::Send, Op::Nudge, Op::Take, Op::Take];

proptest! {
    #![proptest_config(super::config(1024))]

    #[test]
    fn holds_one_message_and_wakes_its_first_owner(ops in vec(select(OPS), 0..24)) {
        let mailbox = Mailbox::default();
        let [owner, latecomer, drops] = [(); 3].map(|()| Arc::new(Count::default()));
        let (mut held, mut is_open, mut sent, mut wakes) = (None, false, 0, 0);
        for op in ops {
            match op {
                Op::Open => {
                    mailbox.open(if is_open { &latecomer } else { &owner }.clone().into());
                    is_open = true;
                }
                Op::Send => {
                    mailbox.send((sent, CountsDrop(drops.clone())));
                    wakes += usize::from(is_open && held.is_none());
                    held.get_or_insert(sent);
                    sent += 1;
                }
                Op::Nudge => {
                    mailbox.nudge();
                    wakes += usize::from(is_open);
                }
                Op::Take => prop_assert_eq!(mailbox.take().map(|(id, _)| id), held.take()),
            }
            prop_assert_eq!((owner.get(), latecomer.get()), (wakes, 0));
            prop_assert_eq!(drops.get(), sent - usize::from(held.is_some()));
        }
        drop(mailbox);
        prop_assert_eq!(drops.get(), sent);
        prop_assert_eq!((Arc::strong_count(&owner), Arc::strong_count(&latecomer)), (1, 1));
    }
}
