//! JSON or YAML text to a value, by one visitor, so that both formats follow the same rules.

use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use crate::limits;
use crate::refusal::push_key;

pub struct Parsed {
    pub value: Value,
    /// The pointer of each key that occurs twice, with different values.
    pub duplicates: Vec<String>,
}

pub struct SyntaxError {
    pub message: String,
    pub offset: usize,
}

pub fn parse(text: &str) -> Result<Parsed, SyntaxError> {
    if let Some(offset) = (!is_json(text)).then(|| runaway_brackets(text)).flatten() {
        return Err(SyntaxError { message: too_deep(), offset });
    }
    let mut state = State { budget: limits::expanded_bytes(text.len()), duplicates: Vec::new() };
    let value = deserialize(text, Builder { state: &mut state, depth: 0 });
    let value = value.map_err(|error| common_cause(text, error.offset).unwrap_or(error))?;
    Ok(Parsed { value, duplicates: state.duplicates })
}

/// Returns the cause of an error at `offset`, if it is one that the parser's message hides.
fn common_cause(text: &str, offset: usize) -> Option<SyntaxError> {
    let content = text.trim_start();
    if content.starts_with("//") || content.starts_with("/*") {
        let message = "the file opens with a comment, which JSON doesn't allow".to_owned();
        return Some(SyntaxError { message, offset: text.len() - content.len() });
    }
    let line_start = text.get(..offset)?.rfind('\n').map_or(0, |newline| newline + 1);
    let has_tab = !is_json(text) && text[line_start..].trim_start_matches(' ').starts_with('\t');
    let message = "this line is indented with a tab, and YAML allows only spaces".to_owned();
    has_tab.then_some(SyntaxError { message, offset })
}

/// Where far too many brackets are open. The YAML parser scans a whole file before we can count its
/// levels, in time quadratic in them. The margin is for brackets that are only text.
fn runaway_brackets(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    text.bytes().position(|byte| {
        open += usize::from(matches!(byte, b'[' | b'{'));
        open = open.saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        open > 50 * limits::DEPTH
    })
}

fn too_deep() -> String {
    format!("nested over {} levels deep", limits::DEPTH)
}

/// Whether `text` is JSON. YAML in flow style opens with a brace too, but not with a quoted key.
pub fn is_json(text: &str) -> bool {
    text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn deserialize<'t, S: DeserializeSeed<'t>>(
    text: &'t str,
    seed: S,
) -> Result<S::Value, SyntaxError> {
    let without_position = |error: &dyn fmt::Display, line: usize, column: usize| {
        error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1)
    };
    if is_json(text) {
        let mut json = serde_json::Deserializer::from_str(text);
        let value = seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value));
        value.map_err(|error| {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            SyntaxError {
                message: without_position(&error, error.line(), error.column()),
                offset: lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1),
            }
        })
    } else {
        seed.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
            let at = error.location().map(|at| (at.line(), at.column(), at.index()));
            let (line, column, offset) = at.unwrap_or_default();
            SyntaxError { message: without_position(&error, line, column), offset }
        })
    }
}

struct State {
    /// Roughly the bytes of JSON that may still be made.
    budget: usize,
    duplicates: Vec<String>,
}

struct Builder<'s> {
    state: &'s mut State,
    depth: usize,
}

impl Builder<'_> {
    fn child(&mut self) -> Builder<'_> {
        Builder { state: self.state, depth: self.depth + 1 }
    }

    fn spend<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        let too_large = || E::custom("the file's aliases expand to over 20 times its size");
        self.state.budget = self.state.budget.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    /// Puts `key` before the pointers of the duplicates that were found under it.
    fn place_duplicates(&mut self, since: usize, key: &dyn fmt::Display) {
        for pointer in &mut self.state.duplicates[since..] {
            let inner = std::mem::take(pointer);
            push_key(pointer, &key.to_string());
            pointer.push_str(&inner);
        }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(mut self, from: D) -> Result<Value, D::Error> {
        if self.depth > limits::DEPTH {
            return Err(de::Error::custom(too_deep()));
        }
        self.spend(4)?;
        from.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($type:ty) as $stored:ty),*) => {$(
        fn $visit<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(Value::from(scalar as $stored))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON or YAML")
    }

    // Integers beyond 64 bits become floats, as they do in serde_json.
    scalars!(
        visit_bool(bool) as bool,
        visit_i64(i64) as i64,
        visit_u64(u64) as u64,
        visit_f64(f64) as f64,
        visit_i128(i128) as f64,
        visit_u128(u128) as f64
    );

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        Ok(text.into())
    }

    /// A value with a YAML tag, which says nothing in OpenAPI.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        loop {
            let since = self.state.duplicates.len();
            let Some(item) = from.next_element_seed(self.child())? else { return Ok(items.into()) };
            self.place_duplicates(since, &items.len());
            items.push(item);
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        let mut merged = Vec::new();
        // Asking for a string makes YAML give `200` and `1.10` as they are written.
        while let Some(key) = from.next_key::<String>()? {
            self.spend(key.len())?;
            let since = self.state.duplicates.len();
            let value = from.next_value_seed(self.child())?;
            if entries.get(&key).is_some_and(|first| *first != value) {
                self.state.duplicates.push(String::new());
            }
            self.place_duplicates(since, &key);
            match (key.as_str(), value) {
                ("<<", Value::Array(mappings)) => merged.extend(mappings),
                ("<<", mapping @ Value::Object(_)) => merged.push(mapping),
                (_, value) => drop(entries.insert(key, value)),
            }
        }
        for mapping in merged {
            let Value::Object(mapping) = mapping else {
                return Err(de::Error::custom("`<<` can only merge mappings"));
            };
            for (key, value) in mapping {
                entries.entry(key).or_insert(value);
            }
        }
        // A host may have turned on serde_json's `preserve_order`; the output must not show it.
        entries.sort_keys();
        Ok(entries.into())
    }
}
