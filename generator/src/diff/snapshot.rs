//! A whole catalogue in memory: as generated, as on disk, or as in a commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolmill_runtime::catalogue::shape::NamedShapes;
use toolmill_runtime::catalogue::{Catalogue, Definition, FORMAT, attach_shared_schemas};

use super::{format1, hidden, side_by_side};
use crate::files::{self, files_under};
use crate::model::Model;
use crate::program::Program;
use crate::types::idents;
use crate::{Error, Generated};

const INDEX: &str = "catalogue.json";
const TOOLS: &str = "catalogue";
const SCHEMAS: &str = "catalogue/schemas";
const SHAPES: &str = "catalogue/shapes";

/// A catalogue: an API's settings and all of its tools.
pub struct Snapshot {
    pub(super) catalogue: Catalogue,
    pub(super) tools: BTreeMap<String, Definition>,
    schemas: BTreeMap<String, Value>,
    pub(super) shapes: NamedShapes,
}

impl Snapshot {
    /// The catalogue that `generated` would write.
    pub fn of(generated: &Generated) -> Self {
        Self::of_api(&generated.api)
    }

    pub(crate) fn of_api(api: &Model) -> Self {
        let tools =
            api.tools.iter().map(|tool| (tool.definition.name.clone(), tool.definition.clone()));
        let schemas =
            api.schemas.iter().filter_map(|named| Some((named.key.clone(), named.shared.clone()?)));
        Self {
            catalogue: api.catalogue.clone(),
            tools: tools.collect(),
            schemas: schemas.collect(),
            shapes: api.shapes.clone(),
        }
    }

    /// The catalogue in a generated folder.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        Self::on_disk(folder)?.ok_or_else(|| Error::Catalogue {
            path: folder.join(INDEX),
            why: "it isn't there, so run `codegen` first".to_owned(),
        })
    }

    pub(crate) fn on_disk(folder: &Path) -> Result<Option<Self>, Error> {
        let mut files = BTreeMap::new();
        for path in files_under(folder).map_err(Error::io("list", folder))? {
            if let Some(name) = path.strip_prefix(folder).ok().filter(|name| is_in_catalogue(name))
            {
                files.insert(
                    name.to_owned(),
                    fs::read_to_string(&path).map_err(Error::io("read", &path))?,
                );
            }
        }
        Self::parse(folder, files)
    }

    /// The catalogue that git has for `folder` at `revision`, if it has one.
    pub(crate) fn at_revision(folder: &Path, revision: &str) -> Result<Option<Self>, Error> {
        let absolute = files::absolute(folder)?;
        let existing = absolute.ancestors().find(|folder| folder.is_dir()).unwrap_or(&absolute);
        let below = absolute.strip_prefix(existing).unwrap_or(&absolute);
        let git = || Program::new("git", existing);
        let listing = git().args(["ls-tree", "-r", "-z", "--end-of-options", revision]).output()?;

        let mut names = Vec::new();
        let mut objects = String::new();
        for (about, path) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
            if let Some(name) =
                Path::new(path).strip_prefix(below).ok().filter(|name| is_in_catalogue(name))
            {
                names.push(name.to_owned());
                objects.extend(about.rsplit(' ').take(1).chain(["\n"]));
            }
        }
        let batch =
            git().args(["cat-file", "--batch=%(objectsize)"]).output_for(objects.as_bytes())?;
        let mut rest = batch.as_str();
        let mut next_text = || {
            let (size, after) = rest.trim_start().split_once('\n')?;
            let (text, after) = after.split_at_checked(size.parse().ok()?)?;
            rest = after;
            Some(text.to_owned())
        };
        let files = names.into_iter().map(|name| (name, next_text().unwrap_or_default()));
        Self::parse(format!("{revision}:{}", folder.display()).as_ref(), files.collect())
    }

    /// These settings with no tools, to stand for the time before there was a catalogue.
    pub(crate) fn without_tools(&self) -> Self {
        Self {
            catalogue: self.catalogue.clone(),
            tools: BTreeMap::new(),
            schemas: BTreeMap::new(),
            shapes: NamedShapes::default(),
        }
    }

    fn parse(folder: &Path, mut files: BTreeMap<PathBuf, String>) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }
        let Some(index) = files.remove(Path::new(INDEX)) else { return Ok(None) };
        let path = folder.join(INDEX);
        let Versioned { format } = from_json(&path, &index)?;
        if format > FORMAT.into() {
            let why = format!(
                "it is in format {format}, and this toolmill reads up to {FORMAT}: update toolmill"
            );
            return Err(Error::Catalogue { path, why });
        }
        let mut tools = BTreeMap::new();
        let mut schemas = BTreeMap::new();
        let mut shapes = Vec::new();
        for (name, text) in &files {
            let path = folder.join(name);
            if name.starts_with(SCHEMAS) {
                schemas.insert(key_of(name), from_json(&path, text)?);
            } else if name.starts_with(SHAPES) {
                shapes.push((key_of(name), from_json(&path, text)?));
            } else {
                let tool: Definition = match format {
                    1 => format1::migrate(from_json(&path, text)?).map_err(damaged(&path))?,
                    _ => from_json(&path, text)?,
                };
                // A file that someone added by hand is no tool.
                if !tool.input_schema.is_empty() {
                    tools.insert(tool.name.clone(), tool);
                }
            }
        }
        Ok(Some(Self {
            catalogue: from_json(&path, &index)?,
            tools,
            schemas,
            shapes: shapes.into_iter().collect(),
        }))
    }

    /// Each tool, with the shared schemas that it refers to.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = Definition> {
        self.tools.values().map(|tool| self.whole(tool))
    }

    fn whole(&self, tool: &Definition) -> Definition {
        let mut tool = tool.clone();
        tool.annotations = tool.annotations.with_effect(tool.effect);
        attach_shared_schemas(&mut tool.input_schema, |key| self.schemas.get(key).cloned());
        tool
    }
}

