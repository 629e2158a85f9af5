//! How a client reaches the server, whatever the format of its settings.

use std::env;
use std::path::{self, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use url::{Host, Url};

use super::Settings;
use crate::cli::{Failure, environment, flags};

/// The flags whose values may hold a secret. Given by variable, they are passed on by variable.
const SENSITIVE_FLAGS: &[&str] = &["header", "proxy"];

pub enum Launch {
    Stdio(Local),
    Http(Remote),
}

/// A server that the client starts.
pub struct Local {
    pub command: String,
    pub args: Vec<String>,
    /// The variables that the client must pass on from its own environment.
    pub variables: Vec<String>,
}

/// A server that is already running.
pub struct Remote {
    pub url: Url,
    /// The variable that holds the bearer token to send, if one is needed.
    pub token_variable: Option<String>,
}

impl Launch {
    /// Returns the variables that the user has to set.
    pub fn variables(&self) -> &[String] {
        match self {
            Self::Stdio(local) => &local.variables,
            Self::Http(remote) => remote.token_variable.as_slice(),
        }
    }
}

impl Local {
    /// Returns this program with the settings that it was given, but for those of serving HTTP.
    pub fn new(Settings { catalogue, flags, matches, .. }: &Settings) -> Result<Self, Failure> {
        let command = env::current_exe().map_err(Failure::run)?.display().to_string();
        let mut args = Vec::new();
        let mut variables = Vec::new();
        for variable in environment::credential_variables(catalogue) {
            let file_variable = format!("{variable}_FILE");
            let is_in_file = env::var_os(&file_variable).is_some_and(|path| !path.is_empty());
            variables.push(if is_in_file { file_variable } else { variable.to_owned() });
        }
        if catalogue.server.is_none() && flags.api.base_url.is_none() {
            variables.push(flags::variable(catalogue, "base_url"));
        }

        let http_flags = flags::Remote::augment_args(clap::Command::new("http"));
        for id in flags::ids() {
            match matches.value_source(&id) {
                _ if http_flags.get_arguments().any(|flag| flag.get_id() == &id) => {}
                Some(ValueSource::EnvVariable) if SENSITIVE_FLAGS.contains(&id.as_str()) => {
                    variables.push(flags::variable(catalogue, &id));
                }
                Some(ValueSource::CommandLine | ValueSource::EnvVariable) => {
                    args.extend(repeat_flag(&id, matches)?);
                }
                _ => {}
            }
        }
        Ok(Self { command, args, variables })
    }
}

/// Returns the arguments that give a flag the value that it has now.
fn repeat_flag(id: &str, matches: &ArgMatches) -> Result<Vec<String>, Failure> {
    let flag = format!("--{}", id.replace('_', "-"));
    if let Ok(is_set) = matches.try_get_one::<bool>(id) {
        return Ok(if is_set == Some(&true) { vec![flag] } else { Vec::new() });
    }
    let mut args = Vec::new();
    for value in matches.get_raw(id).into_iter().flatten() {
        // A client starts the server in a folder of its own choosing.
        let value = match matches.try_get_one::<PathBuf>(id) {
            Ok(_) => path::absolute(value).map_err(Failure::run)?.into(),
            Err(_) => value.to_owned(),
        };
        args.extend([flag.clone(), value.display().to_string()]);
    }
    Ok(args)
}

impl Remote {
    /// Returns the server that the flags describe, if they describe one on HTTP.
    pub fn new(Settings { catalogue, flags, .. }: &Settings) -> Result<Option<Self>, Failure> {
        let remote = &flags.remote;
        let url = match (&remote.public_url, &remote.http) {
            (Some(url), _) => url.clone(),
            (None, Some(address)) => {
                // A server that listens on every address is reached on loopback.
                let url = format!("http://{address}/mcp");
                let url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
                url.parse().map_err(|error| Failure::Usage(format!("--http {address}: {error}")))?
            }
            (None, None) => return Ok(None),
        };
        let token_variable = if environment::shared_secret(catalogue)?.is_some() {
            Some(catalogue.variable(environment::SHARED_SECRET))
        } else if remote.oauth_issuer.is_some() || remote.no_auth {
            None
        } else {
            // A caller sends one key, whichever scheme it is for.
            match Vec::from_iter(environment::credential_variables(catalogue))[..] {
                [] => None,
                [only] => Some(only.to_owned()),
                _ => Some(catalogue.variable("API_KEY")),
            }
        };
        Ok(Some(Self { url, token_variable }))
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }
}
