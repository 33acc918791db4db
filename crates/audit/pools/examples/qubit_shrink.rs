//! A worker above the maximum size leaves only when it finds the queue empty.

use qubit_executor::ExecutorService;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

fn main() {
    let pool = qubit_thread_pool::ThreadPool::new(4).unwrap();
    // Each wave is four tasks and this thread, so it passes only if four workers take part.
    let wave = Arc::new(Barrier::new(5));
    for _ in 0..4 * 10 {
        let wave = wave.clone();
        pool.submit_callable(move || Ok::<_, ()>(wave.wait())).unwrap();
    }
    pool.set_core_pool_size(1).unwrap();
    pool.set_maximum_pool_size(1).unwrap();

    let (done, all_waves) = mpsc::channel();
    std::thread::spawn(move || {
        (0..10).for_each(|_| _ = wave.wait());
        done.send(())
    });
    all_waves.recv_timeout(Duration::from_secs(5)).expect("the surplus workers left");
    println!("4 workers ran 10 tasks each after set_maximum_pool_size(1)");
}
