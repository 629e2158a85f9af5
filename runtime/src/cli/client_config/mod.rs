//! The `client-config` command: the set-up that an MCP client needs, ready to paste.
//!
//! A set-up never holds a secret. It names the environment variable that does.

mod formats;
mod launch;

use clap::{ArgMatches, ValueEnum};
use rmcp::model::Tool;
use wildmatch::WildMatch;

use self::launch::{Launch, Local, Remote};
use super::flags::Flags;
use super::settings::items;
use super::{Failure, log, print};
use crate::Server;
use crate::catalogue::{Catalogue, Destructive};
use crate::invoke::REVEAL_SECRET;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    GeminiCli,
    Opencode,
    Vscode,
}

/// What a set-up is made from.
pub struct Settings<'a> {
    pub server: &'a Server,
    pub catalogue: &'a Catalogue,
    pub flags: &'a Flags,
    pub matches: &'a ArgMatches,
}

struct Setup {
    /// Where the text goes.
    destination: &'static str,
    text: String,
    notes: Vec<String>,
}

/// Prints one client's set-up, with the notes on stderr so that it can be piped, or every client's.
pub fn run(client: Option<Client>, settings: &Settings) -> Result<(), Failure> {
    if let Some(client) = client {
        let setup = settings.setup(client)?;
        log::write(setup.comment(client).as_bytes());
        return print(&setup.text);
    }
    let mut sections = Vec::new();
    for &client in Client::value_variants() {
        let setup = settings.setup(client)?;
        sections.push(setup.comment(client) + &setup.text);
    }
    print(&sections.join("\n\n"))
}

impl Settings<'_> {
    fn setup(&self, client: Client) -> Result<Setup, Failure> {
        let title = client.title();
        let mut notes = Vec::new();
        let mut launch = match Remote::new(self)? {
            Some(remote) if client == Client::ClaudeDesktop && remote.is_loopback() => {
                notes.push(format!(
                    "{title} reaches URLs from the cloud, so this starts the server over stdio."
                ));
                Launch::Stdio(Local::new(self)?)
            }
            Some(remote) => Launch::Http(remote),
            None => Launch::Stdio(Local::new(self)?),
        };

        if self.asks_by_default() && !client.can_be_asked(&launch) {
            notes.push(format!("The server can't ask for confirmation in {title}."));
            let mut note = add_flag(&mut launch, "--destructive", "allow");
            note += &format!(" to rely on {title}'s own prompt.");
            if let Launch::Http(_) = launch {
                note +=
                    "\nDo so only if all its clients have one. Until then it refuses to delete.";
            }
            notes.extend([note, client.prompt_warning().to_owned()]);
            if client == Client::Opencode && !self.allows_secrets() {
                let note = add_flag(&mut launch, "--confirm", REVEAL_SECRET);
                notes.push(note + ", or a write could pass on a sealed secret with no prompt.");
            }
        }

        let variables = launch.variables().join(", ");
        if !variables.is_empty() {
            notes.push(match client {
                Client::ClaudeDesktop => {
                    format!("It doesn't see your shell, so fill in {variables}.")
                }
                _ => format!("Export {variables} in the shell that starts it."),
            });
        }
        let (destination, text) = formats::render(client, &launch, self)?;
        Ok(Setup { destination, text, notes })
    }

    /// Whether the server would ask before some tool, and only because nobody chose otherwise.
    fn asks_by_default(&self) -> bool {
        self.flags.tools.destructive.is_none()
            && self.catalogue.destructive == Destructive::Confirm
            && self.server.listing(&Default::default()).iter().any(can_destroy)
    }

    /// Whether `--allow` covers revealing a sealed secret, and so passing one on.
    fn allows_secrets(&self) -> bool {
        items(&self.flags.tools.allow).any(|glob| WildMatch::new(glob).matches(REVEAL_SECRET))
    }
}

/// Whether a listed tool is destructive, or some arguments make it so.
fn can_destroy(tool: &Tool) -> bool {
    tool.annotations.as_ref().is_some_and(|hints| hints.destructive_hint == Some(true))
}

/// Adds a flag to a server that the client starts. Returns the first words of a note that says so,
/// or that tells the user to.
fn add_flag(launch: &mut Launch, flag: &str, value: &str) -> String {
    match launch {
        Launch::Stdio(local) => {
            local.args.extend([flag, value].map(str::to_owned));
            format!("This passes `{flag} {value}`")
        }
        Launch::Http(_) => format!("Start the server with `{flag} {value}`"),
    }
}

impl Setup {
    fn comment(&self, client: Client) -> String {
        let mut comment = format!("# {}: {}\n", client.title(), self.destination);
        for line in self.notes.iter().flat_map(|note| note.lines()) {
            comment += &format!("#   {line}\n");
        }
        comment
    }
}

impl Client {
    fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::GeminiCli => "Gemini CLI",
            Self::Opencode => "opencode",
            Self::Vscode => "VS Code",
        }
    }

    /// Whether the client puts the server's questions to its user. Over HTTP that takes protocol
    /// 2026-07-28. Each client that doesn't has a prompt of its own.
    fn can_be_asked(self, launch: &Launch) -> bool {
        match self {
            Self::ClaudeCode => true,
            Self::Codex | Self::Cursor | Self::Vscode => matches!(launch, Launch::Stdio(_)),
            Self::ClaudeDesktop | Self::GeminiCli | Self::Opencode => false,
        }
    }

    /// Returns a sentence on what turns the client's own prompt off.
    fn prompt_warning(self) -> &'static str {
        match self {
            Self::Codex => "Keep that prompt on: the approval mode \"approve\" turns it off.",
            Self::GeminiCli => {
                "Keep that prompt on: \"trust\", --yolo and \"always allow\" turn it off."
            }
            Self::Opencode => "Keep the \"permission\" rules: without them it has no prompt.",
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Cursor | Self::Vscode => {
                "Keep that prompt on: don't always allow a tool that deletes."
            }
        }
    }
}
