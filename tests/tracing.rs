//! The `tracing` feature. Workers use the global subscriber, so this needs its own binary.

#![cfg(all(feature = "std", feature = "tracing", not(loom)))]

use std::io::{self, Write};
use std::sync::{Mutex, Once, mpsc};
use tidypool::{Builder, Pool, Reason};
use tracing::{Level, Span, info_span};

static OUTPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        OUTPUT.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One worker. Each test names its own pool, since all share the subscriber.
fn traced(name: &str) -> Builder {
    static SUBSCRIBE: Once = Once::new();
    SUBSCRIBE.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(Level::DEBUG).without_time();
        subscriber.with_writer(|| Output).init();
    });
    Pool::builder().max_size(1).thread_name(name)
}

fn events(pool: &str) -> Vec<String> {
    let output = String::from_utf8(OUTPUT.lock().unwrap().clone()).unwrap();
    let field = format!(" pool={pool:?}");
    let lines = output.lines().filter_map(|line| line.strip_suffix(&field));
    lines.map(|line| line.strip_prefix("DEBUG tidypool: ").unwrap().into()).collect()
}

fn current_span() -> Option<&'static str> {
    Span::current().metadata().map(|it| it.name())
}

#[test]
fn a_pools_life_is_told_at_debug_level() {
    let pool = traced("life").build().unwrap();
    pool.prestart_core_worker().unwrap();
    pool.set_core_timeout(false).unwrap();
    let (open, gate) = mpsc::channel::<()>();
    pool.execute(move || _ = gate.recv()).unwrap();
    pool.shutdown();
    drop((open, pool));
    let expected = [
        "worker started",
        "settings changed",
        "pool shut down",
        "worker stopped",
        "pool terminated",
    ];
    assert_eq!(events("life"), expected);
}

#[test]
fn a_failed_start_is_told() {
    let pool = traced("barren").thread_factory(|_| Err("no threads".into())).build().unwrap();
    pool.execute(|| ()).unwrap_err();
    assert_eq!(events("barren"), ["worker failed to start"]);
}

#[test]
fn a_task_runs_in_its_submitters_span_and_leaves_it_even_by_a_panic() {
    let (pool, (sender, seen)) = (traced("spans").build().unwrap(), mpsc::channel());
    let report = || {
        let sender = sender.clone();
        move || sender.send(current_span()).unwrap()
    };
    info_span!("executed").in_scope(|| pool.execute(report())).unwrap();
    info_span!("submitted").in_scope(|| pool.submit(report())).unwrap();
    let panics = || std::panic::resume_unwind(Box::new(()));
    info_span!("panicked")
        .in_scope(|| pool.submit(panics))
        .unwrap()
        .join()
        .map(drop::<u8>)
        .unwrap_err();
    pool.execute(report()).unwrap();
    assert_eq!(Vec::from_iter(seen.iter().take(3)), [Some("executed"), Some("submitted"), None]);
}

#[test]
fn a_refused_task_comes_back_without_the_span() {
    let pool = traced("closed").build().unwrap();
    pool.shutdown();
    let rejected = info_span!("refused").in_scope(|| pool.submit(current_span)).unwrap_err();
    assert_eq!((rejected.reason(), rejected.into_task()()), (Reason::ShutDown, None));
}
