//! `spawn_blocking`, on a runtime that has no other threads.

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use tidypool_audit::{Ability, Adapter, Handle, Setup, Task};
use tokio::runtime::{self, Builder, Runtime};
use tokio::task::JoinHandle;

pub struct Tokio {
    spawner: runtime::Handle,
    /// Only `stop` takes this lock.
    runtime: Mutex<Option<Runtime>>,
}

impl Adapter for Tokio {
    fn abilities() -> Vec<Ability> {
        // Its shutdown may cancel what has not started, so it is a stop.
        vec![Ability::Stop, Ability::Handles, Ability::Cancel, Ability::KeepAlive]
    }

    fn build(setup: &Setup) -> Option<Self> {
        let mut builder = Builder::new_current_thread();
        builder.max_blocking_threads(setup.max_size).thread_keep_alive(setup.keep_alive);
        // Every thread can expire, though none does in the hour that a fixed size comes with.
        let is_possible = setup.core_size == 0 || setup.core_size == setup.max_size;
        let runtime = is_possible.then(|| builder.build().unwrap())?;
        Some(Self { spawner: runtime.handle().clone(), runtime: Mutex::new(Some(runtime)) })
    }

    fn execute(&self, task: Task) -> bool {
        // It refuses by returning a handle that is already cancelled.
        let mut handle = self.spawner.spawn_blocking(|| task.run());
        let outcome = Pin::new(&mut handle).poll(&mut Context::from_waker(Waker::noop()));
        !matches!(outcome, Poll::Ready(Err(error)) if error.is_cancelled())
    }

    fn submit(&self, task: Task) -> Option<Handle> {
        let join = |it| {
            Builder::new_current_thread().build().unwrap().block_on::<JoinHandle<()>>(it).is_ok()
        };
        let abort = |it: &JoinHandle<()>| {
            it.abort();
            false // It does not say whether it was in time.
        };
        Some(Handle::cancellable(self.spawner.spawn_blocking(|| task.run()), join, abort))
    }

    fn stop(&self) {
        if let Some(runtime) = self.runtime.lock().unwrap().take() {
            runtime.shutdown_background();
        }
    }
}
