//! Reading the pool's settings and counts. Nothing here drives a decision.

use super::{Core, Phase};
use crate::settings::Settings;
use crate::stats::{Stats, Tally, WorkerStats};
use crate::task::Job;
use alloc::vec::Vec;

impl<J: Job> Core<J> {
    pub fn settings(&self) -> Settings<J> {
        self.main.with(|main| main.settings.clone())
    }

    pub fn worker_stats(&self) -> Vec<WorkerStats> {
        self.main.with(|main| {
            let live = main.members.iter().filter(|member| member.phase == Phase::Live);
            live.map(|member| WorkerStats::new(member.worker.number, &member.worker.tally))
                .collect()
        })
    }

    pub fn stats(&self) -> Stats {
        self.main.with(|main| {
            let total = Tally::default();
            total.absorb(&self.tally);
            total.cancelled.add(self.queue.lost());
            main.present().for_each(|worker| total.absorb(&worker.tally));
            // The tail counts submissions, so that their path has no counter of its own.
            let pending = self.queue.queued_beyond(total.settled().wrapping_sub(main.handed_off));
            let queued = self.queue.len().min(pending);
            Stats::new(&total, main.live, main.largest, pending, queued, self.fixed.capacity)
        })
    }
}
