//! Signals, panics, and the ends of threads.

use super::{POSIX, builder, on_worker, own_attribute};
use crate::PATIENCE_MS;
use rusty_fork::rusty_fork_test;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{ptr, thread};
use tidypool::platform::{Platform, Thread};
use tidypool::{Context, JoinError};

/// Panics without the noise of the panic hook.
fn explode() {
    std::panic::resume_unwind(Box::new("no luck"))
}

#[test]
fn with_std_a_panic_is_caught_and_the_worker_carries_on() {
    let pool = builder(POSIX).max_size(1).build().unwrap();
    let worker = on_worker(&pool, || POSIX.thread_id());
    let outcome = pool.submit(explode).unwrap().join();
    assert!(matches!(outcome, Err(JoinError::Panicked(it)) if it.message() == Some("no luck")));
    assert_eq!(on_worker(&pool, || POSIX.thread_id()), worker);
}

#[test]
fn a_lock_is_released_when_its_section_panics() {
    let lock = POSIX.new_lock();
    assert!(POSIX.catch(&mut || lock.with(&mut explode)).is_err());
    let mut calls = 0;
    lock.with(&mut || calls += 1);
    assert_eq!(calls, 1);
}

#[test]
fn a_thread_that_nobody_will_join_is_detached() {
    unsafe extern "C" {
        fn pthread_attr_getdetachstate(_: *const libc::pthread_attr_t, _: *mut i32) -> i32;
    }
    let state = || own_attribute(pthread_attr_getdetachstate);
    let dropping = |start| POSIX.spawn(start).map(|_| Thread::detached());
    let detaching = builder(POSIX).thread_factory(dropping).build().unwrap();
    assert_eq!(on_worker(&detaching, state), libc::PTHREAD_CREATE_DETACHED);
    assert_eq!(on_worker(&builder(POSIX).build().unwrap(), state), libc::PTHREAD_CREATE_JOINABLE);
}

fn new_key(destructor: Option<unsafe extern "C" fn(*mut libc::c_void)>) -> Option<u32> {
    let mut key = 0;
    // SAFETY: the pointer is valid.
    (unsafe { libc::pthread_key_create(&mut key, destructor) } == 0).then_some(key)
}

rusty_fork_test! {
    #![rusty_fork(timeout_ms = PATIENCE_MS)]

    #[test]
    fn signals_end_neither_a_sleep_nor_a_join() {
        static SIGNALS: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn count(_: libc::c_int) {
            SIGNALS.fetch_add(1, Relaxed);
        }
        // SAFETY: the handler only counts. Without `SA_RESTART`, it ends system calls with `EINTR`.
        let own_thread = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = count as *const () as usize;
            assert_eq!(libc::sigaction(libc::SIGUSR1, &action, ptr::null_mut()), 0);
            || libc::pthread_self()
        };
        let pool = builder(POSIX).max_size(1).build().unwrap();
        let targets = [own_thread(), on_worker(&pool, own_thread)];
        let sleep = |cx: &Context| {
            let start = Instant::now();
            cx.sleep(Duration::from_millis(50)).map(|()| start.elapsed())
        };
        let timed = pool.submit_with(sleep).unwrap();
        let endless = pool.submit_with(|cx| cx.sleep(Duration::MAX)).unwrap();
        let canceller = endless.canceller();
        let sender = thread::spawn(move || {
            while !timed.is_finished() || SIGNALS.load(Relaxed) < 500 {
                // SAFETY: both threads outlive this one.
                targets.iter().for_each(|&it| _ = unsafe { libc::pthread_kill(it, libc::SIGUSR1) });
                thread::sleep(Duration::from_micros(100));
            }
            assert!(canceller.interrupt());
            timed.join().unwrap().unwrap()
        });
        assert!(!matches!(endless.join(), Ok(Ok(()))));
        assert!(sender.join().unwrap() >= Duration::from_millis(50));
    }

    #[test]
    fn a_thread_keeps_its_number_while_other_keys_are_destroyed() {
        static AT_THE_END: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn record(_: *mut libc::c_void) {
            AT_THE_END.store(POSIX.thread_id().get(), Relaxed);
        }
        // The platform's key is made first, and so is cleared first.
        POSIX.thread_id();
        let (pool, key) = (builder(POSIX).build().unwrap(), new_key(Some(record)).unwrap());
        let number = on_worker(&pool, move || {
            // SAFETY: the key exists, and its value is never used.
            assert_eq!(unsafe { libc::pthread_setspecific(key, ptr::dangling()) }, 0);
            POSIX.thread_id().get()
        });
        drop(pool);
        assert_eq!(AT_THE_END.load(Relaxed), number);
    }

    #[test]
    fn a_pool_knows_its_workers_in_a_process_with_no_key_left() {
        while new_key(None).is_some() {}
        let pool = std::sync::Arc::new(builder(POSIX).build().unwrap());
        let same_pool = pool.clone();
        assert!(on_worker(&pool, move || same_pool.wait_idle().is_err()));
        assert!(pool.wait_idle().is_ok());
    }

    #[test]
    fn a_thread_keeps_its_number_when_a_key_comes_free() {
        let last = std::iter::from_fn(|| new_key(None)).last().unwrap();
        let number = POSIX.thread_id();
        // SAFETY: the key exists, and is not used again.
        assert_eq!(unsafe { libc::pthread_key_delete(last) }, 0);
        assert_eq!(POSIX.thread_id(), number);
    }
}
