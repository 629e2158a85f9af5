//! `cargo xtask ci`.

use xshell::{Shell, cmd};

/// Runs all that CI does
#[derive(clap::Args)]
pub struct Ci {}

impl Ci {
    pub fn run(self, shell: &Shell) -> anyhow::Result<()> {
        cmd!(shell, "cargo fmt --check").run()?;
        cmd!(shell, "cargo xtask codegen --check").run()?;
        cmd!(shell, "cargo clippy --all-targets -- -D warnings").run()?;
        cmd!(shell, "cargo test").run()?;
        Ok(())
    }
}
