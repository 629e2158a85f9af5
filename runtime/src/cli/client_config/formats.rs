//! Each client's own format for a server's settings.

use serde_json::{Map, Value, json};

use super::launch::{Launch, Local, Remote};
use super::{Client, Settings, can_destroy};
use crate::Server;
use crate::cli::Failure;

/// Writes a reference to an environment variable, for the client to resolve.
type Reference = fn(&str) -> String;

/// Returns where the set-up goes, and its text.
pub fn render(
    client: Client,
    launch: &Launch,
    Settings { server, catalogue, .. }: &Settings,
) -> Result<(&'static str, String), Failure> {
    let name = &catalogue.name;
    let editor_reference: Reference = |variable| format!("${{env:{variable}}}");
    let (file, settings) = match (client, launch) {
        (Client::ClaudeCode, _) => return Ok(("run this command", claude_code(name, launch)?)),
        (Client::Codex, _) => return Ok(("~/.codex/config.toml", codex(name, launch))),
        // A connector takes an HTTPS URL, and sends no header that the user chooses.
        (Client::ClaudeDesktop, Launch::Http(Remote { url, token_variable: None }))
            if url.scheme() == "https" =>
        {
            return Ok(("add a custom connector, under Settings, with this URL", url.to_string()));
        }
        (Client::ClaudeDesktop, _) => {
            ("claude_desktop_config.json", json!({"mcpServers": {name: claude_desktop(launch)}}))
        }
        (Client::Cursor, _) => {
            (".cursor/mcp.json", json!({"mcpServers": {name: entry(launch, editor_reference)}}))
        }
        (Client::GeminiCli, _) => {
            // Without the empty default, an unset variable would be passed on as this text.
            let entry = typed_entry(launch, |variable| format!("${{{variable}:-}}"));
            ("~/.gemini/settings.json", json!({"mcpServers": {name: entry}}))
        }
        (Client::Opencode, _) => ("opencode.json", opencode(name, launch, server)),
        (Client::Vscode, _) => {
            (".vscode/mcp.json", json!({"servers": {name: typed_entry(launch, editor_reference)}}))
        }
    };
    Ok((file, format!("{settings:#}")))
}

/// Returns a server's entry in the form that most clients share.
fn entry(launch: &Launch, reference: Reference) -> Value {
    match launch {
        Launch::Stdio(Local { command, args, variables }) => {
            json!({"command": command, "args": args, "env": environment(variables, reference)})
        }
        Launch::Http(Remote { url, token_variable: None }) => json!({"url": url.as_str()}),
        Launch::Http(Remote { url, token_variable: Some(variable) }) => {
            let authorization = format!("Bearer {}", reference(variable));
            json!({"url": url.as_str(), "headers": {"Authorization": authorization}})
        }
    }
}

fn typed_entry(launch: &Launch, reference: Reference) -> Value {
    let mut entry = entry(launch, reference);
    entry["type"] = match launch {
        Launch::Stdio(_) => "stdio".into(),
        Launch::Http(_) => "http".into(),
    };
    entry
}

fn environment(variables: &[String], reference: Reference) -> Map<String, Value> {
    variables.iter().map(|variable| (variable.clone(), reference(variable).into())).collect()
}

fn claude_code(name: &str, launch: &Launch) -> Result<String, Failure> {
    let mut words = vec!["claude", "mcp", "add", "--transport"];
    let header;
    match launch {
        // The server inherits Claude Code's environment, which `--env` would override.
        Launch::Stdio(Local { command, args, .. }) => {
            words.extend(["stdio", name, "--", command]);
            words.extend(args.iter().map(String::as_str));
        }
        Launch::Http(Remote { url, token_variable }) => {
            words.extend(["http", name, url.as_str()]);
            if let Some(variable) = token_variable {
                header = format!("Authorization: Bearer ${{{variable}}}");
                words.extend(["--header", &header]);
            }
        }
    }
    shlex::try_join(words).map_err(Failure::run)
}

/// Claude Desktop resolves no references, so it gets blanks. An empty variable counts as unset.
fn claude_desktop(launch: &Launch) -> Value {
    let blank: Reference = |_| String::new();
    let Launch::Http(Remote { url, token_variable }) = launch else { return entry(launch, blank) };
    // Its file takes only commands. This one relays stdio to a URL, and does resolve references.
    let mut args = ["-y", "mcp-remote", url.as_str()].map(str::to_owned).to_vec();
    if url.scheme() == "http" {
        args.push("--allow-http".to_owned());
    }
    if let Some(variable) = token_variable {
        // On Windows, Claude Desktop splits an argument at a space, as `Bearer KEY` has.
        args.extend(["--header".to_owned(), format!("X-API-Key:${{{variable}}}")]);
    }
    json!({"command": "npx", "args": args, "env": environment(token_variable.as_slice(), blank)})
}

/// JSON's strings and arrays of strings are valid TOML.
fn codex(name: &str, launch: &Launch) -> String {
    let mut settings = match launch {
        // Codex passes on only the variables that are listed.
        Launch::Stdio(Local { command, args, variables }) => {
            vec![("command", json!(command)), ("args", json!(args)), ("env_vars", json!(variables))]
        }
        Launch::Http(remote) => vec![("url", json!(remote.url.as_str()))],
    };
    if let Launch::Http(Remote { token_variable: Some(variable), .. }) = launch {
        settings.push(("bearer_token_env_var", json!(variable)));
    }
    let lines: String = settings.iter().map(|(key, value)| format!("\n{key} = {value}")).collect();
    format!("[mcp_servers.{}]{lines}", json!(name))
}

fn opencode(name: &str, launch: &Launch, server: &Server) -> Value {
    let reference: Reference = |variable| format!("{{env:{variable}}}");
    let entry = match launch {
        Launch::Stdio(Local { command, args, variables }) => {
            let command: Vec<_> = [command].into_iter().chain(args).collect();
            let environment = environment(variables, reference);
            json!({"type": "local", "command": command, "environment": environment})
        }
        Launch::Http(_) => {
            let mut entry = entry(launch, reference);
            entry["type"] = "remote".into();
            entry
        }
    };
    // opencode prompts only where a rule says so, and the last rule that matches wins. Listing
    // the harmless tools, and not the others, means that it prompts for any that is added later.
    let mut permission = Map::from_iter([(format!("{name}_*"), "ask".into())]);
    for tool in server.listing(&Default::default()).iter().filter(|tool| !can_destroy(tool)) {
        permission.insert(format!("{name}_{}", tool.name), "allow".into());
    }
    json!({"mcp": {name: entry}, "permission": permission})
}
