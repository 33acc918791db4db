----------------------------- MODULE Lifecycle -----------------------------
(* The contract: what a user may see of a pool and its tasks. It knows     *)
(* nothing of workers, queues or locks. Pool.tla refines it.               *)
EXTENDS Naturals

CONSTANT Tasks
VARIABLES state,    \* the run state
          stopped,  \* the pool has been in STOP
          fate      \* where each task stands
vars == <<state, stopped, fate>>

RUNNING == 0  SHUTDOWN == 1  STOP == 2  TIDYING == 3  TERMINATED == 4

Init == state = RUNNING /\ stopped = FALSE /\ fate = [t \in Tasks |-> "new"]

Move(t, from, to) == /\ fate[t] \in from
                     /\ fate' = [fate EXCEPT ![t] = to]
                     /\ UNCHANGED <<state, stopped>>

(* G2: no step leaves "ran", "refused", "cancelled", "discarded",          *)
(* "withdrawn" (by drain or remove) or "returned" (by shutdown_now).       *)
(* G3: only a submission that began in RUNNING is accepted.                *)
Offer(t)    == state = RUNNING /\ Move(t, {"new"}, "offered")
Refuse(t)   == Move(t, {"new", "offered"}, "refused")
Accept(t)   == state < TIDYING /\ Move(t, {"offered"}, "waiting")
Start(t)    == state < TIDYING /\ Move(t, {"waiting"}, "running")
End(t)      == Move(t, {"running"}, "ran")
Cancel(t)   == Move(t, {"waiting"}, "cancelled")
Discard(t)  == Move(t, {"waiting"}, "discarded")
Withdraw(t) == Move(t, {"waiting"}, "withdrawn")
HandBack(t) == stopped /\ Move(t, {"waiting"}, "returned")

(* G1: these are the only changes of state. G9: TIDYING, in which the      *)
(* terminated hook runs, is entered once and after every task has ended.   *)
Enter(from, to) == /\ state \in from
                   /\ state' = to
                   /\ stopped' = (stopped \/ to = STOP)
                   /\ UNCHANGED fate
Shutdown  == Enter({RUNNING}, SHUTDOWN)
Stop      == Enter({RUNNING, SHUTDOWN}, STOP)
Tidy      == /\ \A t \in Tasks : fate[t] # "running" /\ (fate[t] = "waiting" => stopped)
             /\ Enter({SHUTDOWN, STOP}, TIDYING)
Terminate == Enter({TIDYING}, TERMINATED)

Next == \/ Shutdown \/ Stop \/ Tidy \/ Terminate
        \/ \E t \in Tasks : \/ Offer(t) \/ Refuse(t) \/ Accept(t) \/ Start(t) \/ End(t)
                            \/ Cancel(t) \/ Discard(t) \/ Withdraw(t) \/ HandBack(t)

Safety == Init /\ [][Next]_vars

(* G5, G11: every submission returns and every accepted task meets a fate. *)
EveryTaskSettles == <>[](\A t \in Tasks : fate[t] \notin {"offered", "waiting", "running"})
(* G10 *)
EndsAtAll == <>[](state \in {RUNNING, TERMINATED})

Spec == Safety /\ EveryTaskSettles /\ EndsAtAll
=============================================================================
