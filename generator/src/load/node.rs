//! A value in a spec that knows its location, and how to follow a `$ref` from there.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{KeyOrder, Spec, file_target};
use crate::limits;
use crate::refusal::{Code, Place, Refusal, pointer_keys};

#[derive(Clone)]
pub struct Node<'s> {
    pub value: &'s Value,
    pub place: Place,
    pub spec: &'s Spec,
}

impl Spec {
    pub fn root(&self) -> Node<'_> {
        self.file_root(&self.root).expect("the first file has been parsed")
    }

    pub(super) fn file_root(&self, file: &Path) -> Option<Node<'_>> {
        Some(Node { value: &self.document(file)?.value, place: Place::root(file), spec: self })
    }

    fn node_at(&self, place: &Place) -> Option<Node<'_>> {
        let value = self.document(&place.file)?.value.pointer(&place.pointer)?;
        Some(Node { value, place: place.clone(), spec: self })
    }
}

impl<'s> Node<'s> {
    /// The entry `key`, as it is written. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.value.get(key).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    /// The entry `key`, or what it refers to.
    pub fn field(&self, key: &str) -> Result<Option<Self>, Refusal> {
        self.get(key).map(Self::follow).transpose()
    }

    /// The entry that `keys` lead to, or `None` if one is missing or malformed.
    pub fn find(&self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self.clone(), |node, key| node.get(key)?.follow().ok())
    }

    /// The entry `key` as text, if it is a scalar that isn't empty.
    pub fn text(&self, key: &str) -> Option<Cow<'s, str>> {
        self.find(&[key])?.scalar().filter(|text| !text.is_empty())
    }

    /// The entry `key`, if it says true or false.
    pub fn flag(&self, key: &str) -> Option<bool> {
        let value = self.value.get(key)?;
        value.as_bool().or_else(|| value.as_str()?.parse().ok())
    }

    pub fn is(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn scalar(&self) -> Option<Cow<'s, str>> {
        match self.value {
            Value::String(text) => Some(text.into()),
            Value::Number(_) | Value::Bool(_) => Some(self.value.to_string().into()),
            _ => None,
        }
    }

    /// A mapping's entries, in the order of their keys.
    pub fn entries(&self) -> Vec<(&'s str, Self)> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), self.child(key, value))).collect()
    }

    /// A mapping's keys, in the order of the file's text. Those that an overlay adds come last.
    pub fn keys_as_written(&self) -> Vec<&'s str> {
        let mut keys = Vec::from_iter(self.entries().into_iter().map(|(key, _)| key));
        let order = self.spec.document(&self.place.file).and_then(|document| {
            let whole = document.order.get_or_init(|| KeyOrder::of(&document.text));
            self.place.keys().iter().try_fold(whole, |order, key| order.get(key))
        });
        keys.sort_by_key(|key| order.map(|order| order.position(key)));
        keys
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| self.child(&index.to_string(), value)).collect()
    }

    /// The items of the list `key`, which may be absent.
    pub fn list(&self, key: &str) -> Result<Vec<Self>, Refusal> {
        match self.field(key)? {
            Some(list) if list.value.is_array() => Ok(list.items()),
            Some(other) => {
                Err(other.refuse(Code::InvalidSpec, format!("`{key}` should be a list")))
            }
            None => Ok(Vec::new()),
        }
    }

    /// The entries of the mapping `key`, which may be absent.
    pub fn map(&self, key: &str) -> Result<Vec<(&'s str, Self)>, Refusal> {
        match self.field(key)? {
            // Some serializers write an empty mapping as `[]`.
            Some(map)
                if map.value.is_object() || map.value.as_array().is_some_and(Vec::is_empty) =>
            {
                Ok(map.entries())
            }
            Some(other) => {
                Err(other.refuse(Code::InvalidSpec, format!("`{key}` should be a mapping")))
            }
            None => Ok(Vec::new()),
        }
    }

    pub fn refuse(&self, code: Code, message: impl Into<String>) -> Refusal {
        Refusal::new(code, &self.place, message)
    }

    pub fn reference(&self) -> Option<&'s str> {
        self.value.get("$ref")?.as_str()
    }

    /// What this stands for, at the end of any references.
    pub fn follow(self) -> Result<Self, Refusal> {
        self.follow_within(&mut { limits::REFERENCE_CHAIN })
    }

    /// What `reference`, written here, names.
    pub fn resolve(&self, reference: &str) -> Result<Self, Refusal> {
        self.resolve_within(reference, &mut { limits::REFERENCE_CHAIN })
    }

    fn follow_within(mut self, hops: &mut usize) -> Result<Self, Refusal> {
        let mut chain = Vec::new();
        while let Some(reference) = self.reference() {
            if let Some(start) = chain.iter().position(|(place, _)| *place == self.place) {
                let names: Vec<&str> = chain[start..].iter().map(|(_, name)| *name).collect();
                let message = format!("references go round in a circle: {}", names.join(" -> "));
                return Err(Refusal::new(Code::CyclicRef, &self.place.join("$ref"), message));
            }
            let target = self.resolve_within(reference, hops)?;
            chain.push((self.place, reference));
            self = target;
        }
        Ok(self)
    }

    fn resolve_within(&self, reference: &str, hops: &mut usize) -> Result<Self, Refusal> {
        let refuse = |code, why: &str| {
            Refusal::new(code, &self.place.join("$ref"), format!("`{reference}` {why}"))
        };
        *hops = hops.checked_sub(1).ok_or_else(|| {
            let why = format!("leads through over {} references", limits::REFERENCE_CHAIN);
            refuse(Code::InvalidSpec, &why)
        })?;
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let named = |scope: &Path, name: &str| {
            self.spec.node_at(self.spec.identified.get(&(scope.to_owned(), name.to_owned()))?)
        };
        let start = if file.is_empty() {
            self.spec.file_root(&self.place.file)
        } else if let Some(identified) = named(&PathBuf::new(), file) {
            Some(identified)
        } else {
            let path = file_target(&self.place.file, file).ok_or_else(|| {
                refuse(Code::UnresolvedRef, "is a URL, and no URL is ever fetched")
            })?;
            if let Some(Err(unusable)) = self.spec.files.get(&path) {
                return Err(refuse(unusable.code, &unusable.why));
            }
            self.spec.file_root(&path)
        };
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let target = match start {
            Some(start) if pointer.is_empty() || pointer.starts_with('/') => {
                start.walk(&pointer, hops)?.or_else(|| self.in_enclosing_schema(file, &pointer))
            }
            Some(start) => named(&start.place.file, &format!("#{pointer}")),
            None => None,
        };
        target.ok_or_else(|| refuse(Code::UnresolvedRef, "leads nowhere"))
    }

    /// Follows a pointer, and any reference that it passes through.
    fn walk(mut self, pointer: &str, hops: &mut usize) -> Result<Option<Self>, Refusal> {
        for key in pointer_keys(pointer) {
            if self.value.get(&key).is_none() {
                self = self.follow_within(hops)?;
            }
            let item = || self.value.get(key.parse::<usize>().ok()?);
            let Some(value) = self.value.get(&key).or_else(item) else { return Ok(None) };
            self = self.child(&key, value);
        }
        Ok(Some(self))
    }

    /// A schema that was a document of its own still says `#/$defs/...` for what it defines.
    fn in_enclosing_schema(&self, file: &str, pointer: &str) -> Option<Self> {
        let is_local = pointer.starts_with("/$defs/") || pointer.starts_with("/definitions/");
        let mut enclosing = self.ancestors().filter(|_| file.is_empty() && is_local);
        enclosing.find_map(|node| {
            let pointer = format!("{}{pointer}", node.place.pointer);
            self.spec.node_at(&Place { pointer, ..node.place })
        })
    }

    /// This node and those around it, from the inside out.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<'s> {
        std::iter::successors(Some(self.clone()), |node| {
            let pointer = node.place.pointer.rsplit_once('/')?.0.to_owned();
            node.spec.node_at(&Place { pointer, file: node.place.file.clone() })
        })
    }

    fn child(&self, key: &str, value: &'s Value) -> Self {
        Self { value, place: self.place.join(key), spec: self.spec }
    }
}
