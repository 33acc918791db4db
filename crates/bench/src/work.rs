//! The workloads. Each records tasks `0..tasks` in the tally and returns its figures: nanoseconds
//! for each task, unless it says otherwise.

use crate::host;
use crate::pools::{Cancel, Handles, Overload, Pool, Resize, Scoped, Setup, Stats};
use crate::tally::{self, Unrun, record};
use std::hint::black_box;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Barrier, mpsc};
use std::time::{Duration, Instant};
use std::{mem, thread};
use tidypool::{Completions, Context, Policy};

pub type Figures = Vec<f64>;

fn timed(tasks: usize, body: impl FnOnce()) -> Figures {
    let start = Instant::now();
    body();
    vec![start.elapsed().as_nanos() as f64 / tasks as f64]
}

/// Sleeps until a last task is reached, so as not to disturb the run. Only the tally knows that
/// the others have ended too, since a pool may reorder them.
fn finish(pool: &impl Pool, tasks: usize) {
    let (last, reached) = mpsc::channel::<()>();
    pool.execute(move || drop(last));
    _ = reached.recv();
    tally::wait(tasks);
}

/// Occupies a one-worker pool until the result is dropped.
fn hold(pool: &impl Pool) -> mpsc::Sender<()> {
    let ((gate, opened), (started, has_started)) = (mpsc::channel(), mpsc::channel::<()>());
    pool.execute(move || {
        drop(started);
        _ = opened.recv();
    });
    _ = has_started.recv();
    gate
}

fn batches(tasks: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..tasks).step_by(size).map(move |first| first..tasks.min(first + size))
}

fn execute_empty(pool: &impl Pool, numbers: Range<usize>) {
    numbers.for_each(|number| pool.execute(move || _ = record(number)));
}

/// Keeps the processor busy for a count of steps, not until a deadline, which would go on passing
/// while the task was preempted.
pub fn compute(steps: u64) {
    black_box((0..steps).fold(black_box(1_u64), |x, _| (x ^ (x >> 7)).wrapping_mul(0x9e37_79b9)));
}

/// The steps of [`compute`] that take a microsecond.
pub fn steps_in_microsecond() -> u64 {
    const STEPS: usize = 100_000;
    let times = (0..20).map(|_| timed(STEPS, || compute(STEPS as u64))[0]);
    (1e3 / times.fold(f64::MAX, f64::min)) as u64
}

/// Producers submit tasks flat out, until the last has run. Each task holds a copy of `body`.
pub fn stream<P: Pool>(
    tasks: usize,
    setup: &Setup,
    producers: usize,
    body: impl Fn() + Copy + Send + 'static,
) -> Figures {
    stream_into(&P::warm(setup), tasks, producers, body)
}

fn stream_into(
    pool: &impl Pool,
    tasks: usize,
    producers: usize,
    body: impl Fn() + Copy + Send + 'static,
) -> Figures {
    let (ready, go) = (&Barrier::new(producers + 1), &Barrier::new(producers + 1));
    thread::scope(|scope| {
        let spawn = |first| {
            scope.spawn(move || {
                ready.wait();
                go.wait();
                for number in (first..tasks).step_by(producers) {
                    pool.execute(move || {
                        body();
                        record(number);
                    });
                }
            })
        };
        let producers: Vec<_> = (0..producers).map(spawn).collect();
        ready.wait();
        timed(tasks, || {
            go.wait();
            producers.into_iter().for_each(|producer| producer.join().unwrap());
            finish(pool, tasks);
        })
    })
}

/// Submits `size` tasks and then joins them, again and again.
pub fn join<P: Handles>(tasks: usize, setup: &Setup, size: usize) -> Figures {
    let (pool, mut joins) = (P::warm(setup), Vec::with_capacity(size));
    timed(tasks, || {
        for batch in batches(tasks, size) {
            joins.extend(batch.clone().map(|number| pool.submit(move || record(number))));
            assert!(joins.drain(..).map(|join| join()).eq(batch));
        }
    })
}

/// As [`join`], for a pool without handles. One channel carries every result, as threadpool's
/// docs advise, which is cheaper than one for each task.
pub fn gather<P: Pool>(tasks: usize, setup: &Setup, size: usize) -> Figures {
    let (pool, (sender, results)) = (P::warm(setup), crossbeam_channel::unbounded());
    timed(tasks, || {
        for batch in batches(tasks, size) {
            for number in batch.clone() {
                let sender = sender.clone();
                pool.execute(move || sender.send(record(number)).unwrap());
            }
            assert_eq!(results.iter().take(batch.len()).sum::<usize>(), batch.sum());
        }
    })
}

