//! One run in a process of its own. tidypool counts the cores once for each process, so a row that
//! takes cores away would otherwise see a stale count, or leave one for the other rows.

use crate::work::Figures;
use std::env;
use std::process::{Command, Stdio};

const ORDER: &str = "TIDYPOOL_BENCH_RUN";

/// The process inherits this thread's cores.
pub fn run(row: &str, pool: &str, tasks: usize) -> Figures {
    let mut child = Command::new(env::current_exe().unwrap());
    child.env(ORDER, format!("{row}\n{pool}\n{tasks}")).stderr(Stdio::inherit());
    let output = child.output().unwrap();
    assert!(output.status.success(), "{pool} failed on {row}");
    String::from_utf8_lossy(&output.stdout).lines().map(|line| line.parse().unwrap()).collect()
}

/// Does the run, if this process was started for one.
pub fn serve() -> Option<()> {
    let order = env::var(ORDER).ok()?;
    let [row, pool, tasks] = Vec::from_iter(order.lines()).try_into().unwrap();
    let row = crate::rows::all().into_iter().find(|it| it.name == row).unwrap();
    let entry = row.entries.iter().find(|it| it.name == pool).unwrap();
    (entry.run)(tasks.parse().unwrap()).iter().for_each(|figure| println!("{figure}"));
    Some(())
}
