//! A pool's own handle, with its type erased.

use crate::adapter::{Ability, missing};

/// The handle of a task, and the ways to use it.
pub struct Handle(pub(crate) Box<dyn Erased>);

impl Handle {
    /// `join` waits for the task. It returns true for a value, and false for a panic or "cancelled".
    pub fn new<H: Send + 'static>(handle: H, join: fn(H) -> bool) -> Self {
        Self::cancellable(handle, join, |_| missing(Ability::Cancel, "`Handle::cancellable`"))
    }

    /// `cancel` returns true only if the pool says that the task will never start.
    pub fn cancellable<H: Send + 'static>(
        handle: H,
        join: fn(H) -> bool,
        cancel: fn(&H) -> bool,
    ) -> Self {
        let interrupt = |_: &H| missing(Ability::InterruptOne, "`Handle::interruptible`");
        Self::interruptible(handle, join, cancel, interrupt)
    }

    /// `interrupt` interrupts this task alone. It may cancel one that has not started.
    pub fn interruptible<H: Send + 'static>(
        handle: H,
        join: fn(H) -> bool,
        cancel: fn(&H) -> bool,
        interrupt: fn(&H),
    ) -> Self {
        Self(Box::new(Typed { handle, join, cancel, interrupt }))
    }
}

pub(crate) trait Erased: Send {
    fn join(self: Box<Self>) -> bool;
    fn cancel(&self) -> bool;
    fn interrupt(&self);
}

struct Typed<H> {
    handle: H,
    join: fn(H) -> bool,
    cancel: fn(&H) -> bool,
    interrupt: fn(&H),
}

impl<H: Send> Erased for Typed<H> {
    fn join(self: Box<Self>) -> bool {
        (self.join)(self.handle)
    }

    fn cancel(&self) -> bool {
        (self.cancel)(&self.handle)
    }

    fn interrupt(&self) {
        (self.interrupt)(&self.handle);
    }
}
