//! Prints the SHA-256 of every regular file under a directory, hashing on all cores.
//!
//! ```sh
//! cargo run --release --example checksum -- DIR
//! ```
//!
//! The output is that of `find -H DIR -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum`.
//! `tree.rs` drives the pool, and `file.rs` has the task.

// The crates that this example uses are left out of loom builds.
#[cfg(not(loom))]
mod file;
#[cfg(not(loom))]
mod tree;

fn main() {
    #[cfg(not(loom))]
    std::process::exit(tree::run().unwrap_or_else(|error| {
        eprintln!("checksum: {error:#}");
        2
    }));
}
