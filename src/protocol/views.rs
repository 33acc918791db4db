//! The specification's variables, as the journal sees them in the code. Only for loom.

use super::{Core, Main, Phase, Worker};
use crate::journal::recorder::{self, View};
use crate::memory::Shared;
use crate::task::Job;
use alloc::{format, vec};

impl<J: Job> Core<J> {
    pub fn begin_journal(this: &Shared<Self>) {
        recorder::begin(this.main.with(|main| main.view()));
        let core = this.clone();
        recorder::watch(|| {
            move || {
                let ctl = core.ctl.load();
                vec![
                    (("state", None), (ctl.state() as usize).wrapping_add(1)),
                    (("count", None), ctl.count()),
                    (("queued", None), core.queue.len()),
                    (("guarded", None), core.queue.is_guarded().into()),
                ]
            }
        });
    }
}

impl<J> Main<J> {
    pub(super) fn view(&self) -> View {
        let mut view = vec![
            (("core", None), self.settings.core_size),
            (("max", None), self.settings.max_size),
            (("holds", None), self.holds),
        ];
        for number in 1..=self.starts_begun {
            let member = self.members.iter().find(|it| it.worker.number == number);
            let phase = match member.map(|it| &it.phase) {
                None | Some(Phase::Left) => 0,
                Some(Phase::Starting { .. }) => 1,
                Some(Phase::Live) => 2,
            };
            let from_top = self.idle.iter().rev().position(|it| it.number == number);
            view.push((("phase", Some(number)), phase));
            view.push((("idle", Some(number)), from_top.map_or(0, |it| it.wrapping_add(1))));
        }
        view
    }
}

pub(super) fn watch_lock<J: Job>(worker: &Shared<Worker<J>>) {
    recorder::watch(|| {
        let (worker, number) = (worker.clone(), Some(worker.number));
        move || {
            let (busy, interrupted) = (worker.lock.is_busy(), worker.lock.is_interrupted());
            vec![(("busy", number), busy.into()), (("interrupted", number), interrupted.into())]
        }
    });
}

pub(super) fn act_as<J>(worker: &Worker<J>) {
    recorder::act_as(format!("w{}", worker.number));
}
