//! `toolmill codegen`.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;
use std::thread;

use super::configs::Configs;
use super::{Outcome, ui};
use crate::{Change, ChangeKind, Error, Generated, Project};

const EXAMPLE: &str = "\
Example:
  toolmill codegen --fix    Take the decisions that refusals propose, and go on";
/// How many decisions or files are named before the rest is counted.
const NAMED: usize = 30;

/// Writes src/generated/ from the spec and toolmill.toml
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Codegen {
    #[command(flatten)]
    configs: Configs,
    /// Write nothing, and name each file that is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Write each proposed decision into toolmill.toml, and go on
    #[arg(long, conflicts_with = "check")]
    fix: bool,
}

impl Codegen {
    pub fn run(self) -> Outcome {
        self.configs.each(|config| {
            let mut project = open(config)?;
            let generated = generate(&mut project, self.fix)?;
            let finish = if self.check { check } else { write };
            let status = finish(&project, &generated)?;
            // Freeing a large spec takes a tenth of the time, and the exit needn't wait for it.
            thread::spawn(move || drop((project, generated)));
            Ok(status)
        })
    }
}

fn check(project: &Project, generated: &Generated) -> Result<ExitCode, Error> {
    let changes = generated.changes()?;
    for change in &changes {
        let verb = match change.kind {
            ChangeKind::Stale => "Stale",
            ChangeKind::Missing => "Missing",
            ChangeKind::Leftover => "Leftover",
        };
        ui::caution(verb, change.path.display());
    }
    if !changes.is_empty() {
        let files = ui::count(changes.len(), "generated file");
        return Ok(ui::error(format_args!(
            "{files} out of date: run `codegen`, and commit the result"
        )));
    }
    ui::status(
        "Fresh",
        format_args!(
            "{} in {}",
            ui::count(generated.tool_count(), "tool"),
            project.config.output().display()
        ),
    );
    Ok(ExitCode::SUCCESS)
}

fn write(project: &Project, generated: &Generated) -> Result<ExitCode, Error> {
    let next = match write_files(generated)?.len() {
        0 => "no file changed".to_owned(),
        changed => format!("{} changed, to review and commit", ui::count(changed, "file")),
    };
    let tools = ui::count(generated.tool_count(), "tool");
    ui::status(
        "Generated",
        format_args!("{tools} in {}: {next}", project.config.output().display()),
    );
    Ok(ExitCode::SUCCESS)
}

/// Writes the files, and names those that it removes and those that aren't its own.
pub fn write_files(generated: &Generated) -> Result<Vec<Change>, Error> {
    let changes = generated.write()?;
    let removed = changes.iter().filter(|change| change.kind == ChangeKind::Leftover);
    name_some("Removed", Vec::from_iter(removed.map(|change| change.path.display())));
    let foreign = generated.foreign_files()?;
    let kept =
        foreign.iter().map(|path| format!("{}, which toolmill didn't write", path.display()));
    name_some("Kept", kept.collect());
    Ok(changes)
}

fn name_some(verb: &str, items: Vec<impl Display>) {
    items.iter().take(NAMED).for_each(|item| ui::status(verb, item));
    if items.len() > NAMED {
        ui::status(verb, format_args!("{} more", items.len() - NAMED));
    }
}

pub fn open(config: &Path) -> Result<Project, Error> {
    ui::status("Reading", config.display());
    Project::open(config)
}

/// Generates, and says which decisions `fix` took. Every exclusion is named.
pub fn generate(project: &mut Project, fix: bool) -> Result<Generated, Error> {
    let generated = if fix { project.generate_with_fixes()? } else { project.generate()? };
    let (exclusions, others): (Vec<_>, Vec<_>) =
        generated.decisions().iter().partition(|decision| decision.excludes());
    name_some("Decided", others);
    exclusions.iter().for_each(|decision| ui::caution("Excluded", decision));
    Ok(generated)
}
