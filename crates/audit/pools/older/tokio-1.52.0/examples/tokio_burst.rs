//! In tokio 1.52.0 two tasks count on the same idle thread, so no second one is started.

use std::sync::{Arc, Barrier, mpsc};
use std::{thread, time::Duration};

fn main() {
    for _ in 0..200 {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(runtime.spawn_blocking(|| ())).unwrap();
        thread::sleep(Duration::from_millis(5));

        let (together, (met, meeting)) = (Arc::new(Barrier::new(2)), mpsc::channel());
        for _ in 0..2 {
            let (together, met) = (together.clone(), met.clone());
            runtime.spawn_blocking(move || met.send(together.wait()));
        }
        if meeting.recv_timeout(Duration::from_secs(3)).is_err() {
            println!("two tasks that wait for each other hung, with room for 512 threads");
            return runtime.shutdown_background();
        }
    }
    panic!("both tasks always ran");
}
