//! Gets a project's spec from its source.
//!
//! ```text
//! fetch (or run a command) -> find the spec in what came -> vet it -> the project with that spec
//! ```
//!
//! Nothing here writes a file, so a failure leaves all as it was.

mod arrival;
pub mod command;
pub mod fetch;
pub mod pull_request;
mod truncation;
mod vet;

pub use arrival::Arrival;

use crate::config::{ConfigFile, Source};
use crate::load::{self, Spec};
use crate::words::code;
use crate::{Error, Project};

/// A project as it would be with the source's spec.
pub struct Update {
    pub project: Project,
    /// What to store, unless the copy on disk says the same already.
    pub text: Option<String>,
}

/// What `update` is doing, for the command to show.
pub enum Progress<'a> {
    Fetching(&'a str),
    Running(&'a str),
    /// One URL failed, and there is another to try.
    Failed(&'a str),
}

/// Takes the first spec that the source gives and that is plausible. With `force`, any is.
pub fn update(config: ConfigFile, force: bool, report: impl Fn(Progress)) -> Result<Update, Error> {
    let stored = config.spec().exists().then(|| load::read_text(&config.spec())).transpose()?;
    // The source settles a conflict, and neither side is left to compare with.
    let stored = stored.filter(|text| !has_conflict(text));
    let accept = |body: String, is_remote: bool| {
        let arrival = Arrival::find(&body)?;
        let is_unchanged = stored.as_deref().is_some_and(|text| arrival.is_same_as(text));
        let text = (!is_unchanged).then(|| arrival.into_text(&config.spec()));
        let spec = Spec::with_root_text(
            &config,
            text.as_ref().or(stored.as_ref()).cloned().unwrap_or_default(),
        )?;
        if is_remote {
            vet::stands_alone(&spec, &config, &body)?;
        }
        if stored.is_some() && !is_unchanged && !force {
            vet::succeeds(&Spec::read(&config)?, &spec, &body, &config)?;
        }
        Ok::<_, Error>((spec, text))
    };

    let Source { urls, headers, command, folder } = &config.source;
    let unusable =
        |why: &str| Error::Source(format!("`[source]` in {} {why}", config.path.display()));
    let (spec, text) = match (urls.split_last(), command.split_first()) {
        (Some((last, earlier)), None) => {
            let headers = fetch::headers(headers)?;
            let from = |url: &str| {
                report(Progress::Fetching(&fetch::shown(url)));
                let taken = fetch::get(url, &headers).and_then(|body| accept(body, true));
                taken.map_err(|error| with_source(&fetch::shown(url), error))
            };
            let mut taken = earlier.iter().map(|url| {
                from(url).inspect_err(|error| report(Progress::Failed(&error.to_string())))
            });
            taken.find_map(Result::ok).map_or_else(|| from(last), Ok)?
        }
        (None, Some((program, arguments))) => {
            report(Progress::Running(&command.join(" ")));
            let printed = command::output(program, arguments, &config.resolve(folder))
                .map_err(command::with_advice)?;
            accept(printed, false).map_err(|error| with_source(&code(program), error))?
        }
        (None, None) => {
            return Err(unusable("must say where the spec comes from: set `urls` or `command`"));
        }
        (Some(_), Some(_)) => return Err(unusable("has both `urls` and `command`: keep one")),
    };
    Ok(Update { project: Project { config, spec }, text })
}

/// Returns whether git has left the markers of a merge conflict in `text`.
pub fn has_conflict(text: &str) -> bool {
    ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| text.lines().any(|line| line.starts_with(marker)))
}

/// Returns `error` with the name of the source in front of its message.
pub fn with_source(source: &str, error: Error) -> Error {
    match error {
        Error::Source(why) => Error::Source(format!("{source} {why}")),
        other => other,
    }
}
