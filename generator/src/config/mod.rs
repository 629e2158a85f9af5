//! `toolmill.toml`, where every human decision lives.

mod decision;
mod settings;
mod tool;

use std::path::{Path, PathBuf};

use toml_edit::{Document, DocumentMut};

pub use decision::Decision;
pub use settings::*;
pub use tool::*;

use crate::Error;
use crate::files::tidy;
use crate::refusal::{Code, Excerpt, Place, Refusal, Refusals, pointer_keys};

/// A config, with the text that it was read from.
#[derive(Clone)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub text: String,
    pub unknown_keys: Vec<Refusal>,
    pub output_override: Option<PathBuf>,
    settings: Config,
}

impl std::ops::Deref for ConfigFile {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.settings
    }
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self::parse(path, crate::load::read_text(path)?)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self, Refusals> {
        let path = tidy(path);
        let root = Place::root(&path);
        let malformed = |error: toml_edit::de::Error| {
            let refusal = Refusal::new(Code::StaleConfig, &root, error.message().trim());
            Refusals::at(refusal, &text, error.span().unwrap_or_default())
        };
        let mut unknown_keys = Vec::new();
        let deserializer = toml_edit::de::Deserializer::parse(text.as_str()).map_err(malformed)?;
        let settings = serde_ignored::deserialize(deserializer, |key| {
            let place = place_of(&root, &key);
            let message = format!("unknown key `{}`", decision::dotted(&place.keys()));
            let refusal = Refusal::new(Code::StaleConfig, &place, message);
            unknown_keys.push(refusal.help("correct or remove it"));
        });
        let settings = settings.map_err(malformed)?;
        Ok(Self { path, text, unknown_keys, output_override: None, settings })
    }

    /// The config with `decisions` written into it, and its comments kept.
    pub fn deciding(&self, decisions: &[Decision]) -> Result<Self, Refusals> {
        let mut document: DocumentMut = self.text.parse().expect("this text has been parsed");
        decisions.iter().for_each(|decision| decision.apply(&mut document));
        let decided = Self::parse(&self.path, document.to_string())?;
        Ok(Self { output_override: self.output_override.clone(), ..decided })
    }

    /// A path in the config, which is relative to the config's folder.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        tidy(&self.path.parent().unwrap_or(Path::new("")).join(path))
    }

    pub fn spec(&self) -> PathBuf {
        self.resolve(self.spec.as_deref().unwrap_or("openapi.yaml".as_ref()))
    }

    pub fn output(&self) -> PathBuf {
        let output = self.output.as_deref().unwrap_or("../src/generated".as_ref());
        self.output_override.clone().unwrap_or_else(|| self.resolve(output))
    }

    pub fn vendor(&self) -> Option<PathBuf> {
        self.vendor.as_deref().map(|folder| self.resolve(folder))
    }

    pub fn place<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> Place {
        keys.into_iter().fold(Place::root(&self.path), |place, key| place.join(key))
    }

    /// A `stale-config` refusal of the entry at `keys`.
    pub fn refuse<'k>(
        &self,
        keys: impl IntoIterator<Item = &'k str>,
        why: impl Into<String>,
    ) -> Refusal {
        Refusal::new(Code::StaleConfig, &self.place(keys), why)
    }

    /// A refusal of an entry that matches nothing, which `--fix` turns into a comment.
    pub fn stale(&self, keys: &[&str], why: impl Into<String>) -> Refusal {
        self.refuse(keys.iter().copied(), why).settled_by(Decision::remove(keys))
    }

    /// The line of each pointer, or of the nearest entry around it. In a list, the last key of a
    /// pointer may be an item's text.
    pub fn locate(&self, pointers: &[&str]) -> Vec<Excerpt> {
        let document = Document::parse(self.text.as_str()).expect("this text has been parsed");
        let span = |pointer: &&str| {
            let mut item = document.as_item();
            let mut span = None;
            for key in pointer_keys(pointer) {
                if let Some((key, child)) =
                    item.as_table_like().and_then(|table| table.get_key_value(&key))
                {
                    (item, span) = (child, key.span().or(span));
                } else if let Some(list) = item.as_array() {
                    let by_text = list.iter().find(|entry| entry.as_str() == Some(&key));
                    let entry = by_text.or_else(|| list.get(key.parse().ok()?));
                    span = entry.and_then(toml_edit::Value::span).or(span);
                }
            }
            span.unwrap_or_default()
        };
        Excerpt::all(&self.text, &pointers.iter().map(span).collect::<Vec<_>>())
    }
}

fn place_of(root: &Place, path: &serde_ignored::Path) -> Place {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => root.clone(),
        Seq { parent, index } => place_of(root, parent).join(&index.to_string()),
        Map { parent, key } => place_of(root, parent).join(key),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => {
            place_of(root, parent)
        }
    }
}
