//! Code that submits tasks without knowing to what.

use crate::{Job, Pool, Rejected, Spawner, Task};

/// Something that runs jobs: a [`Pool`], a [`Spawner`], or a stand-in of your own.
///
/// ```
/// use tidypool::{Executor, Pool, Rejected, Task};
///
/// fn greet(executor: &dyn Executor) -> Result<(), Rejected<Task>> {
///     executor.execute(|| println!("hello"))
/// }
///
/// struct Inline;
///
/// impl Executor for Inline {
///     fn execute_job(&self, task: Task) -> Result<(), Rejected<Task>> {
///         task.run();
///         Ok(())
///     }
/// }
///
/// greet(&Pool::single()?)?;
/// greet(&Inline)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Executor<J: Job = Task>: Send + Sync {
    /// Has `job` run, or gives it back; see [`Rejected::new`].
    fn execute_job(&self, job: J) -> Result<(), Rejected<J>>;
}

impl dyn Executor + '_ {
    /// Short for `execute_job(Task::new(task))`.
    pub fn execute(&self, task: impl FnOnce() + Send + 'static) -> Result<(), Rejected<Task>> {
        self.execute_job(Task::new(task))
    }
}

impl<J: Job> Executor<J> for Spawner<J> {
    fn execute_job(&self, job: J) -> Result<(), Rejected<J>> {
        Spawner::execute_job(self, job)
    }
}

impl<J: Job> Executor<J> for Pool<J> {
    fn execute_job(&self, job: J) -> Result<(), Rejected<J>> {
        Spawner::execute_job(self, job)
    }
}
