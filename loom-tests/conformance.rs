//! The executions that `cargo xtask conform` walks through `tla/Pool.tla`. Each model writes its
//! distinct traces and the matching TLC configuration to the directory `TIDYPOOL_TRACES`.

mod driver;

use driver::Call::*;
use driver::{Model, WhenFull};

const ONE_WORKER: Model = Model {
    core: 1,
    max: 1,
    capacity: 1,
    eager: false,
    core_timeout: false,
    timeouts: false,
    policy: WhenFull::Abort,
    failing_start: None,
    spin: 0,
    set_up: &[],
    race: &[],
};

macro_rules! models {
    ($($name:ident: $model:expr;)*) => {$(
        #[test]
        #[ignore = "run by `cargo xtask conform`"]
        fn $name() {
            $model.record(stringify!($name));
        }
    )*};
}

models! {
    first_start: Model { race: &[&[Shutdown], &[Submit(1)], &[Submit(2)]], ..ONE_WORKER };
    failing_start: Model {
        failing_start: Some(1),
        race: &[&[Submit(1), Shutdown], &[Submit(2)]],
        ..ONE_WORKER
    };
    both_shutdowns: Model {
        race: &[&[Submit(1), Submit(1), Shutdown], &[ShutdownNow]],
        ..ONE_WORKER
    };
    growing_when_full: Model {
        max: 2,
        race: &[&[Submit(1), Submit(1), Submit(1), ShutdownNow]],
        ..ONE_WORKER
    };
    refusing: Model { race: &[&[Submit(1), Submit(1), Submit(1)], &[Shutdown]], ..ONE_WORKER };
    discarding: Model {
        policy: WhenFull::DiscardOldest,
        race: &[&[Submit(1), Submit(1), Submit(1)], &[Shutdown]],
        ..ONE_WORKER
    };
    blocking_and_cancelling: Model {
        policy: WhenFull::Block,
        set_up: &[Submit(1), Submit(1)],
        race: &[&[Submit(1), Shutdown], &[Cancel(12)]],
        ..ONE_WORKER
    };
    handing_off_and_expiring: Model {
        core: 0,
        capacity: 0,
        timeouts: true,
        race: &[&[Submit(1), Submit(1), Submit(1), Shutdown]],
        ..ONE_WORKER
    };
    queueing_and_expiring: Model {
        core_timeout: true,
        timeouts: true,
        race: &[&[Submit(1), WaitIdle, Submit(1), Shutdown]],
        ..ONE_WORKER
    };
    eager: Model {
        max: 2,
        eager: true,
        race: &[&[Submit(1), Submit(1), Submit(1), Shutdown]],
        ..ONE_WORKER
    };
    prestarting_and_spinning: Model {
        spin: 1,
        race: &[&[Submit(1), Submit(1), Shutdown], &[Prestart]],
        ..ONE_WORKER
    };
    growing_by_resize: Model {
        set_up: &[Submit(1), Submit(1)],
        race: &[&[Resize(2, 2), Shutdown]],
        ..ONE_WORKER
    };
    shrinking_by_resize: Model {
        core: 2,
        max: 2,
        set_up: &[Submit(1), WaitIdle],
        race: &[&[Submit(1), Resize(1, 1), Shutdown]],
        ..ONE_WORKER
    };
    purging: Model {
        capacity: 2,
        set_up: &[Submit(1), Submit(1), Submit(1), Cancel(12)],
        race: &[&[Purge], &[ShutdownNow]],
        ..ONE_WORKER
    };
    draining: Model {
        race: &[&[Submit(1), Submit(1), Shutdown], &[Drain]],
        ..ONE_WORKER
    };
}
