//! The `tracing` feature. Without it, all of this compiles to nothing.

use crate::Context;
use crate::task::{Call, Host};

/// The span in which a closure was submitted.
#[cfg(feature = "tracing")]
pub struct Span(tracing::Span);

#[cfg(not(feature = "tracing"))]
pub enum Span {}

impl Span {
    #[inline]
    pub fn current() -> Option<Self> {
        #[cfg(feature = "tracing")]
        return Some(Self(tracing::Span::current())).filter(|span| !span.0.is_disabled());
        #[cfg(not(feature = "tracing"))]
        None
    }
}

/// Makes `call` enter the span that travels beside the closure.
pub fn within<F, T>(call: impl Call<F, T>) -> impl Call<(F, Span), T> {
    move |(task, _span): (F, Span), cx: &Context<'_>| {
        #[cfg(feature = "tracing")]
        let _entered = _span.0.enter();
        call(task, cx)
    }
}

/// A subscriber is user code, so this must not be called under a lock.
#[inline]
pub fn event(_host: &Host, _pool: &str, _message: &'static str) {
    #[cfg(feature = "tracing")]
    _host.contain(|| tracing::debug!(target: "tidypool", pool = _pool, "{_message}"));
}
