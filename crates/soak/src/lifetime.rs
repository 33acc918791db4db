//! One pool, from building to dropping, and the accounts that must then balance.

use crate::events::{Event, count, note};
use crate::ledger::{self, Fate, Fates};
use crate::plan::Plan;
use crate::submitter::Submitter;
use crate::{memory, operator, setup};
use fastrand::Rng;
use std::sync::mpsc;
use std::thread;
use tidypool::{Pool, RunState};

pub fn live(plan: &Plan) -> Fates {
    // Not the seed itself, whose numbers have made the plan.
    let rng = &mut Rng::with_seed(!plan.seed);
    let (sender, terminated) = mpsc::channel();
    let pool = setup::build(plan, rng, sender);
    let heap_when_built = memory::heap();

    thread::scope(|threads| {
        for _ in 1..plan.submitters {
            let submitter = Submitter::new(&pool, plan, rng.fork());
            threads.spawn(|| submitter.run(false));
        }
        Submitter::new(&pool, plan, rng.fork()).run(true);
    });
    // A shutdown would wake the workers, and so hide a task that was stranded (G5).
    if plan.waits_until_idle {
        pool.wait_idle().expect("this is not a worker");
        check_stats(&pool);
        // A purge makes room to put every task back, and an unbounded queue keeps that until it is used.
        if !plan.purges || plan.queue.capacity().is_some() {
            memory::check_idle_pool(heap_when_built);
        }
        note(Event::FoundIdle);
    }
    if let Some(how) = plan.last_shutdown {
        operator::shut_down(&pool, how, rng);
        pool.wait_terminated().expect("this is not a worker");
        assert_eq!((pool.state(), pool.stats().pool_size), (RunState::Terminated, 0));
        check_stats(&pool);
    }
    if plan.detaches {
        pool.detach();
    } else {
        drop(pool);
        assert_eq!(count(Event::Terminated), 1, "dropping the pool did not wait for it");
    }
    // This ends when the hook is dropped, with the last of the pool.
    assert_eq!(terminated.iter().count(), 1, "calls of the terminated hook (G9)");

    let fates = ledger::audit();
    check_events(plan, &fates);
    ledger::clear();
    fates
}

/// For a pool that is idle or has ended.
fn check_stats(pool: &Pool) {
    use Fate::*;
    let (stats, fates) = (pool.stats(), ledger::audit());
    let ledger = |of: &[Fate]| fates.sum(of) as usize;
    let taken_out = [Cancelled, Discarded, HandedBack, RanByHand, TakenOver, Abandoned];
    let agreements = [
        stats.queued + stats.active == 0,
        stats.accepted == ledger(&Fate::ALL) - ledger(&[Refused]),
        stats.completed == ledger(&[Completed]),
        stats.panicked == ledger(&[Panicked]),
        stats.ran_by_caller == ledger(&[RanByCaller]),
        stats.cancelled + stats.discarded + stats.handed_back == ledger(&taken_out),
        // A task can still be cancelled after the pool has counted it as one of these two.
        stats.discarded >= ledger(&[Discarded]),
        stats.handed_back >= ledger(&[HandedBack, RanByHand]),
        // A scope inside a task offers again what the pool has refused as a deadlock.
        match count(Event::ScopeInsideTask) {
            0 => stats.rejected == ledger(&[Refused]),
            _ => stats.rejected >= ledger(&[Refused]),
        },
    ];
    assert!(agreements.iter().all(|it| *it), "{stats:?}\ndisagrees with {fates:?}\n{agreements:?}");
}

fn check_events(plan: &Plan, fates: &Fates) {
    let discarded = fates.sum(&[Fate::Discarded]);
    assert!(plan.may_discard() || discarded == 0, "{discarded} tasks are lost: no policy discards");
    assert_eq!(count(Event::PanicCollected), count(Event::PanicRaised), "panics collected, raised");
    assert_eq!(count(Event::ShutdownHook), 1, "calls of the shutdown hook");
    if plan.has_task_hooks {
        let ran = fates.sum(&[Fate::Completed, Fate::Panicked]);
        assert_eq!(
            [Event::BeforeTask, Event::AfterTask].map(count),
            [ran; 2],
            "calls of task hooks"
        );
    }
}
