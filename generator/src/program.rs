//! Runs another program, with no shell in between.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Error;

pub struct Program(Command);

impl Program {
    /// `program`, to be run in `folder`.
    pub fn new(program: impl AsRef<OsStr>, folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.current_dir(Path::new(".").join(folder)).stdin(Stdio::null());
        Self(command)
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Like [`output`](Self::output), with `input` on stdin.
    pub fn output_for(mut self, input: &[u8]) -> Result<String, Error> {
        // Unlike a pipe, a file can't fill up while the program waits for its output to be read.
        let stdin = tempfile::tempfile().and_then(|mut file| {
            file.write_all(input)?;
            file.rewind().map(|()| file)
        });
        self.0.stdin(stdin.map_err(Error::io("write in", &std::env::temp_dir()))?);
        self.output()
    }

    /// What it prints. If it fails, the error holds what it said on stderr.
    pub fn output(mut self) -> Result<String, Error> {
        let why = match self.0.output() {
            Ok(output) if output.status.success() => match String::from_utf8(output.stdout) {
                Ok(text) => return Ok(text),
                Err(_) => "printed something that isn't UTF-8".to_owned(),
            },
            Ok(output) => {
                let said = String::from_utf8_lossy(&output.stderr);
                format!("failed ({})\n{said}", output.status).trim_end().to_owned()
            }
            Err(error) => format!("can't be run: {error}"),
        };
        let words = [self.0.get_program()].into_iter().chain(self.0.get_args().next());
        let command = Vec::from_iter(words.map(OsStr::to_string_lossy)).join(" ");
        Err(Error::Program { command, why })
    }
}
