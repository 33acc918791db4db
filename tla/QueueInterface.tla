--------------------------- MODULE QueueInterface ---------------------------
(* The queue as Pool.tla assumes it: a bounded FIFO sequence whose every   *)
(* operation is one step. Queue.tla refines it.                            *)
EXTENDS Naturals, Sequences

CONSTANTS Tasks, Capacity
VARIABLES queue,   \* tasks whose slots are claimed and not yet taken
          guarded  \* only the holder of the main lock may add to the queue

Init == queue = <<>> /\ guarded = TRUE

HasRoom == Len(queue) < Capacity

PushPastGuard(t) == HasRoom /\ queue' = Append(queue, t) /\ UNCHANGED guarded
Push(t)          == ~guarded /\ PushPastGuard(t)
Pop              == queue # <<>> /\ queue' = Tail(queue) /\ UNCHANGED guarded
TakeAll          == guarded /\ queue' = <<>> /\ UNCHANGED guarded
SetGuard(on)     == guarded' = on /\ UNCHANGED queue

Next == \/ Pop \/ TakeAll
        \/ (\E t \in Tasks : PushPastGuard(t)) \/ (\E on \in BOOLEAN : SetGuard(on))

Spec == Init /\ [][Next]_<<queue, guarded>>
=============================================================================
