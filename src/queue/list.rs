//! Storage for an unbounded queue: blocks of slots, added at the back and freed at the front.
//!
//! A block is freed only when all its jobs have been read, so whoever has claimed a position may use
//! its block. The directory's lock is taken a few times for each block, not for each job.

use super::Position;
use super::slot::Slot;
use crate::memory::{Fifo, OutOfMemory, try_collect};
use crate::platform::{Mutex, Platform};
use crate::sync::{Acquire, AtomicPtr, AtomicUsize, Relaxed, Release};
use crate::task::Job;
use alloc::vec::Vec;
use core::ptr;
use crossbeam_utils::CachePadded;

const BLOCK: usize = if cfg!(any(loom, test)) { 2 } else { 256 };

/// How many emptied blocks are kept, so that an uneven flow allocates nothing.
const SPARES: usize = if cfg!(any(loom, test)) { 1 } else { 8 };

type Block<J> = Vec<Slot<J>>;

struct Directory<J> {
    /// Where the first block starts.
    first: Position,
    blocks: Fifo<Block<J>>,
    spares: [Option<Block<J>>; SPARES],
}

impl<J: Job> Directory<J> {
    fn end(&self) -> Position {
        self.first.plus(self.blocks.len().wrapping_mul(BLOCK))
    }

    /// Returns where the blocks end, or `None` if `position` needs a fresh one.
    fn extend(
        &mut self,
        position: Position,
        fresh: &mut Option<Block<J>>,
    ) -> Result<Option<Position>, OutOfMemory> {
        if !position.is_before(self.end()) {
            self.blocks.reserve_one()?;
            let block = fresh.take().or_else(|| self.spares.iter_mut().find_map(Option::take));
            // A spare that was last used here, before the positions wrapped, would look read.
            let looks_read =
                |it: &Block<J>| it.iter().take(1).any(|it| it.is_vacant_for(self.end()));
            let Some(block) = block.filter(|it| !looks_read(it)) else { return Ok(None) };
            self.blocks.push(block);
        }
        Ok(Some(self.end()))
    }

    fn free_read_blocks(&mut self) {
        while self.blocks.get(0).is_some_and(|block| {
            block.iter().enumerate().rev().all(|(i, slot)| slot.is_vacant_for(self.first.plus(i)))
        }) {
            let block = self.blocks.pop();
            if let Some(spare) = self.spares.iter_mut().find(|spare| spare.is_none()) {
                *spare = block;
            }
            self.first = self.first.plus(BLOCK);
        }
    }
}

/// The block that one side is at, readable without the lock. It only moves forward.
struct Current<J> {
    start: AtomicUsize,
    slots: AtomicPtr<Slot<J>>,
}

impl<J> Current<J> {
    /// A flag, so that `start` matches no block.
    const MOVING: usize = 1;

    fn new(start: Position) -> CachePadded<Self> {
        let start = AtomicUsize::new(start.with(Self::MOVING));
        CachePadded::new(Self { start, slots: AtomicPtr::new(ptr::null_mut()) })
    }

    #[inline]
    fn get(&self, start: Position) -> Option<*const Slot<J>> {
        // Each `Acquire` pairs with the store in `advance`. The first makes `slots` at least as new
        // as `start`; if it is newer, the second makes `MOVING` visible.
        if self.start.load(Acquire) != start.with(0) {
            return None;
        }
        let slots = self.slots.load(Acquire);
        (self.start.load(Relaxed) == start.with(0)).then_some(slots)
    }

    /// Under the directory's lock. Each `Release` pairs with a load in `get`.
    fn advance(&self, start: Position, slots: *const Slot<J>) {
        if !start.is_before(Position::of(self.start.load(Relaxed))) {
            self.start.store(start.with(Self::MOVING), Relaxed);
            self.slots.store(slots.cast_mut(), Release);
            self.start.store(start.with(0), Release);
        }
    }
}

pub struct List<J> {
    writing: CachePadded<Current<J>>,
    reading: CachePadded<Current<J>>,
    directory: Mutex<Directory<J>>,
    platform: &'static dyn Platform,
}

