//! Building a pool, with every setting unknown.

use crate::{keep, unknown};
use tidypool::{BuildError, Builder, Container, Job, Policy, Pool, Queue};

pub struct UnknownContainer;

impl<J> Container<J> for UnknownContainer {
    fn push(&mut self, job: J) {
        keep(job);
    }

    fn pop(&mut self) -> Option<J> {
        unknown()
    }
}

pub fn build<J: Job>() -> Result<Pool<J>, BuildError> {
    let builder = Builder::on(unknown())
        .core_size(unknown())
        .max_size(unknown())
        .keep_alive(unknown())
        .core_timeout(unknown())
        .queue(unknown::<Queue>())
        .growth(unknown())
        .policy(unknown())
        .spin(unknown())
        .thread_name(unknown::<&str>())
        .stack_size(unknown())
        .thread_factory(unknown::<fn(_) -> _>())
        .before_task(unknown::<fn(&J)>())
        .after_task(unknown::<fn(&J, Option<&_>)>())
        .on_worker_start(unknown::<fn()>())
        .on_worker_stop(unknown::<fn()>())
        .on_shutdown(unknown::<fn()>())
        .on_terminated(unknown::<fn()>())
        .on_panic(unknown::<fn(_)>());
    keep(builder.queue(unknown::<Queue>().stored_in(UnknownContainer)));
    keep(Policy::custom(unknown::<fn(&J) -> _>()));
    unknown::<Builder<J>>().build()
}
