//! Finds where in a file's text a JSON pointer leads.
//!
//! Neither parser reports positions, but both lend out plain keys and strings as slices of the
//! text, and a slice's address is its position. Through a YAML alias it leads to the anchor.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::parse::deserialize;
use crate::refusal::{Excerpt, push_key};

type Span = Option<Range<usize>>;

/// The line of each pointer, or of the nearest place around it that the text has.
pub fn locate(text: &str, pointers: &[&str]) -> Vec<Excerpt> {
    let wanted = pointers.iter().flat_map(|pointer| ancestors(pointer));
    let mut spans = wanted.map(|pointer| (pointer, None)).collect();
    // What a file that no longer parses gave until then is still of use.
    let _ = deserialize(text, Finder { text, pointer: String::new(), spans: &mut spans });
    let span = |pointer: &&str| ancestors(pointer).find_map(|ancestor| spans[ancestor].clone());
    let found: Vec<_> = pointers.iter().map(|pointer| span(pointer).unwrap_or_default()).collect();
    Excerpt::all(text, &found)
}

/// `pointer` and those around it, from the inside out.
fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// Walks the wanted parts of a value, and gives the span of the first string in it.
struct Finder<'a, 'p> {
    text: &'a str,
    pointer: String,
    spans: &'a mut HashMap<&'p str, Span>,
}

impl<'p> Finder<'_, 'p> {
    fn child(&mut self, key: &str) -> Finder<'_, 'p> {
        let mut pointer = self.pointer.clone();
        push_key(&mut pointer, key);
        Finder { text: self.text, pointer, spans: self.spans }
    }

    fn record(&mut self, span: &Span) {
        if let Some(wanted) = self.spans.get_mut(self.pointer.as_str()) {
            wanted.clone_from(span);
        }
    }
}

impl<'de> DeserializeSeed<'de> for Finder<'_, '_> {
    type Value = Span;

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<Span, D::Error> {
        if self.spans.contains_key(self.pointer.as_str()) {
            from.deserialize_any(self)
        } else {
            from.deserialize_ignored_any(IgnoredAny).map(|_| None)
        }
    }
}

macro_rules! without_position {
    ($($visit:ident($type:ty)),*) => {$(
        fn $visit<E>(self, _: $type) -> Result<Span, E> {
            Ok(None)
        }
    )*};
}

impl<'de> Visitor<'de> for Finder<'_, '_> {
    type Value = Span;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON or YAML")
    }

    without_position!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_unit<E>(self) -> Result<Span, E> {
        Ok(None)
    }

    fn visit_borrowed_str<E>(self, slice: &'de str) -> Result<Span, E> {
        Ok(span_of(self.text, slice))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<Span, A::Error> {
        let mut index = 0;
        while let Some(span) = from.next_element_seed(self.child(&index.to_string()))? {
            self.child(&index.to_string()).record(&span);
            index += 1;
        }
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<Span, A::Error> {
        let mut first = None;
        while let Some(Key(key)) = from.next_key()? {
            let span = span_of(self.text, &key);
            from.next_value_seed(self.child(&key))?;
            self.child(&key).record(&span);
            first = first.or(span);
        }
        Ok(first)
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);

fn span_of(text: &str, slice: &str) -> Span {
    let start = slice.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    (start < text.len()).then_some(start..start + slice.len())
}
