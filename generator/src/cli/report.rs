//! `toolmill report`.

use std::process::ExitCode;

use super::configs::Configs;
use super::{Outcome, codegen, ui};
use crate::{report, tokens};

/// Counts tokens by toolset and tool, and says what would confuse a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toolmill report --all | less    Every tool, and every finding")]
pub struct Report {
    #[command(flatten)]
    configs: Configs,
    /// List everything, not the first few of each kind
    #[arg(long)]
    all: bool,
}

impl Report {
    pub fn run(self) -> Outcome {
        tokens::preload();
        self.configs.each(|config| {
            let report = report::Report::on(&codegen::open(config)?, self.all)?;
            ui::print(&report.to_string())?;
            Ok(ExitCode::SUCCESS)
        })
    }
}
