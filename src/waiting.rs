//! What `scope` and `invoke` do so that a wait for their own tasks ends.

use crate::Spawner;
use crate::platform::Deadline;
use crate::task::Remote;

impl Spawner {
    /// For a task that no worker may ever reach, because this thread is one or the pool is stopped.
    /// Unless it has started, runs it here or cancels it.
    pub(crate) fn take_over<T>(&self, task: &Remote<T>) {
        let core = &*self.core;
        if core.was_stopped() {
            core.host.contain(|| _ = task.cancel());
        } else {
            task.run_here(&core.host, &|| core.was_stopped(), || self.purge_now_and_then());
        }
    }

    /// A task that is taken over leaves its entry behind. A bounded queue clears those when it is
    /// full; an unbounded one whose workers are all busy would grow without end.
    fn purge_now_and_then(&self) {
        const PERIOD: usize = 64;
        let core = &*self.core;
        core.taken_over.add(1);
        let count = core.taken_over.get();
        // A purge goes through the whole queue, so it waits until that is paid for.
        if core.fixed.capacity.is_none()
            && count.is_multiple_of(PERIOD)
            && count >= core.backlog() / 2
        {
            core.purge();
        }
    }

    /// As [`Deadline::wait`], and `shutdown_now` wakes the thread too. Its `Drain` may be kept for
    /// ever, with the waiter's tasks still in the queue.
    pub(crate) fn wait_or_stop<R>(
        &self,
        deadline: Deadline,
        mut poll: impl FnMut() -> Option<R>,
    ) -> Option<R> {
        let core = &*self.core;
        poll().or_else(|| {
            let wait = || deadline.wait(core.platform(), core.fixed.spin, poll);
            let listen = || core.host.listen(&|| core.was_stopped(), &mut || (), wait);
            if deadline.is_never() { core.while_waiting_for_tasks(listen) } else { listen() }
        })
    }
}
