//! The `posix` platform.

mod ledger;
mod realtime;
mod scenes;
mod settings;
mod shortage;
mod threads;

use tidypool::platform::Posix;
use tidypool::{Builder, Pool};

static POSIX: Posix = Posix::new();

fn builder(platform: Posix) -> Builder {
    Builder::on(Box::leak(Box::new(platform)))
}

/// What `probe` returns on a worker of `pool`.
fn on_worker<T: Send + 'static>(pool: &Pool, probe: impl FnOnce() -> T + Send + 'static) -> T {
    pool.submit(probe).unwrap().join().unwrap()
}

/// The cores that this thread may use.
fn own_cores() -> Vec<usize> {
    // SAFETY: a set is numbers, its size is given, and each core asked about is within it.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&set), &mut set), 0);
        (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &set)).collect()
    }
}

/// Asks `get` about this thread's attributes.
fn own_attribute<T: Default>(
    get: unsafe extern "C" fn(*const libc::pthread_attr_t, *mut T) -> libc::c_int,
) -> T {
    let mut value = T::default();
    // SAFETY: the attributes are read between their initialisation and their destruction.
    unsafe {
        let mut attributes = std::mem::zeroed();
        assert_eq!(libc::pthread_getattr_np(libc::pthread_self(), &mut attributes), 0);
        assert_eq!(get(&attributes, &mut value), 0);
        libc::pthread_attr_destroy(&mut attributes);
    }
    value
}

/// Not `eprintln!`, which the harness would hide.
fn did_not_run(what: &str, why: &str) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "DID NOT RUN: {what}: {why}");
}

#[test]
#[cfg(feature = "conformance")]
fn conforms() {
    tidypool::platform::conformance::Suite::on(&POSIX).catches_panics(true).check_all().unwrap();
}
