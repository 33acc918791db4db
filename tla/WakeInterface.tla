--------------------------- MODULE WakeInterface ---------------------------
(* Sleeping and waking as Pool.tla assumes them. Wake.tla refines it.      *)
EXTENDS Naturals, Sequences

CONSTANT Threads
VARIABLES queued, \* how many tasks are queued
          idle,   \* the sleeping workers, most recently idle first
          owed    \* a wake-up may be on its way
vars == <<queued, idle, owed>>

Init == queued = 0 /\ idle = <<>> /\ owed = FALSE

Pushed    == queued' = queued + 1 /\ owed' = TRUE /\ UNCHANGED idle
Popped    == queued' < queued /\ UNCHANGED <<idle, owed>>
Enlist(w) == queued = 0 /\ idle' = <<w>> \o idle /\ UNCHANGED <<queued, owed>>
Delist(w) == idle' = SelectSeq(idle, LAMBDA v : v # w) /\ UNCHANGED <<queued, owed>>

(* G16: the most recently idle is woken. One wake-up may come after the    *)
(* queue has emptied.                                                      *)
WakeNext == /\ owed /\ idle # <<>>
            /\ idle' = Tail(idle)
            /\ owed' = (queued > 0)
            /\ UNCHANGED queued

Next == Pushed \/ Popped \/ WakeNext \/ \E w \in Threads : Enlist(w) \/ Delist(w)

(* G5: no task stays queued while a worker sleeps. *)
Spec == Init /\ [][Next]_vars /\ WF_vars(queued > 0 /\ WakeNext)
=============================================================================
