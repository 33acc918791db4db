-------------------------------- MODULE Queue --------------------------------
(* src/queue: two cursors decide who gets which position, and the storage   *)
(* moves the job afterwards. Claiming and publishing are separate steps, so *)
(* a thread may stall between them. Refines QueueInterface.tla.             *)
(* How the list finds and reuses its blocks is left to the loom models, as  *)
(* is take_all, which claims a range as ClaimHead claims one position.      *)
EXTENDS Integers, Sequences

CONSTANTS Producers, Consumers, TasksEach,
          Capacity,
          Slots,     \* the ring's length, or 0 for the list of blocks
          BlockSize, \* slots in a block of the list
          Sweepers   \* threads that look for a cancelled job at the ring's head

Tasks == {10 * p + n : p \in Producers, n \in 1..TasksEach}
Procs == Producers \cup Consumers \cup Sweepers
Ring == Slots > 0

VARIABLES tail, guarded, tailLimit, \* producers may claim below tailLimit
          head, headLimit,          \* consumers may claim below headLimit
          stamp, value,             \* each slot's [pos, stage], and its job
          first, blocks,            \* the list holds blocks first..blocks-1
          pc, pos, fresh, sent,     \* locals: the position and a limit just read
          claims                    \* history: the task at each position
cursors == <<tail, guarded, tailLimit, head, headLimit>>
storage == <<stamp, value, first, blocks>>
vars == <<cursors, storage, pc, pos, fresh, sent, claims>>

Q == INSTANCE QueueInterface WITH queue <- SubSeq(claims, head + 1, tail)

Index(n) == IF Ring THEN n % Slots ELSE n
Indexes == IF Ring THEN 0..(Slots - 1) ELSE 0..(Capacity + BlockSize)
Stamp(n, stage) == [pos |-> n, stage |-> stage]
Shows(p, stage) == stamp[Index(pos[p])] = Stamp(pos[p], stage)
Mark(p, s) == stamp' = [stamp EXCEPT ![Index(pos[p])] = s]
Goto(p, label) == pc' = [pc EXCEPT ![p] = label]
Finish(p) == Goto(p, "ready") /\ pos' = [pos EXCEPT ![p] = 0]

Init == /\ tail = 0 /\ guarded = TRUE /\ tailLimit = 0 /\ head = 0 /\ headLimit = 0
        /\ stamp = [i \in Indexes |-> Stamp(IF Ring THEN i ELSE -1, "vacant")]
        /\ value = [i \in Indexes |-> 0]
        /\ first = 0 /\ blocks = 0 /\ claims = <<>>
        /\ pc = [p \in Procs |-> "ready"] /\ pos = [p \in Procs |-> 0]
        /\ fresh = [p \in Procs |-> 0] /\ sent = [p \in Producers |-> 0]

Unguard == /\ guarded /\ guarded' = FALSE
           /\ UNCHANGED <<tail, tailLimit, head, headLimit, storage, pc, pos, fresh, sent, claims>>

-----------------------------------------------------------------------------
(* claim *)
ReadTail(p) ==
    /\ pc[p] = "ready" /\ sent[p] < TasksEach /\ ~guarded
    /\ pos' = [pos EXCEPT ![p] = tail] /\ Goto(p, "check_room")
    /\ UNCHANGED <<cursors, storage, fresh, sent, claims>>

CheckRoom(p) ==
    /\ pc[p] = "check_room" /\ Goto(p, IF pos[p] < tailLimit THEN "claim" ELSE "make_room")
    /\ UNCHANGED <<cursors, storage, pos, fresh, sent, claims>>

Room == IF Ring THEN head + Capacity ELSE blocks * BlockSize
FindsFull(p) == pc[p] = "make_room" /\ Ring /\ pos[p] >= Room

ReportFull(p) == FindsFull(p) /\ Finish(p) /\ UNCHANGED <<cursors, storage, fresh, sent, claims>>

