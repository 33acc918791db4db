//! Finding or fetching the standard library's source, for `-Zbuild-std`.

use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

/// Where the source lies, in a toolchain and in conda-forge's package alike.
const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// The variables under which a stable cargo accepts `-Zbuild-std`, and other `-Z` flags.
pub fn environment(sh: &Shell, target: &Path) -> Result<[(&'static str, OsString); 2]> {
    // Cargo has no other setting for a source outside the toolchain.
    Ok([("RUSTC_BOOTSTRAP", "1".into()), ("__CARGO_TESTS_ONLY_SRC_ROOT", find(sh, target)?.into())])
}

fn find(sh: &Shell, target: &Path) -> Result<PathBuf> {
    let installed = Path::new(&cmd!(sh, "rustc --print sysroot").read()?).join(LIBRARY);
    if installed.is_dir() {
        return Ok(installed);
    }

    // A compiler builds only the library of its own version.
    let version = cmd!(sh, "rustc --version").read()?;
    let version = version.split_whitespace().nth(1).context("rustc gave no version")?;
    let prefix = target.join(format!("rust-src-{version}"));
    // The mark is written last, so that an interrupted fetch is made again.
    let complete = prefix.join("complete");
    if !complete.is_file() {
        sh.remove_path(&prefix)?;
        cmd!(sh, "micromamba create -y -p {prefix} -c conda-forge --no-deps rust-src={version}")
            .quiet()
            .output()
            .context(
                "install the standard library's source: rustup component add rust-src \
                 (fetching it from conda-forge failed)",
            )?;
        sh.write_file(complete, "")?;
    }
    Ok(prefix.join(LIBRARY))
}
