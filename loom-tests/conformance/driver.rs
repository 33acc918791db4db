//! Makes a pool and a TLC configuration from one description, so that they cannot differ.

use crate::harness::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs};
use tidypool::parts::{begin_journal, recorder};
use tidypool::{Growth, Handle, Policy, Pool, Queue};

/// A submitter's tasks are numbered as in the specification: 12 is the second of submitter 1.
#[derive(Clone, Copy)]
pub enum Call {
    Submit(usize),
    Cancel(usize),
    Shutdown,
    ShutdownNow,
    Resize(usize, usize),
    Prestart,
    Purge,
    Drain,
    WaitIdle,
}

#[derive(Clone, Copy)]
pub enum WhenFull {
    Abort,
    Block,
    DiscardOldest,
}

#[derive(Clone, Copy)]
pub struct Model {
    pub core: usize,
    pub max: usize,
    pub capacity: usize,
    pub eager: bool,
    pub core_timeout: bool,
    pub timeouts: bool,
    pub policy: WhenFull,
    pub failing_start: Option<usize>,
    pub spin: u32,
    /// Made first, under one schedule.
    pub set_up: &'static [Call],
    /// The calls of each thread. One of them must shut the pool down.
    pub race: &'static [&'static [Call]],
}

/// One execution. The locks are out of loom's sight, and never held across a call to the pool.
struct Run {
    pool: Pool,
    /// The fates that the callers can see. The rest are `None`.
    fates: Mutex<BTreeMap<usize, Option<&'static str>>>,
    handles: Mutex<BTreeMap<usize, Handle<()>>>,
}

impl Run {
    fn make(&self, call: Call) {
        let (Self { pool, .. }, act_as) = (self, recorder::act_as);
        match call {
            Call::Submit(submitter) => (act_as(submitter), self.submit(submitter)).1,
            Call::Cancel(task) => (act_as(200), self.cancel(task)).1,
            Call::Shutdown => (act_as(201), pool.shutdown()).1,
            Call::ShutdownNow => (act_as(202), drop(pool.shutdown_now())).1,
            Call::Resize(core, max) => (act_as(203), pool.resize(core, max).unwrap()).1,
            Call::Prestart => (act_as(203), _ = pool.prestart_core_worker()).1,
            Call::Purge => (act_as(204), _ = pool.purge()).1,
            Call::Drain => (act_as(204), drop(pool.drain())).1,
            Call::WaitIdle => pool.wait_idle().unwrap(),
        }
        recorder::act_as("");
    }

    fn submit(&self, submitter: usize) {
        let is_new = |task: &usize| !self.fates.lock().unwrap().contains_key(task);
        let task = (10 * submitter + 1..).find(is_new).unwrap();
        let outcome = self.pool.submit(move || recorder::claim(&format!("fate[{task}]"), "ran"));
        self.fates.lock().unwrap().insert(task, outcome.is_err().then_some("refused"));
        self.handles.lock().unwrap().extend(outcome.ok().map(|handle| (task, handle)));
    }

    fn cancel(&self, task: usize) {
        let handle = self.handles.lock().unwrap().remove(&task).unwrap();
        if handle.cancel() {
            self.fates.lock().unwrap().insert(task, Some("cancelled"));
        }
    }
}

impl Model {
    pub fn record(self, name: &str) {
        let directory = PathBuf::from(env::var_os("TIDYPOOL_TRACES").expect("TIDYPOOL_TRACES"));
        let traces = Arc::new(Mutex::new(BTreeMap::<String, u64>::new()));
        let found = traces.clone();
        // The specification is sequentially consistent.
        whole_in_order([()], move || {
            let trace = self.execute();
            *found.lock().unwrap().entry(trace).or_default() += 1;
        });
        let traces = traces.lock().unwrap();
        let text: String =
            traces.iter().map(|(trace, times)| format!("{times}\n{trace}\n")).collect();
        fs::write(directory.join(format!("Pool-{name}.traces")), text).unwrap();
        fs::write(directory.join(format!("Pool-{name}.cfg")), self.configuration()).unwrap();
    }

