//! Idle workers are woken in turn, so each gets a task before it expires.

mod trickle;

use trickle::KEEP_ALIVE;

fn main() {
    let pool = rusty_pool::ThreadPool::new(1, 4, KEEP_ALIVE);
    trickle::show(KEEP_ALIVE / 25, |task| pool.execute(task));
}
