-------------------------------- MODULE Reach --------------------------------
(* Claims that must be false. TLC's counterexamples show that Pool reaches   *)
(* every state, every fate of a task and every reason for a worker to leave, *)
(* so its properties do not hold merely because nothing happens.             *)
EXTENDS Pool

NeverEndsWith(fates) == ~(state = TERMINATED /\ fates \subseteq Range(fate))
NoneRunsOrIsRefused == NeverEndsWith({"ran", "refused"})
NoneIsReturnedOrCancelled == NeverEndsWith({"returned", "cancelled"})
NoneIsDiscardedOrWithdrawn == NeverEndsWith({"discarded", "withdrawn"})

(* A worker at "leave" holds the main lock, so its reason still stands. *)
NoneLeaves(reason) == ~(reason /\ \E w \in Threads : At(w, "leave"))
NoneLeavesAtShutdown == NoneLeaves(state = SHUTDOWN /\ Live <= max)
NoneLeavesAtStop == NoneLeaves(state = STOP /\ Live <= max)
NoneLeavesAsSurplus == NoneLeaves(state = RUNNING /\ Live > max)
NoneLeavesAboveCore == NoneLeaves(state = RUNNING /\ core < Live /\ Live <= max)
NoneLeavesBelowCore == NoneLeaves(state = RUNNING /\ Live <= core)
=============================================================================
