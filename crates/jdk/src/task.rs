//! A gated task and its fate, as in `java/Task.java`.

use crate::script::Body;
use crate::watch::Watched;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;
use std::{panic, thread};
use tidypool::Context;
use tidypool::platform::Platform;

#[derive(Clone)]
pub struct Task(Arc<Mutex<Record>>);

struct Record {
    fate: &'static str,
    remark: &'static str,
    is_open: bool,
    runner: Option<Waker>,
}

impl Task {
    pub fn new(body: Body) -> (Self, impl FnOnce(&Context<'_>) + Send + 'static) {
        let record = Record { fate: "queued", remark: "", is_open: body.is_open, runner: None };
        let task = Self(Arc::new(Mutex::new(record)));
        let (own, caller) = (task.clone(), thread::current().id());
        (task, move |cx: &Context<'_>| {
            if thread::current().id() == caller {
                // Nobody would be left to open the gate.
                own.record().remark = "+by-caller";
            } else {
                own.set_fate("running");
                let waker = Watched.waker();
                cx.on_interrupt(|| waker.wake_by_ref(), || own.await_gate(cx));
            }
            own.set_fate(if body.fails { "failed" } else { "returned" });
            if body.fails {
                // Unlike `panic!`, this prints nothing.
                panic::resume_unwind(Box::new(()));
            }
        })
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap()
    }

    /// An interrupt is only noted, so that a stopped pool has quiet points too.
    fn await_gate(&self, cx: &Context<'_>) {
        loop {
            let mut record = self.record();
            if cx.is_interrupted() {
                record.remark = "+interrupted";
            }
            if record.is_open {
                return;
            }
            record.runner = Some(Watched.waker());
            drop(record);
            Watched.park(None);
        }
    }

    pub fn open(&self) {
        let mut record = self.record();
        record.is_open = true;
        record.runner.take().into_iter().for_each(Waker::wake);
    }

    pub fn set_fate(&self, fate: &'static str) {
        self.record().fate = fate;
    }

    /// Whether the closure, which holds the only clone, has gone without a fate.
    pub fn is_dropped(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && self.record().fate == "queued"
    }

    pub fn describe(&self) -> String {
        let record = self.record();
        format!("{}{}", record.fate, record.remark)
    }
}
