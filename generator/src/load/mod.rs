//! Reads a spec's files into values, and applies its overlays.

mod lines;
mod links;
mod node;
mod order;
mod overlay;
pub mod parse;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use serde_json::Value;

pub use node::Node;
pub use order::KeyOrder;

use crate::config::ConfigFile;
use crate::files::tidy;
use crate::refusal::{Code, Excerpt, Place, Refusal, Refusals};
use crate::{Error, limits};

/// An OpenAPI description, with every file that it refers to.
pub struct Spec {
    pub root: PathBuf,
    pub dialect: Dialect,
    /// What is wrong with the overlays.
    pub refusals: Vec<Refusal>,
    /// Duplicate keys. They matter only where a tool depends on them.
    pub duplicates: Vec<Place>,
    /// A file that can't be used holds the reason, which counts only if a tool reaches it.
    files: BTreeMap<PathBuf, Result<Document, Unusable>>,
    /// The schemas that have an `$id` or an anchor, by the reference that names them.
    identified: BTreeMap<(PathBuf, String), Place>,
    bytes: usize,
    is_root_referred_to: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Dialect {
    Swagger2,
    OpenApi30,
    /// 3.1 and later, whose schemas are JSON Schema 2020-12.
    OpenApi31,
}

struct Document {
    text: String,
    value: Value,
    order: OnceLock<KeyOrder>,
}

struct Unusable {
    code: Code,
    why: String,
}

impl Spec {
    pub fn read(config: &ConfigFile) -> Result<Self, Error> {
        Self::with_root_text(config, read_text(&config.spec())?)
    }

    /// The spec, with `text` in place of what its first file holds.
    pub fn with_root_text(config: &ConfigFile, text: String) -> Result<Self, Error> {
        let mut spec = Self {
            root: config.spec(),
            dialect: Dialect::OpenApi31,
            refusals: Vec::new(),
            duplicates: Vec::new(),
            files: BTreeMap::new(),
            identified: BTreeMap::new(),
            bytes: 0,
            is_root_referred_to: false,
        };
        spec.add(config.spec(), text)?;
        spec.dialect = spec.detect_dialect()?;

        let own_folder = config.spec().with_file_name(".");
        let folders = config.ref_folders.iter().map(|folder| config.resolve(folder).join("."));
        let allowed: Vec<_> =
            folders.chain([own_folder]).flat_map(|folder| folder.canonicalize()).collect();
        spec.add_referred_files(vec![config.spec()], &allowed);
        for path in config.overlays.iter().map(|path| config.resolve(path)) {
            let text = read_text(&path)?;
            spec.add(path.clone(), text)?;
            let changed = overlay::apply(&mut spec, &path);
            spec.add_referred_files(Vec::from_iter(changed), &allowed);
        }
        Ok(spec)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether a reference holds the first file's name.
    #[cfg(feature = "cli")]
    pub fn is_root_referred_to(&self) -> bool {
        self.is_root_referred_to
    }

    /// Each file that was read, and its text.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files
            .iter()
            .filter_map(|(path, file)| Some((path.as_path(), file.as_ref().ok()?.text.as_str())))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.texts().map(|(path, _)| path)
    }

    pub fn locate(&self, file: &Path, pointers: &[&str]) -> Vec<Excerpt> {
        self.document(file)
            .map_or_else(Vec::new, |document| lines::locate(&document.text, pointers))
    }

    fn document(&self, file: &Path) -> Option<&Document> {
        self.files.get(file)?.as_ref().ok()
    }

    fn add(&mut self, path: PathBuf, text: String) -> Result<(), Refusals> {
        let root = Place::root(&path);
        self.bytes += text.len();
        if self.bytes > limits::SPEC_BYTES {
            let message = format!("the spec is larger than {} MiB", limits::SPEC_BYTES >> 20);
            return Err(Refusals::at(Refusal::new(Code::InvalidSpec, &root, message), "", 0..0));
        }
        let parsed = parse::parse(&text).map_err(|error| {
            let refusal = Refusal::new(Code::InvalidSpec, &root, error.message);
            Refusals::at(refusal, &text, error.offset..error.offset + 1)
        })?;
        let places = parsed.duplicates.into_iter().map(|pointer| Place { pointer, ..root.clone() });
        self.duplicates.extend(places);
        self.files.insert(path, Ok(Document { text, value: parsed.value, order: OnceLock::new() }));
        Ok(())
    }

