//! Starting workers, and changing the settings that say how many.

use super::worker::run_worker;
use super::{Call, Core, Main, Member, Phase, Worker};
use crate::error::{BuildError, Reason, Refusal};
use crate::journal::step;
use crate::memory::{OutOfMemory, Shared, extend_reserved, try_box};
use crate::platform::{Thread, WorkerStart};
use crate::settings::{Growth, Settings};
use crate::sync::Relaxed;
use crate::task::Job;

impl<J: Job> Core<J> {
    /// Below this many workers, a submission tries a start before the queue.
    pub(super) fn target(&self, main: &Main<J>) -> usize {
        match self.fixed.growth {
            Growth::QueueFirst => main.settings.core_size.max(1),
            Growth::Eager => main.settings.max_size,
        }
    }

    /// Called whenever the state, the live workers or the sizes change.
    pub(super) fn update_guard(&self, main: &Main<J>) {
        self.queue.set_guard(!self.ctl.load().is_running() || main.live < self.target(main));
    }

    /// Starts a worker, which waits for the caller's call. `None` if the pool already has `limit`
    /// workers or is not running.
    pub(super) fn add_worker(
        this: &Shared<Self>,
        limit: usize,
        for_task: bool,
    ) -> Result<Option<Shared<Worker<J>>>, Refusal> {
        let is_reserved = this.ctl.reserve(limit);
        step("Reserve");
        if !is_reserved {
            return Ok(None);
        }
        let worker = match this.main.with(|main| this.register(main)) {
            Ok(Some(worker)) => worker,
            backed_out => {
                this.add_worker_failed(None);
                return Ok(backed_out?);
            }
        };
        match Self::spawn(this, &worker) {
            Ok(thread) => this.main.with(|main| this.confirm(main, &worker, thread, for_task)),
            Err(refusal) => {
                step("SpawnFails");
                worker.mailbox.send(Call::Abandon);
                this.add_worker_failed(Some(worker.number));
                this.announce("worker failed to start", &None);
                return Err(refusal);
            }
        }
        Ok(Some(worker))
    }

    fn register(&self, main: &mut Main<J>) -> Result<Option<Shared<Worker<J>>>, OutOfMemory> {
        if !self.ctl.load().is_running() {
            step("BackOut");
            return Ok(None);
        }
        main.members.try_reserve(1).map_err(|_| OutOfMemory)?;
        let unlisted = main.members.capacity().saturating_sub(main.idle.len());
        main.idle.try_reserve(unlisted).map_err(|_| OutOfMemory)?;
        main.starts_begun = main.starts_begun.wrapping_add(1);
        let worker = Shared::try_new(Worker {
            number: main.starts_begun,
            lock: Default::default(),
            mailbox: Default::default(),
            thread_id: Default::default(),
            tally: Default::default(),
        })?;
        let phase = Phase::Starting { by: self.platform().thread_id() };
        let thread = Thread::detached();
        let member =
            Member { worker: worker.clone(), phase, has_rested: false, hold_ups: 0, thread };
        extend_reserved(&mut main.members, [member]);
        #[cfg(loom)]
        super::views::watch_lock(&worker);
        main.step("Register");
        Ok(Some(worker))
    }

    fn spawn(this: &Shared<Self>, worker: &Shared<Worker<J>>) -> Result<Thread, Refusal> {
        let (core, own) = (this.clone(), worker.clone());
        let start = WorkerStart {
            main: try_box(move || run_worker(&core, &own)).map_err(|_| OutOfMemory)?,
            prefix: this.fixed.thread_name.clone(),
            number: worker.number,
            stack_size: this.fixed.stack_size,
        };
        let mut outcome = Err(Reason::SpawnFailed.into());
        this.host.contain(|| {
            outcome = match &this.fixed.hooks.thread_factory {
                Some(factory) => factory(start),
                None => this.platform().spawn(start),
            }
            .map_err(Refusal::spawn_failed);
        });
        outcome
    }

    fn confirm(&self, main: &mut Main<J>, worker: &Worker<J>, thread: Thread, for_task: bool) {
        if let Some(member) = main.member(worker.number) {
            (member.phase, member.thread) = (Phase::Live, thread);
        }
        main.live = main.live.wrapping_add(1);
        main.largest = main.largest.max(main.live);
        main.handed_off = main.handed_off.wrapping_add(for_task.into());
        self.update_guard(main);
        main.step("Confirm");
        // Workers that fell asleep at core size set no timer, and may now be the spare ones (G16).
        if main.live == main.settings.core_size.wrapping_add(1) {
            main.interrupt_idle_workers();
        }
        self.settle_start(main);
    }

    fn add_worker_failed(&self, number: Option<usize>) {
        self.main.with(|main| {
            number.into_iter().for_each(|number| main.forget(number));
            self.ctl.release();
            main.step("AddWorkerFailed");
            self.settle_start(main);
            // Not always, or a blocked submitter would wake itself to fail again (G15).
            if core::mem::take(&mut main.is_start_wanted) || self.ctl.load().count() == 0 {
                self.queue.room.wake_first();
            }
            if core::mem::take(&mut main.is_start_relied_on) {
                self.queue.room.wake_all();
            }
        });
        self.try_terminate();
    }

    fn settle_start(&self, main: &mut Main<J>) {
        main.starts_settled = main.starts_settled.wrapping_add(1);
        self.changes.wake_all();
    }

    /// Starts a core worker with no task. It is ready for a hand-off by the time this returns.
    pub fn prestart(this: &Shared<Self>) -> Result<bool, Refusal> {
        let me = this.platform().thread_id();
        let limit =
            this.main.with(|main| if main.is_in_factory(me) { 0 } else { main.settings.core_size });
        step("Prestart");
        let Some(worker) = Self::add_worker(this, limit, false)? else { return Ok(false) };
        worker.deliver(Call::Rest);
        let is_ready =
            |main: &mut Main<J>| main.member(worker.number).is_none_or(|it| it.has_rested);
        // The worker's start hook may submit.
        this.while_waiting_for_tasks(|| this.await_change(is_ready));
        Ok(true)
    }

    /// Applies `change` if the result is valid, and otherwise changes nothing.
    pub fn reconfigure(
        this: &Shared<Self>,
        change: impl FnOnce(&mut Settings<J>),
    ) -> Result<(), BuildError> {
        // The old settings are dropped outside the lock, since a policy is user code.
        let (_old, target, backlog) = this.main.with(|main| {
            let mut settings = main.settings.clone();
            change(&mut settings);
            settings.validate(&this.fixed)?;
            this.max.store(settings.max_size, Relaxed);
            this.policy_code.set(settings.policy.code());
            let old = core::mem::replace(&mut main.settings, settings);
            main.step("Resize");
            this.update_guard(main);
            step("ResizeGuard");
            let backlog = this.queue.len();
            step("CountBacklog");
            main.interrupt_idle_workers();
            this.queue.room.wake_first();
            Ok((old, this.target(main), backlog))
        })?;
        this.announce("settings changed", &None);
        // If a start fails, the workers that accepted the backlog are still there to run it.
        for _ in 0..backlog {
            step("Staff");
            let Ok(Some(worker)) = Self::add_worker(this, target, false) else { break };
            worker.deliver(Call::Rest);
        }
        Ok(())
    }
}
