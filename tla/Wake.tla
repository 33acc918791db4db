-------------------------------- MODULE Wake --------------------------------
(* Who wakes whom, without a lock on a task's path. Refines                 *)
(* WakeInterface.tla.                                                       *)
(*                                                                          *)
(* Workers. SLEEPERS and WATCHED are bits of the tail cursor, so they       *)
(* change in one step with the queue. At most one thread holds the watch,   *)
(* which is the duty to look at the queue; it passes that on before it runs *)
(* a task.                                                                  *)
(*                                                                          *)
(* Blocked submitters stand in a line. BLOCKED is a bit of the head cursor. *)
(* The pop that clears it wakes the first in line, who wakes the next on    *)
(* leaving.                                                                 *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Submitters, TasksEach, Threads, Capacity,
          Stuck, \* how many tasks may block for ever
          Leaves,\* how many workers may leave as surplus
          Removes\* whether tasks can be taken by threads that are not workers

Procs == Submitters \cup Threads

VARIABLES queued, sleepers, watched, blocked, \* the cursors and their bits
          idle, line,                         \* who sleeps
          woken, watcher,                     \* signals; who holds the watch
          pc, sent, owed
bits == <<sleepers, watched, blocked>>
vars == <<queued, bits, idle, line, woken, watcher, pc, sent, owed>>

W == INSTANCE WakeInterface

Range(s) == {s[i] : i \in DOMAIN s}
Goto(p, label) == pc' = [pc EXCEPT ![p] = label]
Count(label) == Cardinality({w \in Threads : pc[w] = label})
First(s) == IF s = <<>> THEN {} ELSE {Head(s)}

Init == /\ W!Init /\ sleepers = FALSE /\ watched = FALSE /\ blocked = FALSE
        /\ line = <<>> /\ woken = {} /\ watcher = {} /\ sent = [s \in Submitters |-> 0]
        /\ pc = [p \in Procs |-> IF p \in Threads THEN "pop" ELSE "claim"]

-----------------------------------------------------------------------------
(* Submitters *)
InLine(s) == s \in Range(line)
Afterwards(s) == IF InLine(s) THEN "leave_line" ELSE "claim"

Claim(s) ==
    /\ pc[s] = "claim" /\ sent[s] < TasksEach /\ queued < Capacity
    /\ W!Pushed /\ sent' = [sent EXCEPT ![s] = @ + 1]
    /\ IF sleepers /\ ~watched
       THEN watched' = TRUE /\ watcher' = watcher \cup {s} /\ Goto(s, "wake_next")
       ELSE UNCHANGED <<watched, watcher>> /\ Goto(s, Afterwards(s))
    /\ UNCHANGED <<sleepers, blocked, line, woken>>

FindFull(s) ==
    /\ pc[s] = "claim" /\ sent[s] < TasksEach /\ queued = Capacity
    /\ Goto(s, IF InLine(s) THEN "request_room" ELSE "join_line")
    /\ UNCHANGED <<queued, bits, idle, line, woken, watcher, sent, owed>>

JoinLine(s) ==
    /\ pc[s] = "join_line" /\ line' = Append(line, s) /\ Goto(s, "claim")
    /\ UNCHANGED <<queued, bits, idle, woken, watcher, sent, owed>>

RequestRoom(s) ==
    /\ pc[s] = "request_room"
    /\ IF queued = Capacity THEN blocked' = TRUE /\ Goto(s, "park")
                            ELSE UNCHANGED blocked /\ Goto(s, "claim")
    /\ UNCHANGED <<queued, sleepers, watched, idle, line, woken, watcher, sent, owed>>

Unpark(s) ==
    /\ pc[s] = "park" /\ s \in woken /\ woken' = woken \ {s} /\ Goto(s, "claim")
    /\ UNCHANGED <<queued, bits, idle, line, watcher, sent, owed>>

GiveUp(s) ==
    /\ pc[s] = "park" /\ sent' = [sent EXCEPT ![s] = @ + 1] /\ Goto(s, "leave_line")
    /\ UNCHANGED <<queued, bits, idle, line, woken, watcher, owed>>

LeaveLine(s) ==
    /\ pc[s] = "leave_line" /\ Goto(s, "claim")
    /\ line' = SelectSeq(line, LAMBDA v : v # s)
    /\ woken' = (woken \ {s}) \cup First(line')
    /\ UNCHANGED <<queued, bits, idle, watcher, sent, owed>>

-----------------------------------------------------------------------------
(* The holder of the watch gives it to the most recently idle worker, or   *)
(* finds that there is none.                                               *)
WakeNext(p) ==
    /\ pc[p] \in {"wake_next", "wake_next_and_go"}
    /\ Goto(p, CASE p \in Submitters -> Afterwards(p) [] pc[p] = "wake_next" -> "run" [] OTHER -> "gone")
    /\ IF idle = <<>>
       THEN /\ sleepers' = FALSE /\ watched' = FALSE /\ watcher' = watcher \ {p}
            /\ UNCHANGED <<idle, woken, owed>>
       ELSE /\ idle' = Tail(idle) /\ woken' = woken \cup {Head(idle)} /\ owed' = (queued > 0)
            /\ watcher' = (watcher \ {p}) \cup {Head(idle)} /\ UNCHANGED <<sleepers, watched>>
    /\ UNCHANGED <<queued, blocked, line, sent>>

(* Workers *)
Pop(w) ==
    /\ pc[w] = "pop" /\ queued > 0 /\ queued' = queued - 1 /\ W!Popped /\ blocked' = FALSE
    /\ Goto(w, IF blocked THEN "wake_first" ELSE "release_watch")
    /\ UNCHANGED <<sleepers, watched, line, woken, watcher, sent>>

WakeFirst(w) ==
    /\ pc[w] = "wake_first" /\ woken' = woken \cup First(line) /\ Goto(w, "release_watch")
    /\ UNCHANGED <<queued, bits, idle, line, watcher, sent, owed>>

ReleaseWatch(w) ==
    LET going == pc[w] = "release_watch_and_go" IN
    /\ pc[w] = "release_watch" \/ going
    /\ IF w \in watcher /\ queued > 0
       THEN Goto(w, IF going THEN "wake_next_and_go" ELSE "wake_next") /\ UNCHANGED <<watched, watcher>>
       ELSE /\ Goto(w, IF going THEN "gone" ELSE "run")
            /\ watched' = (watched /\ w \notin watcher) /\ watcher' = watcher \ {w}
    /\ UNCHANGED <<queued, sleepers, blocked, idle, line, woken, sent, owed>>

Run(w) ==
    /\ pc[w] = "run" /\ (Goto(w, "pop") \/ (Count("stuck") < Stuck /\ Goto(w, "stuck")))
    /\ UNCHANGED <<queued, bits, idle, line, woken, watcher, sent, owed>>

FindEmpty(w) ==
    /\ pc[w] = "pop" /\ queued = 0 /\ Goto(w, "rest")
    /\ UNCHANGED <<queued, bits, idle, line, woken, watcher, sent, owed>>

(* Optional: while a spinning worker watches, submitters wake nobody. *)
TakeWatch(w) ==
    /\ pc[w] = "pop" /\ sleepers /\ ~watched /\ watched' = TRUE /\ watcher' = watcher \cup {w}
    /\ UNCHANGED <<queued, sleepers, blocked, idle, line, woken, pc, sent, owed>>

Rest(w) ==
    /\ pc[w] = "rest"
    /\ IF queued = 0
       THEN /\ W!Enlist(w) /\ sleepers' = TRUE /\ Goto(w, "sleep")
            /\ watched' = (watched /\ w \notin watcher) /\ watcher' = watcher \ {w}
       ELSE Goto(w, "pop") /\ UNCHANGED <<queued, idle, owed, sleepers, watched, watcher>>
    /\ UNCHANGED <<blocked, line, woken, sent>>

Wake(w) ==
    /\ pc[w] = "sleep" /\ w \in woken /\ woken' = woken \ {w} /\ Goto(w, "pop")
    /\ UNCHANGED <<queued, bits, idle, line, watcher, sent, owed>>

(* Discarding, draining and purging take tasks too, and have no watch to pass on. *)
Remove(n) ==
    /\ Removes /\ queued' = queued - n /\ W!Popped /\ blocked' = FALSE
    /\ woken' = IF blocked THEN woken \cup First(line) ELSE woken
    /\ UNCHANGED <<sleepers, watched, line, watcher, pc, sent>>

(* A hand-off, an interrupt or a time-out takes a sleeper off the stack without the watch. *)
Delist(w) ==
    /\ w \in Range(idle) /\ W!Delist(w) /\ Goto(w, "pop")
    /\ UNCHANGED <<bits, line, woken, watcher, sent>>

Leave(w) ==
    /\ pc[w] \in {"pop", "rest"} /\ Goto(w, "release_watch_and_go")
    /\ Count("release_watch_and_go") + Count("wake_next_and_go") + Count("gone") < Leaves
    /\ UNCHANGED <<queued, bits, idle, line, woken, watcher, sent, owed>>

-----------------------------------------------------------------------------
Submitting(s) == \/ Claim(s) \/ FindFull(s) \/ JoinLine(s) \/ RequestRoom(s) \/ Unpark(s)
                 \/ LeaveLine(s) \/ WakeNext(s)
Working(w) == \/ Pop(w) \/ WakeFirst(w) \/ ReleaseWatch(w) \/ WakeNext(w) \/ Run(w) \/ FindEmpty(w)
              \/ Rest(w) \/ Wake(w)

Next == \/ \E s \in Submitters : Submitting(s)
        \/ \E w \in Threads : Working(w)
        \/ \E s \in Submitters : GiveUp(s)
        \/ \E n \in 1..queued : Remove(n)
        \/ \E w \in Threads : TakeWatch(w) \/ Delist(w) \/ Leave(w)

(* Fairness: every thread that is not asleep or stuck keeps stepping. *)
Spec == /\ Init /\ [][Next]_vars
        /\ \A s \in Submitters : WF_vars(Submitting(s) /\ pc'[s] # pc[s])
        /\ \A w \in Threads : WF_vars(Working(w) /\ pc'[w] # pc[w])

RefinesInterface == W!Spec
OneWatch == Cardinality(watcher) = IF watched THEN 1 ELSE 0
(* G5 *)
WorkIsWatched == (idle # <<>> /\ queued > 0) => watched
WatcherIsAwake == \A w \in watcher : pc[w] \notin {"run", "stuck", "gone"} /\ w \notin Range(idle)
NoneParkedBesideRoom == <>[]((\E s \in Submitters : pc[s] = "park") => queued = Capacity)
NoneQueuedBesideFreeWorker == <>[](queued > 0 => \A w \in Threads : pc[w] \in {"stuck", "gone"})
=============================================================================