/// As [`join`], but awaiting, with the same executor for every pool.
pub fn awaiting<P: Handles>(tasks: usize, setup: &Setup, size: usize) -> Figures {
    let (pool, mut results) = (P::warm(setup), Vec::with_capacity(size));
    let all = async {
        for batch in batches(tasks, size) {
            results.extend(batch.clone().map(|number| pool.submit_async(move || record(number))));
            for (result, number) in results.drain(..).zip(batch) {
                assert_eq!(result.await, number);
            }
        }
    };
    timed(tasks, || futures_executor::block_on(all))
}

/// One scope of `size` tasks after another.
pub fn scope<P: Scoped>(tasks: usize, setup: &Setup, size: usize) -> Figures {
    let (pool, body) = (P::warm(setup), |number| _ = record(number));
    timed(tasks, || batches(tasks, size).for_each(|batch| pool.scope(batch, &body)))
}

/// As [`join`], in one call for each batch.
pub fn invoke_all<P: Pool + AsRef<tidypool::Pool>>(
    tasks: usize,
    setup: &Setup,
    size: usize,
) -> Figures {
    let (pool, task) = (P::warm(setup), |number| move |_: &Context<'_>| record(number));
    timed(tasks, || {
        for batch in batches(tasks, size) {
            let results = pool.as_ref().invoke_all(batch.clone().map(task)).unwrap();
            assert!(results.into_iter().flatten().eq(batch));
        }
    })
}

/// As [`join`], taking the results as they come.
pub fn completions<P: Pool + AsRef<tidypool::Pool>>(
    tasks: usize,
    setup: &Setup,
    size: usize,
) -> Figures {
    let (pool, mut results) = (P::warm(setup), Completions::new());
    timed(tasks, || {
        for batch in batches(tasks, size) {
            for number in batch.clone() {
                results.push(pool.as_ref().submit(move || record(number)).unwrap());
            }
            let sum: usize = results.by_ref().map(|(_, result)| result.unwrap()).sum();
            assert_eq!(sum, batch.sum());
        }
    })
}

/// A binary tree of tasks, each submitted by its parent.
pub fn tree<P: Pool>(tasks: usize, setup: &Setup) -> Figures {
    /// Cloning an `Arc` for each task would cost as much as the fastest pools do.
    struct Borrowed<P>(*const P);
    // SAFETY: it is used only as a `&P`.
    unsafe impl<P: Sync> Send for Borrowed<P> {}

    fn branch<P: Pool>(pool: Borrowed<P>, number: usize, tasks: usize) {
        for child in (2 * number + 1..tasks).take(2) {
            let same = Borrowed(pool.0);
            // SAFETY: the pool is freed only once every task is recorded, and this one is not yet.
            unsafe { &*pool.0 }.execute(move || branch(same, child, tasks));
        }
        record(number);
    }

    // Leaked if the wait panics, since tasks may still be running then.
    let pool = mem::ManuallyDrop::new(Arc::new(P::warm(setup)));
    let root = Borrowed(Arc::as_ptr(&pool));
    let figures = timed(tasks, || {
        pool.execute(move || branch(root, 0, tasks));
        tally::wait(tasks);
    });
    drop(mem::ManuallyDrop::into_inner(pool));
    figures
}

/// One task every `period`: processor time for each, and the median and 99th-percentile delay to
/// its start. Of the submitter's time, only that inside `execute` counts.
pub fn trickle<P: Pool>(tasks: usize, setup: &Setup, period: Duration) -> Figures {
    let pool = P::warm(setup);
    let delays: Arc<[AtomicU64]> = (0..tasks).map(|_| AtomicU64::new(0)).collect();
    thread::sleep(10 * period);
    let (mut time, mut due) = (-host::others_time(), Instant::now());
    for number in 0..tasks {
        let delays = delays.clone();
        let (reading, before, submitted) = (host::own_time(), host::own_time(), Instant::now());
        pool.execute(move || {
            delays[number].store(submitted.elapsed().as_nanos() as u64, Relaxed);
            record(number);
        });
        // Reading this clock is a system call, so its own cost comes off.
        time += (host::own_time() - before) - (before - reading);
        // After a stall, catching up would turn the trickle into a burst.
        due = (due + period).max(Instant::now() + period / 2);
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    tally::wait(tasks);
    time += host::others_time();
    let delays: Vec<_> = delays.iter().map(|delay| delay.load(Relaxed) as f64).collect();
    let [median, tail] = crate::measure::quantiles(delays, [0.5, 0.99]);
    vec![time / tasks as f64, median, tail]
}

/// Wake-ups in a second, of a pool that has run its tasks. It is watched for `tasks` milliseconds.
pub fn idle<P: Pool>(tasks: usize, setup: &Setup) -> Figures {
    let (pool, watch) = (P::warm(setup), Duration::from_millis(tasks as u64));
    execute_empty(&pool, 0..tasks);
    finish(&pool, tasks);
    thread::sleep(Duration::from_millis(20));
    let before = host::others_sleeps();
    thread::sleep(watch);
    vec![(host::others_sleeps() - before) / watch.as_secs_f64()]
}

/// Offers tasks of `steps` faster than the workers can run them.
pub fn overload<P: Overload>(tasks: usize, setup: &Setup, steps: u64) -> Figures {
    let sheds = matches!(setup.policy, Policy::Abort | Policy::Discard | Policy::DiscardOldest);
    let pool = P::warm(setup);
    timed(tasks, || {
        for number in 0..tasks {
            let unrun = sheds.then(|| Unrun(number));
            pool.offer(move || {
                mem::forget(unrun);
                compute(steps);
                record(number);
            });
        }
        tally::wait(tasks);
    })
}

/// Queues `size` tasks, cancels them and lets the worker clear them away, again and again.
pub fn cancel<P: Cancel>(tasks: usize, size: usize) -> Figures {
    let (pool, mut cancels) = (P::warm(&Setup::fixed(1)), Vec::with_capacity(size));
    timed(tasks, || {
        for batch in batches(tasks, size) {
            let _gate = hold(&pool);
            // A task that ran would be recorded twice.
            let task = |unrun: Unrun| move || drop((record(unrun.0), unrun));
            cancels.extend(batch.map(|number| pool.cancellable(task(Unrun(number)))));
            cancels.drain(..).for_each(|cancel| cancel());
        }
        finish(&pool, tasks);
    })
}

/// A stream of empty tasks, while another thread reads the statistics flat out.
pub fn watched<P: Stats>(tasks: usize, setup: &Setup, producers: usize) -> Figures {
    let pool = P::warm(setup);
    host::beside(
        &[None],
        || _ = black_box(pool.load()),
        || stream_into(&pool, tasks, producers, || ()),
    )
}

/// Switches between one worker and `workers`, with 100 tasks after each switch.
pub fn resize<P: Resize>(tasks: usize, workers: usize) -> Figures {
    let mut pool = P::warm(&Setup::fixed(1));
    timed(tasks, || {
        for (batch, size) in batches(tasks, 100).zip([workers, 1].into_iter().cycle()) {
            pool.resize(size);
            execute_empty(&pool, batch.clone());
            finish(&pool, 0);
        }
        tally::wait(tasks);
    })
}

/// Builds a pool, runs `size` tasks and drops it, again and again, until every thread has ended.
pub fn lifetimes<P: Pool>(tasks: usize, setup: &Setup, size: usize) -> Figures {
    let lifetime = |batch| {
        let pool = P::new(setup);
        // Some pools drop their queue with themselves, so each must be waited for.
        let (running, ended) = mpsc::channel::<()>();
        for number in batch {
            let running = running.clone();
            pool.execute(move || drop((record(number), running)));
        }
        drop(running);
        _ = ended.recv();
    };
    timed(tasks, || host::outlast(|| batches(tasks, size).for_each(lifetime)))
}

/// Queues every task before the first may run.
pub fn backlog<P: Pool>(tasks: usize) -> Figures {
    let pool = P::warm(&Setup::fixed(1));
    let gate = hold(&pool);
    timed(tasks, || {
        execute_empty(&pool, 0..tasks);
        drop(gate);
        finish(&pool, tasks);
    })
}

/// Heap bytes for each queued task, and those still held once all have run.
pub fn bytes<P: Pool>(tasks: usize) -> Figures {
    let pool = P::warm(&Setup::fixed(1));
    let (gate, before) = (hold(&pool), host::heap());
    execute_empty(&pool, 0..tasks);
    let queued = host::heap();
    drop(gate);
    finish(&pool, tasks);
    [queued, host::heap()].map(|heap| (heap - before).max(0.0) / tasks as f64).into()
}
