//! What can be done with a pool that is built.

use crate::building::UnknownContainer;
use crate::{keep, unknown};
use core::num::NonZeroUsize;
use core::pin::Pin;
use core::task::Waker;
use core::time::Duration;
use tidypool::platform::{Lock, Platform, SpawnError, Thread, WorkerStart};
use tidypool::{Container, Context, Handle, Pool, Task};

/// Submitting, joining, cancelling, resizing and both shutdowns.
#[inline(always)]
pub fn essentials(pool: &Pool) {
    keep(pool.execute(unknown::<fn()>()));
    if let Ok(handle) = pool.submit(unknown::<fn() -> u32>()) {
        keep(handle.cancel());
        keep(handle.join());
    }
    keep(pool.resize(unknown(), unknown()));
    pool.shutdown();
    pool.shutdown_now().for_each(keep);
    keep(pool.await_termination(unknown()));
}

pub fn everything(pool: Pool) {
    essentials(&pool);
    keep(&Defaults as &dyn Platform);
    keep(&UnknownContainer as &dyn Container<Task>);

    let too_large_for_a_slot: [u32; 32] = unknown();
    let refused = pool.execute(move || keep(too_large_for_a_slot)).err();
    keep(refused.map(|it| (it.reason(), it.into_task())));
    keep(pool.execute_with(use_context));
    keep(pool.submit_with(use_context));
    keep(pool.execute_job(unknown()));
    keep(pool.spawner().with_policy(unknown()));
    use_handles();

    keep(pool.prestart_core_workers());
    keep(pool.set_keep_alive(unknown()));
    keep(pool.set_core_timeout(unknown()));
    keep(pool.set_policy(unknown()));
    keep((pool.state(), pool.stats(), pool.policy()));
    keep(pool.purge());
    keep(pool.remove::<u32>(unknown()));
    keep(pool.drain());
    keep(pool.wait_idle());
    keep(pool.close(unknown()));
    keep(pool.wait_terminated());
    if unknown() {
        pool.detach();
    }
}

fn use_context(cx: &Context<'_>) {
    keep(cx.check());
    keep(cx.sleep(unknown()));
    cx.on_interrupt(unknown::<fn()>(), unknown::<fn()>());
}

fn use_handles() {
    let handle = unknown::<Handle<u32>>;
    keep(handle().state());
    keep(handle().interrupt());
    keep(handle().canceller().clone().cancel());
    keep(handle().canceller().interrupt());
    keep(handle().try_join());
    keep(handle().join_timeout(unknown()));
    keep(Pin::new(&mut handle()).poll(unknown()));
}

/// The pool calls a platform through its vtable. This one brings in the trait's provided methods, and
/// what a platform does with a worker.
struct Defaults;

impl Platform for Defaults {
    fn spawn(&self, start: WorkerStart) -> Result<Thread, SpawnError> {
        keep((start.number(), start.stack_size()));
        start.run();
        Ok(Thread::joined_by(unknown()))
    }

    fn thread_id(&self) -> NonZeroUsize {
        unknown()
    }

    fn waker(&self) -> Waker {
        unknown()
    }

    fn park(&self, timeout: Option<Duration>) {
        keep(timeout);
    }

    fn now(&self) -> Duration {
        unknown()
    }

    fn new_lock(&self) -> alloc::boxed::Box<dyn Lock> {
        unknown()
    }
}
