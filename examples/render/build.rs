//! Generates the server's code into OUT_DIR, so that none of it is committed.

use std::env;
use std::error::Error;
use std::path::Path;

use toolmill::Project;

fn main() -> Result<(), Box<dyn Error>> {
    if !Path::new("spec/openapi.json").exists() {
        println!("cargo::error=spec/openapi.json is missing. Fetch it with `toolmill sync`.");
        return Ok(());
    }
    let folder = Path::new(&env::var("OUT_DIR")?).join("generated");
    let project = Project::open("spec/toolmill.toml")?.output(folder);
    for input in project.inputs() {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    project.generate()?.write()?;
    Ok(())
}
