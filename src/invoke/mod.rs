//! Many tasks at once: all of their outcomes, the first success, or each as it comes.

mod all;
mod any;
mod batch;
mod completions;
mod error;

pub use completions::Completions;
pub use error::{Failure, InvokeAnyError};
