//! Idle workers are woken in turn, so each gets a task before it expires.

mod trickle;

use trickle::KEEP_ALIVE;

fn main() {
    let builder = jtp::ThreadPoolBuilder::new().core_pool_size(1).max_pool_size(4);
    let pool = builder.channel_capacity(4).keep_alive_time(KEEP_ALIVE).build();
    trickle::show(KEEP_ALIVE / 25, |task| pool.execute(task).unwrap());
}
