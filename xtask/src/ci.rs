//! `cargo xtask ci`.

use std::time::Instant;

use anyhow::{Context, Result};
use xshell::Shell;

/// Quick and likely failures come first.
const STEPS: &[&str] = &[
    "cargo fmt --check",
    "cargo xtask codegen --check",
    "cargo clippy --all-targets -- -D warnings",
    "cargo test",
    // Each of these is a build that some user makes, and that the workspace's own would hide.
    "cargo clippy --package toolmill --no-default-features -- -D warnings",
    "cargo clippy --package toolmill-runtime --no-default-features --features client -- -D warnings",
    "cargo clippy --package generated-server --no-default-features -- -D warnings",
    "cargo clippy --package generated-server --no-default-features --features mount -- -D warnings",
    "cargo clippy --package generated-server --no-default-features --features network -- -D warnings",
    "cargo doc --no-deps --package toolmill --package toolmill-runtime --package generated-server",
    "ci/lint",
    "ci/docs",
    "ci/code-first",
    "ci/conformance/run",
    "ci/gitea/run",
    "ci/clients/run",
    "ci/agents/run",
];

/// These need published specs, which this repository doesn't hold.
const STEPS_WITH_SHARED: &[&str] =
    &["ci/render", "ci/replies/run", "ci/recipes", "ci/black-box", "ci/paging"];

/// Runs all that CI does
#[derive(clap::Args)]
pub struct Ci {}

impl Ci {
    pub fn run(self, shell: &Shell) -> Result<()> {
        shell.set_var("RUSTDOCFLAGS", "-D warnings");
        // `cargo xtask` has built the generator's library, so its program comes almost free.
        shell.cmd("cargo").args(["build", "--package", "toolmill"]).run()?;
        let built = std::env::current_exe()?.with_file_name("toolmill");
        let toolmill = built.with_file_name("toolmill-for-ci");
        // A copy, since the steps build the program again with other features.
        shell.copy_file(built, &toolmill)?;
        shell.set_var("TOOLMILL", toolmill);

        let with_shared = STEPS_WITH_SHARED.iter().filter(|_| shell.path_exists("../shared"));
        for step in STEPS.iter().chain(with_shared) {
            let (started, mut words) = (Instant::now(), step.split(' '));
            let program = words.next().context("a step names a program")?;
            let program =
                if program == "cargo" { program.into() } else { shell.current_dir().join(program) };
            shell.cmd(program).args(words).run()?;
            eprintln!("`{step}` passed in {:.0?}\n", started.elapsed());
        }
        Ok(())
    }
}
