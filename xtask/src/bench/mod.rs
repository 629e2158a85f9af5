//! `cargo xtask bench`: Toolmill and its peers, measured in one run. See docs/benchmark.md.
//!
//! A row measures what users get: the crate that `toolmill init` writes, built as its manifest
//! says.

mod api;
mod calls;
mod commands;
mod compile;
mod growth;
mod http;
mod meter;
mod peers;
mod scripts;
mod session;
mod stdio;
mod table;
mod transfers;
mod workshop;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use xshell::Shell;

use workshop::Workshop;

/// Measures Toolmill and its peers, and prints the ratios
#[derive(clap::Args)]
pub struct Bench {
    /// The rows to measure [default: all]
    rows: Vec<Row>,
    /// The folder of published specs that docs/benchmark.md lists
    #[arg(long, value_name = "DIR", default_value = "../shared/specs")]
    specs: PathBuf,
    /// How often to repeat all but the builds; the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    laps: u8,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    /// Start-up, memory and CPU over stdio, against the peers
    Stdio,
    /// CPU over HTTP, against rmcp-openapi
    Http,
    /// A large API in search mode, against a small one
    Search,
    /// Code mode, against FastMCP's
    Scripts,
    /// `codegen` on a large spec, and on one ten times its size
    Codegen,
    /// Compiling a generated crate, against progenitor's
    Compile,
    /// Compiling a generated crate again after one operation has changed
    Rebuild,
    /// Each of the generator's commands, on specs of each kind
    Commands,
    /// Calls in process, with large bodies and over TLS
    Calls,
    /// A file of 1 GB, up and down, against curl
    Transfers,
    /// First builds, with all dependencies
    Cold,
}

impl Bench {
    pub fn run(self, shell: &Shell) -> Result<()> {
        let specs = self.specs.canonicalize().with_context(|| {
            format!("no specs in {}: name their folder with --specs", self.specs.display())
        })?;
        let workshop = Workshop::open(shell, specs, self.laps)?;
        table::heading();
        for row in if self.rows.is_empty() { Row::value_variants() } else { &self.rows } {
            match row {
                Row::Stdio => stdio::race(&workshop),
                Row::Http => http::race(&workshop),
                Row::Search => growth::search(&workshop),
                Row::Scripts => scripts::race(&workshop),
                Row::Codegen => growth::codegen(&workshop),
                Row::Compile => compile::race(&workshop),
                Row::Rebuild => compile::rebuild(&workshop),
                Row::Commands => commands::time(&workshop),
                Row::Calls => calls::time(&workshop),
                Row::Transfers => transfers::race(&workshop),
                Row::Cold => compile::cold(&workshop),
            }?;
        }
        Ok(())
    }
}
