//! Every decision that the pool makes; `tla/Pool.tla` is its specification, and each
//! `step("Name")` marks where the code has just taken that action.
//!
//! Read `docs/architecture.md` first, for the argument, and keep `queue/signals.rs` at hand. A task
//! comes in at `Spawner::offer`, which calls `claim` and, if that fails, `admit`.
//!
//! - The life of a pool, in the order of the specification: this file, `ctl`, `worker_lock`,
//!   `admission`, `growth`, `worker`, `rest`, `termination`.
//! - What can wait for a second reading: `saturation` and `hold_up` (the policies), `removal`, and
//!   `exit` (joining threads).
//! - What decides nothing: `census` and `views`.

#![forbid(unsafe_code)]

mod admission;
mod census;
pub mod ctl;
mod exit;
mod growth;
mod hold_up;
mod removal;
mod rest;
mod saturation;
mod termination;
#[cfg(loom)]
mod views;
mod worker;
pub mod worker_lock;

pub use saturation::Admission;

use crate::journal::step;
use crate::memory::Shared;
use crate::platform::{Line, Mutex, Patience, Platform, Thread};
use crate::queue::{JobQueue, Mailbox, Watch};
use crate::settings::{Fixed, Settings};
use crate::stats::Tally;
use crate::sync::{AtomicU32, AtomicUsize, Unordered};
use crate::task::{Host, Job};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::num::NonZeroUsize;
use crossbeam_utils::CachePadded;
use ctl::Ctl;
use worker_lock::WorkerLock;

/// All that a pool's threads share. A task's way through a busy pool writes only to the queue.
pub struct Core<J: Job> {
    ctl: Ctl,
    /// A copy of the max size, written under the main lock, that workers read between tasks.
    max: AtomicUsize,
    /// A copy of the policy's code, written under the main lock, so that a refusal need not take it.
    policy_code: Unordered,
    /// Set by `shutdown_now`, for threads that are not workers. The state cannot tell them, since the
    /// pool may end either way while they run.
    stopped: AtomicU32,
    queue: JobQueue<J>,
    main: CachePadded<Mutex<Main<J>>>,
    /// Woken when a start has an outcome, and when the state changes.
    changes: Line,
    /// Callers of `wait_idle`.
    quiet: Line,
    /// Fates decided by threads that are not workers, and by workers that have left.
    tally: CachePadded<Tally>,
    patience: CachePadded<Patience>,
    /// Tasks that their waiters have run since the queue was last purged of their entries.
    pub taken_over: CachePadded<Unordered>,
    pub host: Arc<Host>,
    pub fixed: Fixed<J>,
}

/// What the main lock guards. No user code runs under it (G14).
struct Main<J> {
    settings: Settings<J>,
    members: Vec<Member<J>>,
    /// The workers that are asleep, most recently idle last. It has room for every member.
    idle: Vec<Shared<Worker<J>>>,
    /// How many members are [`Phase::Live`]. The count in `ctl` is this plus the reservations.
    live: usize,
    /// Termination waits for these: workers that have left and have yet to finish, and the shutdown
    /// hook.
    holds: usize,
    /// A thread that has nothing left to do. The next to exit joins it, so handles never pile up.
    last_exited: Option<exit::Exited>,
    /// The thread that runs the shutdown hook or the terminated hook.
    hook_thread: Option<NonZeroUsize>,
    /// A submitter has found the pool full, and would have started a worker but for a reservation.
    is_start_wanted: bool,
    /// Every worker is held up, so if a start fails, the submitters must look again.
    is_start_relied_on: bool,
    /// These only count events, and wrap.
    starts_begun: usize,
    starts_settled: usize,
    quiet_moments: usize,
    handed_off: usize,
    largest: usize,
}

struct Member<J> {
    worker: Shared<Worker<J>>,
    phase: Phase,
    /// Set once a worker with no first task has got as far as `rest`.
    has_rested: bool,
    /// How many waits keep it from the queue: for room in this pool, or for a scope or a batch.
    hold_ups: usize,
    thread: Thread,
}

