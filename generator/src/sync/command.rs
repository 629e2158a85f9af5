//! Runs the command that prints a spec.

use std::path::Path;

use crate::Error;
use crate::files::absolute;
use crate::program::Program;

/// Returns what `program` prints when it runs in `folder`.
pub fn output(program: &str, arguments: &[String], folder: &Path) -> Result<String, Error> {
    // Whether a relative path starts from the child's folder differs between systems.
    let path =
        if program.contains('/') { absolute(&folder.join(program))? } else { program.into() };
    Program::new(path, folder).args(arguments).output()
}

/// Adds the way out for a command that builds the very crate that `sync` would regenerate.
pub fn with_advice(error: Error) -> Error {
    const ADVICE: &str = "help: if it fails because it builds the generated crate, run `codegen`, \
                          which needs only the stored spec (after a merge conflict, check out \
                          either side of that first). To avoid this, print the spec from a \
                          binary that doesn't depend on that crate";
    match error {
        Error::Program { command, why } => {
            Error::Program { command, why: format!("{why}\n{ADVICE}") }
        }
        other => other,
    }
}
