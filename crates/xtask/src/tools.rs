//! Programs that may be missing. A check that lacks one fails, and says what to install.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const RUSTFMT: Tool = Tool {
    probe: ("cargo", &["fmt", "--version"]),
    cure: "install rustfmt: rustup component add rustfmt",
};
pub const CLIPPY: Tool = Tool {
    probe: ("cargo", &["clippy", "--version"]),
    cure: "install clippy: rustup component add clippy",
};
pub const JAVA: Tool = Tool {
    probe: ("java", &["-version"]),
    cure: "install a Java runtime for TLC (Debian: apt-get install default-jre-headless)",
};
pub const JDK: Tool = Tool {
    probe: ("javac", &["--release", "17", "-version"]),
    cure: "install a JDK, 17 or later (Debian: apt-get install default-jdk-headless)",
};
pub const PIP: Tool = Tool {
    probe: ("python3", &["-m", "pip", "--version"]),
    cure: "install pip, which fetches TLC (Debian: apt-get install python3-pip), or set \
           TLA2TOOLS_JAR to a tla2tools.jar",
};
pub const MUTANTS: Tool = Tool {
    probe: ("cargo", &["mutants", "--version"]),
    cure: "install cargo-mutants: cargo install --locked cargo-mutants@27.1.0",
};
pub const LLVM_COV: Tool = Tool {
    probe: ("cargo", &["llvm-cov", "--version"]),
    cure: "install cargo-llvm-cov: cargo install --locked cargo-llvm-cov, and rustup component add \
           llvm-tools",
};
pub const SHA256SUM: Tool =
    Tool { probe: ("sha256sum", &["--version"]), cure: "install GNU coreutils, for sha256sum" };

pub struct Tool {
    probe: (&'static str, &'static [&'static str]),
    cure: &'static str,
}

impl Tool {
    pub fn require(&self, sh: &Shell) -> Result<()> {
        let (program, args) = self.probe;
        cmd!(sh, "{program} {args...}").quiet().output().map(drop).context(self.cure)
    }
}
