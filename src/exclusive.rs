//! Lets an error be `Sync` while it carries a value that is only `Send`.

use crate::platform::Payload;

/// Gives no shared access to its value. `core::sync::Exclusive` is unstable.
pub struct Exclusive<T>(T);

// SAFETY: a shared reference reaches the value only through `downcast_ref`, as a `Sync` type.
unsafe impl<T> Sync for Exclusive<T> {}

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    pub fn into_inner(self) -> T {
        self.0
    }
}

impl Exclusive<Payload> {
    pub fn downcast_ref<T: Sync + 'static>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}