impl<J: Job> List<J> {
    /// `start` must be the start of a block.
    pub fn new(start: Position, platform: &'static dyn Platform) -> Self {
        let directory =
            Directory { first: start, blocks: Fifo::new(), spares: [const { None }; SPARES] };
        let (writing, reading) = (Current::new(start), Current::new(start));
        Self { writing, reading, directory: Mutex::new(platform, directory), platform }
    }

    /// Makes sure that `position` has a block, and returns where the blocks end.
    pub fn extend(&self, position: Position) -> Result<Position, OutOfMemory> {
        let (mut fresh, mut may_yield) = (None, true);
        loop {
            if let Some(end) = self.directory.with(|it| it.extend(position, &mut fresh))? {
                return Ok(end);
            }
            // The workers may be waiting for this core, and a block that they empty costs no page fault.
            let backlog = position.since(Position::of(self.reading.start.load(Relaxed)));
            if backlog > SPARES * BLOCK && core::mem::take(&mut may_yield) {
                self.platform.yield_now();
                continue;
            }
            // A slot here counts as read when it is vacant for its own position, so any earlier one
            // marks it fresh. Page faults under the lock would hold up the readers.
            let earlier = position.plus(usize::MAX);
            fresh = Some(try_collect((0..BLOCK).map(|_| Slot::new(earlier)))?);
        }
    }

    /// The slot of a claimed position. It lives until that position has been read.
    #[inline(always)]
    fn slot(&self, side: &Current<J>, position: Position) -> *const Slot<J> {
        let start = position.floor(BLOCK);
        side.get(start)
            .unwrap_or_else(|| self.look_up(side, start))
            .wrapping_add(position.index(BLOCK))
    }

    #[cold]
    fn look_up(&self, side: &Current<J>, start: Position) -> *const Slot<J> {
        loop {
            let found = self.directory.with(|directory| {
                directory.free_read_blocks();
                let slots = directory.blocks.get(start.since(directory.first) / BLOCK)?.as_ptr();
                side.advance(start, slots);
                Some(slots)
            });
            match found {
                Some(slots) => return slots,
                // Only if the claim came after the cursor had gone right round. That stays safe.
                None if self.extend(start).is_err() => self.platform.nap(),
                None => {}
            }
        }
    }

    /// It is vacant, since a block is used again only after all its readers are done.
    #[inline(always)]
    pub fn slot_to_write(&self, position: Position) -> *const Slot<J> {
        self.slot(&self.writing, position)
    }

    #[inline(always)]
    pub fn slot_to_read(&self, position: Position) -> *const Slot<J> {
        self.slot(&self.reading, position)
    }

    /// A reader that was overtaken kept the others from freeing blocks.
    #[inline(always)]
    pub fn after_read(&self, position: Position) {
        if self.reading.start.load(Relaxed) != position.floor(BLOCK).with(0) {
            self.free_read_blocks();
        }
    }

    #[cold]
    fn free_read_blocks(&self) {
        self.directory.with(Directory::free_read_blocks);
    }
}

/// G2
#[cfg(all(test, not(loom)))]
#[test]
fn a_spare_from_the_same_position_of_an_earlier_lap_is_not_freed_unread() {
    let first = Position::ZERO;
    let spare = (0..BLOCK).map(|index| Slot::<crate::Task>::new(first.plus(index))).collect();
    let mut directory = Directory { first, blocks: Fifo::new(), spares: [Some(spare)] };
    assert!(directory.extend(first, &mut None).is_ok());
    directory.free_read_blocks();
    assert_eq!(directory.first, first);
}

#[cfg(all(test, feature = "std", not(loom)))]
#[test]
fn a_reader_that_was_overtaken_frees_its_block() {
    let (first, second) = (Position::ZERO, Position::ZERO.plus(BLOCK));
    let list = List::<crate::Task>::new(first, &crate::platform::Std);
    let read = (0..BLOCK).map(|index| Slot::new(first.plus(index))).collect();
    list.directory.with(|it| it.blocks.reserve_one().map(|()| it.blocks.push(read))).unwrap();
    list.reading.advance(second, ptr::null());
    list.after_read(first);
    assert_eq!(list.directory.with(|it| it.first), second);
}
