//! A scope's list of tasks. Only spawners and the owner touch it, never a task that ends.

use super::node::Entry;
use crate::memory::{OutOfMemory, Shared};
use crate::platform::BriefLock;
use crate::task::Remote;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

#[derive(Default)]
pub struct Roll {
    tasks: Vec<(Remote<()>, Shared<dyn Entry>)>,
    /// Places kept for tasks that are being submitted.
    promised: usize,
    /// The owner has taken over the tasks before this one.
    seen: usize,
    /// The owner waits to take over new tasks.
    pub is_watched: bool,
}

impl Roll {
    fn promise(&mut self) -> Result<(), OutOfMemory> {
        let promised = self.promised.saturating_add(1);
        if self.tasks.len().saturating_add(promised) > self.tasks.capacity() {
            // A spent node is empty, so dropping it runs no user code (G14).
            self.tasks.retain(|(_, node)| !node.is_spent());
            self.seen = 0;
            // Half is left free, which pays for the next sweep.
            let room = self.tasks.len().saturating_add(promised);
            self.tasks.try_reserve(room).map_err(|_| OutOfMemory)?;
        }
        self.promised = promised;
        Ok(())
    }

    pub fn next_unseen(&mut self) -> Option<Remote<()>> {
        let (remote, _) = self.tasks.get(self.seen)?;
        self.seen = self.seen.saturating_add(1);
        Some(remote.clone())
    }

    pub fn pop(&mut self) -> Option<Shared<dyn Entry>> {
        let (_, node) = self.tasks.pop()?;
        self.seen = self.seen.min(self.tasks.len());
        Some(node)
    }
}

/// Room for one task, kept beforehand so that a task that is accepted can always be listed.
pub struct Place<'a>(&'a BriefLock<Roll>);

impl<'a> Place<'a> {
    /// `None` if memory runs out.
    pub fn keep(roll: &'a BriefLock<Roll>) -> Option<Self> {
        roll.with(Roll::promise).ok().map(|()| Self(roll))
    }

    /// Returns whether the owner must be woken.
    pub fn fill(self, remote: Remote<()>, node: Shared<dyn Entry>) -> bool {
        ManuallyDrop::new(self).0.with(|roll| {
            roll.promised = roll.promised.saturating_sub(1);
            roll.tasks.push((remote, node));
            roll.is_watched
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.with(|roll| roll.promised = roll.promised.saturating_sub(1));
    }
}
