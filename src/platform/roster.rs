//! A locked list whose entries live on their owners' stacks, so that waiting allocates nothing.

use super::{Mutex, Platform};
use core::cell::Cell;
use core::ptr::NonNull;

type Link<T> = Cell<Option<NonNull<Node<T>>>>;

struct Links<T> {
    /// Towards the newest entry; in the roster itself, the oldest.
    next: Link<T>,
    /// Towards the oldest entry; in the roster itself, the newest.
    previous: Link<T>,
}

// SAFETY: the links are used only under the roster's lock, and lead to shared `T`s.
unsafe impl<T: Sync> Send for Links<T> {}

struct Node<T> {
    links: Links<T>,
    entry: T,
}

impl<T> Links<T> {
    fn new() -> Self {
        Self { next: Cell::new(None), previous: Cell::new(None) }
    }

    /// The links of `node`, or these ends where the list stops.
    fn or(&self, node: Option<NonNull<Node<T>>>) -> &Self {
        // SAFETY: callers hold the lock and pass linked nodes, which live until they are unlinked.
        node.map_or(self, |node| unsafe { &(*node.as_ptr()).links })
    }
}

pub struct Roster<T> {
    ends: Mutex<Links<T>>,
}

struct Linked<'a, T>(&'a Roster<T>, &'a Node<T>);

impl<T> Drop for Linked<'_, T> {
    fn drop(&mut self) {
        self.0.ends.with(|ends| {
            let (previous, next) = (self.1.links.previous.get(), self.1.links.next.get());
            ends.or(previous).next.set(next);
            ends.or(next).previous.set(previous);
        });
    }
}

impl<T> Roster<T> {
    pub fn new(platform: &dyn Platform) -> Self {
        Self { ends: Mutex::new(platform, Links::new()) }
    }

    /// Keeps `entry` on the roster while `body` runs.
    pub fn with_entry<R>(&self, entry: T, body: impl FnOnce(&T) -> R) -> R {
        let node = Node { links: Links::new(), entry };
        self.ends.with(|ends| {
            let newest = ends.previous.replace(Some(NonNull::from(&node)));
            node.links.previous.set(newest);
            ends.or(newest).next.set(ends.previous.get());
        });
        let _unlink_even_on_panic = Linked(self, &node);
        body(&node.entry)
    }

    /// Visits entries under the lock, oldest first, until `visit` gives a result.
    pub fn find_map<R>(&self, mut visit: impl FnMut(&T) -> Option<R>) -> Option<R> {
        self.ends.with(|ends| {
            let mut link = ends.next.get();
            loop {
                // SAFETY: a linked node lives until it is unlinked, which takes this lock.
                let node = unsafe { link?.as_ref() };
                if let Some(found) = visit(&node.entry) {
                    return Some(found);
                }
                link = node.links.next.get();
            }
        })
    }
}
