//! `rayon::ThreadPool` is a re-export of this one.

use super::{Pool, Scoped, Setup, Task};
use std::ops::Range;

pub struct Rayon(rayon_core::ThreadPool);

impl Pool for Rayon {
    const NAME: &'static str = "rayon";

    fn new(setup: &Setup) -> Self {
        Self(rayon_core::ThreadPoolBuilder::new().num_threads(setup.workers).build().unwrap())
    }

    fn execute(&self, task: impl Task) {
        self.0.spawn(task);
    }
}

impl Scoped for Rayon {
    fn scope(&self, numbers: Range<usize>, body: &(impl Fn(usize) + Sync)) {
        self.0.scope(|scope| numbers.for_each(|number| scope.spawn(move |_| body(number))));
    }
}
