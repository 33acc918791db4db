//! Shrinking does not wake idle workers, and growing again starts new ones beside them.

use std::sync::{Arc, Barrier, mpsc};
use std::{thread, time::Duration};

fn main() {
    let mut pool = threadpool::ThreadPool::new(4);
    thread::sleep(Duration::from_secs(1));
    pool.set_num_threads(1);
    pool.set_num_threads(4);
    thread::sleep(Duration::from_secs(1));

    let (together, (met, meeting)) = (Arc::new(Barrier::new(5)), mpsc::channel());
    for _ in 0..5 {
        let (together, met) = (together.clone(), met.clone());
        pool.execute(move || _ = met.send(together.wait()));
    }
    meeting.recv_timeout(Duration::from_secs(5)).expect("five jobs never ran at once");
    println!("5 jobs ran at once, with max_count() = {}", pool.max_count());
}
