//! What Linux says about this process's threads. See proc(5).

use crate::history::ThreadId;
use crate::wire;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

/// `/proc` counts processor time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
struct Thread {
    asleep: bool,
    ticks: u32,
    /// How often it has gone to sleep.
    sleeps: u64,
}

/// Every thread but the caller.
#[derive(PartialEq)]
pub struct Snapshot(BTreeMap<ThreadId, Thread>);

pub fn current() -> ThreadId {
    thread_local!(static ID: ThreadId = {
        let link = fs::read_link("/proc/thread-self").unwrap_or_else(|it| no_proc(it));
        number(&link).unwrap_or_else(|| no_proc(io::ErrorKind::InvalidData.into()))
    });
    ID.with(|id| *id)
}

pub fn is_alive(id: ThreadId) -> bool {
    Path::new(&format!("/proc/self/task/{id}")).exists()
}

/// Waits until every other thread is asleep, and returns true; or returns false if they spin.
pub fn settle() -> bool {
    let first = Snapshot::take();
    loop {
        // One snapshot can miss a thread that wakes another and then sleeps. Two that agree cannot.
        let now = Snapshot::take();
        if now.all_asleep() && now == Snapshot::take() {
            return true;
        }
        if now.processor_time_since(&first) > 5 * TICK {
            return false;
        }
        thread::sleep(Duration::from_micros(500));
    }
}

impl Snapshot {
    pub fn take() -> Self {
        let entries = fs::read_dir("/proc/self/task").unwrap_or_else(|it| no_proc(it));
        let others = entries.flatten().filter_map(|entry| {
            let id = number(&entry.path()).filter(|&id| id != current())?;
            // This fails for a thread that has just ended.
            Some((id, read(&entry.path())?))
        });
        Self(others.collect())
    }

    pub fn ids(&self) -> impl Iterator<Item = ThreadId> {
        self.0.keys().copied()
    }

    pub fn without(mut self, id: ThreadId) -> Self {
        self.0.remove(&id);
        self
    }

    /// A thread that waits for a processor, or for the disk, is not asleep.
    pub fn all_asleep(&self) -> bool {
        self.0.values().all(|it| it.asleep)
    }

    pub fn processor_time_since(&self, earlier: &Self) -> Duration {
        TICK * self.beside(earlier).map(|(now, then)| now.ticks.saturating_sub(then.ticks)).sum()
    }

    pub fn sleeps_since(&self, earlier: &Self) -> u64 {
        self.beside(earlier).map(|(now, then)| now.sleeps.saturating_sub(then.sleeps)).sum()
    }

    /// Each thread now and earlier. One that is new had done nothing.
    fn beside(&self, earlier: &Self) -> impl Iterator<Item = (Thread, Thread)> {
        let unborn = Thread { asleep: true, ticks: 0, sleeps: 0 };
        self.0.iter().map(move |(id, &now)| (now, earlier.0.get(id).copied().unwrap_or(unborn)))
    }
}

fn read(path: &Path) -> Option<Thread> {
    // A thread's name is cut to 15 bytes, so it need not be UTF-8.
    let (stat, status) = (fs::read(path.join("stat")).ok()?, fs::read(path.join("status")).ok()?);
    let (stat, status) = (String::from_utf8_lossy(&stat), String::from_utf8_lossy(&status));
    // The name, in brackets, is field 2. The state is field 3, and the times are 14 and 15.
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let ticks = |field: usize| fields.get(field - 3)?.parse::<u32>().ok();
    let sleeps = status.lines().find_map(|it| it.strip_prefix("voluntary_ctxt_switches:\t"))?;
    let asleep = fields[0] == "S";
    Some(Thread { asleep, ticks: ticks(14)? + ticks(15)?, sleeps: sleeps.parse().ok()? })
}

fn number(path: &Path) -> Option<ThreadId> {
    path.file_name()?.to_str()?.parse().ok()
}

fn no_proc(error: io::Error) -> ! {
    wire::give_up(format!("the audit needs Linux's /proc to see which threads sleep: {error}"))
}
