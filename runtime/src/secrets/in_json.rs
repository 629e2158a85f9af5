//! Hiding the secrets of a JSON reply, and of JSON inside its strings.

use std::borrow::Cow;

use super::{Hider, is_masked};
use crate::catalogue::is_secret_name;
use crate::path::PathSet;
use crate::{json, marks};

/// A place in a reply, and what is left to match there.
struct Place<'a> {
    parent: Option<&'a Place<'a>>,
    key: &'a str,
    depth: usize,
    redacted: PathSet<'a>,
    sealed: PathSet<'a>,
    /// Whether a sealed path ends here or above, so that every value below is a secret.
    is_sealed: bool,
}

impl Place<'_> {
    fn keys(&self) -> Vec<&str> {
        let places = std::iter::successors(Some(self), |place| place.parent);
        let mut keys: Vec<_> = places.map(|place| place.key).collect();
        keys.pop();
        keys.reverse();
        keys
    }
}

impl Hider<'_> {
    /// Returns compact JSON with its secrets hidden. It is borrowed if it has none.
    pub fn json<'j>(&mut self, json: &'j str) -> Cow<'j, str> {
        let sealed = PathSet::new(&self.fields.sealed);
        let redacted = PathSet::new(&self.fields.redacted);
        let is_sealed = sealed.is_match();
        let root = Place { parent: None, key: "", depth: 0, redacted, sealed, is_sealed };
        match self.value(json, &root, 0) {
            Some(hidden) => hidden.into(),
            None => json.into(),
        }
    }

    /// Returns the value with its secrets hidden, or `None` if it has none. `arrays` counts the
    /// arrays and strings that were entered since the last key.
    fn value(&mut self, json: &str, place: &Place<'_>, arrays: usize) -> Option<String> {
        let redacted = || Some(json::quoted(marks::REDACTED));
        if place.redacted.is_match() && json != "null" {
            return redacted();
        }
        let is_named = is_secret_name(place.key);
        let has_paths = place.is_sealed || !place.redacted.is_empty() || !place.sealed.is_empty();
        if !has_paths && !is_named && !has_secret_name(json) {
            return None;
        }
        match json.as_bytes()[0] {
            b'[' | b'{' if place.depth + arrays > json::DEEPEST => redacted(),
            b'[' => {
                let items =
                    json::items(json).map(|item| (item, self.value(item, place, arrays + 1)));
                json::replace_all(json, items)
            }
            b'{' => {
                let fields = json::fields(json).map(|(key, value)| {
                    (value, self.field(&json::name(key), value, place, arrays))
                });
                json::replace_all(json, fields)
            }
            b'"' if is_masked(&json::name(json)) => None,
            b'"' if place.is_sealed || (is_named && self.name_counts(place)) => {
                Some(json::quoted(&self.seal(place.key, json)))
            }
            b'"' => {
                let text = json::name(json);
                let inner =
                    text.trim_start().starts_with(['{', '[']).then(|| json::compact(&text))??;
                Some(json::quoted(&self.value(&inner, place, arrays + 1)?))
            }
            b'-' | b'0'..=b'9' if place.is_sealed => {
                Some(json::quoted(&self.seal(place.key, json)))
            }
            _ => None,
        }
    }

    fn field(
        &mut self,
        key: &str,
        json: &str,
        parent: &Place<'_>,
        arrays: usize,
    ) -> Option<String> {
        let sealed = parent.sealed.enter(key);
        let place = Place {
            parent: Some(parent),
            key,
            depth: parent.depth + arrays + 1,
            redacted: parent.redacted.enter(key),
            is_sealed: parent.is_sealed || sealed.is_match(),
            sealed,
        };
        self.value(json, &place, 0)
    }

    /// Returns whether a field's name is all that is known about it.
    fn name_counts(&self, place: &Place<'_>) -> bool {
        let keys = place.keys();
        !PathSet::new(&self.fields.not_secret).covers(&keys) && !(self.is_described)(&keys)
    }
}

/// Returns whether any key in `json` may be a secret's name. It spares most replies the walk.
fn has_secret_name(json: &str) -> bool {
    // Keys of JSON inside a string end in `\":`, and may be followed by a space.
    memchr::memmem::find_iter(json.as_bytes(), "\":").any(|end| {
        let before = json[..end].trim_end_matches('\\');
        let key = &before[before.rfind('"').map_or(0, |quote| quote + 1)..];
        key.contains('\\') || is_secret_name(key)
    })
}
