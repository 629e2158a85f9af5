//! The CPU time of compiling what the generator writes, and what that depends on.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::cmd;

use super::table::Figure::Seconds;
use super::table::Goal::{Ahead, Within};
use super::workshop::Workshop;
use super::{meter, peers, table};

pub fn race(workshop: &Workshop) -> Result<()> {
    let (shell, spec) = (workshop.shell, workshop.spec("oxide.json")?);
    let progenitor = peers::program(workshop, peers::PROGENITOR)?;
    let (ours, theirs) = (workshop.generate("oxide", &spec)?, workshop.folder.join("progenitor"));
    let generate = cmd!(shell, "{progenitor} progenitor -i {spec} -o {theirs} -n client -v 0.1.0");
    meter::run(generate)?;
    let manifest = theirs.join("Cargo.toml");
    shell.write_file(&manifest, shell.read_file(&manifest)? + "[workspace]\n")?;

    for (name, profile) in [("debug", "dev"), ("release", "release")] {
        let ours = Seconds(alone(workshop, &ours, "oxide", profile)?);
        let theirs = ("progenitor", Seconds(alone(workshop, &theirs, "client", profile)?));
        table::compared(&format!("Oxide: CPU to compile, {name}"), ours, theirs, Some(Ahead(3.0)));
    }
    let stripe = workshop.generate("stripe", &workshop.spec("stripe.yaml")?)?;
    table::plain(
        "Stripe: CPU to compile, debug",
        Seconds(alone(workshop, &stripe, "stripe", "dev")?),
    );
    Ok(())
}

pub fn rebuild(workshop: &Workshop) -> Result<()> {
    let (shell, toolmill) = (workshop.shell, &workshop.toolmill);
    let folder = workshop.generate("rebuilt", &workshop.spec("github.json")?)?;
    let first = alone(workshop, &folder, "rebuilt", "dev")?;

    let file = folder.join("spec/openapi.json");
    let mut spec: Value = serde_json::from_str(&shell.read_file(&file)?)?;
    let mut edits = 0;
    let [again] = workshop.medians(|| {
        edits += 1;
        let name = format!("added_{edits}");
        spec["paths"]["/repos/{owner}/{repo}/issues"]["get"]["parameters"]
            .as_array_mut()
            .context("GitHub's spec can't list issues")?
            .push(json!({"name": name, "in": "query", "schema": {"type": "string"}}));
        shell.write_file(&file, spec.to_string())?;
        meter::run(cmd!(shell, "{toolmill} codegen --config {folder}/spec/toolmill.toml"))?;
        Ok([meter::cpu(workshop.cargo(&folder, &["build"]))?])
    })?;
    let library = folder.join("src/lib.rs");
    let [floor] = workshop.medians(|| {
        shell.write_file(&library, shell.read_file(&library)?)?;
        Ok([meter::cpu(workshop.cargo(&folder, &["build"]))?])
    })?;
    for (change, cpu, goal) in
        [("a new parameter", again, Some(Within(0.25))), ("saving a file unchanged", floor, None)]
    {
        let measure = format!("GitHub: CPU to compile again after {change}, debug");
        table::compared(&measure, Seconds(cpu), ("the first build", Seconds(first)), goal);
    }
    Ok(())
}

pub fn cold(workshop: &Workshop) -> Result<()> {
    let folder = workshop.generate("render", &workshop.spec("render.json")?)?;
    let github = workshop.generate("github", &workshop.spec("github.json")?)?;
    workshop.run(workshop.cargo(&folder, &["fetch"]))?;
    let target = workshop.folder.join("cold");
    let cpu = |folder: &Path, command: &str| {
        let arguments: Vec<&str> = command.split(' ').collect();
        let mut cargo = workshop.cargo(folder, &arguments);
        cargo.env("CARGO_TARGET_DIR", &target);
        meter::cpu(cargo)
    };
    for command in ["build", "build --release", "xtask codegen"] {
        workshop.shell.remove_path(&target)?;
        let measure = format!("Render: CPU of the first `cargo {command}`");
        table::plain(&measure, Seconds(cpu(&folder, command)?));
    }
    for (name, folder) in [("Render", &folder), ("GitHub", &github)] {
        cpu(folder, "xtask codegen")?;
        let [warm] = workshop.medians(|| Ok([cpu(folder, "xtask codegen")?]))?;
        table::plain(&format!("{name}: CPU of a later `cargo xtask codegen`"), Seconds(warm));
    }
    Ok(workshop.shell.remove_path(&target)?)
}

/// Builds one package from nothing, with its dependencies built already.
fn alone(workshop: &Workshop, folder: &Path, package: &str, profile: &str) -> Result<f64> {
    let cargo = |command| workshop.cargo(folder, &[command, "--profile", profile, "-p", package]);
    // Cargo has no command for the dependencies alone, so the package is emptied meanwhile.
    let mut sources = Vec::new();
    for (file, nothing) in [("src/lib.rs", ""), ("src/main.rs", "fn main() {}")] {
        let file = folder.join(file);
        if file.exists() {
            sources.push((workshop.shell.read_file(&file)?, file.clone()));
            workshop.shell.write_file(file, nothing)?;
        }
    }
    let dependencies = workshop.run(cargo("build"));
    for (source, file) in sources {
        workshop.shell.write_file(file, source)?;
    }
    dependencies?;
    meter::run(cargo("clean"))?;
    meter::cpu(cargo("build"))
}
