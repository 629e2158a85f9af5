//! The pipeline: load -> overlay -> lower -> check -> choose types -> emit -> write or compare.

use std::path::{Path, PathBuf};

use crate::config::{ConfigFile, Decision};
use crate::files::{Change, Files, origin};
use crate::load::Spec;
use crate::model::Model;
use crate::refusal::{Refusal, Refusals};
use crate::{Error, check, emit, exclusions, lower, types, vendor};

/// A `toolmill.toml` and the spec that it names.
pub struct Project {
    pub(crate) config: ConfigFile,
    pub(crate) spec: Spec,
}

/// What a project generates, not yet on disk.
pub struct Generated {
    pub(crate) files: Files,
    pub(crate) api: Model,
    decisions: Vec<Decision>,
}

impl Project {
    /// Reads a config, its spec and its overlays.
    pub fn open(config: impl AsRef<Path>) -> Result<Self, Error> {
        let config = ConfigFile::read(config.as_ref())?;
        let spec = Spec::read(&config)?;
        Ok(Self { config, spec })
    }

    /// Generates into `folder` and not where the config says, as a build script does.
    #[must_use]
    pub fn output(mut self, folder: impl Into<PathBuf>) -> Self {
        self.config.output_override = Some(folder.into());
        self
    }

    /// Every file that the output depends on, for `cargo::rerun-if-changed`.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.spec.paths().chain([self.config.path.as_path()])
    }

    /// Generates the source and the catalogue, or reports all that stands in the way.
    pub fn generate(&self) -> Result<Generated, Error> {
        with_deep_stack(|| match self.checked() {
            Ok(api) => Ok(self.emitted(api, Vec::new())),
            Err(refusals) => Err(self.explain(refusals)),
        })
    }

    /// Like [`generate`](Self::generate), but takes each decision that a refusal proposes, and
    /// lifts each exclusion that it once wrote whose cause is gone. The config that results is
    /// among the files to write.
    pub fn generate_with_fixes(&mut self) -> Result<Generated, Error> {
        with_deep_stack(|| {
            let original = self.config.clone();
            // An exclusion still has a cause if it is decided again once it is lifted.
            let mut lifts = exclusions::lift_all(&original);
            let mut settled = self.settle(&original, &lifts);
            let count = lifts.len();
            lifts.retain(|lift| {
                let is_decided = |decision: &Decision| decision.subject() == lift.subject();
                settled.as_ref().is_ok_and(|(_, taken)| !taken.iter().any(is_decided))
            });
            if lifts.len() < count {
                settled = self.settle(&original, &lifts);
            }
            let (api, taken) = settled.inspect_err(|_| self.config = original)?;
            Ok(self.emitted(api, [lifts, taken].concat()))
        })
    }

    /// Starts from `config` with `lifts` applied, and takes decisions until nothing is refused.
    fn settle(
        &mut self,
        config: &ConfigFile,
        lifts: &[Decision],
    ) -> Result<(Model, Vec<Decision>), Error> {
        self.config = config.deciding(lifts)?;
        let mut taken = Vec::new();
        // One decision can call for the next, as when a new name is another tool's.
        loop {
            let refusals = match self.checked() {
                Ok(api) => return Ok((api, taken)),
                Err(refusals) => refusals,
            };
            let proposed = Refusal::new_decisions(&refusals, &taken);
            if proposed.is_empty() {
                return Err(self.explain(refusals));
            }
            self.config = self.config.deciding(&proposed)?;
            taken.extend(proposed);
        }
    }

    /// The model of the tools, for a command that has no use for their source.
    #[cfg(feature = "cli")]
    pub(crate) fn api(&self) -> Result<Model, Error> {
        with_deep_stack(|| self.checked().map_err(|refusals| self.explain(refusals)))
    }

    fn checked(&self) -> Result<Model, Vec<Refusal>> {
        let mut refusals = [self.config.unknown_keys.as_slice(), &self.spec.refusals].concat();
        let api = lower::lower(&self.spec, &self.config, &mut refusals);
        check::check(&api, &self.spec, &self.config, &mut refusals);
        if refusals.is_empty() { Ok(api) } else { Err(refusals) }
    }

    fn emitted(&self, api: Model, decisions: Vec<Decision>) -> Generated {
        let types = types::choose(&api);
        let sources = emit::emit(&api, &types);
        let mut files = Files::default();
        files.own_folder(self.config.output(), origin::in_output, sources);
        if let Some(folder) = self.config.vendor() {
            vendor::add_runtime(&mut files, &folder);
        }
        if !decisions.is_empty() {
            files.add(self.config.path.clone(), self.config.text.clone());
        }
        Generated { files, api, decisions }
    }

    fn explain(&self, refusals: Vec<Refusal>) -> Error {
        let locate = |file: &Path, pointers: &[&str]| match file == self.config.path {
            true => self.config.locate(pointers),
            false => self.spec.locate(file, pointers),
        };
        Refusals::new(refusals, &self.config.path, locate).into()
    }
}

impl Generated {
    /// The number of tools.
    pub fn tool_count(&self) -> usize {
        self.api.tools.len()
    }

    /// What [`Project::generate_with_fixes`] wrote into the config.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// Each file's path and text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter()
    }

    /// How the disk differs from these files.
    pub fn changes(&self) -> Result<Vec<Change>, Error> {
        self.files.changes()
    }

    /// The files in the output folder that `codegen` didn't write, and leaves as they are.
    pub fn foreign_files(&self) -> Result<Vec<PathBuf>, Error> {
        self.files.foreign()
    }

    /// Writes the files that differ, removes those that no longer belong, and says which.
    pub fn write(&self) -> Result<Vec<Change>, Error> {
        self.files.write()
    }
}

/// Schemas are walked recursively, and a spec at the limits needs more stack than a caller has.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let finished = thread.expect("the system should start a thread").join();
        finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
