//! `toolmill sync`.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use super::configs::Configs;
use super::diff::Output;
use super::{Outcome, codegen, ui};
use crate::Error;
use crate::config::ConfigFile;
use crate::diff::{Diff, Snapshot};
use crate::sync::pull_request::PullRequest;
use crate::sync::{self, Progress, Update};

const EXAMPLES: &str = "\
Examples:
  toolmill sync --check                 Fail if the stored spec is stale
  toolmill sync --fix --pull-request    What the weekly workflow runs";

/// Fetches the spec from its [source], regenerates, and says what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Sync {
    #[command(flatten)]
    configs: Configs,
    /// Write nothing, and fail if the spec or the generated code is stale
    #[arg(long)]
    check: bool,
    /// Write each proposed decision into toolmill.toml, and go on
    #[arg(long, conflicts_with = "check")]
    fix: bool,
    /// Take a spec that looks like another API's, or that has lost many operations
    #[arg(long)]
    force: bool,
    /// Skip a config unless its source is a `command`
    #[arg(long)]
    command_only: bool,
    /// If a tool changed, push a branch to `origin` and open a pull request with `gh`
    #[arg(long, conflicts_with = "check")]
    pull_request: bool,
    #[command(flatten)]
    output: Output,
}

impl Sync {
    pub fn run(self) -> Outcome {
        // Of a workspace's several servers, only some may follow an API.
        let has_several = self.configs.paths()?.len() > 1;
        let mut has_synced = false;
        let status = self.configs.each(|path| {
            let config = ConfigFile::read(path)?;
            if self.command_only && config.source.command.is_empty() {
                ui::status("Skipping", format_args!("{}, which has no `command`", path.display()));
                return Ok(ExitCode::SUCCESS);
            }
            if has_several && config.source.urls.is_empty() && config.source.command.is_empty() {
                ui::status("Skipping", format_args!("{}, which has no `[source]`", path.display()));
                return Ok(ExitCode::SUCCESS);
            }
            has_synced = true;
            self.sync(config)
        })?;
        if has_synced || self.command_only || status != ExitCode::SUCCESS {
            Ok(status)
        } else {
            Err("no config has a `[source]`".into())
        }
    }

    fn sync(&self, config: ConfigFile) -> Outcome {
        let Update { mut project, text } =
            sync::update(config, self.force, |progress| match progress {
                Progress::Fetching(url) => ui::status("Fetching", url),
                Progress::Running(command) => ui::status("Running", command),
                Progress::Failed(why) => ui::caution("Failed", why),
            })?;
        let spec = project.config.spec();
        let mut generated = match codegen::generate(&mut project, self.fix) {
            Err(Error::Refused(refusals)) if text.is_some() => {
                ui::caution(
                    "Refused",
                    format_args!(
                        "the new spec, whose lines follow. {} is as it was",
                        spec.display()
                    ),
                );
                return Ok(ui::refused(&refusals, "sync"));
            }
            generated => generated?,
        };
        text.into_iter().for_each(|text| generated.files.add(spec.clone(), text));

        let new = Snapshot::of(&generated);
        let old = previous_catalogue(&project.config.output())?;
        let is_first = old.is_none();
        let diff = Diff::between(&old.unwrap_or_else(|| new.without_tools()), &new);
        let changes =
            if self.check { generated.changes()? } else { codegen::write_files(&generated)? };
        // Before there is a catalogue, there is nobody to break.
        let status = self
            .output
            .print(&diff)
            .map(|status| if is_first { ExitCode::SUCCESS } else { status })?;

        let files = ui::count(changes.len(), "file");
        if changes.is_empty() {
            ui::status("Fresh", format_args!("{} says what its source says", spec.display()));
        } else if self.check {
            let stale =
                ui::error(format_args!("{files} out of date: run `sync`, and commit the result"));
            return Ok(if status == ExitCode::SUCCESS { stale } else { status });
        } else {
            ui::status("Synced", format_args!("{files} changed, to review and commit"));
        }
        if self.pull_request && !diff.changes().is_empty() {
            let pull_request = PullRequest {
                folder: &project.config.resolve(Path::new("")),
                server: &generated.api.catalogue.name,
                files: changes.into_iter().map(|change| change.path).collect(),
                diff: &diff,
                decisions: generated.decisions(),
            };
            let url = pull_request.publish(|error| ui::caution("Unlabelled", error))?;
            ui::status("Proposed", url);
        }
        Ok(status)
    }
}

/// Returns the catalogue in `folder`, or that of the last commit if a merge has left a conflict.
fn previous_catalogue(folder: &Path) -> Result<Option<Snapshot>, Error> {
    match Snapshot::on_disk(folder) {
        Err(Error::Catalogue { path, .. })
            if fs::read_to_string(&path).is_ok_and(|text| sync::has_conflict(&text)) =>
        {
            ui::caution("Conflict", format_args!("in {}: comparing with HEAD", path.display()));
            // The markers may have been committed too, and then there is nothing to compare with.
            Ok(Snapshot::at_revision(folder, "HEAD").unwrap_or_default())
        }
        other => other,
    }
}
