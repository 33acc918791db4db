#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod adapter;
mod audit;
mod check;
mod child;
mod command_line;
mod guarantee;
mod handle;
mod history;
mod parent;
mod report;
mod scenarios;
mod setup;
mod task;
mod threads;
mod trial;
mod wire;

pub use adapter::{Ability, Adapter, State};
pub use audit::{Audit, Error};
pub use guarantee::Guarantee;
pub use handle::Handle;
pub use report::{Finding, Format, Kind, PoolReport, Report, Verdict};
pub use setup::{Queue, Setup};
pub use task::Task;
