//! `toolmill init`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Outcome, codegen, ui};
use crate::config::Select;
use crate::init::{self, Auth, CommandLine, Options, Origin};
use crate::sync::fetch;
use crate::{Project, report};

const EXAMPLES: &str = "\
Examples:
  toolmill init openapi.yaml --out acme-mcp --fix
  toolmill init https://api.example.com/openapi.json --out example-mcp
  toolmill init --command 'cargo run -q -p api --bin openapi' --out api-mcp --fix
  toolmill init github.json --out github-mcp --auth bearer --select listed";

/// Makes a stand-alone crate from a spec
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// The file or URL of an OpenAPI description: Swagger 2.0 or OpenAPI 3.0 to 3.2, in JSON or
    /// YAML
    #[arg(required_unless_present = "command")]
    spec: Option<PathBuf>,
    /// A command that prints the spec, in place of a file or URL. `sync` will run it again
    #[arg(long, conflicts_with = "spec")]
    command: Option<CommandLine>,
    /// The new crate's folder. Nothing in it is overwritten
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The crate's name, which also opens its environment variables [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Write each proposed decision into toolmill.toml, and go on
    #[arg(long)]
    fix: bool,
    /// Which operations become tools
    #[arg(long, value_enum, default_value = "all")]
    select: Select,
    /// How the API takes its key, where the spec doesn't say: bearer, basic, header:NAME,
    /// query:NAME or cookie:NAME
    #[arg(long, value_name = "HOW")]
    auth: Option<Auth>,
    /// Depend on Toolmill at this path or git URL instead of copying its runtime, and add an xtask
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    from: Option<String>,
}

impl Init {
    pub fn run(self) -> Outcome {
        let Self { spec, command, out, name, fix, select, auth, from } = self;
        let spec = spec.unwrap_or_default();
        let origin = match (command, spec.to_str()) {
            (Some(command), _) => Origin::Command(command),
            (None, Some(url)) if fetch::is_url(url) => Origin::Url(url.to_owned()),
            (None, _) => Origin::File(spec),
        };
        match &origin {
            Origin::Command(command) => ui::status("Running", &command.program),
            Origin::Url(url) => ui::status("Fetching", fetch::shown(url)),
            Origin::File(path) => ui::status("Reading", path.display()),
        }
        let options = Options { origin, out: out.clone(), name, select, auth, from };
        let scaffold = init::scaffold(&options)?;
        scaffold.write()?;
        scaffold.notes.iter().for_each(|note| ui::caution("Note", note));

        let mut project = Project::open(&scaffold.config)?;
        let generated = match codegen::generate(&mut project, fix) {
            Ok(generated) => generated,
            Err(error) => {
                let status = ui::failure(&error);
                let (out, config) = (out.display(), scaffold.config.display());
                ui::caution(
                    "Unfinished",
                    format_args!("{out}: go on with `toolmill codegen --fix --config {config}`"),
                );
                return Ok(status);
            }
        };
        generated.write()?;
        let tools = generated.api.tools.iter().map(|tool| &tool.definition);
        if let Some(summary) = report::effects::summary(&Vec::from_iter(tools)) {
            ui::status("Effects", summary);
        }
        let next = match select {
            Select::All => {
                "`cargo run -- --help` there, and its README for client set-up".to_owned()
            }
            Select::Listed => format!(
                "uncomment the tools you want in {}, then run `toolmill codegen`",
                scaffold.config.display()
            ),
        };
        ui::status(
            "Created",
            format_args!(
                "{} with {}. Next: {next}",
                out.display(),
                ui::count(generated.tool_count(), "tool")
            ),
        );
        Ok(ExitCode::SUCCESS)
    }
}
