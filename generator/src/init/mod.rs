//! Lays out a new crate around a spec. It overwrites nothing.

mod base64;
mod config;
mod envelope;
mod workflows;
mod workspace;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml_edit::Value;

use crate::config::{ConfigFile, Select};
use crate::files::{Files, absolute, tidy};
use crate::load::{self, Spec};
use crate::sync::{self, Arrival, fetch};
use crate::{ChangeKind, Error, naming, words};

pub struct Options {
    pub origin: Origin,
    pub out: PathBuf,
    pub name: Option<String>,
    pub select: Select,
    pub auth: Option<Auth>,
    /// Where Toolmill's own repository is: a path or a git URL.
    pub from: Option<String>,
}

/// Where the spec comes from.
pub enum Origin {
    File(PathBuf),
    Url(String),
    Command(CommandLine),
}

impl Options {
    pub fn url(&self) -> Option<&str> {
        match &self.origin {
            Origin::Url(url) => Some(url),
            _ => None,
        }
    }
}

/// A program and its arguments, split as a shell would, but with nothing expanded.
#[derive(Clone)]
pub struct CommandLine {
    pub program: String,
    arguments: Vec<String>,
}

impl FromStr for CommandLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = shlex::split(text).ok_or("a quote isn't closed")?.into_iter();
        Ok(Self { program: words.next().ok_or("it names no program")?, arguments: words.collect() })
    }
}

/// How an API takes its key: a credential's `type`, and its `name` if it needs one.
#[derive(Clone)]
pub struct Auth(String, Option<String>);

impl FromStr for Auth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            None if matches!(text, "bearer" | "basic") => Ok(Self(text.into(), None)),
            Some((kind @ ("header" | "query" | "cookie"), name)) if !name.is_empty() => {
                Ok(Self(kind.into(), Some(name.into())))
            }
            _ => Err("say bearer, basic, header:NAME, query:NAME or cookie:NAME"),
        }
    }
}

/// A new crate, all but its generated code.
pub struct Scaffold {
    pub config: PathBuf,
    /// What `init` decided or found that its user should know.
    pub notes: Vec<String>,
    /// Files that must not exist yet.
    new: Files,
    /// The enclosing workspace's files, with the new crate added to them.
    amended: Files,
}

pub fn scaffold(options: &Options) -> Result<Scaffold, Error> {
    let (provisional, spec) = match &options.origin {
        Origin::Url(url) => download(url, &options.out)
            .map_err(|error| sync::with_source(&fetch::shown(url), error))?,
        Origin::Command(CommandLine { program, arguments }) => {
            let printed = sync::command::output(program, arguments, "".as_ref())?;
            receive(&printed, &options.out)
                .map_err(|error| sync::with_source(&words::code(program), error))?
        }
        Origin::File(path) => {
            let config = provisional_config(path)?;
            let spec = Spec::read(&config)?;
            (config, spec)
        }
    };
    let out = &tidy(&options.out);
    let name = crate_name(options)?;
    let mut scaffold = Scaffold {
        config: out.join("spec/toolmill.toml"),
        notes: Vec::new(),
        new: Files::default(),
        amended: Files::default(),
    };
    let spec_file = copy_spec(&spec, &out.join("spec"), &mut scaffold.new);
    // A crate called `acme-mcp` reads `ACME_API_KEY` and `ACME_MCP_TOOLSETS`.
    let server = name.strip_suffix("-mcp").or_else(|| name.strip_suffix("_mcp")).unwrap_or(&name);
    let source = source_table(&options.origin, out)?;
    let notes = &mut scaffold.notes;
    let config = config::starter(&spec, &provisional, &spec_file, server, source, options, notes);
    scaffold.new.add(scaffold.config.clone(), config);

    let placement = workspace::place(out, &name, options.from.as_deref(), &mut scaffold)?;
    workflows::add(&placement.root, &placement.folder, &name, options, &mut scaffold);
    let values = [
        ("name", name.as_str()),
        ("crate", &name.replace('-', "_")),
        ("PREFIX", &server.replace('-', "_").to_uppercase()),
        ("toolmill", if options.from.is_some() { "cargo xtask" } else { "toolmill" }),
        ("runtime", &placement.runtime),
    ];
    let fill = |template: &str| fill(template, &values);
    let manifest = fill(include_str!("templates/Cargo.toml.in"));
    scaffold.new.add(out.join("Cargo.toml"), manifest + &placement.workspace_table);
    scaffold.new.add(out.join("src/lib.rs"), fill(include_str!("templates/lib.rs.in")));
    scaffold.new.add(out.join("src/main.rs"), fill(include_str!("templates/main.rs.in")));
    // These two a fresh repository often has already, and the crate does without ours.
    let optional = [
        ("README.md", fill(include_str!("templates/README.md.in"))),
        (".gitignore", "/target\n".into()),
    ];
    for (file, text) in optional.into_iter().filter(|(file, _)| !out.join(file).exists()) {
        scaffold.new.add(out.join(file), text);
    }
    Ok(scaffold)
}