    fn detect_dialect(&self) -> Result<Dialect, Refusals> {
        let root = self.root();
        let field = root.get("openapi").or_else(|| root.get("swagger"));
        let version = field.as_ref().and_then(Node::scalar).unwrap_or_default();
        let mut numbers = version.split('.');
        let message = match (numbers.next(), numbers.next()) {
            (Some("2"), None | Some("0")) => return Ok(Dialect::Swagger2),
            (Some("3"), None | Some("0")) => return Ok(Dialect::OpenApi30),
            (Some("3"), Some("1" | "2")) => return Ok(Dialect::OpenApi31),
            _ if field.is_none() => {
                "this is no OpenAPI description: it has no `openapi` field".into()
            }
            _ => format!("version `{version}` is not one of OpenAPI 2.0, 3.0, 3.1 and 3.2"),
        };
        let refusal = field.unwrap_or(root).refuse(Code::InvalidSpec, message);
        Err(Refusals::new(vec![refusal], Path::new(""), |file, at| self.locate(file, at)))
    }

    fn add_referred_files(&mut self, mut unscanned: Vec<PathBuf>, allowed: &[PathBuf]) {
        while let Some(path) = unscanned.pop() {
            let Some(document) = self.document(&path) else { continue };
            let found = links::Links::of(&document.value);
            for (name, keys) in found.identified {
                let place = keys.iter().rfold(Place::root(&path), |place, key| place.join(key));
                // An `$id` holds across files, an anchor in its own.
                let scope = if name.starts_with('#') { path.clone() } else { PathBuf::new() };
                self.identified.insert((scope, name), place);
            }
            for target in found.files.iter().filter_map(|file| file_target(&path, file)) {
                self.is_root_referred_to |= target == self.root;
                if self.files.contains_key(&target) {
                    continue;
                }
                match self.add_referred_file(&target, allowed) {
                    Ok(()) => unscanned.push(target),
                    Err(unusable) => drop(self.files.insert(target, Err(unusable))),
                }
            }
        }
    }

    fn add_referred_file(&mut self, path: &Path, allowed: &[PathBuf]) -> Result<(), Unusable> {
        let unresolved = |why: String| Unusable { code: Code::UnresolvedRef, why };
        let real =
            path.canonicalize().map_err(|error| unresolved(format!("can't be read: {error}")))?;
        if !allowed.iter().any(|folder| real.starts_with(folder)) {
            return Err(unresolved(
                "is outside the spec's folder and the config's `ref_folders`".into(),
            ));
        }
        if !real.is_file() {
            return Err(unresolved("is not a file".into()));
        }
        let text = read_text(path).map_err(|error| unresolved(error.to_string()))?;
        self.add(path.to_owned(), text).map_err(|refusals| Unusable {
            code: Code::InvalidSpec,
            why: format!("can't be used: {}", refusals.first_message()),
        })
    }
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    File::open(path).and_then(decode).map_err(Error::io("read", path))
}

/// UTF-8, or what a byte-order mark says. It stops just past the limit, which is enough to refuse.
pub fn decode(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.take(limits::SPEC_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, encoding, true) if bytes.len() <= limits::SPEC_BYTES => {
            let why = format!("it isn't valid {}", encoding.name());
            Err(io::Error::new(io::ErrorKind::InvalidData, why))
        }
        (text, ..) => Ok(text.into_owned()),
    }
}

/// The file that the part of a reference before `#` names, unless that is a URL.
fn file_target(from: &Path, file: &str) -> Option<PathBuf> {
    let is_url =
        file.starts_with("//") || file.split('/').next().is_some_and(|first| first.contains(':'));
    let file = percent_decode_str(file).decode_utf8_lossy();
    (!is_url).then(|| tidy(&from.with_file_name(file.as_ref())))
}
