//! Every idle worker is woken after a task, and starts its keep-alive anew. There are too few
//! tasks here for each worker to get one in time.

mod trickle;

use qubit_executor::ExecutorService;
use trickle::KEEP_ALIVE;

fn main() {
    let builder = qubit_thread_pool::ThreadPool::builder().core_pool_size(1).maximum_pool_size(4);
    let pool = builder.queue_capacity(4).keep_alive(KEEP_ALIVE).build().unwrap();
    trickle::show(KEEP_ALIVE / 2, |task| {
        let mut task = Some(task);
        pool.submit(move || task.take().map(|task| task()).ok_or(())).unwrap();
    });
}
