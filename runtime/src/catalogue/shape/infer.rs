//! The shape of a reply as it came.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Field, Object, Shape};

const MAX_DEPTH: usize = 16;
const MAX_ITEMS: usize = 100;
/// An object with more keys than this counts as a map.
const MAX_FIELDS: usize = 300;
/// After this many values, an array's first item stands for all. After twice as many, all is `any`.
const MAX_VALUES: usize = 10_000;

impl Shape {
    /// Returns the shape of the JSON in `text`, or [`Shape::Any`] if that is no JSON.
    ///
    /// It reads the text once, and looks at a bounded sample of its values.
    pub fn infer(text: &str) -> Self {
        let sampler = Sampler { depth: 0, sampled: &mut 0 };
        sampler.deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap_or_default()
    }
}

struct Sampler<'a> {
    depth: usize,
    sampled: &'a mut usize,
}

impl Sampler<'_> {
    fn child(&mut self) -> Sampler<'_> {
        Sampler { depth: self.depth + 1, sampled: self.sampled }
    }
}

impl<'de> DeserializeSeed<'de> for Sampler<'_> {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Shape, D::Error> {
        *self.sampled += 1;
        if self.depth > MAX_DEPTH || *self.sampled > 2 * MAX_VALUES {
            return deserializer.deserialize_ignored_any(IgnoredAny).map(|_| Shape::Any);
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Sampler<'_> {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Shape, E> {
        Ok(Shape::Boolean)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Shape, E> {
        Ok(Shape::Integer)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Shape, E> {
        Ok(Shape::Integer)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Shape, E> {
        Ok(Shape::Number)
    }

    fn visit_str<E>(self, _: &str) -> Result<Shape, E> {
        Ok(Shape::String)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Shape, A::Error> {
        let mut merged = Shape::union([]);
        for count in 1.. {
            let Some(item) = items.next_element_seed(self.child())? else { break };
            merged = merge(merged, item);
            if count == MAX_ITEMS || *self.sampled > MAX_VALUES {
                while items.next_element::<IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(Shape::array(merged))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Shape, A::Error> {
        let mut fields = BTreeMap::new();
        let mut is_map = true;
        for count in 1.. {
            let Some(key) = entries.next_key::<String>()? else { break };
            is_map &= is_identifier(&key);
            fields.insert(
                key,
                Field { shape: entries.next_value_seed(self.child())?, optional: false },
            );
            if count > MAX_FIELDS || (is_map && *self.sampled > MAX_VALUES) {
                while entries.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
                is_map = true;
                break;
            }
        }
        if is_map && !fields.is_empty() {
            let values = fields.into_values().map(|field| field.shape);
            return Ok(Shape::map(values.fold(Shape::union([]), merge)));
        }
        Ok(Shape::Object(Object { fields, rest: None }))
    }
}

/// Returns whether a key is data, such as an id or a date, and not a field's name.
fn is_identifier(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    digits >= 4 || (digits > 0 && digits == key.len())
}

/// Returns the union of two shapes, with all of their objects as one, and all of their arrays.
fn merge(first: Shape, second: Shape) -> Shape {
    let mut members = first.into_members();
    for new in second.into_members() {
        let is_same_kind = |old: &Shape| {
            matches!(
                (old, &new),
                (Shape::Array(_), Shape::Array(_))
                    | (Shape::Object(_), Shape::Object(_))
                    | (Shape::Integer | Shape::Number, Shape::Integer | Shape::Number)
            )
        };
        let old = members.iter().position(is_same_kind).map(|index| members.remove(index));
        members.push(match (old, new) {
            (Some(Shape::Array(old)), Shape::Array(new)) => Shape::array(merge(*old, *new)),
            (Some(Shape::Object(old)), Shape::Object(new)) => {
                Shape::Object(merge_objects(old, new))
            }
            (Some(Shape::Number), _) => Shape::Number,
            (_, new) => new,
        });
    }
    Shape::union(members)
}

fn merge_objects(mut old: Object, new: Object) -> Object {
    for (name, field) in &mut old.fields {
        field.optional |= !new.fields.contains_key(name);
    }
    for (name, new) in new.fields {
        let field = match old.fields.remove(&name) {
            Some(old) => {
                Field { shape: merge(old.shape, new.shape), optional: old.optional || new.optional }
            }
            None => Field { optional: true, ..new },
        };
        old.fields.insert(name, field);
    }
    let rest = old.rest.into_iter().chain(new.rest).map(|rest| *rest).reduce(merge);
    Object { fields: old.fields, rest: rest.map(Box::new) }
}
