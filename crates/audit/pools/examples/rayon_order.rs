//! Tasks that a worker spawns go on its own stack.

use std::sync::mpsc;

fn main() {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (sender, order) = mpsc::channel();
    pool.install(|| {
        for (number, sender) in (1..=3).zip(vec![sender; 3]) {
            pool.spawn(move || sender.send(number).unwrap());
        }
    });
    let order: Vec<_> = order.iter().collect();
    assert!(!order.is_sorted());
    println!("tasks 1, 2 and 3 ran in the order {order:?}");
}
