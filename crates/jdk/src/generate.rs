//! Making a script from a seed. Nothing here predicts what a step will do.

use crate::script::{Body, Policy, Queue, Step};
use fastrand::Rng;

struct Generator {
    rng: Rng,
    queue: Queue,
    tasks: usize,
    /// Tasks whose gates are shut, oldest first.
    gated: Vec<usize>,
    submitted: Vec<usize>,
}

/// A script ends with a shutdown and every gate open, so its pool must terminate.
pub fn script(seed: u64) -> Vec<Step> {
    let mut rng = Rng::with_seed(seed);
    let queue = match rng.u32(0..4) {
        0 => Queue::Unbounded,
        1 => Queue::Handoff,
        _ => Queue::Bounded(rng.u32(1..=4) as usize),
    };
    let mut it = Generator { rng, queue, tasks: 0, gated: Vec::new(), submitted: Vec::new() };
    let mut steps = it.builds();
    for _ in 0..it.rng.u32(10..50) {
        steps.extend(it.step());
    }
    steps.push(it.shutdown());
    for _ in 0..it.rng.u32(0..12) {
        let is_another_shutdown = it.below(10) == 0;
        steps.extend(if is_another_shutdown { Some(it.shutdown()) } else { it.step() });
    }
    steps.extend(it.gated.into_iter().map(Step::Open));
    steps
}

impl Generator {
    /// Drawn as a `u32`, so that a seed means the same on every machine.
    fn below(&mut self, limit: usize) -> usize {
        self.rng.u32(..limit as u32) as usize
    }

    /// Any number of settings that tidypool refuses, and then some that it takes.
    fn builds(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        loop {
            let ((core, max), queue, policy) = (self.sizes(), self.queue, self.policy());
            steps.push(Step::Build { core, max, queue, policy });
            match queue {
                Queue::Unbounded if max > core.max(1) => {}
                Queue::Handoff if policy == Policy::DiscardOldest => {}
                _ => return steps,
            }
        }
    }

    fn sizes(&mut self) -> (usize, usize) {
        let core = self.below(4);
        let grows = self.queue != Queue::Unbounded || self.below(4) == 0;
        (core, core.max(1) + if grows { self.below(3) } else { 0 })
    }

    fn policy(&mut self) -> Policy {
        [Policy::Abort, Policy::CallerRuns, Policy::Discard, Policy::DiscardOldest][self.below(4)]
    }

    fn shutdown(&mut self) -> Step {
        if self.below(3) == 0 { Step::ShutdownNow } else { Step::Shutdown }
    }

    /// `None` if there is no task for the step that was drawn.
    fn step(&mut self) -> Option<Step> {
        Some(match self.below(100) {
            0..16 => Step::Execute(self.body()),
            16..44 => {
                self.submitted.push(self.tasks);
                Step::Submit(self.body())
            }
            44..62 => {
                let oldest = self.near_start(self.gated.len())?;
                Step::Open(self.gated.remove(oldest))
            }
            62..69 => Step::Cancel(self.recent_handle()?),
            69..74 => Step::Interrupt(self.recent_handle()?),
            74..77 => Step::Remove(self.recent_handle()?),
            77..84 => {
                let (core, max) = self.sizes();
                Step::Resize { core, max }
            }
            84..86 => Step::Policy(self.policy()),
            86..88 => Step::CoreTimeout(self.below(3) > 0),
            88..93 => Step::Expire,
            93..95 => Step::Prestart,
            95 => Step::PrestartAll,
            96..99 => Step::Purge,
            _ => Step::Drain,
        })
    }

    fn body(&mut self) -> Body {
        let (fails, is_open) = (self.below(4) == 0, self.below(6) == 0);
        let number = self.tasks;
        self.tasks += 1;
        if !is_open {
            self.gated.push(number);
        }
        Body { number, fails, is_open }
    }

    fn recent_handle(&mut self) -> Option<usize> {
        let age = self.near_start(self.submitted.len())?;
        self.submitted.iter().rev().nth(age).copied()
    }

    /// An index that is mostly small: old tasks tend to be running, and new ones queued.
    fn near_start(&mut self, len: usize) -> Option<usize> {
        let reach = if self.below(3) == 0 { len } else { len.min(2) };
        (len > 0).then(|| self.below(reach))
    }
}