/// Returns the config's `[source]`, if the spec can be had again from where it came.
fn source_table(origin: &Origin, out: &Path) -> Result<Option<String>, Error> {
    Ok(match origin {
        Origin::File(_) => None,
        Origin::Url(url) => Some(format!("[source]\nurls = [{}]", Value::from(url))),
        Origin::Command(CommandLine { program, arguments }) => {
            let command = Value::from_iter([program].into_iter().chain(arguments));
            let folder =
                workspace::relative(&absolute(&out.join("spec"))?, &absolute(".".as_ref())?);
            Some(format!("[source]\ncommand = {command}\nfolder = {}", Value::from(folder)))
        }
    })
}

/// A config that only names the spec at `path`.
fn provisional_config(path: &Path) -> Result<ConfigFile, Error> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let only_the_spec = format!("spec = {}", Value::from(file_name.as_ref()));
    Ok(ConfigFile::parse(&path.with_file_name("toolmill.toml"), only_the_spec)?)
}

fn download(url: &str, out: &Path) -> Result<(ConfigFile, Spec), Error> {
    if url
        .parse::<http::Uri>()
        .is_ok_and(|uri| uri.authority().is_some_and(|authority| authority.as_str().contains('@')))
    {
        let why = "comes with a login, which would be written into the config: \
                   start from a downloaded copy, and set `[source.headers]`";
        return Err(Error::Source(why.to_owned()));
    }
    receive(&fetch::get(url, &http::HeaderMap::new())?, out)
}

/// The spec in `body`, in the form in which `sync` will store it.
fn receive(body: &str, out: &Path) -> Result<(ConfigFile, Spec), Error> {
    let arrival = Arrival::find(body)?;
    let is_yaml = !body.trim_start().starts_with(['{', '<']);
    let path = out.join(if is_yaml { "spec/openapi.yaml" } else { "spec/openapi.json" });
    let config = provisional_config(&path)?;
    let spec = Spec::with_root_text(&config, arrival.into_text(&path))?;
    Ok((config, spec))
}

/// `template` with each `{{key}}` replaced by its value.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(template.to_owned(), |text, (key, value)| {
        text.replace(&format!("{{{{{key}}}}}"), value)
    })
}

impl Scaffold {
    pub fn write(&self) -> Result<(), Error> {
        // A file that says the same, such as a spec that is already in place, is in nobody's way.
        let differing =
            self.new.changes()?.into_iter().find(|change| change.kind == ChangeKind::Stale);
        let initialized = self.config.exists().then(|| self.config.clone());
        if let Some(path) = initialized.or(differing.map(|change| change.path)) {
            let why = "exists already, and `init` overwrites nothing: \
                       choose another `--out`, or run `codegen` there";
            return Err(Error::InTheWay { path, why });
        }
        self.new.write()?;
        self.amended.write().map(drop)
    }
}

fn crate_name(options: &Options) -> Result<String, Error> {
    #[rustfmt::skip]
    const TAKEN: &[&str] = &[
        "alloc", "build", "core", "deps", "examples", "std", "test", "toolmill", "toolmill-runtime",
        "xtask",
    ];
    let folder = absolute(&options.out)?;
    let from_folder =
        naming::snake(&folder.file_name().unwrap_or_default().to_string_lossy()).replace('_', "-");
    let name = options.name.clone().unwrap_or(from_folder);
    let is_identifier = syn::parse_str::<syn::Ident>(&name.replace('-', "_")).is_ok();
    if naming::can_name_a_server(&name) && is_identifier && !TAKEN.contains(&name.as_str()) {
        return Ok(name);
    }
    let why = "can't name a crate: pass a `--name` of letters, digits and `-`, a letter first, \
               that Rust doesn't keep";
    Err(Error::InTheWay { path: name.into(), why })
}

/// Copies the spec's files into `folder`, and gives the new name of the first.
fn copy_spec(spec: &Spec, folder: &Path, files: &mut Files) -> String {
    let own_name = spec.root.file_name().unwrap_or_default().to_string_lossy();
    let is_json = spec.texts().any(|(path, text)| path == spec.root && load::parse::is_json(text));
    let usual = if is_json { "openapi.json" } else { "openapi.yaml" };
    let source = spec.root.parent().unwrap_or("".as_ref());
    // The first file keeps its name if a reference spells it, or if another file has the usual one.
    let needs_own_name =
        spec.is_root_referred_to() || spec.paths().any(|path| path == source.join(usual));
    let name = if needs_own_name { &own_name } else { usual };
    for (path, text) in spec.texts() {
        let relative =
            if path == spec.root { Ok(name.as_ref()) } else { path.strip_prefix(source) };
        if let Some(relative) =
            relative.ok().filter(|path| path.is_relative() && !path.starts_with(".."))
        {
            let copy = folder.join(relative);
            // A lone file gets the form in which `sync` stores it, unless it is in place already.
            let is_normalized = spec.paths().count() == 1 && !copy.exists();
            let text = match Arrival::find(text) {
                Ok(arrival) if is_normalized => arrival.into_text(&copy),
                _ => text.to_owned(),
            };
            files.add(copy, text);
        }
    }
    name.to_owned()
}
