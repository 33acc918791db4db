//! The rows: which work, on which pools, against which target. "4 x 8" is producers x workers.

use crate::host::Condition;
use crate::java;
use crate::pools::*;
use crate::row::Target::{AtMost, Ratio, Report};
use crate::row::{Entry, Row, Target};
use crate::work::{self, compute};
use std::hint::black_box;
use std::thread;
use std::time::Duration;
use tidypool::Policy;

const AHEAD: Target = Ratio(1.0);
/// Where the tasks themselves take nearly all the time, a tie falls on either side of 1.
const LEVEL: Target = Ratio(0.95);

/// An entry for each pool, which calls `work::<pool>(tasks, arguments..)`.
macro_rules! on {
    (all, $($call:tt)*) => {
        on!([Tidy, Threadpool, Rusty, QubitFixed, QubitDynamic, Rayon, Tokio, Channel], $($call)*)
    };
    (handles, $($call:tt)*) => { on!([Tidy, Rusty, QubitFixed, QubitDynamic, Tokio], $($call)*) };
    ([$($pool:ty),*], $work:ident $arguments:tt) => { vec![$(on!(@ $pool, $work $arguments)),*] };
    (@ $pool:ty, $work:ident($($argument:expr),*)) => {
        Entry::rust(<$pool>::NAME, move |tasks| work::$work::<$pool>(tasks, $($argument),*))
    };
}

pub fn all() -> Vec<Row> {
    let microsecond = work::steps_in_microsecond();
    let main = main_rows(microsecond).into_iter().map(|row| Row { charted: true, ..row });
    main.chain(hard_conditions())
        .chain(policies(microsecond))
        .chain(interfaces())
        .chain(scale())
        .collect()
}

fn empty(producers: usize, workers: usize, target: Target) -> Row {
    let entries = on!(all, stream(&Setup::fixed(workers), producers, || ()));
    Row::new(format!("execute, {producers} x {workers}"), target, entries)
        .in_steps_of(4 * producers)
}

/// No other Rust peer can block a submitter.
fn bounded(producers: usize, workers: usize, target: Target) -> Row {
    let entries = on!([Tidy, Channel], stream(&Setup::bounded(workers, 1024), producers, || ()));
    Row::new(format!("bounded, {producers} x {workers}"), target, entries)
        .in_steps_of(4 * producers)
}

fn results(size: usize, target: Target) -> Row {
    let name = format!("submit and join, {size} at a time");
    Row::new(name, target, on!(handles, join(&Setup::fixed(2), size)))
        .and(on!([Threadpool, Rayon, Channel], gather(&Setup::fixed(2), size)))
        .in_steps_of(size)
}

fn main_rows(microsecond: u64) -> Vec<Row> {
    let shapes = [(1, 1), (1, 2), (4, 8)];
    let mut rows = Vec::from(shapes.map(|(producers, workers)| {
        empty(producers, workers, Ratio(3.0)).and([
            java::entry("ThreadPoolExecutor", 2.0, producers, workers, None),
            java::entry("ForkJoinPool", 1.5, producers, workers, None),
        ])
    }));
    rows.extend(shapes.map(|(producers, workers)| {
        let java = java::entry("ThreadPoolExecutor", 2.0, producers, workers, Some(1024));
        bounded(producers, workers, Ratio(3.0)).and([java])
    }));
    // The task's number makes up the 256.
    let payload = black_box([0_u8; 256 - size_of::<usize>()]);
    let large = move || _ = black_box(&payload);
    let busy = |steps| on!(all, stream(&Setup::fixed(2), 1, move || compute(steps)));
    let sleep = || thread::sleep(Duration::from_millis(1));
    let trickle = on!(all, trickle(&Setup::fixed(2), Duration::from_micros(300)));
    rows.extend([
        results(1000, Ratio(2.0)),
        results(1, Ratio(10.0)),
        Row::new("tasks that submit tasks", Ratio(1.5), on!(all, tree(&Setup::fixed(2)))),
        Row::new("closures of 256 bytes", AHEAD, on!(all, stream(&Setup::fixed(2), 1, large))),
        Row::new("tasks of 1 µs", LEVEL, busy(microsecond)),
        Row::new("tasks of 100 µs", LEVEL, busy(100 * microsecond)),
        Row::new("tasks that sleep 1 ms", LEVEL, on!(all, stream(&Setup::fixed(8), 1, sleep))),
        Row::new("trickle", Ratio(1.0 / 1.25), trickle).fixed(300, 9).measuring(&[
            ("processor time", "ns"),
            ("median delay", "ns"),
            ("99th-percentile delay", "ns"),
        ]),
    ]);
    rows
}

fn hard_conditions() -> Vec<Row> {
    let mut crowd = empty(64, 256, AHEAD);
    // Its shortest run takes seconds with this many workers; the dynamic pool stands for qubit.
    crowd.entries.retain(|entry| entry.name != QubitFixed::NAME);
    let idle = Row::new("idle pool", AtMost(0.0), on!(all, idle(&Setup::fixed(4))));
    let mut rows = vec![
        idle.fixed(100, 3).measuring(&[("wake-ups", "a second")]),
        crowd,
        bounded(64, 256, AHEAD),
    ];
    for (name, condition) in [("one core", Condition::OneCore), ("busy cores", Condition::Busy)] {
        let under = |row: Row| Row { name: format!("{name}: {}", row.name), condition, ..row };
        rows.extend([empty(4, 8, AHEAD), bounded(1, 2, AHEAD), results(1, AHEAD)].map(under));
    }
    rows
}