#[derive(PartialEq)]
enum Phase {
    /// The thread `by` is in the thread factory, which may yet fail.
    Starting { by: NonZeroUsize },
    /// Bound to look at the queue again, or to leave by `rest`.
    Live,
    /// Kept until its thread is joined, so that the pool never waits on that thread for itself.
    Left,
}

/// Aligned, so that the counts that it writes for each task share a cache line with no other worker.
#[repr(align(128))]
pub struct Worker<J> {
    number: usize,
    lock: WorkerLock,
    mailbox: Mailbox<Call<J>>,
    thread_id: Unordered,
    tally: Tally,
}

/// What a new worker, or one taken off the idle stack, is to do. It waits for exactly one.
enum Call<J> {
    Run(J),
    Look(Watch),
    /// For a new worker with no first task.
    Rest,
    /// The start was rolled back, though the factory had made a thread.
    Abandon,
}

impl<J: Job> Core<J> {
    pub fn new(
        fixed: Fixed<J>,
        settings: Settings<J>,
        queue: JobQueue<J>,
        host: Arc<Host>,
    ) -> Self {
        let (platform, max) = (host.platform, AtomicUsize::new(settings.max_size));
        let policy_code = Unordered::default();
        policy_code.set(settings.policy.code());
        let main = Main {
            settings,
            members: Vec::new(),
            idle: Vec::new(),
            live: 0,
            holds: 0,
            last_exited: None,
            hook_thread: None,
            is_start_wanted: false,
            is_start_relied_on: false,
            starts_begun: 0,
            starts_settled: 0,
            quiet_moments: 0,
            handed_off: 0,
            largest: 0,
        };
        Self {
            ctl: Ctl::default(),
            max,
            policy_code,
            stopped: AtomicU32::new(0),
            queue,
            main: CachePadded::new(Mutex::new(platform, main)),
            changes: Line::new(platform, fixed.spin),
            quiet: Line::new(platform, fixed.spin),
            tally: CachePadded::default(),
            patience: CachePadded::default(),
            taken_over: CachePadded::default(),
            host,
            fixed,
        }
    }

    #[inline]
    pub fn platform(&self) -> &'static dyn Platform {
        self.host.platform
    }
}

impl<J> Main<J> {
    /// As `journal::step`, for one that changes what the main lock guards.
    #[inline(always)]
    fn step(&self, _action: &'static str) {
        #[cfg(loom)]
        crate::journal::recorder::step(_action, Some(&|| self.view()));
    }

    fn member(&mut self, number: usize) -> Option<&mut Member<J>> {
        self.members.iter_mut().rev().find(|member| member.worker.number == number)
    }

    /// The phase of the worker that runs on `thread`.
    fn phase_of(&self, thread: NonZeroUsize) -> Option<&Phase> {
        let is_on_thread = |member: &&Member<J>| member.worker.thread_id.get() == thread.get();
        self.members.iter().rev().find(is_on_thread).map(|member| &member.phase)
    }

    fn is_in_factory(&self, thread: NonZeroUsize) -> bool {
        self.members.iter().any(|member| member.phase == Phase::Starting { by: thread })
    }

    /// The workers that have not left.
    fn present(&self) -> impl Iterator<Item = &Worker<J>> {
        self.members.iter().filter(|member| member.phase != Phase::Left).map(|it| &*it.worker)
    }

    fn interrupt_workers(&self) {
        for worker in self.present() {
            worker.lock.interrupt();
            step("InterruptWorker");
            worker.mailbox.nudge();
        }
    }

    fn interrupt_idle_workers(&self) {
        for worker in self.present() {
            worker.interrupt_if_idle();
            step("InterruptWorker");
        }
    }
}

impl<J> Worker<J> {
    fn deliver(&self, call: Call<J>) {
        self.mailbox.send(call);
        step("Deliver");
    }

    fn interrupt_if_idle(&self) {
        if self.lock.interrupt_if_idle() {
            self.mailbox.nudge();
        }
    }
}
