//! Running a model to its end, and the probes that models share.

use loom::sync::{Condvar, Mutex};
use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tidypool::platform::{Loom, Platform};
use tidypool::{Builder, Pool, Queue, RunState};

pub use loom::thread::spawn;
pub use tidypool::parts::unexplored;

pub const FOREVER: Duration = Duration::MAX;

/// Explores a part with no bound. See [`explore`].
pub fn part<O: Outcome>(outcomes: impl IntoIterator<Item = O>, model: impl Model<O>) {
    explore(None, u32::MAX, outcomes, model);
}

/// Explores a whole pool with 2 preemptions and one stale read in each execution.
pub fn whole<O: Outcome>(outcomes: impl IntoIterator<Item = O>, model: impl Model<O>) {
    explore(preemption_bound(), 1, outcomes, model);
}

/// As [`whole`], with no stale read, for models that would be too large with one.
pub fn whole_in_order<O: Outcome>(outcomes: impl IntoIterator<Item = O>, model: impl Model<O>) {
    explore(preemption_bound(), 0, outcomes, model);
}

/// `LOOM_MAX_PREEMPTIONS` can raise it.
fn preemption_bound() -> Option<usize> {
    loom::model::Builder::new().preemption_bound.max(Some(2))
}

/// No limit on time or executions, whatever the environment says.
pub fn checker(bound: Option<usize>) -> loom::model::Builder {
    let mut builder = loom::model::Builder::new();
    (builder.preemption_bound, builder.max_branches) = (bound, 10_000);
    (builder.max_duration, builder.max_permutations) = (None, None);
    builder
}

pub trait Outcome: Eq + Hash + Debug + Send + 'static {}
impl<O: Eq + Hash + Debug + Send + 'static> Outcome for O {}

pub trait Model<O>: Fn() -> O + Send + Sync + 'static {}
impl<O, M: Fn() -> O + Send + Sync + 'static> Model<O> for M {}

/// The executions must return exactly `outcomes` between them, so a model fails if it stops reaching
/// its race. The search is repeated with each timed wait in turn timing out, the budget being one.
fn explore<O: Outcome>(
    bound: Option<usize>,
    stale_reads: u32,
    outcomes: impl IntoIterator<Item = O>,
    model: impl Model<O>,
) {
    let builder = checker(bound);
    let (start, model) = (Instant::now(), Arc::new(model));
    let found = Arc::new(std::sync::Mutex::new((HashSet::new(), 0u64, 0u32)));
    let search = |time_outs: u64| {
        let (model, found) = (model.clone(), found.clone());
        builder.check(move || {
            Loom::time_out(time_outs);
            tidypool::parts::limit_stale_reads(stale_reads);
            let outcome = model();
            let (seen, executions, timed_waits) = &mut *found.lock().unwrap();
            seen.insert(outcome);
            *executions += 1;
            *timed_waits = Loom::timed_waits().max(*timed_waits);
        });
    };
    search(0);
    let timed_waits = found.lock().unwrap().2;
    (0..timed_waits).for_each(|nth| search(1 << nth));

    let (seen, executions, _) = &*found.lock().unwrap();
    let (thread, seconds) = (std::thread::current(), start.elapsed().as_secs_f32());
    let bound =
        bound.map_or("no bound".into(), |n| format!("{n} preemptions, {stale_reads} stale"));
    let name = thread.name().unwrap_or_default();
    let line = format!("{executions:>9} executions {seconds:>5.1} s  {bound:<22}  {name}\n");
    // Written directly, since the test harness captures `eprintln!`.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    assert_eq!(*seen, outcomes.into_iter().collect(), "the outcomes of {name}");
}

/// Counts a task's runs and drops, out of loom's sight so that counting orders nothing.
#[derive(Clone, Default)]
pub struct Probe(Arc<[AtomicUsize; 2]>);

/// What a probed task captures.
pub struct Capture(Probe);

impl Capture {
    pub fn run(&self) {
        self.0.0[0].fetch_add(1, Relaxed);
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.0[1].fetch_add(1, Relaxed);
    }
}

impl Probe {
    pub fn capture(&self) -> Capture {
        Capture(self.clone())
    }

    pub fn task(&self) -> impl FnOnce() + Send + use<> {
        self.then(|| ())
    }

    pub fn then<T, F: FnOnce() -> T + Send>(
        &self,
        work: F,
    ) -> impl FnOnce() -> T + Send + use<T, F> {
        let capture = self.capture();
        move || {
            capture.run();
            work()
        }
    }

    pub fn runs(&self) -> usize {
        self.0[0].load(Relaxed)
    }

    /// The task was dropped exactly once, and ran once or not at all (G2).
    #[track_caller]
    pub fn assert_ran(&self, ran: bool) {
        assert_eq!((self.runs(), self.0[1].load(Relaxed)), (ran.into(), 1), "(runs, drops)");
    }
}

pub fn probes<const N: usize>() -> [Probe; N] {
    std::array::from_fn(|_| Probe::default())
}

/// Plain data. Loom fails the model if two accesses are not ordered (G12).
#[derive(Clone, Default)]
pub struct Data(Arc<loom::cell::Cell<u32>>);

// SAFETY: loom runs one thread at a time, and reports what would be a race.
unsafe impl Send for Data {}
// SAFETY: as above.
unsafe impl Sync for Data {}

impl Data {
    pub fn get(&self) -> u32 {
        self.0.get()
    }

    pub fn set(&self, value: u32) {
        self.0.set(value);
    }
}

#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub fn wait(&self) {
        let mut is_open = self.0.0.lock().unwrap();
        while !*is_open {
            is_open = self.0.1.wait(is_open).unwrap();
        }
    }

    pub fn opener(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.open()
    }

    pub fn waiter(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.wait()
    }
}

/// Calls `work` on another thread with a clone of `shared`.
pub fn race<S: Clone + 'static, T: 'static>(
    shared: &S,
    work: impl FnOnce(S) -> T + 'static,
) -> loom::thread::JoinHandle<T> {
    let shared = shared.clone();
    spawn(move || work(shared))
}

/// Workers never time out, and the queue holds two tasks.
pub fn sized(core: usize, max: usize) -> Builder {
    Pool::builder().core_size(core).max_size(max).keep_alive(FOREVER).queue(Queue::bounded(2))
}

/// A pool whose core workers have all started and gone to sleep. Other models explore how.
pub fn asleep(builder: Builder) -> Pool {
    unexplored(|| {
        let pool = builder.build().unwrap();
        for _ in 0..pool.core_size() {
            pool.execute(|| ()).unwrap();
        }
        pool.wait_idle().unwrap();
        pool
    })
}

/// Makes the `nth` start fail, counting from 1.
pub fn failing_start(builder: Builder, nth: usize) -> Builder {
    builder.thread_factory(move |start| {
        if start.number() == nth { Err("no thread".into()) } else { Loom.spawn(start) }
    })
}

/// Waits for a pool that has been shut down, with no further help from `drop` (G10).
#[track_caller]
pub fn assert_ends(pool: &Pool) {
    assert!(pool.await_termination(FOREVER));
    assert_eq!(pool.state(), RunState::Terminated);
}

/// Panics without the cost of the panic hook.
pub fn fail() {
    std::panic::resume_unwind(Box::new("planned"));
}