fn policies(microsecond: u64) -> Vec<Row> {
    let policies: [fn() -> Policy; 6] = [
        || Policy::Abort,
        || Policy::Discard,
        || Policy::DiscardOldest,
        || Policy::CallerRuns,
        || Policy::Block,
        || Policy::BlockFor(Duration::from_secs(60)),
    ];
    let row = |policy: fn() -> Policy, bound| {
        let setup = move || Setup { policy: policy(), ..Setup::bounded(2, bound) };
        let name = format!("overload, {:?}, queue of {bound}", policy());
        let row = Row::new(name, AHEAD, on!([Tidy, Channel], overload(&setup(), 2 * microsecond)));
        match policy() {
            Policy::Abort | Policy::Discard => {
                row.and(on!([QubitFixed, QubitDynamic], overload(&setup(), 2 * microsecond)))
            }
            _ => row,
        }
        .in_steps_of(4 * bound)
    };
    policies.into_iter().flat_map(|policy| [8, 512].map(|bound| row(policy, bound))).collect()
}

/// Each small and then large.
fn interfaces() -> Vec<Row> {
    let mut rows = vec![];
    for (producers, workers) in [(1, 2), (4, 8)] {
        let row = |name, target, entries| {
            Row::new(format!("{name}, {producers} x {workers}"), target, entries)
        };
        let fixed = move || Setup::fixed(workers);
        let hand_off = on!([Tidy, Channel], stream(&Setup::bounded(workers, 0), producers, || ()));
        let eager = on!([Tidy, Rusty, Tokio], stream(&Setup::eager(1, workers), producers, || ()));
        let hooks = move || Setup { hooks: true, ..fixed() };
        let hooks = on!([Tidy, QubitFixed, QubitDynamic], stream(&hooks(), producers, || ()));
        let no_spin = on!([Tidy], stream(&Setup { spin: Some(0), ..fixed() }, producers, || ()));
        let stats = on!([Tidy, Threadpool, QubitFixed, QubitDynamic], watched(&fixed(), producers));
        rows.extend([
            row("hand-off", AHEAD, hand_off),
            row("eager growth", AHEAD, eager),
            row("hooks on", AHEAD, hooks),
            row("stats read in a loop", AHEAD, stats),
            row("spin(0)", Report, no_spin),
        ]);
    }
    for size in [1, 500] {
        let row = |name, target, entries| {
            Row::new(format!("{name}, {size} at a time"), target, entries).in_steps_of(size)
        };
        // `Pool::cached`, but with tokio's default limit, which no batch reaches.
        let cached = || Setup { bound: Some(0), ..Setup::eager(0, 512) };
        let no_spin = || Setup { spin: Some(0), ..Setup::fixed(2) };
        rows.extend([
            row("cached", AHEAD, on!([Tidy, Rusty, Tokio], join(&cached(), size))),
            row("await", AHEAD, on!(handles, awaiting(&Setup::fixed(2), size))),
            row("scope", Report, on!([Tidy, Rayon], scope(&Setup::fixed(2), size))),
            row("invoke_all", Report, on!([Tidy], invoke_all(&Setup::fixed(2), size))),
            row("completions", Report, on!([Tidy], completions(&Setup::fixed(2), size))),
            row("cancel", AHEAD, on!([Tidy, QubitFixed, QubitDynamic, Tokio], cancel(size))),
            row("spin(0), join", Report, on!([Tidy], join(&no_spin(), size))),
        ]);
    }
    for (workers, size) in [(2, 2), (16, 1000)] {
        let resize = on!([Tidy, Threadpool, QubitDynamic], resize(workers));
        let lifetimes = on!(all, lifetimes(&Setup::fixed(workers), size));
        let name = format!("build-run-drop, {workers} workers, {size} tasks");
        rows.extend([
            Row::new(format!("resize, 1 to {workers} and back"), AHEAD, resize).in_steps_of(200),
            Row::new(name, AHEAD, lifetimes).in_steps_of(size),
        ]);
    }
    rows
}

fn scale() -> Vec<Row> {
    // tidypool's own figure for a tenth of the tasks stands in for a peer.
    let flat = |name, tasks, work: fn(usize) -> work::Figures| {
        let tenth = Entry::rust("tidypool, a tenth", work);
        let tenth = Entry { run: Box::new(move |tasks| (tenth.run)(tasks / 10)), ..tenth };
        Row::new(name, Ratio(1.0 / 1.5), vec![Entry::rust(Tidy::NAME, work), tenth]).fixed(tasks, 5)
    };
    let cancel_all = |tasks| work::cancel::<Tidy>(tasks, tasks);
    vec![
        flat("10 million queued, against 1 million", 10_000_000, work::backlog::<Tidy>),
        flat("100,000 cancelled, against 10,000", 100_000, cancel_all),
        Row::new("memory for each task", AtMost(72.0), on!(all, bytes()))
            .fixed(100_000, 1)
            .measuring(&[("queued", "bytes"), ("after draining", "bytes")]),
    ]
}
