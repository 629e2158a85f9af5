//! What the catalogue says about replies.

use serde::{Deserialize, Serialize};

use super::Definition;
use super::shape::{LazyShape, NamedShapes, Shape};
use crate::path::Path;

/// How replies reach the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Replies {
    /// The most bytes of text in a result, where it isn't the runtime's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<usize>,
    /// The default of `--structured-output`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub structured: bool,
    /// The paths whose values are hidden for good.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redact: Vec<Path>,
    /// The paths that are never sealed for their names alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_secret: Vec<Path>,
    /// The wrapper in which the API reports failure under status 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Envelope>,
}

/// A wrapper around every reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    /// The field that is `false` when the call failed.
    pub success: Path,
    /// The field that holds the reply proper, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Path>,
}

/// What the spec and the config say about one tool's successful replies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplyContract {
    /// The media types that it may come in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub media_types: Vec<String>,
    /// The names of the headers that it declares.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
    /// The paths whose values are sealed. Each starts at the whole reply, outside any envelope.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<Path>,
    /// The paths that are never sealed for their names alone, beside [`Replies::not_secret`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_secret: Vec<Path>,
    /// The shape of the whole reply, outside any envelope, if the spec describes it as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<LazyShape>,
}

impl Replies {
    /// Returns the shape of what a caller of `tool` gets, which is the envelope's data if it has any.
    pub fn returned_shape(&self, tool: &Definition, names: &NamedShapes) -> Option<Shape> {
        let whole = tool.reply.shape.as_ref()?.get();
        let data = self.envelope.as_ref().and_then(|envelope| envelope.data.as_ref());
        Some(data.and_then(|data| whole.at(data, names)).unwrap_or_else(|| whole.clone()))
    }

    /// Returns the paths to redact in the replies of `tool`, starting at the whole reply.
    pub fn redacted_paths(&self, tool: &Definition) -> Vec<Path> {
        self.in_and_around_envelope(self.redact.iter().chain(&tool.redact))
    }

    /// Returns each path as it is, and again under the envelope's data: a path in the config may
    /// start at either.
    pub fn in_and_around_envelope<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Vec<Path> {
        let data = self.envelope.as_ref().and_then(|envelope| envelope.data.as_ref());
        let both = |path: &Path| [Some(path.clone()), data.map(|data| data.join(path))];
        paths.flat_map(both).flatten().collect()
    }

    /// Returns whether the value that `keys` lead to is redacted in the replies of `tool`.
    pub fn redacts(&self, tool: &Definition, keys: &[&str]) -> bool {
        self.redacted_paths(tool).iter().any(|path| path.matches(keys))
    }
}