    fn build(&self) -> Pool {
        let builder = sized(self.core, self.max)
            .queue(if self.capacity == 0 {
                Queue::handoff()
            } else {
                Queue::bounded(self.capacity)
            })
            .growth(if self.eager { Growth::Eager } else { Growth::QueueFirst })
            .keep_alive(if self.timeouts { Duration::from_secs(1) } else { FOREVER })
            .core_timeout(self.core_timeout)
            .spin(self.spin)
            .policy(match self.policy {
                WhenFull::Abort => Policy::Abort,
                WhenFull::Block => Policy::Block,
                WhenFull::DiscardOldest => Policy::DiscardOldest,
            });
        self.failing_start.into_iter().fold(builder, failing_start).build().unwrap()
    }

    fn execute(&self) -> String {
        let run = unexplored(|| {
            let run = Run { pool: self.build(), fates: <_>::default(), handles: <_>::default() };
            begin_journal(&run.pool);
            self.set_up.iter().for_each(|&call| run.make(call));
            Arc::new(run)
        });
        let play = |run: Arc<Run>, calls: &[Call]| calls.iter().for_each(|&call| run.make(call));
        let others = self.race[1..].iter().map(|&calls| race(&run, move |run| play(run, calls)));
        let others: Vec<_> = others.collect();
        play(run.clone(), self.race[0]);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert_ends(&run.pool);
        unexplored(|| {
            let Run { pool, fates, .. } = Arc::into_inner(run).unwrap();
            drop(pool);
            let (trace, fates) = (recorder::finish(), fates.into_inner().unwrap());
            let seen = fates.into_iter().filter_map(|(task, fate)| Some((task, fate?)));
            let seen: String = seen.map(|(task, fate)| format!(" fate[{task}]=={fate}")).collect();
            format!("{trace}{} nobody End state==4{seen}\n", trace.lines().count())
        })
    }

    fn configuration(&self) -> String {
        let (mut tasks, mut calls, mut new_sizes) = (BTreeMap::new(), BTreeSet::new(), (0, 0));
        let mut cancels = false;
        for call in self.race.iter().copied().flatten().chain(self.set_up) {
            match *call {
                Call::Submit(submitter) => *tasks.entry(submitter).or_insert(0) += 1,
                Call::Cancel(_) => cancels = true,
                Call::Shutdown => _ = calls.insert("\"shutdown\""),
                Call::ShutdownNow => _ = calls.insert("\"shutdown_now\""),
                Call::Resize(core, max) => {
                    (_, new_sizes) = (calls.insert("\"resize\""), (core, max))
                }
                Call::Prestart => _ = calls.insert("\"prestart\""),
                Call::Purge => _ = calls.insert("\"purge\""),
                Call::Drain => _ = calls.insert("\"drain\""),
                Call::WaitIdle => {}
            }
        }
        let policy = match self.policy {
            WhenFull::Abort => "\"abort\"",
            WhenFull::Block => "\"block\"",
            WhenFull::DiscardOldest => "\"discard_oldest\"",
        };
        let flag = |is_on: bool| is_on.to_string().to_uppercase();
        let constants: [(&str, &dyn Display); 16] = [
            ("Submitters", &set(tasks.keys())),
            ("TasksEach", tasks.values().max().unwrap()),
            ("Threads", &set(101..=103)),
            ("Core", &self.core),
            ("Max", &self.max),
            ("Eager", &flag(self.eager)),
            ("CoreTimeout", &flag(self.core_timeout)),
            ("Capacity", &self.capacity),
            ("Policy", &policy),
            ("Calls", &set(calls)),
            ("NewCore", &new_sizes.0),
            ("NewMax", &new_sizes.1),
            ("Timeouts", &flag(self.timeouts)),
            ("Cancels", &flag(cancels)),
            ("SpawnFailures", &self.failing_start.iter().count()),
            ("JavaAdmission", &flag(false)),
        ];
        let constants = constants.map(|(name, value)| format!("    {name} = {value}\n")).concat();
        format!("INIT Init\nNEXT Next\nCONSTANTS\n{constants}")
    }
}

fn set(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("{{{}}}", items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", "))
}
