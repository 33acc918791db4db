//! The adapter for tidypool. It has every ability.

use std::thread;
use tidypool::{Growth, Policy, Pool, RunState};
use tidypool_audit::{Ability, Adapter, Handle, Queue, Setup, State, Task};

pub struct Tidypool(Pool);

impl Adapter for Tidypool {
    fn abilities() -> Vec<Ability> {
        Ability::ALL.into()
    }

    fn build(setup: &Setup) -> Option<Self> {
        let (queue, policy) = match setup.queue {
            Queue::Unbounded => (tidypool::Queue::unbounded(), Policy::Abort),
            Queue::Refusing(bound) => (tidypool::Queue::bounded(bound), Policy::Abort),
            Queue::Blocking(bound) => (tidypool::Queue::bounded(bound), Policy::Block),
        };
        let is_eager = setup.name.contains("eager");
        let permit = setup.spawn_permit();
        let pool = Pool::builder()
            .core_size(setup.core_size)
            .max_size(setup.max_size)
            .keep_alive(setup.keep_alive)
            .queue(queue)
            .policy(policy)
            .growth(if is_eager { Growth::Eager } else { Growth::QueueFirst })
            .on_terminated(setup.terminated_hook())
            .thread_factory(move |start| {
                permit()?;
                Ok(thread::Builder::new().spawn(|| start.run())?.into())
            });
        Some(Self(pool.build().unwrap()))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.execute_with(|cx| task.run_with(|| cx.is_interrupted())).is_ok()
    }

    fn submit(&self, task: Task) -> Option<Handle> {
        let handle = self.0.submit_with(|cx| task.run_with(|| cx.is_interrupted())).ok()?;
        let join = |it: tidypool::Handle<()>| it.join().is_ok();
        Some(Handle::interruptible(handle, join, |it| it.cancel(), |it| _ = it.interrupt()))
    }

    fn shutdown(&self) {
        self.0.shutdown();
    }

    fn stop(&self) {
        drop(self.0.shutdown_now());
    }

    fn await_termination(&self) {
        self.0.wait_terminated().unwrap();
    }

    fn wait_idle(&self) {
        self.0.wait_idle().unwrap();
    }

    fn resize(&self, workers: usize) {
        self.0.resize(workers, workers).unwrap();
    }

    fn state(&self) -> State {
        match self.0.state() {
            RunState::Running => State::Running,
            RunState::Shutdown => State::Shutdown,
            RunState::Stop => State::Stop,
            RunState::Tidying => State::Tidying,
            RunState::Terminated => State::Terminated,
        }
    }
}
