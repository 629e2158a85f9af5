//! The order in which a file's text has the keys of each mapping.
//!
//! Values have sorted keys, so that no output depends on that order. XML bodies are the exception,
//! and only a spec that has one is read a second time for it.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{
    Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::parse;

/// The positions of the entries of one mapping or list, and of those inside them.
#[derive(Default)]
pub struct KeyOrder {
    entries: HashMap<String, (usize, KeyOrder)>,
    is_list: bool,
}

impl KeyOrder {
    /// Reads `text`, which has been parsed before and so is within the limits.
    pub fn of(text: &str) -> Self {
        parse::deserialize(text, std::marker::PhantomData).unwrap_or_default()
    }

    /// Returns the order inside the entry `key`, or inside the item of that index.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries.get(key).map(|(_, inner)| inner)
    }

    /// Returns the position of `key`. A key that the text lacks comes after all others.
    pub fn position(&self, key: &str) -> usize {
        self.entries.get(key).map_or(usize::MAX, |(position, _)| *position)
    }

    fn push(&mut self, key: String, inner: Self) {
        let position = self.entries.len();
        self.entries.entry(key).or_insert((position, inner));
    }

    /// Adds the entries that YAML's `<<` merges in, from one mapping or from a list of them.
    fn merge(&mut self, merged: Self) {
        let mut entries = Vec::from_iter(merged.entries);
        entries.sort_by_key(|(_, (position, _))| *position);
        for (key, (_, inner)) in entries {
            if merged.is_list { self.merge(inner) } else { self.push(key, inner) }
        }
    }
}

impl<'de> Deserialize<'de> for KeyOrder {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

macro_rules! without_entries {
    ($($visit:ident($($type:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for KeyOrder {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON or YAML")
    }

    without_entries!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64),
        visit_str(&str),
        visit_unit(),
        visit_none()
    );

    /// A value with a YAML tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Self, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant()
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<Self, A::Error> {
        self.is_list = true;
        while let Some(item) = from.next_element()? {
            self.push(self.entries.len().to_string(), item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<Self, A::Error> {
        while let Some((key, inner)) = from.next_entry::<String, Self>()? {
            match self.entries.get_mut(&key) {
                // An entry that overrides a merged one takes its position.
                Some((_, merged)) => *merged = inner,
                None if key == "<<" => self.merge(inner),
                None => self.push(key, inner),
            }
        }
        Ok(self)
    }
}
