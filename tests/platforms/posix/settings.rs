//! Each setting reaches the worker, or its start fails with the cause.

use super::{POSIX, builder, did_not_run, on_worker, own_attribute, own_cores};
use std::error::Error;
use tidypool::Reason;
use tidypool::platform::{Platform, Posix, PosixError, Scheduling};

fn refusal(platform: Posix) -> Option<PosixError> {
    let pool = builder(platform).max_size(1).build().unwrap();
    let rejected = pool.execute(|| ()).err()?;
    assert_eq!((rejected.reason(), pool.stats().pool_size), (Reason::SpawnFailed, 0));
    Some(*rejected.source().unwrap().downcast_ref().unwrap())
}

#[test]
fn the_builders_stack_size_overrides_the_platforms_and_neither_is_rounded_down() {
    const MIB: usize = 1 << 20;
    let stack = |builder: tidypool::Builder| {
        on_worker(&builder.build().unwrap(), || own_attribute(libc::pthread_attr_getstacksize))
    };
    // glibc may use a larger stack that it has kept, so these are far above any other test's.
    let platform = POSIX.stack_size(64 * MIB + 1);
    assert!((64 * MIB + 1..128 * MIB).contains(&stack(builder(platform))));
    assert!(stack(builder(platform).stack_size(128 * MIB)) >= 128 * MIB);
}

#[test]
fn a_stack_below_the_minimum_is_raised_and_an_impossible_one_refused() {
    assert_eq!(refusal(POSIX.stack_size(0)), None);
    for bytes in [usize::MAX, usize::MAX - (1 << 20)] {
        let code = refusal(POSIX.stack_size(bytes)).unwrap().code();
        assert!([libc::EAGAIN, libc::EINVAL].contains(&code), "{code}");
    }
}

#[test]
fn workers_run_on_the_chosen_cores_which_set_the_default_size() {
    let cores = own_cores();
    assert_eq!(POSIX.cores().unwrap().get(), cores.len());
    for &core in cores.iter().take(4) {
        let pool = builder(POSIX.affinity(vec![core, core].leak())).build().unwrap();
        assert_eq!((on_worker(&pool, own_cores), pool.max_size()), (vec![core], 1));
    }
}

#[test]
fn cores_and_priorities_that_do_not_exist_are_refused() {
    let cores = [&[][..], &[1023], &[0, 1024], &[usize::MAX]].map(|cores| POSIX.affinity(cores));
    let priorities = [Scheduling::Fifo(0), Scheduling::Fifo(100), Scheduling::RoundRobin(255)];
    for platform in cores.into_iter().chain(priorities.map(|it| POSIX.scheduling(it))) {
        assert_eq!(refusal(platform).unwrap().code(), libc::EINVAL, "{platform:?}");
    }
    assert_eq!(
        refusal(POSIX.scheduling(Scheduling::Fifo(0))).unwrap().to_string(),
        "setting the priority failed with error 22; check the stack size, the priority (1 to 99) and \
         the cores"
    );
}

fn own_scheduling() -> (i32, i32) {
    let mut param = libc::sched_param { sched_priority: -1 };
    // SAFETY: the pointer is valid.
    unsafe {
        assert_eq!(libc::sched_getparam(0, &mut param), 0);
        (libc::sched_getscheduler(0), param.sched_priority)
    }
}

#[test]
fn workers_have_the_chosen_scheduling_or_that_of_their_starter() {
    let pool = |scheduling| builder(POSIX.scheduling(scheduling)).build().unwrap();
    if let Some(error) = refusal(POSIX.scheduling(Scheduling::Fifo(3))) {
        assert!(error.code() == libc::EPERM && error.to_string().contains("CAP_SYS_NICE"));
        return did_not_run("the test of real-time priorities", &error.to_string());
    }
    let started_by_fifo = |scheduling| {
        on_worker(&pool(Scheduling::Fifo(3)), move || on_worker(&pool(scheduling), own_scheduling))
    };
    assert_eq!(started_by_fifo(Scheduling::Inherited), (libc::SCHED_FIFO, 3));
    assert_eq!(started_by_fifo(Scheduling::Other), (libc::SCHED_OTHER, 0));
    assert_eq!(started_by_fifo(Scheduling::RoundRobin(2)), (libc::SCHED_RR, 2));
}

#[test]
fn a_long_name_is_cut_between_characters() {
    let name = |prefix: &str| {
        let pool = builder(POSIX).thread_name(prefix).build().unwrap();
        on_worker(&pool, || std::fs::read_to_string("/proc/thread-self/comm").unwrap())
    };
    assert_eq!(name("io"), "io-1\n");
    assert_eq!(name("fourteen-bytes"), "fourteen-bytes-\n");
    assert_eq!(name("ééééééééé"), "ééééééé\n");
}
