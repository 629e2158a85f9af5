//! The set-up that MCP clients need, to paste. It never holds a secret, only a place for one.

use std::env;

use clap::parser::ValueSource;
use clap::{ArgMatches, ValueEnum};
use serde_json::{Map, Value, json};

use super::flags::{self, Flags};
use super::{Failure, environment};
use crate::catalogue::Catalogue;

#[derive(Clone, Copy, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
}

/// How a client reaches the server.
enum Launch {
    Stdio { command: String, args: Vec<String>, env: Map<String, Value> },
    Http { url: String, authorization: Option<&'static str> },
}

/// One client's set-up alone, or every client's under a heading.
pub fn render(
    client: Option<Client>,
    catalogue: &Catalogue,
    flags: &Flags,
    given: &ArgMatches,
) -> Result<String, Failure> {
    let launch = match remote(catalogue, flags)? {
        Some(remote) => remote,
        None => local(catalogue, given)?,
    };
    if let Some(client) = client {
        return client.setup(&catalogue.name, &launch);
    }
    let sections = Client::value_variants().iter().map(|client| {
        Ok(format!("# {}\n{}", client.heading(&launch), client.setup(&catalogue.name, &launch)?))
    });
    Ok(sections.collect::<Result<Vec<_>, Failure>>()?.join("\n\n"))
}

fn remote(catalogue: &Catalogue, flags: &Flags) -> Result<Option<Launch>, Failure> {
    let remote = &flags.remote;
    let url = match (&remote.public_url, &remote.http) {
        (Some(url), _) => url.to_string(),
        (None, Some(address)) => {
            // A server that listens on every address is reached on loopback.
            let url = format!("http://{address}/mcp");
            url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        }
        (None, None) => return Ok(None),
    };
    let takes_key = !catalogue.credentials.is_empty() && remote.oauth_issuer.is_none();
    let authorization = match environment::shared_secret(catalogue)? {
        Some(_) => Some("Bearer THE_SHARED_SECRET"),
        None => (takes_key && !remote.no_auth).then_some("Bearer YOUR_API_KEY"),
    };
    Ok(Some(Launch::Http { url, authorization }))
}

fn local(catalogue: &Catalogue, given: &ArgMatches) -> Result<Launch, Failure> {
    let command = env::current_exe().map_err(Failure::run)?.display().to_string();
    let mut args = Vec::new();
    for id in flags::ids() {
        if given.value_source(&id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let flag = format!("--{}", id.replace('_', "-"));
        if given.try_get_one::<bool>(&id).is_ok() {
            args.push(flag);
            continue;
        }
        for value in given.get_raw(&id).into_iter().flatten() {
            // A client starts the server in a folder of its own choosing.
            let value = match id.as_str() {
                "ca_file" => std::path::absolute(value).map_err(Failure::run)?.into(),
                _ => value.to_owned(),
            };
            args.extend([flag.clone(), value.display().to_string()]);
        }
    }
    // An empty value counts as unset, so a place that is left blank does no harm.
    let mut blanks: Vec<_> =
        environment::credential_variables(catalogue).into_iter().map(str::to_owned).collect();
    if catalogue.server.is_none() && !args.iter().any(|arg| arg == "--base-url") {
        blanks.push(flags::variable(catalogue, "base_url"));
    }
    let env = blanks.into_iter().map(|variable| (variable, "".into())).collect();
    Ok(Launch::Stdio { command, args, env })
}

impl Client {
    fn heading(self, launch: &Launch) -> &'static str {
        match (self, launch) {
            (Self::ClaudeCode, _) => "Claude Code: run",
            (Self::ClaudeDesktop, Launch::Http { .. }) => {
                "Claude Desktop: add a custom connector, under Settings, with this URL"
            }
            (Self::ClaudeDesktop, _) => "Claude Desktop: claude_desktop_config.json",
            (Self::Cursor, _) => "Cursor: .cursor/mcp.json",
            (Self::Vscode, _) => "VS Code: .vscode/mcp.json",
        }
    }

    fn setup(self, name: &str, launch: &Launch) -> Result<String, Failure> {
        let (kind, mut server) = match launch {
            Launch::Stdio { command, args, env } => {
                ("stdio", json!({"command": command, "args": args, "env": env}))
            }
            Launch::Http { url, authorization: None } => ("http", json!({"url": url})),
            Launch::Http { url, authorization } => {
                ("http", json!({"url": url, "headers": {"Authorization": authorization}}))
            }
        };
        Ok(match (self, launch) {
            (Self::ClaudeCode, _) => claude_code(name, launch)?,
            (Self::ClaudeDesktop, Launch::Http { url, .. }) => url.clone(),
            (Self::ClaudeDesktop | Self::Cursor, _) => {
                format!("{:#}", json!({"mcpServers": {name: server}}))
            }
            (Self::Vscode, _) => {
                server["type"] = kind.into();
                format!("{:#}", json!({"servers": {name: server}}))
            }
        })
    }
}

fn claude_code(name: &str, launch: &Launch) -> Result<String, Failure> {
    let mut words = ["claude", "mcp", "add"].map(str::to_owned).to_vec();
    match launch {
        Launch::Stdio { command, args, env } => {
            words.extend(env.keys().flat_map(|it| ["--env".to_owned(), format!("{it}=")]));
            words.extend(["--transport", "stdio", name, "--", command].map(str::to_owned));
            words.extend_from_slice(args);
        }
        Launch::Http { url, authorization } => {
            words.extend(["--transport", "http", name, url].map(str::to_owned));
            if let Some(value) = authorization {
                words.extend(["--header".to_owned(), format!("Authorization: {value}")]);
            }
        }
    }
    shlex::try_join(words.iter().map(String::as_str)).map_err(Failure::run)
}
