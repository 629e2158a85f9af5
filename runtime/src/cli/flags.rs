//! The flags, their environment variables, and the help.

use std::env;
use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use http::uri::Authority;
use tracing::level_filters::LevelFilter;

use super::client_config::Client;
use super::environment;
use crate::catalogue::{Catalogue, Destructive, Expose};

// None of these derives `Debug`: a header or a proxy's URL may hold a secret.
#[derive(Parser)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// What to log on stderr: off, error, warn, or info for a line per call
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
    /// Append a line of JSON to this file for each call that does more than read
    #[arg(long, value_name = "FILE")]
    pub audit_log: Option<PathBuf>,
    /// The largest MCP request to read [default: 16777216 over stdio, 4194304 over HTTP]
    #[arg(long, value_name = "BYTES")]
    pub max_request_bytes: Option<NonZeroUsize>,
    /// How long calls in flight may go on after SIGTERM or SIGINT
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub shutdown_timeout: Duration,
    #[command(flatten)]
    pub tools: Tools,
    #[command(flatten)]
    pub api: Api,
    #[command(flatten)]
    pub remote: Remote,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print every tool that is on, as JSON
    Manifest,
    /// Call one tool and print its result
    Call {
        /// The tool's name
        tool: String,
        /// Its arguments as a JSON object, or - to read them from stdin
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        /// Print the HTTP request, with credentials masked, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// Save the reply as this new file, whatever its size
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Print the set-up for MCP clients, with the flags that are given here
    ClientConfig {
        /// Print only what this client needs
        client: Option<Client>,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Tools")]
pub struct Tools {
    /// Turn on only these toolsets
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub toolsets: Vec<String>,
    /// Turn off every tool that changes something
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub read_only: bool,
    /// What to do when a tool would delete or overwrite
    #[arg(long, value_name = "POLICY")]
    pub destructive: Option<Destructive>,
    /// Run the tools that match these globs without asking, whatever --destructive says
    #[arg(long, value_name = "A,B*", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Ask the user before each call of these tools; outranks --allow
    #[arg(long, value_name = "A,B*", value_delimiter = ',')]
    pub confirm: Vec<String>,
    /// Turn off these tools; outranks --confirm
    #[arg(long, value_name = "A,B*", value_delimiter = ',')]
    pub deny: Vec<String>,
    /// List every tool, or a few that find and call the others
    #[arg(long, value_name = "MODE")]
    pub expose: Option<Expose>,
    /// Let calls upload from this folder and save replies in it; not with --http
    #[arg(long, value_name = "DIR")]
    pub files: Option<PathBuf>,
    /// The most text in one result
    #[arg(long, value_name = "BYTES")]
    pub reply_budget: Option<usize>,
    /// List output schemas, and add structuredContent to results
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub structured_output: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reaching the API")]
pub struct Api {
    /// Replace every server in the spec
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Replace the spec's URL for OAuth 2 tokens
    #[arg(long, value_name = "URL")]
    pub token_url: Option<String>,
    /// Ask for OAuth 2 tokens for this audience, in place of the config's
    #[arg(long, value_name = "TEXT")]
    pub token_audience: Option<String>,
    /// Add a header to every request; repeat the flag, or put one on each line of the variable
    #[arg(long, value_name = "NAME: VALUE", value_delimiter = '\n')]
    pub header: Vec<String>,
    /// Use this HTTP, HTTPS or SOCKS proxy, whatever HTTPS_PROXY and NO_PROXY say
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Trust the certificates in this PEM file too
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Present the client certificate in this PEM file to the API
    #[arg(long, value_name = "FILE")]
    pub client_cert: Option<PathBuf>,
    /// The client certificate's private key, if it is in a PEM file of its own
    #[arg(long, value_name = "FILE")]
    pub client_key: Option<PathBuf>,
    /// The deadline for a whole call [default: 50]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The deadline for making a connection [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub connect_timeout: Option<Duration>,
    /// How often to try again where that is safe [default: 2]
    #[arg(long, value_name = "N")]
    pub retries: Option<u32>,
    /// The largest reply to read, after decompression [default: 16777216]
    #[arg(long, value_name = "BYTES")]
    pub max_reply_bytes: Option<NonZeroUsize>,
    /// The most calls under way at once [default: 256]
    #[arg(long, value_name = "N")]
    pub max_in_flight: Option<NonZeroUsize>,
    /// The most calls to start in a second
    #[arg(long, value_name = "N")]
    pub max_calls_per_second: Option<NonZeroU32>,
}

#[derive(Args)]
#[command(next_help_heading = "Serving over HTTP")]
pub struct Remote {
    /// Serve /mcp, /mcp/tools.json and /healthz at HOST:PORT, or at a PORT on loopback
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub http: Option<Authority>,
    /// How many threads serve; one takes the least CPU a call
    #[arg(long, value_name = "N", default_value = "1")]
    pub threads: NonZeroU16,
    /// The URL of /mcp as clients see it; its host is allowed
    #[arg(long, value_name = "URL")]
    pub public_url: Option<url::Url>,
    /// Allow these values of Host, beside this machine's own
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub allowed_hosts: Vec<String>,
    /// Allow web pages from these origins
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub allowed_origins: Vec<String>,
    /// Let whoever can connect use the server's own credential
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub no_auth: bool,
    /// Admit callers with a JWT from this issuer, whose audience is --public-url
    #[arg(long, value_name = "URL")]
    pub oauth_issuer: Option<String>,
    /// The audience that tokens must name instead
    #[arg(long, value_name = "TEXT")]
    pub oauth_audience: Option<String>,
    /// Where the issuer's keys are, if its metadata doesn't say
    #[arg(long, value_name = "URL")]
    pub oauth_jwks_url: Option<String>,
    /// Refuse tokens that have neither this scope nor the one for writing
    #[arg(long, value_name = "SCOPE")]
    pub oauth_read_scope: Option<String>,
    /// Limit tokens without this scope to reads
    #[arg(long, value_name = "SCOPE")]
    pub oauth_write_scope: Option<String>,
}

/// Reads the process's arguments, or exits with the help or a usage error.
pub fn parse(catalogue: &Catalogue) -> (Flags, ArgMatches) {
    let command = Flags::command().mut_args(|flag| {
        let variable = variable(catalogue, flag.get_id().as_str());
        // Clients' settings often hold an empty string for "not set".
        let is_blank = env::var_os(&variable).is_some_and(|value| value.is_empty());
        let flag = flag.global(true).hide_env(true);
        if is_blank { flag } else { flag.env(variable) }
    });
    let help = Arg::new("help").short('h').long("help").global(true).help_heading(None);
    let matches = command
        // The long form gives each flag five lines, and says no more.
        .disable_help_flag(true)
        .arg(help.action(ArgAction::HelpShort).help("Print help"))
        .name(catalogue.name.clone())
        .about(format!("An MCP server for {}. With no flags it serves stdio.", catalogue.title))
        .after_help(epilogue(catalogue))
        .get_matches();
    (Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches)
}

/// Returns the id of each flag that is a setting: its name, with `_` for `-`.
pub fn ids() -> Vec<String> {
    Flags::command().get_arguments().map(|flag| flag.get_id().to_string()).collect()
}

/// Returns the name of the environment variable that sets a flag.
pub fn variable(catalogue: &Catalogue, id: &str) -> String {
    catalogue.variable(&format!("MCP_{}", id.to_ascii_uppercase()))
}

fn epilogue(catalogue: &Catalogue) -> String {
    let program = env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let program = program.file_name().unwrap_or_default().display();
    let secrets = environment::secrets(catalogue);
    let width = secrets.iter().map(|(variable, _)| variable.len()).max().unwrap_or_default();
    let secrets: String =
        secrets.iter().map(|(name, purpose)| format!("  {name:width$}  {purpose}\n")).collect();
    let toolsets = catalogue.toolsets.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let base_url = variable(catalogue, "base_url");
    format!(
        "Each flag has an environment variable: --base-url is {base_url}, and so on.

Secrets come from the environment, or from the file that VARIABLE_FILE names:\n{secrets}
Toolsets: {toolsets}

Examples:
  See the tools:            {program} manifest
  See a call's request:     {program} call TOOL '{{\"id\": 7}}' --dry-run
  Set up a client:          {program} client-config cursor --read-only
  Serve each caller's key:  {program} --http 0.0.0.0:8080 --allowed-hosts mcp.example.com"
    )
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

fn address(text: &str) -> Result<Authority, &'static str> {
    let address: Result<Authority, _> = match text.trim_start_matches(':').parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}").parse(),
        Err(_) => text.parse(),
    };
    address.ok().filter(|address| address.port().is_some()).ok_or("expected HOST:PORT or PORT")
}
