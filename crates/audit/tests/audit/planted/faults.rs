//! The faults that can be planted in the small pool.

use tidypool_audit::Guarantee::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    ShutdownUndoesStop,
    CancelLeavesTheTask,
    DiscardsWhenFull,
    ChecksStateBeforeLocking,
    ShutdownDropsTheQueue,
    OneWorkerTooMany,
    OnePlaceTooFew,
    LostWakeUp,
    LastWorkerLeavesLate,
    AbortsOnPanic,
    ShutdownInterrupts,
    StopInterruptsOne,
    InterruptStays,
    EndsBeforeTheTasks,
    FailedStartStaysCounted,
    DroppedTaskKeepsItsHandle,
    IdleMeansEmptyQueue,
    NewestFirst,
    DropsUnderTheLock,
    Polls,
    NeverRetires,
}

use Fault::*;

/// Each with the name of its pool, and the guarantee that the audit has to name.
pub const FAULTS: [(Fault, &str, Guarantee); 21] = [
    (ShutdownUndoesStop, "shutdown undoes a stop", G1),
    (CancelLeavesTheTask, "cancel says yes and leaves the task to run", G2),
    (DiscardsWhenFull, "a full queue accepts a task and drops it", G2),
    (ChecksStateBeforeLocking, "a submitter checks the state before it takes the lock", G3),
    (ShutdownDropsTheQueue, "shutdown drops the queued tasks", G3),
    (OneWorkerTooMany, "one worker too many", G4),
    (OnePlaceTooFew, "the queue is full one place early", G4),
    (LostWakeUp, "a worker unlocks between finding no task and sleeping", G5),
    (LastWorkerLeavesLate, "an expired worker unlocks before it gives up its count", G5),
    (AbortsOnPanic, "a task's panic aborts the process", G5),
    (ShutdownInterrupts, "shutdown interrupts running tasks", G6),
    (StopInterruptsOne, "stop interrupts only one running task", G7),
    (InterruptStays, "an interrupt stays set for the worker's next task", G8),
    (EndsBeforeTheTasks, "the first worker to leave ends the pool", G9),
    (FailedStartStaysCounted, "a thread that failed to start stays counted", G10),
    (DroppedTaskKeepsItsHandle, "stop leaves the handles of queued tasks waiting", G11),
    (IdleMeansEmptyQueue, "waiting for idleness ignores running tasks", G12),
    (NewestFirst, "the newest task is taken first", G13),
    (DropsUnderTheLock, "stop drops the queued tasks under the lock", G14),
    (Polls, "idle workers poll every millisecond", G15),
    (NeverRetires, "spare workers never retire", G16),
];
