//! What a pool's tasks share: the containment of panics, and the callbacks of interrupts.

use super::panic::Uncollected;
use super::spent::Returns;
use super::{Job, Panic, Task};
use crate::platform::{Deadline, Payload, Platform, Roster};
use crate::sync::{Acquire, AtomicU32, Relaxed, Release, Unordered};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::task::Wake;
use core::any::TypeId;
use core::mem;
use core::ptr::NonNull;
use core::task::Waker;
use crossbeam_utils::CachePadded;

pub type PanicHook = Box<dyn Fn(Panic) + Send + Sync>;

pub struct Host {
    pub platform: &'static dyn Platform,
    on_panic: Option<PanicHook>,
    listeners: Roster<Listener>,
    pub returns: CachePadded<Returns>,
}

impl Host {
    pub fn new(platform: &'static dyn Platform, on_panic: Option<PanicHook>) -> Arc<Self> {
        let returns = CachePadded::new(Returns::new(platform));
        Arc::new(Self { platform, on_panic, listeners: Roster::new(platform), returns })
    }

    #[inline]
    pub fn attempt(&self, body: impl FnOnce()) -> Result<(), Payload> {
        let mut body = Some(body);
        self.platform.catch(&mut || body.take().map_or((), |body| body()))
    }

    #[inline]
    pub fn catch(self: &Arc<Self>, body: impl FnOnce()) -> Option<Uncollected> {
        self.attempt(body).err().map(|payload| Uncollected::new(payload, self))
    }

    /// Runs user code from inside the protocol. A panic is reported and goes no further.
    #[inline]
    pub fn contain(&self, body: impl FnOnce()) {
        if let Err(payload) = self.attempt(body) {
            self.report(Panic::new(payload));
        }
    }

    /// Drops a job that has run. Of a [`Task`], nothing is left.
    #[inline]
    pub fn drop_job<J: Job>(&self, job: Option<J>) {
        if TypeId::of::<J>() == TypeId::of::<Task>() {
            mem::forget(job)
        } else {
            self.contain(|| drop(job))
        }
    }

    /// Never unwinds, though the hook or the payload's destructor may panic.
    #[cold]
    pub fn report(&self, panic: Panic) {
        let to_platform = |panic: Panic| self.platform.report_panic(panic.message());
        let first = self.attempt(|| match &self.on_panic {
            Some(hook) => hook(panic),
            None => to_platform(panic),
        });
        let second = first.or_else(|payload| self.attempt(|| to_platform(Panic::new(payload))));
        // Destructors may panic with new payloads without end, so the third is leaked.
        mem::forget(second);
    }
}

const ARMED: u32 = 0;
const FIRING: u32 = 1;
const OFF: u32 = 2;

/// A callback that waits for an interrupt. Both pointers lead into the frame of `listen`.
struct Listener {
    state: AtomicU32,
    is_due: NonNull<dyn Fn() -> bool + Sync>,
    callback: NonNull<dyn FnMut() + Send>,
    owner: Waker,
    owners_thread: usize,
    fired_by: Unordered,
}

// SAFETY: `is_due` is `Sync`; `callback` is `Send`, and only the thread that set `FIRING` calls it.
unsafe impl Sync for Listener {}

impl Listener {
    fn try_claim(&self) -> bool {
        // SAFETY: a listener is reachable only while `listen` runs.
        let is_due = unsafe { self.is_due.as_ref() };
        is_due() && self.state.compare_exchange(ARMED, FIRING, Relaxed, Relaxed).is_ok()
    }
}

/// Keeps `listen` from returning or unwinding while the callback runs.
struct Disarm<'a>(&'a Listener, &'static dyn Platform);

impl Disarm<'_> {
    fn try_disarm(&self) -> bool {
        // Pairs with the store in `fire`.
        self.0.state.compare_exchange(ARMED, OFF, Relaxed, Acquire) != Err(FIRING)
    }

    /// `extern "C"` aborts if the platform unwinds, which would free the callback under its caller.
    extern "C" fn await_callback(&self) {
        Deadline::NEVER.wait(self.1, 0, || self.try_disarm().then_some(()));
    }
}

impl Drop for Disarm<'_> {
    fn drop(&mut self) {
        if !self.try_disarm() {
            self.await_callback();
        }
    }
}

impl Host {
    /// While `body` runs, has `callback` called once `is_due` holds, and this thread then woken.
    /// Whoever makes `is_due` true must call `ring` afterwards.
    pub fn listen<R>(
        &self,
        is_due: &(dyn Fn() -> bool + Sync),
        callback: &mut (dyn FnMut() + Send),
        body: impl FnOnce() -> R,
    ) -> R {
        type Borrowed<'a> =
            (NonNull<dyn Fn() -> bool + Sync + 'a>, NonNull<dyn FnMut() + Send + 'a>);
        // SAFETY: only lifetimes change, and `Disarm` and the roster end every use before we return.
        let (is_due, callback) = unsafe {
            mem::transmute::<Borrowed<'_>, Borrowed<'static>>((is_due.into(), callback.into()))
        };
        let (state, owner) = (AtomicU32::new(ARMED), self.platform.waker());
        let (owners_thread, fired_by) = (self.platform.thread_id().get(), Unordered::default());
        let listener = Listener { state, is_due, callback, owner, owners_thread, fired_by };
        self.listeners.with_entry(listener, |listener| {
            let _disarm = Disarm(listener, self.platform);
            if listener.try_claim() {
                // SAFETY: just claimed.
                unsafe { self.fire(listener.into()) };
            }
            body()
        })
    }

    /// Calls every callback that is due, outside the lock (G14). Each is judged by its own task's
    /// flags, so a ring that comes late reaches nobody else (G8).
    pub fn ring(&self) {
        while let Some(due) = self.listeners.find_map(|it| it.try_claim().then(|| it.into())) {
            // SAFETY: just claimed.
            unsafe { self.fire(due) };
        }
    }

    /// # Safety
    /// The caller must have claimed the listener.
    unsafe fn fire(&self, listener: NonNull<Listener>) {
        // SAFETY: while it is `FIRING`, its owner waits in `Disarm`. It is not used after the store.
        let listener = unsafe { listener.as_ref() };
        let (owner, mut callback) = (listener.owner.clone(), listener.callback);
        listener.fired_by.set(self.platform.thread_id().get());
        // SAFETY: as above, and nobody else claims it.
        self.contain(unsafe { callback.as_mut() });
        listener.fired_by.set(0);
        // Pairs with `try_disarm`.
        listener.state.store(OFF, Release);
        owner.wake();
    }

    /// Whether a task may be waiting for this thread to finish its callback.
    pub fn is_in_callback(&self) -> bool {
        self.is_firing(|_| true)
    }

    /// The same, for a task on `thread`.
    pub fn is_in_callback_for(&self, thread: usize) -> bool {
        self.is_firing(|listener| listener.owners_thread == thread)
    }

    fn is_firing(&self, test: impl Fn(&Listener) -> bool) -> bool {
        let me = self.platform.thread_id().get();
        self.listeners.find_map(|it| (it.fired_by.get() == me && test(it)).then_some(())).is_some()
    }
}

impl Wake for Host {
    fn wake(self: Arc<Self>) {
        self.ring();
    }
}
