//! What the commands say, in the manner of cargo: on stderr, in colour on a terminal only.

use std::error::Error;
use std::fmt::Display;
use std::process::ExitCode;

use anstream::eprintln;
use clap::builder::styling::{AnsiColor, Style};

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
    let Some(crate::Error::Refused(refusals)) = failure.downcast_ref() else {
        return error(failure);
    };
    eprintln!("{}\n", refusals.styled());
    let (all, fixable) = (refusals.codes().count(), refusals.fixable());
    let advice = match fixable {
        0 => String::new(),
        _ if fixable == all => "; `codegen --fix` takes the decisions above".to_owned(),
        _ => format!("; `codegen --fix` settles {fixable}, once the others are mended"),
    };
    error(format_args!("{}, so nothing was generated{advice}", count(all, "refusal")))
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