/// The old and the new definition of each tool that may differ. A tool that went and one that came
/// are one tool if they have one method and path.
pub fn differing_tools(old: &Snapshot, new: &Snapshot) -> Vec<[Option<Definition>; 2]> {
    let same_shapes = old.shapes == new.shapes;
    let same_parts = same_shapes && old.schemas == new.schemas;
    let mut pairs = Vec::new();
    let mut added = Vec::new();
    for (_, before, after) in side_by_side(&old.tools, &new.tools) {
        if same_parts && before == after {
            continue;
        }
        match [before.map(|tool| old.whole(tool)), after.map(|tool| new.whole(tool))] {
            [None, Some(tool)] => added.push(tool),
            pair => pairs.push(pair),
        }
    }
    for pair in &mut pairs {
        if let [Some(Definition { request: gone, .. }), successor @ None] = pair {
            let has_route = |tool: &Definition| {
                tool.request.method == gone.method && tool.request.path == gone.path
            };
            *successor = added.iter().position(has_route).map(|index| added.remove(index));
        }
    }
    for pair in &mut pairs {
        match (pair, [old, new].map(|side| side.catalogue.format == 1)) {
            ([Some(migrated), Some(other)], [true, false])
            | ([Some(other), Some(migrated)], [false, true]) => {
                format1::fill_unrecorded(migrated, other)
            }
            _ => {}
        }
    }
    // A change in a named shape may uncover what an unchanged tool hides.
    let may_leak = |tool: &Definition| !same_shapes && hidden::hides_anything(old, tool);
    pairs.retain(|[before, after]| before != after || before.as_ref().is_some_and(may_leak));
    pairs.extend(added.into_iter().map(|tool| [None, Some(tool)]));
    pairs
}

/// The name of the schema or shape in a file, whose stem may have gained a `_` in front.
fn key_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix('_').filter(|key| idents::file_stem(key) == stem).unwrap_or(&stem).to_owned()
}

fn is_in_catalogue(name: &Path) -> bool {
    name == Path::new(INDEX)
        || (name.starts_with(TOOLS)
            && name.extension().is_some_and(|extension| extension == "json"))
}

fn from_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Error> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged(path))
}

fn damaged(path: &Path) -> impl Fn(serde_json::Error) -> Error {
    |error| Error::Catalogue {
        path: path.to_owned(),
        why: format!("it isn't as `codegen` wrote it: {error}"),
    }
}
