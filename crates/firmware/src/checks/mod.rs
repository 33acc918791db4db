//! What the program does with its pools.

mod churn;
mod endings;
mod overload;
mod tools;
mod workers;

use crate::harts::Harts;
use tidypool::platform::conformance;

pub const ALL: &[(&str, fn())] = &[
    ("the platform keeps its contracts", || conformance::check(&Harts).unwrap()),
    ("each worker has a hart", workers::each_has_a_hart),
    ("idle harts sleep", workers::idle_harts_sleep),
    ("resizing and keep-alive", workers::resizing),
    ("a new worker waits for a leaving one's hart", workers::succession),
    ("overload, under each policy", overload::each_policy),
    ("a blocked submitter goes on", overload::blocking),
    ("no memory", overload::no_memory),
    ("cancel and interrupt", endings::cancelling),
    ("shutdown", endings::shutdown),
    ("shutdown_now", endings::shutdown_now),
    ("all at once, with each queue and policy", churn::each_queue_and_policy),
];
