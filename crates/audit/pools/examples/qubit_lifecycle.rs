//! `shutdown` closes admission first, and changes the lifecycle afterwards.

use qubit_executor::{ExecutorService, SubmissionError};
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

fn main() {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(30) {
        let (pool, ready) = (qubit_thread_pool::ThreadPool::new(1).unwrap(), Barrier::new(3));
        let submit = || {
            ready.wait();
            while !matches!(pool.submit(|| Ok::<(), ()>(())), Err(SubmissionError::Shutdown)) {}
            pool.is_running()
        };
        let was_running = thread::scope(|scope| {
            let submitters = [scope.spawn(submit), scope.spawn(submit)];
            ready.wait();
            pool.shutdown();
            submitters.map(|it| it.join().unwrap()).contains(&true)
        });
        if was_running {
            return println!(
                "is_running() was true after a refusal with SubmissionError::Shutdown"
            );
        }
    }
    panic!("the two always agreed");
}
