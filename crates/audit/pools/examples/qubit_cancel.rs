//! A task that is cancelled through its handle keeps its captures until a worker comes to it.

use qubit_executor::{CancelResult, ExecutorService};
use std::sync::{Arc, mpsc};
use std::{thread, time::Duration};

fn main() {
    let pool = qubit_thread_pool::ThreadPool::new(1).unwrap();
    let (_open, gate) = mpsc::channel::<()>();
    pool.submit(move || gate.recv()).unwrap();

    let capture = Arc::new(());
    let held = capture.clone();
    let task = pool.submit_tracked_callable(move || Ok::<_, ()>(held.clone())).unwrap();
    assert_eq!(task.cancel(), CancelResult::Cancelled);
    drop(task);
    thread::sleep(Duration::from_secs(1));
    assert_eq!(Arc::strong_count(&capture), 2, "the capture was dropped");
    println!("a cancelled task still held its capture a second later");
}
