//! Awaits a pool's tasks from tokio. A `Handle` is a `Future`, and needs no particular runtime.

// Tokio is left out of loom builds.
#[cfg(loom)]
fn main() {}

#[cfg(not(loom))]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::time::Duration;

    // The default policy refuses when full. `Block` or `CallerRuns` would stall the runtime.
    let pool = tidypool::Pool::builder().max_size(2).build()?;

    // The runtime's one thread stays free during an await: here it feeds the awaited task.
    let (sender, numbers) = std::sync::mpsc::channel();
    let sum = pool.submit(move || numbers.iter().sum::<u32>())?;
    tokio::spawn(async move { (1..=100).try_for_each(|n| sender.send(n)) });
    assert_eq!(sum.await?, 5050);

    // Dropping a handle leaves its task running, so the loser of a race has to be told.
    let mut slow = pool.submit_with(|cx| cx.sleep(Duration::MAX).map(|()| "slow"))?;
    let quick = pool.submit(|| "quick")?;
    let winner = tokio::select! {
        answer = &mut slow => answer??,
        answer = quick => answer?,
    };
    assert_eq!(winner, "quick");
    assert!(slow.interrupt());
    assert!(!matches!(slow.await, Ok(Ok(_))));
    println!("{}", pool.stats());

    // Dropping a pool waits for its threads, which async code must not do.
    tokio::task::spawn_blocking(move || drop(pool)).await?;
    Ok(())
}