MakeRoom(p) ==
    /\ pc[p] = "make_room" /\ ~FindsFull(p) /\ Goto(p, "cache_room")
    /\ blocks' = IF pos[p] >= Room THEN blocks + 1 ELSE blocks
    /\ UNCHANGED <<cursors, stamp, value, first, pos, sent, claims>>
    /\ fresh' = [fresh EXCEPT ![p] = Room']

(* The code raises a limit by a CAS, which may fail. Any racing store would be safe too. *)
CacheRoom(p) ==
    /\ pc[p] = "cache_room" /\ tailLimit' \in {fresh[p], tailLimit} /\ Goto(p, "claim")
    /\ fresh' = [fresh EXCEPT ![p] = 0]
    /\ UNCHANGED <<tail, guarded, head, headLimit, storage, pos, sent, claims>>

ClaimTail(p) ==
    /\ pc[p] = "claim"
    /\ IF tail = pos[p]
       THEN /\ tail' = tail + 1 /\ Goto(p, "write") /\ UNCHANGED pos
            /\ sent' = [sent EXCEPT ![p] = @ + 1] /\ claims' = Append(claims, 10 * p + sent'[p])
       ELSE Finish(p) /\ UNCHANGED <<tail, sent, claims>>
    /\ UNCHANGED <<guarded, tailLimit, head, headLimit, storage, fresh>>

(* In the ring, waits until the reader of the previous lap has left the slot. *)
Write(p) ==
    /\ pc[p] = "write" /\ (Ring => Shows(p, "vacant")) /\ Goto(p, "publish")
    /\ value' = [value EXCEPT ![Index(pos[p])] = 10 * p + sent[p]]
    /\ UNCHANGED <<cursors, stamp, first, blocks, pos, fresh, sent, claims>>

Publish(p) ==
    /\ pc[p] = "publish" /\ Mark(p, Stamp(pos[p], "filled")) /\ Finish(p)
    /\ UNCHANGED <<cursors, value, first, blocks, fresh, sent, claims>>

-----------------------------------------------------------------------------
(* pop *)
ReadHead(c) ==
    /\ pc[c] = "ready" /\ pos' = [pos EXCEPT ![c] = head]
    /\ Goto(c, IF c \in Sweepers THEN "peek" ELSE "check_work")
    /\ UNCHANGED <<cursors, storage, fresh, sent, claims>>

CheckWork(c) ==
    /\ pc[c] = "check_work" /\ Goto(c, IF pos[c] < headLimit THEN "take" ELSE "find_work")
    /\ UNCHANGED <<cursors, storage, pos, fresh, sent, claims>>

FindsEmpty(c) == pc[c] = "find_work" /\ pos[c] >= tail

ReportEmpty(c) == FindsEmpty(c) /\ Finish(c) /\ UNCHANGED <<cursors, storage, fresh, sent, claims>>

FindWork(c) ==
    /\ pc[c] = "find_work" /\ ~FindsEmpty(c) /\ Goto(c, "cache_work")
    /\ fresh' = [fresh EXCEPT ![c] = tail]
    /\ UNCHANGED <<cursors, storage, pos, sent, claims>>

CacheWork(c) ==
    /\ pc[c] = "cache_work" /\ headLimit' \in {fresh[c], headLimit} /\ Goto(c, "take")
    /\ fresh' = [fresh EXCEPT ![c] = 0]
    /\ UNCHANGED <<tail, guarded, tailLimit, head, storage, pos, sent, claims>>

ClaimHead(c) ==
    /\ pc[c] = "take"
    /\ IF head = pos[c] THEN head' = head + 1 /\ Goto(c, "hold") /\ UNCHANGED pos
                        ELSE Finish(c) /\ UNCHANGED head
    /\ UNCHANGED <<tail, guarded, tailLimit, headLimit, storage, fresh, sent, claims>>

(* Waits for the writer and for any sweeper. The code skips the mark on a  *)
(* job that cannot be cancelled, since no sweeper touches that.            *)
Hold(c) ==
    /\ pc[c] = "hold" /\ Shows(c, "filled") /\ Mark(c, Stamp(pos[c], "held")) /\ Goto(c, "read")
    /\ UNCHANGED <<cursors, value, first, blocks, pos, fresh, sent, claims>>

Read(c) ==
    /\ pc[c] = "read" /\ Finish(c) /\ value' = [value EXCEPT ![Index(pos[c])] = 0]
    /\ Mark(c, Stamp(pos[c] + Slots, "vacant"))
    /\ UNCHANGED <<cursors, first, blocks, fresh, sent, claims>>

(* pop_cancelled: hold the slot, look, let go, and then claim it like any consumer. *)
Peek(s) ==
    /\ pc[s] = "peek"
    /\ IF Shows(s, "filled") THEN Mark(s, Stamp(pos[s], "held")) /\ Goto(s, "look") /\ UNCHANGED pos
                             ELSE Finish(s) /\ UNCHANGED stamp
    /\ UNCHANGED <<cursors, value, first, blocks, fresh, sent, claims>>

Look(s) ==
    /\ pc[s] = "look" /\ Mark(s, Stamp(pos[s], "filled"))
    /\ Finish(s) \/ (Goto(s, "take") /\ UNCHANGED pos)
    /\ UNCHANGED <<cursors, value, first, blocks, fresh, sent, claims>>

FreeBlock ==
    /\ first < blocks /\ first' = first + 1
    /\ \A n \in (first * BlockSize)..(first * BlockSize + BlockSize - 1) : stamp[n] = Stamp(n, "vacant")
    /\ UNCHANGED <<cursors, stamp, value, blocks, pc, pos, fresh, sent, claims>>

-----------------------------------------------------------------------------
Produce(p) == \/ ReadTail(p) \/ CheckRoom(p) \/ ReportFull(p) \/ MakeRoom(p) \/ CacheRoom(p)
              \/ ClaimTail(p) \/ Write(p) \/ Publish(p)
Consume(c) == \/ ReadHead(c) \/ CheckWork(c) \/ ReportEmpty(c) \/ FindWork(c) \/ CacheWork(c)
              \/ ClaimHead(c) \/ Hold(c) \/ Read(c) \/ Peek(c) \/ Look(c)

Next == \/ Unguard \/ FreeBlock
        \/ \E p \in Producers : Produce(p)
        \/ \E c \in Consumers \cup Sweepers : Consume(c)

(* Fairness: every thread keeps stepping, and sweepers that keep holding a *)
(* slot do not keep its consumer out for ever.                             *)
Spec == /\ Init /\ [][Next]_vars /\ WF_vars(Unguard)
        /\ \A p \in Producers : WF_vars(Produce(p))
        /\ \A c \in Consumers \cup Sweepers : WF_vars(Consume(c)) /\ SF_vars(Hold(c))

(* G4, G13 *)
RefinesInterface == Q!Spec
(* G4: at the read that decides it, "full" is full and "empty" is empty. *)
FullIsFull == \A p \in Producers : FindsFull(p) => tail - head = Capacity
EmptyIsEmpty == \A c \in Consumers : FindsEmpty(c) => tail = head
(* G2: a reader finds the job of the position that it claimed. *)
ReadsItsOwnJob == \A c \in Procs : pc[c] \in {"read", "look"} => value[Index(pos[c])] = claims[pos[c] + 1]
InSlot == {p \in Procs : pc[p] \in {"publish", "read", "look"}}
SlotsAreExclusive == \A p, q \in InSlot : p # q => Index(pos[p]) # Index(pos[q])
BlocksOutliveClaims == Ring \/ \A p \in Procs :
    pc[p] \in {"write", "publish", "hold", "read"} => pos[p] \div BlockSize \in first..(blocks - 1)
(* G5 *)
EveryJobIsRead == <>[](/\ \A p \in Producers : sent[p] = TasksEach
                       /\ head = tail /\ \A p \in Procs : pc[p] \notin {"hold", "read"})
=============================================================================
