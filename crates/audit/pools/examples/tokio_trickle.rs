//! Idle workers are woken in turn, so each gets a task before it expires.

mod trickle;

use trickle::KEEP_ALIVE;

fn main() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let pool = builder.max_blocking_threads(4).thread_keep_alive(KEEP_ALIVE).build().unwrap();
    trickle::show(KEEP_ALIVE / 25, |task| drop(pool.spawn_blocking(task)));
}
