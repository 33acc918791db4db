//! In tokio 1.53.1 a task that is refused after shutdown is dropped under the pool's lock.

use std::sync::mpsc;
use std::{thread, time::Duration};
use tokio::runtime::{Builder, Handle};

struct SpawnsOnDrop(Handle);

impl Drop for SpawnsOnDrop {
    fn drop(&mut self) {
        self.0.spawn_blocking(|| ());
    }
}

fn main() {
    let runtime = Builder::new_current_thread().build().unwrap();
    let (handle, capture) = (runtime.handle().clone(), SpawnsOnDrop(runtime.handle().clone()));
    drop(runtime);
    let (returned, call) = mpsc::channel();
    thread::spawn(move || returned.send(handle.spawn_blocking(|| drop(capture))));
    call.recv_timeout(Duration::from_secs(3)).expect_err("spawn_blocking returned");
    println!("spawn_blocking had not returned after 3 s");
}
