//! Finds the configs that a command is about.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use toml_edit::DocumentMut;

use super::{BREAKING, Outcome, ui};

#[derive(clap::Args)]
pub struct Configs {
    /// The toolmill.toml [default: the nearest one, or those that the workspace lists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Configs {
    /// Runs `command` on each config, past any that fails, and gives the gravest status.
    pub fn each(&self, mut command: impl FnMut(&Path) -> Outcome) -> Outcome {
        let run = |config: &PathBuf| command(config).unwrap_or_else(|error| ui::failure(&*error));
        let statuses: Vec<ExitCode> = self.paths()?.iter().map(run).collect();
        let gravest =
            [ExitCode::FAILURE, BREAKING.into()].into_iter().find(|it| statuses.contains(it));
        Ok(gravest.unwrap_or(ExitCode::SUCCESS))
    }

    /// At least one path.
    pub fn paths(&self) -> Result<Vec<PathBuf>, &'static str> {
        if let Some(path) = &self.config {
            return Ok(vec![path.clone()]);
        }
        let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        let mut folders = (0..depth).map(|up| PathBuf::from_iter(std::iter::repeat_n("..", up)));
        let missing =
            "found no toolmill.toml here or above: pass `--config`, or start with `toolmill init`";
        folders.find_map(|folder| configs_in(&folder)).ok_or(missing)
    }
}

fn configs_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let own = ["toolmill.toml", "spec/toolmill.toml"]
        .iter()
        .map(|file| folder.join(file))
        .find(|it| it.is_file());
    own.map(|path| vec![path]).or_else(|| {
        let manifest: DocumentMut =
            fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
        let listed = manifest
            .get("workspace")?
            .get("metadata")?
            .get("toolmill")?
            .get("configs")?
            .as_array()?;
        let paths: Vec<PathBuf> =
            listed.iter().filter_map(|path| Some(folder.join(path.as_str()?))).collect();
        (!paths.is_empty()).then_some(paths)
    })
}
