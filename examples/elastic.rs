//! A pool that grows from 3 workers to 6 once its queue of 10 is full, and names each job that it
//! then refuses.

use std::error::Error;
use std::sync::{Arc, RwLock};
use std::thread;
use std::time::Duration;
use tidypool::{Builder, Context, Job, Policy, Queue};

struct Order {
    number: u32,
    warehouse: Arc<RwLock<()>>,
}

impl Job for Order {
    fn run(&mut self, _: &Context<'_>) {
        let _open = self.warehouse.read();
        println!("{} ships order {}", thread::current().name().unwrap_or("?"), self.number);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Builder::new()
        .core_size(3)
        .max_size(6)
        .keep_alive(Duration::from_secs(5))
        .queue(Queue::bounded(10))
        .thread_name("shipping")
        .policy(Policy::custom(|order: &Order| {
            println!("no room for order {}", order.number);
            Policy::Abort
        }))
        .build()?;

    // No order ends while the warehouse is shut, so the pool fills the same way on every run.
    let warehouse = Arc::new(RwLock::new(()));
    let shut = warehouse.write();
    let (mut sizes, mut refused) = (Vec::new(), Vec::new());
    for number in 1..=18 {
        match pool.execute_job(Order { number, warehouse: warehouse.clone() }) {
            Ok(()) => sizes.push(pool.stats().pool_size),
            Err(rejected) => refused.push(rejected.into_task().number),
        }
    }
    println!("{}", pool.stats());
    drop(shut);
    pool.wait_idle()?;
    println!("{}", pool.stats());

    // The core workers start first, then the queue fills, and only then does the pool grow.
    assert_eq!(sizes, [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 5, 6]);
    assert_eq!((refused, pool.stats().completed), (vec![17, 18], 16));
    Ok(())
}
