-------------------------------- MODULE Pool --------------------------------
(* The protocol of src/protocol, step by step. A comment names the function *)
(* that each group of actions mirrors, and the code marks each action with  *)
(* step("Name"). `cargo xtask conform` checks the one against the other.    *)
(*                                                                          *)
(* A section under the main lock is one action, unless it makes several     *)
(* writes that threads without the lock can see; then it holds `lock`       *)
(* across one action for each. A CAS loop is the action of its last try.    *)
(* A task's panic is caught where the task ends, so EndTask stands for both.*)
(*                                                                          *)
(* Here              In the code                                            *)
(* Core, Max         the sizes at the start                                 *)
(* HandsOff          Fixed::hands_off                                       *)
(* Head(idle)        idle.last(): the order is reversed                     *)
(* holds             a count of the same                                    *)
(* owed              the Watch, as WakeInterface sees it                    *)
(* phase "none"      Phase::Left, or no member                              *)
(* stopped           only history; not the field of that name               *)
(* Close             the guard's step in shut_down; not Pool::close         *)
(*                                                                          *)
(* Left to loom: hold_up.rs, is_start_wanted, is_start_relied_on,           *)
(* is_in_factory, taken_over and the joining of threads. Patience and       *)
(* Thrift only choose when to spin.                                         *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Submitters,     \* numbers from 1 to 9
          TasksEach,      \* how many tasks each submits, one after another
          Threads,        \* numbers from 101; more than Max, since leavers linger
          Core, Max, Eager, CoreTimeout,
          Capacity,       \* 0 is hand-off; unbounded is one that the tasks cannot fill
          Policy,         \* "abort", "block" or "discard_oldest"
          Calls,          \* which calls may be made, once each: "shutdown", "shutdown_now",
                          \*   "resize", "set_core_timeout", "prestart", "purge", "drain"
          NewCore, NewMax,\* the arguments of resize
          Timeouts,       \* whether keep-alive can pass
          Cancels,        \* whether a waiting task can be cancelled
          SpawnFailures,  \* how many spawns may fail
          JavaAdmission   \* the fault of accepting on the strength of a reservation

Tasks == {10 * s + n : s \in Submitters, n \in 1..TasksEach}
Closer == 201  Stopper == 202  Resizer == 203  Remover == 204
Procs == Submitters \cup Threads \cup {Closer, Stopper, Resizer, Remover}
None == 0
Look == 1  Rest == 2  \* calls that bring no task

VARIABLES state, count,         \* ctl
          lock,                 \* who holds the main lock across steps
          core, max, phase,     \* under the main lock: sizes, each member's phase,
          idle, holds,          \*   the idle stack, and who holds off termination
          queue, guarded, owed, \* see QueueInterface and WakeInterface
          busy, interrupted,    \* each worker's lock
          mailbox,              \* each worker's call
          pc, job, local,       \* each thread's place, task and other locals
          fate, stopped,        \* what Lifecycle sees
          failures, starts      \* spawns failed; tasks each worker started since resize

ctl == <<state, count>>
main == <<lock, core, max, phase, holds>>
queueing == <<queue, guarded, owed, idle>>
workerLock == <<busy, interrupted>>
history == <<stopped, failures, starts>>
vars == <<ctl, main, queueing, workerLock, mailbox, pc, job, local, fate, history>>

L == INSTANCE Lifecycle
Q == INSTANCE QueueInterface
W == INSTANCE WakeInterface WITH queued <- Len(queue)

RUNNING == L!RUNNING  SHUTDOWN == L!SHUTDOWN  STOP == L!STOP
TIDYING == L!TIDYING  TERMINATED == L!TERMINATED

Least(S) == CHOOSE x \in S : \A y \in S : x <= y
Range(s) == {s[i] : i \in DOMAIN s}
Members == {w \in Threads : phase[w] \in {"starting", "live"}}
Live == Cardinality({w \in Threads : phase[w] = "live"})
HandsOff == Eager \/ Capacity = 0
(* Below this many workers a submission tries a start before the queue. *)
Target == IF Eager THEN max ELSE IF core = 0 THEN 1 ELSE core
MayExpire == CoreTimeout \/ Live > core \/ ("set_core_timeout" \in Calls /\ pc[Resizer] # "ready")
NoLocals == [limit |-> 0, child |-> None, failed |-> FALSE, seen |-> RUNNING, wanted |-> 0,
             kept |-> <<>>, unreached |-> {}, retries |-> FALSE]

Init == /\ L!Init /\ Q!Init /\ idle = <<>> /\ owed = FALSE
        /\ count = 0 /\ lock = None /\ core = Core /\ max = Max /\ holds = {}
        /\ phase = [w \in Threads |-> "none"]
        /\ busy = [w \in Threads |-> FALSE] /\ interrupted = [w \in Threads |-> FALSE]
        /\ mailbox = [w \in Threads |-> None]
        /\ pc = [p \in Procs |-> IF p \in Threads THEN "done" ELSE "ready"]
        /\ job = [p \in Procs |-> None] /\ local = [p \in Procs |-> NoLocals]
        /\ failures = 0 /\ starts = [w \in Threads |-> 0]

At(p, label) == pc[p] = label /\ local[p].unreached = {}
Locks(p, label) == At(p, label) /\ lock = None
Goto(p, label) == pc' = [pc EXCEPT ![p] = label]
Holding(p, t) == job' = [job EXCEPT ![p] = t]
Fate(t, f) == fate' = [fate EXCEPT ![t] = f]
Settle(t, f) == IF fate[t] = "cancelled" THEN UNCHANGED fate ELSE Fate(t, f)
HeadIsCancelled == queue # <<>> /\ fate[Head(queue)] = "cancelled"
Pop == Q!Pop /\ W!Popped
UpdateGuard == Q!SetGuard(~(state = RUNNING /\ Live' >= Target'))

(* mod.rs: interrupt_workers, interrupt_idle_workers. The main lock is kept *)
(* while `workers` are interrupted, one at a time.                          *)
Interrupting(p, workers) ==
    /\ local' = [local EXCEPT ![p].unreached = workers]
    /\ lock' = IF workers = {} THEN None ELSE p
(* Unless the pool is stopping, it reaches only a worker whose lock is free. *)
Interrupt(w, always) == interrupted' = [interrupted EXCEPT ![w] = @ \/ always \/ ~busy[w]]

InterruptWorker(p) ==
    /\ \E w \in local[p].unreached : Interrupt(w, p = Stopper) /\ Interrupting(p, local[p].unreached \ {w})
    /\ UNCHANGED <<ctl, core, max, phase, holds, queueing, busy, mailbox, pc, job, fate, history>>

-----------------------------------------------------------------------------
(* admission.rs: claim, plan. saturation.rs: the policies. task/cell.rs: cancel. *)

Return(s) == Goto(s, "ready") /\ Holding(s, None) /\ local' = [local EXCEPT ![s] = NoLocals]
Refuse(s) == Fate(job[s], "refused") /\ Return(s)
Enqueue(s) == W!Pushed /\ Fate(job[s], "waiting") /\ Return(s)

(* A submission that finds the pool shut down stays "new", so Lifecycle *)
(* allows it nothing but refusal. DiscardOldest comes back here.        *)
Execute(s) ==
    LET todo == {t \in Tasks : t \div 10 = s /\ fate[t] = "new"}
        t == IF job[s] = None THEN Least(todo) ELSE job[s] IN
    /\ (At(s, "ready") /\ todo # {}) \/ At(s, "retry")
    /\ Holding(s, t) /\ local' = [local EXCEPT ![s] = NoLocals]
    /\ IF state = RUNNING THEN Fate(t, "offered") /\ Goto(s, "claim")
                          ELSE UNCHANGED fate /\ Goto(s, "plan")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, history>>

Claim(s) ==
    /\ At(s, "claim") /\ Q!Push(job[s]) /\ Enqueue(s)
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, history>>

ClaimFails(s) ==
    /\ At(s, "claim") /\ (guarded \/ ~Q!HasRoom) /\ Goto(s, "plan")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

(* Under "block" the submitter sleeps until the plan changes. Wake.tla     *)
(* checks that a pop then wakes it. The other reasons to wake it, and the  *)
(* wait of "await_start", are checked under loom alone.                    *)
ApplyPolicy(s) ==
    CASE Policy = "abort" -> Refuse(s)
      [] Policy = "block" -> local' = [local EXCEPT ![s].failed = FALSE] /\ UNCHANGED <<pc, job, fate>>
      [] OTHER -> Goto(s, "discard") /\ UNCHANGED <<job, local, fate>>

(* This and IsPlainlyFull spare a full pool the lock. A submitter may skip them. *)
FindFull(s) ==
    /\ At(s, "plan") /\ ~HandsOff /\ ~guarded /\ ~Q!HasRoom /\ Goto(s, "found_full")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

IsPlainlyFull(s) ==
    /\ At(s, "found_full") /\ state = RUNNING /\ count >= max /\ ApplyPolicy(s)
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, history>>

Plan(s) ==
    LET mayStart(limit) == count < limit /\ ~local[s].failed
        served == IF JavaAdmission THEN count > 0 ELSE Live > 0 IN
    IF state # RUNNING THEN "refuse"
    ELSE IF mayStart(core) THEN "start_core"
    ELSE IF HandsOff /\ queue = <<>> /\ idle # <<>> THEN "hand_off"
    ELSE IF mayStart(Target) THEN "start_target"
    ELSE IF ~served /\ count = 0 THEN "refuse"
    ELSE IF ~served /\ Capacity > 0 THEN "await_start"
    ELSE IF Q!HasRoom THEN "queue"
    ELSE IF mayStart(max) THEN "start_max"
    ELSE "full"
IsPlanning(s) == pc[s] \in {"plan", "found_full"}
Plans(s, steps) == IsPlanning(s) /\ lock = None /\ Plan(s) \in steps

PlanRefuse(s) ==
    /\ Plans(s, {"refuse"}) /\ Refuse(s)
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, history>>

PlanStart(s) ==
    /\ Plans(s, {"start_core", "start_target", "start_max"}) /\ Goto(s, "reserve")
    /\ local' = [local EXCEPT ![s].limit = CASE Plan(s) = "start_core" -> core
                                             [] Plan(s) = "start_target" -> Target
                                             [] OTHER -> max]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, history>>

PlanHandOff(s) ==
    /\ Plans(s, {"hand_off"}) /\ Goto(s, "deliver") /\ Fate(job[s], "waiting")
    /\ local' = [local EXCEPT ![s].child = Head(idle)] /\ idle' = Tail(idle)
    /\ UNCHANGED <<ctl, main, queue, guarded, owed, workerLock, mailbox, job, history>>

PlanQueue(s) ==
    /\ Plans(s, {"queue"}) /\ Q!PushPastGuard(job[s]) /\ Enqueue(s)
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, history>>

PlanFull(s) ==
    /\ Plans(s, {"full"}) /\ ApplyPolicy(s)
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, history>>

(* This and DiscardOldest may empty the queue of a pool that has just been *)
(* shut down, so both go on to try_terminate.                              *)
ClearCancelled(s) ==
    /\ IsPlanning(s) /\ HeadIsCancelled /\ Pop /\ Goto(s, "try_terminate")
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, job, local, fate, history>>

DiscardOldest(s) ==
    /\ At(s, "discard") /\ local' = [local EXCEPT ![s].retries = TRUE]
    /\ IF queue = <<>> THEN Goto(s, "retry") /\ UNCHANGED <<queueing, fate>>
                       ELSE Goto(s, "try_terminate") /\ Pop /\ Settle(Head(queue), "discarded")
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, job, history>>

Cancel(t) ==
    /\ Cancels /\ fate[t] = "waiting" /\ Fate(t, "cancelled")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, pc, job, local, history>>

-----------------------------------------------------------------------------
(* growth.rs: add_worker, add_worker_failed *)

NotAdded(p) == IF p = Resizer THEN "done" ELSE "plan"

Reserve(p) ==
    /\ At(p, "reserve")
    /\ IF state = RUNNING /\ count < local[p].limit
       THEN count' = count + 1 /\ Goto(p, "register")
       ELSE UNCHANGED count /\ Goto(p, NotAdded(p))
    /\ local' = [local EXCEPT ![p].limit = 0]
    /\ UNCHANGED <<state, main, queueing, workerLock, mailbox, job, fate, history>>

Register(p) ==
    LET free == {w \in Threads : phase[w] = "none" /\ At(w, "done")}
        w == Least(free) IN
    /\ Locks(p, "register") /\ state = RUNNING /\ free # {} /\ Goto(p, "spawn")
    /\ phase' = [phase EXCEPT ![w] = "starting"]
    /\ busy' = [busy EXCEPT ![w] = TRUE] /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ local' = [local EXCEPT ![p].child = w]
    /\ UNCHANGED <<ctl, lock, core, max, holds, queueing, mailbox, job, fate, history>>

BackOut(p) ==
    /\ Locks(p, "register") /\ state # RUNNING /\ Goto(p, "add_worker_failed")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

SpawnFails(p) ==
    /\ At(p, "spawn") /\ failures < SpawnFailures /\ Goto(p, "add_worker_failed")
    /\ failures' = failures + 1 /\ local' = [local EXCEPT ![p].failed = TRUE]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, stopped, starts>>

AddWorkerFailed(p) ==
    /\ Locks(p, "add_worker_failed") /\ Goto(p, "try_terminate") /\ count' = count - 1
    /\ phase' = [w \in Threads |-> IF w = local[p].child THEN "none" ELSE phase[w]]
    /\ local' = [local EXCEPT ![p].child = None]
    /\ UNCHANGED <<state, lock, core, max, holds, queueing, workerLock, mailbox, job, fate, history>>

(* The thread does nothing until it is called, so its start and this are one step. *)
Confirm(p) ==
    LET w == local[p].child IN
    /\ Locks(p, "spawn") /\ pc' = [pc EXCEPT ![p] = "deliver", ![w] = "await_call"]
    /\ phase' = [phase EXCEPT ![w] = "live"] /\ UNCHANGED <<core, max, holds>>
    /\ UpdateGuard /\ Interrupting(p, IF Live' = core + 1 THEN Members ELSE {})
    /\ IF job[p] = None THEN UNCHANGED fate ELSE Fate(job[p], "waiting")
    /\ UNCHANGED <<ctl, owed, idle, workerLock, mailbox, job, history>>

Deliver(p) ==
    /\ At(p, "deliver")
    /\ mailbox' = [mailbox EXCEPT ![local[p].child] = IF job[p] = None THEN Rest ELSE job[p]]
    /\ IF p = Resizer
       THEN Goto(p, "staff") /\ local' = [local EXCEPT ![p].child = None] /\ UNCHANGED job
       ELSE Return(p)
    /\ UNCHANGED <<ctl, main, queueing, workerLock, fate, history>>

-----------------------------------------------------------------------------
(* growth.rs: reconfigure, prestart *)

Resize ==
    /\ {"resize", "set_core_timeout"} \cap Calls # {}
    /\ Locks(Resizer, "ready") /\ Goto(Resizer, "update_guard")
    /\ core' = NewCore /\ max' = NewMax /\ lock' = Resizer /\ UNCHANGED <<phase, holds>>
    /\ UNCHANGED <<ctl, queueing, workerLock, mailbox, job, local, fate, history>>

ResizeGuard ==
    /\ At(Resizer, "update_guard") /\ Goto(Resizer, "count_backlog") /\ UNCHANGED main /\ UpdateGuard
    /\ UNCHANGED <<ctl, owed, idle, workerLock, mailbox, job, local, fate, history>>

(* Idle workers are then interrupted, to look at the new settings. *)
CountBacklog ==
    /\ At(Resizer, "count_backlog") /\ Goto(Resizer, "staff")
    /\ local' = [local EXCEPT ![Resizer].wanted = Len(queue), ![Resizer].unreached = Members]
    /\ lock' = IF Members = {} THEN None ELSE Resizer
    /\ UNCHANGED <<ctl, core, max, phase, holds, queueing, workerLock, mailbox, job, fate, history>>

(* A larger pool starts a worker for each task that was already queued. *)
Staff ==
    /\ At(Resizer, "staff") /\ local[Resizer].wanted > 0 /\ Goto(Resizer, "reserve")
    /\ local' = [local EXCEPT ![Resizer].wanted = @ - 1, ![Resizer].limit = Target]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, history>>

Prestart ==
    /\ "prestart" \in Calls /\ Locks(Resizer, "ready") /\ Goto(Resizer, "reserve")
    /\ local' = [local EXCEPT ![Resizer].limit = core]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, history>>

-----------------------------------------------------------------------------
(* worker.rs: run_worker, get_task. worker_lock.rs: lock. rest.rs: answer. *)

AwaitCall(w) ==
    /\ pc[w] \in {"await_call", "sleep", "sleep_timed"} /\ mailbox[w] # None
    /\ CASE mailbox[w] = Look -> Goto(w, "get_task") /\ UNCHANGED job
         [] mailbox[w] = Rest -> Goto(w, "unlock") /\ UNCHANGED job
         [] OTHER -> Goto(w, "lock") /\ Holding(w, mailbox[w])
    /\ mailbox' = [mailbox EXCEPT ![w] = None]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, local, fate, history>>

(* Taking the lock clears a stale interrupt. *)
Lock(w) ==
    /\ At(w, "lock") /\ ~busy[w] /\ Goto(w, "recheck_stop")
    /\ busy' = [busy EXCEPT ![w] = TRUE] /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ UNCHANGED <<ctl, main, queueing, mailbox, job, local, fate, history>>

RecheckStop(w) ==
    /\ At(w, "recheck_stop") /\ Goto(w, "lock")
    /\ interrupted' = [interrupted EXCEPT ![w] = @ \/ state >= STOP]
    /\ UNCHANGED <<ctl, main, queueing, busy, mailbox, job, local, fate, history>>

(* The lock is kept from one task to the next. *)
StartTask(w) ==
    /\ At(w, "lock") /\ busy[w] /\ Goto(w, "end_task") /\ Settle(job[w], "running")
    /\ starts' = [starts EXCEPT ![w] = IF max < Max /\ @ < 2 THEN @ + 1 ELSE @]
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, stopped, failures>>

(* A worker that offers itself before it publishes goes straight to rest. *)
EndTask(w) ==
    /\ At(w, "end_task") /\ Settle(job[w], "ran") /\ Holding(w, None)
    /\ Goto(w, "get_task") \/ Goto(w, "unlock")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, local, history>>

MayTake == state < STOP /\ count <= max

GetTask(w) ==
    /\ At(w, "get_task") /\ Goto(w, IF MayTake THEN "pop" ELSE "unlock")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

(* One that held the watch calls try_terminate before it runs the task. *)
Take(w) ==
    /\ pc[w] \in {"pop", "look"} /\ Pop /\ Holding(w, Head(queue))
    /\ Goto(w, "lock") \/ Goto(w, "try_terminate")
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, local, fate, history>>

FindEmpty(w) ==
    /\ pc[w] \in {"pop", "look"} /\ queue = <<>>
    /\ Goto(w, IF At(w, "pop") THEN "spin" ELSE "get_task")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

Unlock(w) ==
    /\ pc[w] \in {"unlock", "spin", "spinning"} /\ busy' = [busy EXCEPT ![w] = FALSE]
    /\ Goto(w, IF At(w, "unlock") THEN "rest" ELSE "spinning")
    /\ UNCHANGED <<ctl, main, queueing, interrupted, mailbox, job, local, fate, history>>

SpinFinds(w) ==
    /\ At(w, "spinning") /\ queue # <<>> /\ Goto(w, "get_task")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

-----------------------------------------------------------------------------
(* rest.rs: rest, leave, wake_next. exit.rs: process_worker_exit.           *)
(* "rest" and "spinning" are off the idle stack; "woken" and "expired" were *)
(* on it when they fell asleep.                                             *)

HasSlept(w) == pc[w] \in {"woken", "expired"}
Called(w) == HasSlept(w) /\ w \notin Range(idle)
Rests(w) == (pc[w] \in {"rest", "spinning"} \/ HasSlept(w)) /\ lock = None /\ ~Called(w)
MustLeave(w) == \/ state >= STOP \/ Live > max
                \/ queue = <<>> /\ (state = SHUTDOWN \/ (At(w, "expired") /\ MayExpire))

RestCalled(w) ==
    /\ Called(w) /\ lock = None /\ Goto(w, "await_call")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

RestLook(w) ==
    /\ Rests(w) /\ ~MustLeave(w) /\ queue # <<>> /\ Goto(w, "look")
    /\ UNCHANGED <<queue, guarded>> /\ W!Delist(w)
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, job, local, fate, history>>

RestSleep(w) ==
    /\ Rests(w) /\ ~MustLeave(w) /\ queue = <<>>
    /\ Goto(w, IF Timeouts /\ MayExpire THEN "sleep_timed" ELSE "sleep")
    /\ UNCHANGED <<queue, guarded>>
    /\ IF HasSlept(w) THEN UNCHANGED <<idle, owed>> ELSE W!Enlist(w)
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, job, local, fate, history>>

(* One that expires guards the queue in the step that finds it empty. *)
RestLeave(w) ==
    /\ Rests(w) /\ Goto(w, "leave") /\ lock' = w
    /\ MustLeave(w) \/ (Timeouts /\ MayExpire /\ queue = <<>>)
    /\ Q!SetGuard(guarded \/ Live <= max) /\ W!Delist(w)
    /\ UNCHANGED <<ctl, core, max, phase, holds, workerLock, mailbox, job, local, fate, history>>

(* As in Take, one that held the watch calls try_terminate next. *)
Leave(w) ==
    /\ At(w, "leave") /\ lock' = None
    /\ Goto(w, "process_worker_exit") \/ Goto(w, "try_terminate")
    /\ count' = count - 1 /\ phase' = [phase EXCEPT ![w] = "none"] /\ holds' = holds \cup {w}
    /\ UNCHANGED <<core, max>> /\ UpdateGuard /\ starts' = [starts EXCEPT ![w] = 0]
    /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ UNCHANGED <<state, owed, idle, busy, mailbox, job, local, fate, stopped, failures>>

ProcessWorkerExit(w) ==
    /\ Locks(w, "process_worker_exit") /\ Goto(w, "try_terminate") /\ holds' = holds \ {w}
    /\ UNCHANGED <<ctl, lock, core, max, phase, queueing, workerLock, mailbox, job, local, fate, history>>

TakeInterrupt(w) ==
    /\ pc[w] \in {"sleep", "sleep_timed"} /\ interrupted[w] /\ Goto(w, "woken")
    /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ UNCHANGED <<ctl, main, queueing, busy, mailbox, job, local, fate, history>>

TimeOut(w) ==
    /\ At(w, "sleep_timed") /\ Goto(w, "expired")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

WakeNext ==
    /\ lock = None /\ UNCHANGED <<queue, guarded>> /\ W!WakeNext
    /\ mailbox' = [mailbox EXCEPT ![Head(idle)] = Look]
    /\ UNCHANGED <<ctl, main, workerLock, pc, job, local, fate, history>>

-----------------------------------------------------------------------------
(* termination.rs: shut_down, try_terminate *)

AdvanceRunState(p) ==
    LET target == IF p = Closer THEN SHUTDOWN ELSE STOP IN
    /\ (IF p = Closer THEN "shutdown" ELSE "shutdown_now") \in Calls
    /\ Locks(p, "ready") /\ Goto(p, "close") /\ lock' = p
    /\ state' = IF state < target THEN target ELSE state
    /\ stopped' = (stopped \/ state' = STOP)
    /\ holds' = IF state = RUNNING THEN holds \cup {p} ELSE holds
    /\ UNCHANGED <<count, core, max, phase, queueing, workerLock, mailbox, job, local,
                   fate, failures, starts>>

Close(p) ==
    /\ At(p, "close") /\ Goto(p, IF p \in holds THEN "on_shutdown" ELSE "try_terminate")
    /\ Q!SetGuard(TRUE) /\ Interrupting(p, IF p = Stopper THEN Members ELSE {})
    /\ UNCHANGED <<ctl, core, max, phase, holds, owed, idle, workerLock, mailbox, job, fate, history>>

OnShutdown(p) ==
    /\ Locks(p, "on_shutdown") /\ Goto(p, "try_terminate") /\ holds' = holds \ {p}
    /\ UNCHANGED <<ctl, lock, core, max, phase, queueing, workerLock, mailbox, job, local, fate, history>>

AfterTry(p) == CASE p \in Submitters -> IF local[p].retries THEN "retry" ELSE "plan"
                 [] p \in Threads /\ job[p] # None -> "lock"
                 [] p \in Threads /\ p \in holds -> "process_worker_exit"
                 [] p = Stopper \/ (p = Remover /\ local[p].retries) -> "drain"
                 [] OTHER -> "done"
EndTry(p, label) == Goto(p, label) /\ local' = [local EXCEPT ![p].seen = RUNNING]

TryTerminate(p) ==
    /\ At(p, "try_terminate")
    /\ IF state \in {SHUTDOWN, STOP}
       THEN /\ Goto(p, IF count > 0 THEN "signal" ELSE "tidy")
            /\ local' = [local EXCEPT ![p].seen = state]
       ELSE EndTry(p, AfterTry(p))
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, history>>

NotDrained(p) ==
    /\ pc[p] \in {"signal", "tidy"} /\ local[p].seen = SHUTDOWN /\ ~(guarded /\ queue = <<>>)
    /\ EndTry(p, AfterTry(p))
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, fate, history>>

(* The worker reached passes the signal on, by its own try_terminate. *)
SignalOne(p) ==
    /\ Locks(p, "signal") /\ EndTry(p, AfterTry(p))
    /\ IF idle = <<>> THEN UNCHANGED interrupted ELSE Interrupt(Head(idle), FALSE)
    /\ UNCHANGED <<ctl, main, queueing, busy, mailbox, job, fate, history>>

(* Whoever made the CAS fail, or still holds termination off, tries after this. *)
Tidy(p) ==
    /\ Locks(p, "tidy")
    /\ IF holds = {} /\ state = local[p].seen /\ count = 0
       THEN state' = TIDYING /\ EndTry(p, "terminated")
       ELSE UNCHANGED state /\ EndTry(p, AfterTry(p))
    /\ UNCHANGED <<count, main, queueing, workerLock, mailbox, job, fate, history>>

Terminated(p) ==
    /\ Locks(p, "terminated") /\ Goto(p, AfterTry(p)) /\ state' = TERMINATED
    /\ UNCHANGED <<count, main, queueing, workerLock, mailbox, job, local, fate, history>>

-----------------------------------------------------------------------------
(* removal.rs: hand_back, remove_where *)

HandBack(p) ==
    /\ At(p, "drain") \/ (p = Remover /\ "drain" \in Calls /\ At(p, "ready"))
    /\ Pop /\ Settle(Head(queue), IF p = Stopper THEN "returned" ELSE "withdrawn")
    /\ Goto(p, "try_terminate") /\ local' = [local EXCEPT ![p].retries = (p = Remover)]
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, job, history>>

PurgeTooLate ==
    /\ "purge" \in Calls /\ Locks(Remover, "ready") /\ state >= STOP /\ Goto(Remover, "try_terminate")
    /\ UNCHANGED <<ctl, main, queueing, workerLock, mailbox, job, local, fate, history>>

Purge ==
    /\ "purge" \in Calls /\ Locks(Remover, "ready") /\ state < STOP /\ Goto(Remover, "take_all")
    /\ lock' = Remover /\ Q!SetGuard(TRUE)
    /\ UNCHANGED <<ctl, core, max, phase, holds, owed, idle, workerLock, mailbox, job, local, fate, history>>

TakeAll ==
    /\ At(Remover, "take_all") /\ Goto(Remover, "put_back") /\ Q!TakeAll
    /\ local' = [local EXCEPT ![Remover].kept = SelectSeq(queue, LAMBDA t : fate[t] # "cancelled")]
    /\ UNCHANGED <<ctl, main, owed, idle, workerLock, mailbox, job, fate, history>>

PutBack ==
    LET kept == local[Remover].kept IN
    /\ At(Remover, "put_back") /\ kept # <<>> /\ Q!PushPastGuard(Head(kept)) /\ W!Pushed
    /\ local' = [local EXCEPT ![Remover].kept = Tail(kept)]
    /\ UNCHANGED <<ctl, main, workerLock, mailbox, pc, job, fate, history>>

Reopen ==
    /\ At(Remover, "put_back") /\ local[Remover].kept = <<>> /\ Goto(Remover, "try_terminate")
    /\ lock' = None /\ UNCHANGED <<core, max, phase, holds>> /\ UpdateGuard
    /\ UNCHANGED <<ctl, owed, idle, workerLock, mailbox, job, local, fate, history>>

-----------------------------------------------------------------------------
(* Steps that a thread takes once it has begun a call. *)
Ending(p) == TryTerminate(p) \/ NotDrained(p) \/ SignalOne(p) \/ Tidy(p) \/ Terminated(p)
Starting(p) == \/ Reserve(p) \/ Register(p) \/ BackOut(p) \/ SpawnFails(p) \/ AddWorkerFailed(p)
               \/ Confirm(p) \/ Deliver(p)
Submitting(s) == \/ Claim(s) \/ ClaimFails(s) \/ FindFull(s) \/ IsPlainlyFull(s)
                 \/ PlanRefuse(s) \/ PlanStart(s) \/ PlanHandOff(s) \/ PlanQueue(s) \/ PlanFull(s)
                 \/ ClearCancelled(s) \/ DiscardOldest(s)
Working(w) == \/ AwaitCall(w) \/ Lock(w) \/ RecheckStop(w) \/ StartTask(w) \/ EndTask(w)
              \/ GetTask(w) \/ Take(w) \/ FindEmpty(w) \/ Unlock(w) \/ SpinFinds(w)
              \/ RestCalled(w) \/ RestLook(w) \/ RestSleep(w) \/ RestLeave(w) \/ Leave(w)
              \/ ProcessWorkerExit(w) \/ TakeInterrupt(w) \/ TimeOut(w)

Progress == \/ \E p \in Procs : Ending(p) \/ InterruptWorker(p)
            \/ \E p \in Submitters \cup {Resizer} : Starting(p)
            \/ \E s \in Submitters : Submitting(s)
            \/ \E w \in Threads : Working(w)
            \/ \E p \in {Closer, Stopper} : Close(p) \/ OnShutdown(p)
            \/ HandBack(Stopper) \/ ResizeGuard \/ CountBacklog \/ Staff \/ TakeAll \/ PutBack \/ Reopen

Next == \/ Progress \/ WakeNext \/ Resize \/ Prestart \/ HandBack(Remover) \/ Purge \/ PurgeTooLate
        \/ \E s \in Submitters : Execute(s)
        \/ \E p \in {Closer, Stopper} : AdvanceRunState(p)
        \/ \E t \in Tasks : Cancel(t)

(* Fairness: as long as some thread inside the pool can step, or a wake-up *)
(* is due, one of these happens. That is weaker than fairness to each      *)
(* thread, so it also rules out livelock. Tasks end and keep-alive passes. *)
(* Nobody has to submit, cancel, resize or shut down.                      *)
Spec == /\ Init /\ [][Next]_vars
        /\ WF_vars(\/ Progress \/ (queue # <<>> /\ WakeNext)
                   \/ \E s \in Submitters : At(s, "retry") /\ Execute(s))

-----------------------------------------------------------------------------
(* G1, G2, G3, G5, G9, G10, G11 *)
RefinesLifecycle == L!Spec

Running == {w \in Threads : At(w, "end_task") /\ fate[job[w]] = "running"}
Reserving == {p \in Procs : pc[p] \in {"register", "spawn", "add_worker_failed"}}

CountIsExact == count = Live + Cardinality(Reserving)
(* G4 *)
LimitsHold == /\ count <= IF "resize" \in Calls /\ NewMax > Max THEN NewMax ELSE Max
              /\ Len(queue) <= Capacity
              /\ Cardinality({w \in Threads : starts[w] = 2}) <= max
(* G5 *)
NothingStranded == (queue # <<>> /\ ~stopped) => count > 0
OpenOnlyWhenServed == ~guarded => Live > 0
(* G6, G8 *)
GentleMeansGentle == \A w \in Running : interrupted[w] => stopped
(* G7 *)
StopReachesEveryone == (stopped /\ lock # Stopper) => \A w \in Running : interrupted[w]
(* G9 *)
EndsWithNoWorker == state >= TIDYING => count = 0 /\ holds = {}
(* G12: the test that wait_idle makes. With no worker, what is queued is handed back. *)
QuietMeansIdle == (Live = Len(idle) /\ (Live = 0 \/ queue = <<>>) /\ lock = None)
    => \A t \in Tasks : fate[t] \in {"waiting", "running"} => stopped /\ t \in Range(queue)
(* G13 *)
InOrder == (Max = 1 /\ "resize" \notin Calls /\ ~stopped) =>
              \A w \in Running : \A t \in Tasks :
                  (t \div 10 = job[w] \div 10 /\ t < job[w]) => fate[t] # "waiting"
(* G16 *)
Shrinks == <>[](Live <= max /\ (Timeouts => ~MayExpire \/ Live = 0))
KeepsCore == [][(Live' < Live /\ state = RUNNING) => MayExpire]_vars
=============================================================================
