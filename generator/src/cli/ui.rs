//! What the commands say, in the manner of cargo: on stderr, in colour on a terminal only.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstream::eprintln;
use clap::builder::styling::{AnsiColor, Style};

use crate::Refusals;
pub use crate::words::count;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn status(verb: &str, what: impl Display) {
    eprintln!("{GOOD}{verb:>12}{GOOD:#} {what}");
}

pub fn caution(verb: &str, what: impl Display) {
    eprintln!("{CAUTION}{verb:>12}{CAUTION:#} {what}");
}

pub fn error(what: impl Display) -> ExitCode {
    eprintln!("{BAD}error{BAD:#}: {what}");
    ExitCode::FAILURE
}

pub fn failure(failure: &(dyn Error + 'static)) -> ExitCode {
    match failure.downcast_ref() {
        Some(crate::Error::Refused(refusals)) => refused(refusals, "codegen"),
        _ => error(failure),
    }
}

/// Shows `refusals`, and how many of them `--fix` would settle if given to `command`.
pub fn refused(refusals: &Refusals, command: &str) -> ExitCode {
    eprintln!("{}\n", refusals.styled());
    let (all, fixable) = (refusals.codes().count(), refusals.fixable());
    let advice = match fixable {
        0 => String::new(),
        _ if fixable == all => format!("; `{command} --fix` takes the decisions above"),
        _ => format!("; `{command} --fix` settles {fixable}, once the others are mended"),
    };
    error(format_args!("{}, so nothing was generated{advice}", count(all, "refusal")))
}

/// Writes a command's result to stdout. A reader that has left, as `head` does, is no failure.
pub fn print(result: &str) -> io::Result<()> {
    match io::stdout().write_all(result.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
