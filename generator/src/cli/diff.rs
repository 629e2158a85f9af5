//! `toolmill diff`.

use std::path::Path;
use std::process::ExitCode;

use super::configs::Configs;
use super::{BREAKING, Outcome, codegen, ui};
use crate::diff::{self, Snapshot};

const EXAMPLES: &str = "\
Examples:
  toolmill diff                                         What `codegen` would change
  toolmill diff --base origin/main --format markdown    What this branch changes";

/// Says how the tools would change, and whether that breaks anyone
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    #[command(flatten)]
    configs: Configs,
    /// Compare with the catalogue at this git revision, not the one on disk
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    output: Output,
}

/// How a diff is printed, and what it does to the exit status.
#[derive(clap::Args)]
pub struct Output {
    /// How to print the changes
    #[arg(long, value_enum, default_value = "text")]
    format: OutputFormat,
    /// Exit with 0, not 3, on a breaking or security change
    #[arg(long)]
    exit_zero: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputFormat {
    Text,
    Markdown,
    Json,
}

impl Diff {
    pub fn run(self) -> Outcome {
        self.configs.each(|config| self.compare(config))
    }

    fn compare(&self, config: &Path) -> Outcome {
        let project = codegen::open(config)?;
        let new = Snapshot::of_api(&project.api()?);
        let folder = project.config.output();
        let old = match &self.base {
            None => Snapshot::read(&folder)?,
            Some(revision) => Snapshot::at_revision(&folder, revision)?.unwrap_or_else(|| {
                ui::caution(
                    "Note",
                    format_args!("{revision} has no {}, so every tool is new", folder.display()),
                );
                new.without_tools()
            }),
        };
        self.output.print(&diff::Diff::between(&old, &new))
    }
}

impl Output {
    pub fn print(&self, diff: &diff::Diff) -> Outcome {
        ui::print(&match self.format {
            OutputFormat::Text => diff.to_text(),
            OutputFormat::Markdown => diff.to_markdown(),
            OutputFormat::Json => diff.to_json(),
        })?;
        Ok(if diff.is_breaking() && !self.exit_zero { BREAKING.into() } else { ExitCode::SUCCESS })
    }
}
