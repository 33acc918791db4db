//! The end of a worker's thread, and who joins it.

use super::{Core, Main, Worker};
use crate::platform::Thread;
use crate::task::Job;

/// A worker's number, and its thread.
pub(super) type Exited = (usize, Thread);

impl<J: Job> Core<J> {
    pub(super) fn process_worker_exit(&self, worker: &Worker<J>) {
        let is_joinable = self.main.with(|main| {
            main.holds = main.holds.wrapping_sub(1);
            main.step("ProcessWorkerExit");
            main.member(worker.number).is_some_and(|it| it.thread.is_joinable())
        });
        self.try_terminate();
        if !is_joinable {
            // Nobody will wait for this thread, and it may go on to be something else.
            return self.main.with(|main| main.forget(worker.number));
        }
        // It offers itself only when it has nobody left to join. Otherwise exiting threads would form
        // a chain, end one by one, and pile up on a busy machine.
        self.join_each(|main| {
            main.last_exited = Some(main.take_thread(worker.number));
            None
        });
    }

    /// After termination: joins every thread that no other is joining.
    pub fn join_threads(&self) {
        self.join_each(|main| {
            let number = main.members.iter().find(|it| it.thread.is_joinable())?.worker.number;
            Some(main.take_thread(number))
        });
    }

    /// Joins the thread on offer, or else the one that `otherwise` gives, until there is none.
    fn join_each(&self, otherwise: impl Fn(&mut Main<J>) -> Option<Exited>) {
        let next = |main: &mut Main<J>| main.last_exited.take().or_else(|| otherwise(main));
        let mut exited = self.main.with(next);
        while let Some((number, thread)) = exited {
            self.host.contain(|| thread.join());
            exited = self.main.with(|main| {
                main.forget(number);
                next(main)
            });
        }
    }
}

impl<J> Main<J> {
    pub(super) fn forget(&mut self, number: usize) {
        self.members.retain(|member| member.worker.number != number);
    }

    fn take_thread(&mut self, number: usize) -> Exited {
        (number, self.member(number).map(|it| core::mem::take(&mut it.thread)).unwrap_or_default())
    }
}
