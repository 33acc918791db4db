//! What each finding in a public pool comes to, from reading that pool's source and documentation.

use tidypool_audit::Finding;
use tidypool_audit::Guarantee::{self, *};

pub struct Note {
    pub pool: &'static str,
    pub sign: Sign,
    pub breaks_its_documentation: bool,
    /// What happens, and what the pool's documentation says of it.
    pub text: &'static str,
    /// In `examples/`. It uses that pool alone, and succeeds only if it sees the fault.
    pub program: &'static str,
}

/// How a fault shows in a report: against one of these guarantees, in one of these scenarios.
pub struct Sign(pub &'static [Guarantee], pub &'static [&'static str]);

impl Sign {
    pub fn fits(&self, finding: &Finding) -> bool {
        self.0.contains(&finding.guarantee) && self.1.contains(&finding.scenario.as_str())
    }
}

const THREADPOOL: &str = "threadpool 1.8.1";
const RUSTY: &str = "rusty_pool 1.0.0";
const QUBIT: &str = "qubit-thread-pool 0.12.1";
const JTP: &str = "jtp 0.1.3";

const fn trickle(pool: &'static str, program: &'static str) -> Note {
    let text = "Idle workers are woken in turn, so a trickle keeps them all alive. Keep-alive is \
                promised only for a worker that gets no task.";
    Note { pool, sign: Sign(&[G16], &["trickle"]), breaks_its_documentation: false, text, program }
}

pub const NOTES: &[Note] = &[
    Note {
        pool: THREADPOOL,
        sign: Sign(&[G4], &["shrink-and-grow"]),
        breaks_its_documentation: true,
        text: "Shrinking leaves idle workers alive, as documented, and growing again starts new ones \
               beside them. `max_count` is \"the maximum number of threads the pool will execute \
               concurrently\".",
        program: "threadpool_regrow",
    },
    Note {
        pool: RUSTY,
        sign: Sign(&[G12], &["wait-idle-race"]),
        breaks_its_documentation: true,
        text: "A worker that has taken a task counts as idle a moment longer, and `join` can return \
               then. It is to block until the pool \"completes all of its work\".",
        program: "rusty_join",
    },
    Note {
        pool: QUBIT,
        sign: Sign(&[G1], &["shutdown-race", "stop-race"]),
        breaks_its_documentation: true,
        text: "For a moment inside `shutdown` or `stop`, tasks are refused and the lifecycle is still \
               `Running`. `is_running` \"returns whether the service accepts new tasks\". No task is \
               lost.",
        program: "qubit_lifecycle",
    },
    Note {
        pool: QUBIT,
        sign: Sign(&[G4], &["shrink"]),
        breaks_its_documentation: true,
        text: "Workers above a lowered maximum stay until the queue is empty. They are to \"retire \
               after finishing current work\", which is read here as the task in hand.",
        program: "qubit_shrink",
    },
    Note {
        pool: QUBIT,
        sign: Sign(&[G16], &["trickle"]),
        breaks_its_documentation: true,
        text: "Whenever the pool falls idle, every idle worker is woken and starts its keep-alive \
               anew, even one that got no task. Keep-alive is the \"duration an excess worker may \
               stay idle\".",
        program: "qubit_trickle",
    },
    Note {
        pool: JTP,
        sign: Sign(&[G5], &["panics", "order-across-panics"]),
        breaks_its_documentation: true,
        text: "A task's panic ends its core worker, which is not replaced, so later tasks are \
               accepted and never run. A core worker is never to be terminated until the pool is \
               closed, though `wait` does allow that a thread may panic.",
        program: "jtp_panic",
    },
    Note {
        pool: JTP,
        sign: Sign(&[G9], &["end-after-panics"]),
        breaks_its_documentation: true,
        text: "`wait` returns an error at the first worker that panicked, and the other core workers \
               can then never be waited for. It \"waits for all worker threads to finish\".",
        program: "jtp_wait",
    },
    Note {
        pool: RUSTY,
        sign: Sign(&[G5], &["last-worker-expires"]),
        breaks_its_documentation: false,
        text: "With core size 0, a task that arrives as the last worker expires stays queued until \
               another is submitted. A thread is promised only if none is idle, and the one that is \
               leaving still counts as idle. A user would still expect the task to run.",
        program: "rusty_expiry",
    },
    trickle(RUSTY, "rusty_trickle"),
    Note {
        pool: QUBIT,
        sign: Sign(&[G2], &["cancel"]),
        breaks_its_documentation: false,
        text: "A task cancelled through its handle keeps its captures until a worker reaches it. A \
               prompt drop is promised only for the separate `PoolJobTicket`, which was not audited.",
        program: "qubit_cancel",
    },
    Note {
        pool: JTP,
        sign: Sign(&[G4, G10], &["failed-start", "end-after-failed-start"]),
        breaks_its_documentation: false,
        text: "A thread that fails to start poisons a lock, and `execute` and `wait` panic from then \
               on. Nothing is said about failed starts.",
        program: "jtp_spawn",
    },
    trickle(JTP, "jtp_trickle"),
    Note {
        pool: "rayon-core 1.13.0",
        sign: Sign(&[G13], &["order-from-a-task"]),
        breaks_its_documentation: false,
        text: "Tasks that a task spawns run newest first. That is by design: \"There is no guaranteed \
               order of execution for spawns\", and `spawn_fifo` exists.",
        program: "rayon_order",
    },
    trickle("tokio 1.55.1", "tokio_trickle"),
];
