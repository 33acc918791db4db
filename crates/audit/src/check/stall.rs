//! Which guarantee is at fault when nothing moves: `EveryTaskSettles` and `EndsAtAll` of the contract.

use super::{History, Violation, violation};
use crate::Guarantee::{self, *};
use crate::history::{Answer, Call, NEVER, Span};

/// Causes before their effects: a deadlock strands tasks, whose handles wait, as does termination.
const SUSPECTS: [Guarantee; 4] = [G14, G5, G2, G11];

impl Call {
    /// The guarantee that fails if this call never returns.
    pub(super) fn at_stake(self) -> Option<Guarantee> {
        use Call::*;
        match self {
            Await(guarantee, _) => Some(guarantee),
            State => Some(G1),
            AwaitDrop(_) => Some(G2),
            Resize(_) => Some(G4),
            Execute(_) | Submit(_) | WaitIdle => Some(G5),
            Look(_) => Some(G7),
            Shutdown | Stop | DropPool | AwaitTermination => Some(G10),
            Join(_) | Cancel(_) | Interrupt(_) => Some(G11),
            Reenter => Some(G14),
            Run(_) | Destroy(_) | Hook | FailedSpawn => None,
        }
    }
}

impl History {
    /// What a history that can go no further is waiting for. `None` if no call is under way.
    pub fn stall(&self) -> Option<Violation> {
        let open = self.spans.iter().filter(|it| it.end == NEVER);
        let suspects = open.clone().filter_map(|it| Some((it.call.at_stake()?, it.call)));
        let rank = |guarantee| SUSPECTS.iter().take_while(|&&it| it != guarantee).count();
        let (guarantee, call) = suspects.min_by_key(|&(guarantee, _)| rank(guarantee))?;

        let is_trouble = |it: &&Span| it.call == Call::FailedSpawn || it.answer == Answer::Panicked;
        let trouble = self.spans.iter().filter(is_trouble).take(4);
        let mut proof: Vec<_> = open.chain(trouble).copied().chain(self.closings()).collect();
        let mut waiting = self.accepted().filter(|&(task, _)| {
            let left = self.begin(Call::Run(task)).min(self.begin(Call::Destroy(task)));
            left.min(self.excused(task)) == NEVER
        });
        let is_idle = self.each(Call::Run).all(|(_, run)| run.end != NEVER);
        match waiting.next() {
            Some((task, _)) if is_idle && guarantee != G14 => {
                let guarantee = if self.may_be_closed() == NEVER { G5 } else { G3 };
                let what = "was accepted and never started, though no other was running";
                Some(self.convict(guarantee, task, what, &proof))
            }
            waiting => {
                let task = call.task().or(waiting.map(|(task, _)| task));
                proof.extend(task.into_iter().flat_map(|task| self.life(task)));
                Some(violation(guarantee, format!("{call} never ended"), &proof))
            }
        }
    }
}
