//! The other programs, each installed once from its registry.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::cmd;

use super::workshop::Workshop;

pub const RMCP_OPENAPI: &str = "rmcp-openapi-server@0.32.1";
pub const PROGENITOR: &str = "cargo-progenitor@0.15.1";
const FASTMCP: &str = "fastmcp[code-mode]==4.2.12";
const OPENAPI_MCP_SERVER: &str = "@ivotoby/openapi-mcp-server@1.16.1";
const OPENAPI_MCP_GENERATOR: &str = "openapi-mcp-generator@4.0.1";

/// Without its check of replies against the spec, which Toolmill doesn't make either.
const FASTMCP_SERVER: &str = "\
import fastmcp, httpx2, json, sys
spec, client = json.load(open(sys.argv[1])), httpx2.AsyncClient(base_url=sys.argv[2])
fastmcp.FastMCP.from_openapi(spec, client, validate_output=False).run(show_banner=False)";

const FASTMCP_CODE_MODE: &str = "\
import fastmcp, httpx2, json, sys
from fastmcp.experimental.transforms.code_mode import CodeMode
spec, client = json.load(open(sys.argv[1])), httpx2.AsyncClient(base_url=sys.argv[2])
server = fastmcp.FastMCP.from_openapi(spec, client, validate_output=False)
server.add_transform(CodeMode())
server.run(show_banner=False)";

/// A server that is started anew for each lap.
pub struct Contender {
    pub name: &'static str,
    model: Command,
}

impl Contender {
    pub fn new(name: &'static str, command: impl Into<Command>) -> Self {
        Self { name, model: command.into() }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.model.get_program());
        command.args(self.model.get_args());
        command.envs(self.model.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
    }
}

/// The servers that speak stdio, for `spec` and the API at `url`.
pub fn stdio(workshop: &Workshop, spec: &Path, url: &str) -> Result<[Contender; 3]> {
    let shell = workshop.shell;
    let npm = |folder: &Path| {
        cmd!(shell, "npm install --prefix {folder} --ignore-scripts --no-audit --no-fund")
    };
    let python = install_fastmcp(workshop)?;
    let proxy =
        install(workshop, OPENAPI_MCP_SERVER, |folder| npm(folder).arg(OPENAPI_MCP_SERVER).run())?;
    let generated = install(workshop, OPENAPI_MCP_GENERATOR, |folder| {
        npm(folder).arg(OPENAPI_MCP_GENERATOR).run()?;
        let (generator, server) =
            (folder.join("node_modules/.bin/openapi-mcp-generator"), folder.join("server"));
        let generate = cmd!(shell, "{generator} --input {spec} --output {server} --force");
        generate.args(["--base-url", url]).ignore_stderr().run()?;
        npm(&server).run()?;
        cmd!(shell, "{server}/node_modules/.bin/tsc --project {server} --noCheck").run()
    })?;

    let fastmcp = cmd!(shell, "{python}/bin/python -c {FASTMCP_SERVER} {spec} {url}");
    let proxy = cmd!(
        shell,
        "node {proxy}/node_modules/.bin/openapi-mcp-server
         --openapi-spec {spec} --api-base-url {url}"
    );
    let generated = cmd!(shell, "node {generated}/server/build/index.js");
    Ok([
        Contender::new("FastMCP", fastmcp),
        Contender::new("openapi-mcp-server", proxy),
        Contender::new("openapi-mcp-generator", generated.env("API_BASE_URL", url)),
    ])
}

/// FastMCP in code mode, for `spec` and the API at `url`.
pub fn code_mode(workshop: &Workshop, spec: &Path, url: &str) -> Result<Contender> {
    let python = install_fastmcp(workshop)?;
    let command = cmd!(workshop.shell, "{python}/bin/python -c {FASTMCP_CODE_MODE} {spec} {url}");
    Ok(Contender::new("FastMCP", command))
}

fn install_fastmcp(workshop: &Workshop) -> Result<PathBuf> {
    install(workshop, FASTMCP, |folder| {
        cmd!(workshop.shell, "python3 -m venv {folder}").run()?;
        cmd!(workshop.shell, "{folder}/bin/pip install --quiet {FASTMCP}").run()
    })
}

/// The program of a crate.
pub fn program(workshop: &Workshop, package: &str) -> Result<PathBuf> {
    // Progenitor's own speed isn't measured, so it needs no release build.
    let profile = (package == PROGENITOR).then_some("--debug");
    let folder = install(workshop, package, |folder| {
        cmd!(workshop.shell, "cargo install --locked {profile...} --root {folder} {package}").run()
    })?;
    Ok(folder.join("bin").join(package.split('@').next().unwrap_or(package)))
}

/// A spec as rmcp-openapi can read it: with no references, and no parameters outside operations.
pub fn simplified(spec: &Value) -> Result<Value> {
    let mut spec = inlined(spec, spec)?;
    let paths = spec["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for path in paths.filter_map(Value::as_object_mut) {
        let Some(Value::Array(shared)) = path.remove("parameters") else { continue };
        for operation in path.values_mut().filter(|value| value.get("responses").is_some()) {
            let own = operation["parameters"].as_array().into_iter().flatten();
            operation["parameters"] = shared.iter().chain(own).cloned().collect();
        }
    }
    Ok(spec)
}

fn inlined(value: &Value, spec: &Value) -> Result<Value> {
    if let Some(reference) = value["$ref"].as_str() {
        let pointer = percent_encoding::percent_decode_str(reference).decode_utf8()?;
        let target = spec.pointer(pointer.trim_start_matches('#'));
        return inlined(target.with_context(|| format!("{reference} leads nowhere"))?, spec);
    }
    match value {
        Value::Array(items) => items.iter().map(|item| inlined(item, spec)).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, entry)| Ok((key.clone(), inlined(entry, spec)?))).collect()
        }
        scalar => Ok(scalar.clone()),
    }
}

fn install(
    workshop: &Workshop,
    package: &str,
    install: impl FnOnce(&Path) -> xshell::Result<()>,
) -> Result<PathBuf> {
    let name = package.rsplit('/').next().unwrap_or(package).replace("==", "-");
    let name = name.replace(['@', '['], "-").replace(']', "");
    let folder = workshop.shell.create_dir(workshop.folder.join("peers").join(name))?;
    let receipt = folder.join("installed");
    if !receipt.exists() {
        install(&folder).with_context(|| format!("can't install {package}"))?;
        workshop.shell.write_file(receipt, package)?;
    }
    Ok(folder)
}
