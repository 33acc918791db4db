//! Audits the release of rusty_pool whose version this package has.

use tidypool_audit::{Ability, Adapter, Audit, Setup, Task};

struct Rusty(rusty_pool::ThreadPool);

impl Adapter for Rusty {
    fn abilities() -> Vec<Ability> {
        vec![Ability::ShutdownOnDrop, Ability::WaitIdle]
    }

    fn build(setup: &Setup) -> Option<Self> {
        let size = setup.max_size as u32;
        Some(Self(rusty_pool::ThreadPool::new(size, size, setup.keep_alive)))
    }

    fn execute(&self, task: Task) -> bool {
        self.0.try_execute(|| task.run()).is_ok()
    }

    fn wait_idle(&self) {
        self.0.join();
    }
}

fn main() -> std::process::ExitCode {
    Audit::new().pool::<Rusty>(concat!("rusty_pool ", env!("CARGO_PKG_VERSION"))).main()
}
