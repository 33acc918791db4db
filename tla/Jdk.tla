-------------------------------- MODULE Jdk --------------------------------
(* The algorithm of Java's ThreadPoolExecutor in OpenJDK 17, faults and all, *)
(* against the contract that Pool.tla keeps. A comment names the method that *)
(* each group of actions mirrors.                                            *)
(*                                                                           *)
(* Reading ctl, using the queue and the CAS that follows are separate steps. *)
(* A CAS loop that reads nothing else is the action of its last try, and a   *)
(* loop that interrupts the workers is one action.                           *)
(*                                                                           *)
(* Left out: hand-off queues, policies other than abort, futures, setters,   *)
(* and a Thread.start that throws.                                           *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Submitters,     \* numbers from 1 to 9
          TasksEach,      \* how many tasks each submits, one after another
          Threads,        \* numbers from 101; see EnoughThreads
          Core, Max, CoreTimeout,
          Capacity,       \* 1 or more; unbounded is one that the tasks cannot fill
          Prestarted,     \* the threads that are workers from the outset
          Calls,          \* which of "shutdown" and "shutdownNow" may be called, once each
          Timeouts,       \* whether keep-alive can pass
          Throwers,       \* the tasks that throw
          SpawnFailures   \* how many times the thread factory may return null

Tasks == {10 * s + n : s \in Submitters, n \in 1..TasksEach}
Closer == 201  Stopper == 202
Procs == Submitters \cup Threads \cup {Closer, Stopper}
None == 0

VARIABLES state, count,            \* ctl
          lock, workers,           \* who holds the main lock across steps, and the set that it guards
          queue,
          hold, interrupted,       \* each worker's lock ("new", "free" or "busy") and interrupt
          pc,                      \* each thread's place, then the places that it will return to
          job, seen, timedOut,     \* locals: a task, a reading of ctl, and getTask's flag
          fate, stopped, failures  \* what Lifecycle sees; spawns failed

ctl == <<state, count>>
main == <<lock, workers>>
signals == <<hold, interrupted>>
locals == <<job, seen, timedOut>>
history == <<fate, stopped, failures>>
vars == <<ctl, main, queue, signals, pc, locals, history>>

L == INSTANCE Lifecycle

RUNNING == L!RUNNING  SHUTDOWN == L!SHUTDOWN  STOP == L!STOP
TIDYING == L!TIDYING  TERMINATED == L!TERMINATED

Least(S) == CHOOSE x \in S : \A y \in S : x <= y
Range(s) == {s[i] : i \in DOMAIN s}
Ctl == [state |-> state, count |-> count]
Forgotten == [state |-> RUNNING, count |-> 0]

Init == /\ L!Init /\ failures = 0 /\ queue = <<>>
        /\ count = Cardinality(Prestarted) /\ workers = Prestarted /\ lock = None
        /\ hold = [w \in Threads |-> "new"] /\ interrupted = [w \in Threads |-> FALSE]
        /\ pc = [p \in Procs |-> IF p \in Prestarted THEN <<"run_worker">>
                                 ELSE IF p \in Threads THEN <<"done">> ELSE <<"ready">>]
        /\ job = [p \in Procs |-> None] /\ seen = [p \in Procs |-> Forgotten]
        /\ timedOut = [w \in Threads |-> FALSE]

At(p, label) == pc[p][1] = label
(* The main lock is re-entrant. *)
Locks(p, label) == At(p, label) /\ lock \in {None, p}
(* Go through these places in turn, and then return. *)
Do(p, labels) == pc' = [pc EXCEPT ![p] = labels \o Tail(@)]
Goto(p, label) == Do(p, <<label>>)
Return(p) == Do(p, <<>>)
Holding(p, t) == job' = [job EXCEPT ![p] = t]
Remember(p) == seen' = [seen EXCEPT ![p] = Ctl]
Forget(p) == seen' = [seen EXCEPT ![p] = Forgotten]
Fate(t, f) == fate' = [fate EXCEPT ![t] = f]
(* A queued task can still be refused. It is accepted once its submitter *)
(* has decided to leave it there, or once another thread has taken it.   *)
Accept(t) == IF fate[t] = "offered" THEN Fate(t, "waiting") ELSE UNCHANGED fate
Pop(p) == queue # <<>> /\ queue' = Tail(queue) /\ Holding(p, Head(queue)) /\ Accept(Head(queue))
Interrupt(S) == interrupted' = [w \in Threads |-> interrupted[w] \/ w \in S] /\ UNCHANGED hold
Idle == {w \in workers : hold[w] = "free"}

-----------------------------------------------------------------------------
(* execute, remove *)

AfterRead == IF state = RUNNING THEN <<"offer">> ELSE <<"add_worker", "reject">>

Execute(s) ==
    LET todo == {t \in Tasks : t \div 10 = s /\ fate[t] = "new"} IN
    /\ At(s, "ready") /\ todo # {} /\ Holding(s, Least(todo))
    /\ IF state = RUNNING THEN Fate(Least(todo), "offered") ELSE UNCHANGED fate
    /\ Do(s, (IF count < Core THEN <<"add_worker", "reread">> ELSE AfterRead) \o <<"ready">>)
    /\ UNCHANGED <<ctl, main, queue, signals, seen, timedOut, stopped, failures>>

Reread(s) ==
    /\ At(s, "reread") /\ Do(s, AfterRead)
    /\ UNCHANGED <<ctl, main, queue, signals, locals, history>>

Offer(s) ==
    /\ At(s, "offer")
    /\ IF Len(queue) < Capacity THEN queue' = Append(queue, job[s]) /\ Goto(s, "recheck")
                                ELSE UNCHANGED queue /\ Do(s, <<"add_worker", "reject">>)
    /\ UNCHANGED <<ctl, main, signals, locals, history>>

(* The fault is here: the count includes reservations, which may be undone. *)
Recheck(s) ==
    LET serve == IF count = 0 THEN <<"add_worker">> ELSE <<>> IN
    /\ At(s, "recheck")
    /\ IF state = RUNNING THEN Accept(job[s]) /\ Holding(s, None) /\ Do(s, serve)
                          ELSE UNCHANGED <<fate, job>> /\ Do(s, <<"remove">> \o serve)
    /\ UNCHANGED <<ctl, main, queue, signals, seen, timedOut, stopped, failures>>

Remove(s) ==
    /\ At(s, "remove") /\ queue' = SelectSeq(queue, LAMBDA t : t # job[s])
    /\ IF job[s] \in Range(queue)
       THEN pc' = [pc EXCEPT ![s] = <<"try_terminate", "reject", "ready">>] /\ UNCHANGED job
       ELSE Goto(s, "try_terminate") /\ Holding(s, None)
    /\ UNCHANGED <<ctl, main, signals, seen, timedOut, history>>

Reject(s) ==
    /\ At(s, "reject") /\ Return(s) /\ Fate(job[s], "refused") /\ Holding(s, None)
    /\ UNCHANGED <<ctl, main, queue, signals, seen, timedOut, stopped, failures>>

-----------------------------------------------------------------------------
(* addWorker, addWorkerFailed. The caller's job is the first task, if any. *)

Limit(p) == IF pc[p][2] = "reread" THEN Core ELSE Max
MayAdd(p) == state = RUNNING \/ (state = SHUTDOWN /\ job[p] = None)
Free == {w \in Threads : At(w, "done")}

Reserve(p) ==
    /\ At(p, "add_worker")
    /\ IF ~MayAdd(p) \/ count >= Limit(p) THEN Return(p) /\ UNCHANGED <<count, seen>>
       ELSE IF state = RUNNING THEN count' = count + 1 /\ Goto(p, "register") /\ UNCHANGED seen
       ELSE Remember(p) /\ Goto(p, "find_backlog") /\ UNCHANGED count
    /\ UNCHANGED <<state, main, queue, signals, job, timedOut, history>>

(* After shutdown, a worker is added only for tasks that are still queued. *)
FindBacklog(p) ==
    /\ At(p, "find_backlog")
    /\ IF queue = <<>> THEN Return(p) /\ Forget(p) ELSE Goto(p, "reserve_late") /\ UNCHANGED seen
    /\ UNCHANGED <<ctl, main, queue, signals, job, timedOut, history>>

ReserveLate(p) ==
    /\ At(p, "reserve_late") /\ Forget(p)
    /\ IF Ctl = seen[p] THEN count' = count + 1 /\ Goto(p, "register")
                        ELSE UNCHANGED count /\ Goto(p, "add_worker")
    /\ UNCHANGED <<state, main, queue, signals, job, timedOut, history>>

FactoryFails(p) ==
    /\ At(p, "register") /\ failures < SpawnFailures /\ Goto(p, "add_worker_failed")
    /\ failures' = failures + 1
    /\ UNCHANGED <<ctl, main, queue, signals, locals, fate, stopped>>

(* Also starts the thread. With a first task, that is the end of execute. *)
Register(p) ==
    LET w == Least(Free) IN
    /\ Locks(p, "register") /\ MayAdd(p) /\ Free # {} /\ workers' = workers \cup {w}
    /\ pc' = [pc EXCEPT ![w] = <<"run_worker">>, ![p] = IF job[p] = None THEN Tail(@) ELSE <<"ready">>]
    /\ job' = [job EXCEPT ![w] = job[p], ![p] = None]
    /\ IF job[p] = None THEN UNCHANGED fate ELSE Accept(job[p])
    /\ UNCHANGED <<ctl, lock, queue, signals, seen, timedOut, stopped, failures>>

BackOut(p) ==
    /\ Locks(p, "register") /\ ~MayAdd(p) /\ Goto(p, "add_worker_failed")
    /\ UNCHANGED <<ctl, main, queue, signals, locals, history>>

(* Keeps the lock through tryTerminate. Nothing here looks for a task that relied on the count. *)
AddWorkerFailed(p) ==
    /\ Locks(p, "add_worker_failed") /\ Goto(p, "try_terminate") /\ count' = count - 1 /\ lock' = p
    /\ UNCHANGED <<state, workers, queue, signals, locals, history>>

-----------------------------------------------------------------------------
(* runWorker *)

Hold(w, value) == hold' = [hold EXCEPT ![w] = value]

RunWorker(w) ==
    /\ At(w, "run_worker") /\ Hold(w, "free") /\ Goto(w, IF job[w] = None THEN "get_task" ELSE "lock")
    /\ UNCHANGED <<ctl, main, queue, interrupted, locals, history>>

Lock(w) ==
    /\ At(w, "lock") /\ Hold(w, "busy") /\ Goto(w, "check_stop")
    /\ UNCHANGED <<ctl, main, queue, interrupted, locals, history>>

CheckStop(w) ==
    /\ At(w, "check_stop") \/ At(w, "recheck_stop")
    /\ Interrupt(IF state >= STOP THEN {w} ELSE {})
    /\ Goto(w, IF state < STOP /\ At(w, "check_stop") THEN "clear_interrupt" ELSE "start_task")
    /\ UNCHANGED <<ctl, main, queue, locals, history>>

ClearInterrupt(w) ==
    /\ At(w, "clear_interrupt") /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ Goto(w, IF interrupted[w] THEN "recheck_stop" ELSE "start_task")
    /\ UNCHANGED <<ctl, main, queue, hold, locals, history>>

StartTask(w) ==
    /\ At(w, "start_task") /\ Goto(w, "end_task") /\ Fate(job[w], "running")
    /\ UNCHANGED <<ctl, main, queue, signals, locals, stopped, failures>>

EndTask(w) ==
    /\ At(w, "end_task") /\ Fate(job[w], "ran") /\ Holding(w, None) /\ Hold(w, "free")
    /\ Goto(w, IF job[w] \in Throwers THEN "threw" ELSE "get_task")
    /\ UNCHANGED <<ctl, main, queue, interrupted, seen, timedOut, stopped, failures>>

-----------------------------------------------------------------------------
(* getTask. Max is fixed here, so the count never exceeds it. *)

TimedOut(w, value) == timedOut' = [timedOut EXCEPT ![w] = value]
Exit(w, last) == Do(w, <<"deregister", "try_terminate", last, "done">>) /\ TimedOut(w, FALSE)

(* What a worker that need not leave for the state does with the reading c. *)
WaitOrExpire(w, c) ==
    LET timed == Timeouts /\ (CoreTimeout \/ c.count > Core) IN
    IF timed /\ timedOut[w]
    THEN Goto(w, IF c.count > 1 THEN "expire" ELSE "last_look") /\ seen' = [seen EXCEPT ![w] = c]
    ELSE Goto(w, IF timed THEN "poll" ELSE "take") /\ Forget(w)

GetTask(w) ==
    /\ At(w, "get_task")
    /\ CASE state = RUNNING -> WaitOrExpire(w, Ctl)
         [] state = SHUTDOWN -> Goto(w, "find_empty") /\ Remember(w)
         [] OTHER -> Goto(w, "leave") /\ UNCHANGED seen
    /\ UNCHANGED <<ctl, main, queue, signals, job, timedOut, history>>

FindEmpty(w) ==
    /\ At(w, "find_empty")
    /\ IF queue = <<>> THEN Goto(w, "leave") /\ Forget(w) ELSE WaitOrExpire(w, seen[w])
    /\ UNCHANGED <<ctl, main, queue, signals, job, timedOut, history>>

Leave(w) ==
    /\ At(w, "leave") /\ count' = count - 1 /\ Exit(w, "replace_if_needed")
    /\ UNCHANGED <<state, main, queue, signals, job, seen, history>>

LastLook(w) ==
    /\ At(w, "last_look")
    /\ IF queue = <<>> THEN Goto(w, "expire") /\ UNCHANGED seen ELSE Goto(w, "poll") /\ Forget(w)
    /\ UNCHANGED <<ctl, main, queue, signals, job, timedOut, history>>

Expire(w) ==
    /\ At(w, "expire") /\ Forget(w)
    /\ IF Ctl = seen[w] THEN count' = count - 1 /\ Exit(w, "replace_if_needed")
                        ELSE UNCHANGED <<count, timedOut>> /\ Goto(w, "get_task")
    /\ UNCHANGED <<state, main, queue, signals, job, history>>

Waits(w) == pc[w][1] \in {"take", "poll"}

Take(w) ==
    /\ Waits(w) /\ Pop(w) /\ Goto(w, "lock") /\ TimedOut(w, FALSE)
    /\ UNCHANGED <<ctl, main, signals, seen, stopped, failures>>

TakeInterrupt(w) ==
    /\ Waits(w) /\ interrupted[w] /\ Goto(w, "get_task") /\ TimedOut(w, FALSE)
    /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ UNCHANGED <<ctl, main, queue, hold, job, seen, history>>

TimeOut(w) ==
    /\ At(w, "poll") /\ queue = <<>> /\ Goto(w, "get_task") /\ TimedOut(w, TRUE)
    /\ UNCHANGED <<ctl, main, queue, signals, job, seen, history>>

-----------------------------------------------------------------------------
(* processWorkerExit. The count is given up before any replacement is sought. *)

Threw(w) ==
    /\ At(w, "threw") /\ count' = count - 1 /\ Exit(w, "replace")
    /\ UNCHANGED <<state, main, queue, signals, job, seen, history>>

Deregister(w) ==
    /\ Locks(w, "deregister") /\ Return(w) /\ workers' = workers \ {w}
    /\ Hold(w, "new") /\ interrupted' = [interrupted EXCEPT ![w] = FALSE]
    /\ UNCHANGED <<ctl, lock, queue, locals, history>>

Replace(w) ==
    LET least == IF CoreTimeout THEN 0 ELSE Core IN
    /\ At(w, "replace") \/ At(w, "replace_if_needed")
    /\ IF state >= STOP THEN Return(w)
       ELSE IF At(w, "replace") \/ count < least THEN Goto(w, "add_worker")
       ELSE IF count = 0 THEN Goto(w, "replace_if_queued")
       ELSE Return(w)
    /\ UNCHANGED <<ctl, main, queue, signals, locals, history>>

ReplaceIfQueued(w) ==
    /\ At(w, "replace_if_queued") /\ IF queue = <<>> THEN Return(w) ELSE Goto(w, "add_worker")
    /\ UNCHANGED <<ctl, main, queue, signals, locals, history>>

-----------------------------------------------------------------------------
(* shutdown, shutdownNow, tryTerminate *)

AdvanceRunState(p) ==
    LET target == IF p = Closer THEN SHUTDOWN ELSE STOP IN
    /\ (IF p = Closer THEN "shutdown" ELSE "shutdownNow") \in Calls
    /\ Locks(p, "ready") /\ lock' = p
    /\ Do(p, <<IF p = Closer THEN "interrupt_idle" ELSE "interrupt_all", "try_terminate", "done">>)
    /\ state' = IF state < target THEN target ELSE state
    /\ stopped' = (stopped \/ state' = STOP)
    /\ UNCHANGED <<count, workers, queue, signals, locals, fate, failures>>

InterruptIdleWorkers(p) ==
    /\ At(p, "interrupt_idle") /\ Return(p) /\ Interrupt(Idle) /\ lock' = None
    /\ UNCHANGED <<ctl, workers, queue, locals, history>>

InterruptWorkers(p) ==
    /\ At(p, "interrupt_all") /\ Goto(p, "drain") /\ Interrupt({w \in workers : hold[w] # "new"})
    /\ UNCHANGED <<ctl, main, queue, locals, history>>

(* One task at a time, which allows all that a drain in one step does. *)
Drain(p) ==
    /\ At(p, "drain")
    /\ IF queue = <<>> THEN Return(p) /\ lock' = None /\ UNCHANGED <<queue, job, fate>>
                       ELSE Pop(p) /\ Goto(p, "hand_back") /\ UNCHANGED lock
    /\ UNCHANGED <<ctl, workers, signals, seen, timedOut, stopped, failures>>

HandBack(p) ==
    /\ At(p, "hand_back") /\ Goto(p, "drain") /\ Fate(job[p], "returned") /\ Holding(p, None)
    /\ UNCHANGED <<ctl, main, queue, signals, seen, timedOut, stopped, failures>>

EndTry(p) == Return(p) /\ Forget(p) /\ lock' = IF lock = p THEN None ELSE lock
CouldEnd(p, c) == /\ IF c.count > 0 THEN Goto(p, "signal") /\ Forget(p)
                                    ELSE Goto(p, "tidy") /\ seen' = [seen EXCEPT ![p] = c]
                  /\ UNCHANGED lock

TryTerminate(p) ==
    /\ At(p, "try_terminate")
    /\ CASE state = SHUTDOWN -> Goto(p, "check_queue") /\ Remember(p) /\ UNCHANGED lock
         [] state = STOP -> CouldEnd(p, Ctl)
         [] OTHER -> EndTry(p)
    /\ UNCHANGED <<ctl, workers, queue, signals, job, timedOut, history>>

CheckQueue(p) ==
    /\ At(p, "check_queue") /\ IF queue = <<>> THEN CouldEnd(p, seen[p]) ELSE EndTry(p)
    /\ UNCHANGED <<ctl, workers, queue, signals, job, timedOut, history>>

(* Only the first worker in a hash set is tried, and that may be a busy one. *)
SignalOne(p) ==
    /\ Locks(p, "signal") /\ EndTry(p)
    /\ IF workers = {} THEN UNCHANGED signals ELSE \E w \in workers : Interrupt({w} \cap Idle)
    /\ UNCHANGED <<ctl, workers, queue, job, timedOut, history>>

Tidy(p) ==
    /\ Locks(p, "tidy") /\ Forget(p)
    /\ IF Ctl = seen[p] THEN state' = TIDYING /\ lock' = p /\ Goto(p, "terminated")
                        ELSE UNCHANGED <<state, lock>> /\ Goto(p, "try_terminate")
    /\ UNCHANGED <<count, workers, queue, signals, job, timedOut, history>>

Terminated(p) ==
    /\ At(p, "terminated") /\ EndTry(p) /\ state' = TERMINATED
    /\ UNCHANGED <<count, workers, queue, signals, job, timedOut, history>>

-----------------------------------------------------------------------------
(* Steps that a thread takes once it has begun a call. *)
Progress ==
    \/ \E s \in Submitters : Reread(s) \/ Offer(s) \/ Recheck(s) \/ Remove(s) \/ Reject(s)
    \/ \E p \in Submitters \cup Threads :
          \/ Reserve(p) \/ FindBacklog(p) \/ ReserveLate(p) \/ FactoryFails(p)
          \/ Register(p) \/ BackOut(p) \/ AddWorkerFailed(p)
    \/ \E w \in Threads :
          \/ RunWorker(w) \/ Lock(w) \/ CheckStop(w) \/ ClearInterrupt(w) \/ StartTask(w) \/ EndTask(w)
          \/ GetTask(w) \/ FindEmpty(w) \/ Leave(w) \/ LastLook(w) \/ Expire(w)
          \/ Take(w) \/ TakeInterrupt(w) \/ TimeOut(w)
          \/ Threw(w) \/ Deregister(w) \/ Replace(w) \/ ReplaceIfQueued(w)
    \/ InterruptIdleWorkers(Closer) \/ InterruptWorkers(Stopper) \/ Drain(Stopper) \/ HandBack(Stopper)
    \/ \E p \in Procs : TryTerminate(p) \/ CheckQueue(p) \/ SignalOne(p) \/ Tidy(p) \/ Terminated(p)

Next == \/ Progress
        \/ \E s \in Submitters : Execute(s)
        \/ \E p \in {Closer, Stopper} : AdvanceRunState(p)

(* Fairness: as long as some thread inside the pool can step, one does. *)
(* Tasks end and keep-alive passes. Nobody has to submit or shut down.  *)
Spec == Init /\ [][Next]_vars /\ WF_vars(Progress)

-----------------------------------------------------------------------------
(* G1, G2, G3, G5, G9, G10 *)
RefinesLifecycle == L!Spec
(* The same without liveness: nothing forbidden happens, though a task may wait for ever. *)
RefinesSafety == L!Safety

Running == {w \in Threads : At(w, "end_task")}

(* Of the model: a shortage of thread numbers never holds back a start. *)
EnoughThreads == \A p \in Procs : (At(p, "register") /\ MayAdd(p)) => Free # {}
(* G4 *)
LimitsHold == count \in 0..Max /\ Len(queue) <= Capacity
(* G6 *)
GentleMeansGentle == \A w \in Running : interrupted[w] => stopped
(* G7 *)
StopReachesEveryone == (stopped /\ ~At(Stopper, "interrupt_all")) => \A w \in Running : interrupted[w]
(* G9 *)
EndsWithNoWorker == state >= TIDYING => count = 0
(* G13 *)
InOrder == (Max = 1 /\ ~stopped) =>
              \A w \in Running : \A t \in Tasks :
                  (t \div 10 = job[w] \div 10 /\ t < job[w]) => fate[t] # "waiting"
=============================================================================
