//! A generated server's command line.

mod audit;
mod client_config;
mod environment;
mod flags;
mod http;
mod log;
mod readiness;
mod settings;
mod shutdown;
mod stdio;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::ArgMatches;
use rmcp::model::CallToolResult;
use serde_json::{Map, Value};
use tokio::runtime;

use self::flags::{Command, Flags};
use self::shutdown::Shutdown;
use crate::upstream::{Caller, SetupError};
use crate::{BuildError, Builder, Server};

/// Runs a server as the process's arguments and environment say. Settings that they don't name
/// keep the values of `builder`.
///
/// The exit status is 1 if serving or a `call` failed, and 2 if a setting is wrong.
pub fn run(builder: Builder) -> ExitCode {
    crate::script::init();
    crate::advice::use_flags();
    let (flags, matches) = flags::parse(builder.catalogue());
    let status = match execute(builder, &flags, &matches) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            log::write(format!("error: {failure}\n").as_bytes());
            ExitCode::from(if matches!(failure, Failure::Run(_)) { 1 } else { 2 })
        }
    };
    log::flush();
    status
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error("{0}")]
    Run(String),
}

impl Failure {
    fn run(error: impl ToString) -> Self {
        Self::Run(error.to_string())
    }
}

fn execute(builder: Builder, flags: &Flags, matches: &ArgMatches) -> Result<(), Failure> {
    let catalogue = builder.catalogue().clone();
    environment::check(&catalogue)?;
    settings::refuse_secrets_in_flags(flags, matches, &catalogue)?;
    log::start(flags.log);
    match &flags.command {
        Some(Command::Manifest) => {
            print(&format!("{:#}", settings::offline_server(builder, flags)?.manifest()))
        }
        Some(Command::ClientConfig { client }) => {
            let server = &settings::offline_server(builder, flags)?;
            let settings =
                client_config::Settings { server, catalogue: &catalogue, flags, matches };
            client_config::run(*client, &settings)
        }
        Some(Command::Call { tool, arguments, dry_run, output }) => {
            let server = settings::server(builder, flags)?;
            let arguments = read_arguments(arguments)?;
            if *dry_run {
                return print(&server.dry_run(tool, arguments).map_err(Failure::run)?);
            }
            call(&server, tool, arguments, output.as_deref())
        }
        None => serve(builder, flags),
    }
}

fn serve(builder: Builder, flags: &Flags) -> Result<(), Failure> {
    let shutdown = || Shutdown::listen(flags.shutdown_timeout).map_err(Failure::run);
    if let Some(address) = &flags.remote.http {
        let mount = settings::mount(builder, flags, address)?;
        let serve = async { http::serve(mount, address, shutdown()?).await };
        return block_on(flags.remote.threads.get(), serve);
    }
    let server = settings::server(builder, flags)?;
    block_on(1, async { stdio::serve(server, flags.max_request_bytes, shutdown()?).await })
}

fn call(
    server: &Server,
    tool: &str,
    arguments: Map<String, Value>,
    output: Option<&Path>,
) -> Result<(), Failure> {
    let call = async {
        Ok(match output {
            Some(path) => server.call_tool_to_file(tool, arguments, path).await,
            None => server.call_tool(tool, arguments, &Caller::default()).await,
        })
    };
    let CallToolResult { content, is_error, .. } = block_on(1, call)?;
    let mut blocks = content.iter().map(|block| match block.as_text() {
        Some(block) => block.text.clone(),
        None => "The reply is binary: save it with `--output FILE`.".to_owned(),
    });
    if is_error == Some(true) {
        return Err(Failure::Run(blocks.collect::<Vec<_>>().join("\n")));
    }
    // The reply alone goes to stdout, so that it can be piped; the rest are notes about it.
    print(&blocks.next().unwrap_or_default())?;
    blocks.for_each(|note| log::write(format!("{note}\n").as_bytes()));
    Ok(())
}

fn read_arguments(argument: &str) -> Result<Map<String, Value>, Failure> {
    let text = match argument {
        "-" => &io::read_to_string(io::stdin()).map_err(Failure::run)?,
        json => json,
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        Failure::Usage(format!(
            r#"the arguments must be a JSON object, as in '{{"id": 7}}': {error}"#
        ))
    })
}

fn block_on<T>(threads: u16, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    // A call is a few short tasks, and handing those between threads costs more than they do.
    let mut runtime = match threads {
        1 => runtime::Builder::new_current_thread(),
        _ => runtime::Builder::new_multi_thread(),
    };
    runtime.worker_threads(threads.into());
    let runtime = runtime.enable_all().build().map_err(Failure::run)?;
    let outcome = runtime.block_on(work);
    // Dropping a call writes its log line, which other threads need a moment for. A read from a
    // terminal, or a name look-up, can't be cancelled and isn't worth waiting for.
    runtime.shutdown_timeout(if threads == 1 { Duration::ZERO } else { Duration::from_secs(1) });
    outcome
}

fn print(text: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::run(error)),
        _ => Ok(()),
    }
}
