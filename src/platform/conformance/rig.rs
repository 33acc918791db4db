//! Threads and waits that rely on as little of the platform as can be: `spawn`, `nap` and `now`.
//! Whatever might block for ever runs on a helper, so that the caller is left to report it.

use crate::platform::{BriefLock, Deadline, Platform, SpawnError, Thread, WorkerStart};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::time::Duration;

#[derive(Debug)]
pub struct Fault {
    pub seen: &'static str,
    pub cause: Option<SpawnError>,
}

pub type Verdict<T = ()> = Result<T, Fault>;

pub fn ensure(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Fault { seen: otherwise, cause: None }) }
}

#[derive(Clone, Copy)]
pub struct Rig {
    pub platform: &'static dyn Platform,
    pub patience: Duration,
}

/// One value, on its way to another thread.
pub struct Note<T>(Rig, Arc<BriefLock<Option<T>>>);

impl<T> Note<T> {
    pub fn send(&self, value: T) {
        drop(self.1.with(|note| note.replace(value)));
    }

    pub fn take(&self) -> Option<T> {
        self.1.with(Option::take)
    }

    pub fn wait(&self, otherwise: &'static str) -> Verdict<T> {
        let value = self.0.poll(self.0.patience, || self.take());
        value.ok_or(Fault { seen: otherwise, cause: None })
    }
}

pub struct Helper<T> {
    pub thread: Thread,
    pub result: Note<T>,
}

impl Rig {
    /// Both ends of a new note.
    pub fn note<T>(self) -> (Note<T>, Note<T>) {
        let note = Arc::new(BriefLock::new(self.platform, None));
        (Note(self, note.clone()), Note(self, note))
    }

    pub fn start<T: Send + 'static>(
        self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Verdict<Helper<T>> {
        let (report, result) = self.note();
        let main = Box::new(move || report.send(body()));
        let start = WorkerStart { main, prefix: "conformance".into(), number: 1, stack_size: None };
        match self.platform.spawn(start) {
            Ok(thread) => Ok(Helper { thread, result }),
            Err(cause) => Err(Fault { seen: "`spawn` failed", cause: Some(cause) }),
        }
    }

    /// Runs `body` on a helper, and waits for it.
    pub fn run<T: Send + 'static>(
        self,
        if_late: &'static str,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Verdict<T> {
        self.start(body)?.result.wait(if_late)
    }

    /// Gives another thread the time to do what it must not.
    pub fn linger(self) {
        self.poll(Duration::from_millis(10), || None::<()>);
    }

    fn poll<T>(self, limit: Duration, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
        let deadline = Deadline::after(self.platform, limit);
        loop {
            let is_late = deadline.has_passed(self.platform.now());
            match poll() {
                None if !is_late => self.platform.nap(),
                result => return result,
            }
        }
    }
}

pub const NEVER_RAN: &str = "a thread that was spawned did not run";
