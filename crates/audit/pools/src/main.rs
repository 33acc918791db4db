//! Audits tidypool and the public pools. `--help` lists the options.

mod adapters {
    pub mod jtp;
    pub mod qubit;
    pub mod rayon;
    pub mod rusty;
    pub mod threadpool;
    #[path = "../../../tests/audit/tidy.rs"]
    pub mod tidy;
    pub mod tokio;
}

use adapters::*;
use std::process::ExitCode;
use tidypool_audit::Audit;

fn main() -> ExitCode {
    Audit::new()
        .pool::<tidy::Tidypool>("tidypool")
        .pool::<threadpool::Threadpool>("threadpool 1.8.1")
        .pool::<rusty::Rusty>("rusty_pool 1.0.0")
        .pool::<qubit::Qubit>("qubit-thread-pool 0.12.1")
        .pool::<jtp::Jtp>("jtp 0.1.3")
        .pool::<rayon::Rayon>("rayon-core 1.13.0")
        .pool::<tokio::Tokio>("tokio 1.55.1")
        .trials(500)
        .main()
}
