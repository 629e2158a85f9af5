//! Where things are generated and built: target/bench/, which a later run uses again.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::meter;

const TOOLBOX: &str = "generated-server";

/// The programs that are built as examples of the toolbox's crate, and what they need.
const EXAMPLES: [(&str, &str); 2] =
    [("probe", include_str!("probe.rs")), ("relay", include_str!("relay.rs"))];
const EXAMPLE_DEPENDENCIES: &str = r#"
[dev-dependencies]
bytes = "1"
http = "1"
http-body-util = "0.1"
hyper = "1"
hyper-util = "0.1"
serde_json = "1"
tokio = "1"
tower = "0.5"
"#;

pub struct Workshop<'a> {
    pub shell: &'a Shell,
    pub folder: PathBuf,
    /// `$TOOLMILL`, or else a release build of the generator.
    pub toolmill: PathBuf,
    specs: PathBuf,
    laps: u8,
}

impl<'a> Workshop<'a> {
    pub fn open(shell: &'a Shell, specs: PathBuf, laps: u8) -> Result<Self> {
        let toolmill = if let Some(given) = shell.var_os("TOOLMILL") {
            given.into()
        } else {
            cmd!(shell, "cargo build --release --package toolmill --target-dir target").run()?;
            shell.current_dir().join("target/release/toolmill")
        };
        Ok(Self { shell, folder: shell.create_dir("target/bench")?, toolmill, specs, laps })
    }

    pub fn spec(&self, name: &str) -> Result<PathBuf> {
        let path = self.specs.join(name);
        ensure!(path.is_file(), "this row needs the spec {}", path.display());
        Ok(path)
    }

    /// The median figures of each contender. They take turns, so that they meet the same noise.
    pub fn race<T, const N: usize>(
        &self,
        contenders: &[T],
        mut lap: impl FnMut(&T) -> Result<[f64; N]>,
    ) -> Result<Vec<[f64; N]>> {
        let mut laps = vec![Vec::new(); contenders.len()];
        for _ in 0..self.laps {
            for (contender, laps) in contenders.iter().zip(&mut laps) {
                laps.push(lap(contender)?);
            }
        }
        Ok(laps.iter().map(|laps| meter::medians(laps)).collect())
    }

    pub fn medians<const N: usize>(
        &self,
        mut lap: impl FnMut() -> Result<[f64; N]>,
    ) -> Result<[f64; N]> {
        Ok(self.race(&[()], |()| lap())?[0])
    }

    /// Clears a place for a new crate, and returns it with the command that fills it.
    pub fn init(&self, name: &str, spec: &Path) -> Result<(PathBuf, Cmd<'a>)> {
        let (toolmill, out) = (&self.toolmill, self.folder.join("new").join(name));
        self.shell.remove_path(&out)?;
        let init = cmd!(self.shell, "{toolmill} init {spec} --out {out} --fix --from .");
        Ok((out, init))
    }

    /// The crate that `init` writes, with this repository's versions of its dependencies.
    pub fn generate(&self, name: &str, spec: &Path) -> Result<PathBuf> {
        self.generate_with(name, spec, |_| Ok(()))
    }

    /// The release build of a server for the published spec `file`.
    pub fn server(&self, file: &str) -> Result<PathBuf> {
        let name = file.split('.').next().unwrap_or(file);
        self.build(&self.generate(name, &self.spec(file)?)?, "--bin", name)?;
        Ok(self.folder.join("target/release").join(name))
    }

    /// The release build of the server for this repository's own spec.
    pub fn toolbox(&self) -> Result<PathBuf> {
        self.build(&self.toolbox_crate()?, "--bin", TOOLBOX)?;
        Ok(self.folder.join("target/release").join(TOOLBOX))
    }

    /// The release build of one of [`EXAMPLES`].
    pub fn example(&self, name: &str) -> Result<PathBuf> {
        self.build(&self.toolbox_crate()?, "--example", name)?;
        Ok(self.folder.join("target/release/examples").join(name))
    }

    /// Cargo in the crate at `folder`. All crates share their dependencies' builds.
    pub fn cargo(&self, folder: &Path, arguments: &[&str]) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments).current_dir(folder);
        cargo.env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo
    }

    pub fn run(&self, mut command: Command) -> Result<()> {
        ensure!(command.status()?.success(), "{command:?} failed");
        Ok(())
    }

    fn toolbox_crate(&self) -> Result<PathBuf> {
        self.generate_with(TOOLBOX, "spec/openapi.yaml".as_ref(), |folder| {
            let (shell, manifest) = (self.shell, folder.join("Cargo.toml"));
            shell.write_file(&manifest, shell.read_file(&manifest)? + EXAMPLE_DEPENDENCIES)?;
            for (name, source) in EXAMPLES {
                shell.write_file(folder.join(format!("examples/{name}.rs")), source)?;
            }
            Ok(())
        })
    }

    fn build(&self, folder: &Path, kind: &str, name: &str) -> Result<()> {
        self.run(self.cargo(folder, &["build", "--release", kind, name]))
    }

    fn generate_with(
        &self,
        name: &str,
        spec: &Path,
        amend: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let (new, init) = self.init(name, spec)?;
        meter::run(init)?;
        amend(&new)?;
        self.shell.copy_file("Cargo.lock", &new)?;
        // Cargo goes by the times of files, so a crate that is as it was stays untouched.
        let kept = self.shell.create_dir(self.folder.join("crates"))?.join(name);
        let compare = cmd!(self.shell, "diff --recursive --exclude=Cargo.lock {new} {kept}");
        if !compare.ignore_status().output()?.status.success() {
            self.shell.remove_path(&kept)?;
            std::fs::rename(new, &kept)?;
        }
        Ok(kept)
    }
}
