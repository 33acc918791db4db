//! Audits the release of tokio whose version this package has.

#[path = "../src/adapters/tokio.rs"]
mod adapter;

fn main() -> std::process::ExitCode {
    let name = concat!("tokio ", env!("CARGO_PKG_VERSION"));
    tidypool_audit::Audit::new().pool::<adapter::Tokio>(name).main()
}
