//! Things that count what is done to them.

use crate::platform::{Lock, Platform, SpawnError, Std, Thread, WorkerStart};
use std::boxed::Box;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Wake, Waker};
use std::time::Duration;

#[derive(Default)]
pub struct Count(AtomicUsize);

impl Count {
    pub fn bump(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl Wake for Count {
    fn wake(self: Arc<Self>) {
        self.bump();
    }
}

pub struct CountsDrop(pub Arc<Count>);

impl Drop for CountsDrop {
    fn drop(&mut self) {
        self.0.bump();
    }
}

std::thread_local! {
    /// How often [`Alone`] has woken this thread.
    pub static WAKES: Arc<Count> = Arc::default();
}

/// A platform of one thread, where to block is to hang, and so fails the test.
pub struct Alone;

impl Platform for Alone {
    fn spawn(&self, _: WorkerStart) -> Result<Thread, SpawnError> {
        Err("there is one thread".into())
    }

    fn thread_id(&self) -> NonZeroUsize {
        NonZeroUsize::MIN
    }

    fn waker(&self) -> Waker {
        WAKES.with(Arc::clone).into()
    }

    fn park(&self, _: Option<Duration>) {
        panic!("the only thread waits for another");
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn new_lock(&self) -> Box<dyn Lock> {
        Std.new_lock()
    }
}
