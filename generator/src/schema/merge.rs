//! One schema for what two schemas both accept.
//!
//! Where the two contradict each other, or one is closed against the other's properties, nothing
//! could meet both. Authors mean inheritance by that, and the later schema wins.

use std::cmp::{self, Ordering::Equal};
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::simplify::into_items;
use super::{
    ANNOTATIONS, Object, Simplifier, accepts_anything, annotated, is_read_only, push_all_of,
    reference, set_types, strings, unions,
};
use crate::naming::is_among;

const LOWER_BOUNDS: &str = "minimum exclusiveMinimum minLength minItems minProperties";
const UPPER_BOUNDS: &str = "maximum exclusiveMaximum maxLength maxItems maxProperties";

impl Simplifier {
    pub fn merge(&mut self, first: Value, second: Value) -> Value {
        if first == false || is_read_only(&first) {
            return first;
        }
        if second == false || is_read_only(&second) {
            return second;
        }
        if accepts_anything(&second) || same_constraints(&first, &second) {
            return annotated(first, &second);
        }
        if accepts_anything(&first) {
            let own = annotations_of(&second);
            return annotated(annotated(second, &first), &own);
        }
        // Beside a schema that forbids null, a nullable one is only its other branch.
        for (nullable, other) in [(&first, &second), (&second, &first)] {
            let types = strings(&self.peek(other)["type"]);
            if !types.is_empty()
                && !types.contains(&"null")
                && let Some(inner) = unions::beside_null(nullable)
            {
                return self.merge(annotated(inner.clone(), nullable), other.clone());
            }
        }

        let references: Vec<usize> = [&first, &second].into_iter().filter_map(reference).collect();
        let is_reopened = references.iter().any(|index| self.opened.contains(index));
        let opened = (!is_reopened).then(|| self.open(&first).zip(self.open(&second))).flatten();
        let Some((Value::Object(left), Value::Object(right))) = opened else {
            let outer = annotated(annotations_of(&first), &second);
            return annotated(json!({"allOf": [first, second]}), &outer);
        };
        self.opened.extend(&references);
        let merged = Value::Object(self.merge_keywords(left, right));
        self.opened.truncate(self.opened.len() - references.len());

        // If one side added nothing, the other's name is worth keeping.
        let outer = annotated(annotations_of(&first), &second);
        for side in [first, second] {
            if reference(&side).is_some() && same_constraints(self.peek(&side), &merged) {
                return annotated(side, &outer);
            }
        }
        merged
    }

    fn merge_keywords(&mut self, mut merged: Object, mut other: Object) -> Object {
        if let (Some(left), Some(right)) = (merged.get("type").cloned(), other.get("type").cloned())
        {
            let common = common_types(&left, &right);
            if common.is_empty() {
                // A bare `type` beside a full schema is a generator's slip.
                let is_bare =
                    other.keys().all(|key| key == "type" || ANNOTATIONS.contains(&key.as_str()));
                return if is_bare { merged } else { other };
            }
            set_types(&mut merged, common);
            other.remove("type");
        }
        if merged.contains_key("if") && other.contains_key("if") {
            let condition =
                ["if", "then", "else"].iter().filter_map(|key| other.remove_entry(*key));
            push_all_of(&mut merged, Value::Object(condition.collect()));
        }
        into_items(other.remove("allOf"))
            .into_iter()
            .for_each(|member| push_all_of(&mut merged, member));
        if other.contains_key("const") || other.contains_key("enum") {
            let earlier = merged.remove("const");
            merged.extend(earlier.map(|constant| ("enum".to_owned(), json!([constant]))));
        }
        for (keyword, right) in other {
            let value = match merged.remove(&keyword) {
                Some(left) if left != right => match self.merge_keyword(&keyword, left, right) {
                    Ok(value) => value,
                    Err((left, right)) => {
                        push_all_of(&mut merged, json!({&keyword: right}));
                        left
                    }
                },
                _ => right,
            };
            merged.insert(keyword, value);
        }
        if merged.contains_key("const") {
            merged.remove("enum");
        }
        merged
    }

    /// One value for a keyword that both sides have, or both values back.
    fn merge_keyword(
        &mut self,
        keyword: &str,
        left: Value,
        right: Value,
    ) -> Result<Value, (Value, Value)> {
        let by_size = |a: &Value, b: &Value| a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Equal);
        Ok(match (keyword, left, right) {
            (
                "properties" | "patternProperties" | "dependentSchemas",
                mut left,
                Value::Object(right),
            ) => {
                for (name, schema) in right {
                    left[&name] = match left[&name].take() {
                        Value::Null => schema,
                        earlier => self.merge(earlier, schema),
                    };
                }
                left
            }
            ("items" | "additionalProperties" | "propertyNames", left, right) => {
                self.merge(left, right)
            }
            ("required", left, right) => {
                let names = BTreeSet::from_iter([strings(&left), strings(&right)].concat());
                names.into_iter().collect()
            }
            ("enum", Value::Array(mut left), Value::Array(right)) => {
                left.retain(|value| right.contains(value));
                if left.is_empty() { right } else { left }.into()
            }
            (_, left, right) if is_among(LOWER_BOUNDS, keyword) => {
                cmp::max_by(left, right, by_size)
            }
            (_, left, right) if is_among(UPPER_BOUNDS, keyword) => {
                cmp::min_by(left, right, by_size)
            }
            ("format" | "contentEncoding" | "contentMediaType", _, right) => right,
            (_, _, right) if ANNOTATIONS.contains(&keyword) => right,
            (_, left, right) => return Err((left, right)),
        })
    }
}

pub(super) fn common_types<'a>(left: &'a Value, right: &'a Value) -> Vec<&'a str> {
    let (left, right) = (strings(left), strings(right));
    let admits = |types: &[&str], name| {
        types.contains(&name) || (name == "integer" && types.contains(&"number"))
    };
    left.iter()
        .chain(&right)
        .copied()
        .filter(|name| admits(&left, name) && admits(&right, name))
        .collect()
}

fn annotations_of(schema: &Value) -> Value {
    annotated(json!({}), schema)
}

fn same_constraints(left: &Value, right: &Value) -> bool {
    let (Some(left), Some(right)) = (left.as_object(), right.as_object()) else { return false };
    let is_constraint = |(keyword, _): &(&String, &Value)| !ANNOTATIONS.contains(&keyword.as_str());
    let count = |schema: &Object| schema.iter().filter(is_constraint).count();
    count(left) == count(right)
        && left.iter().filter(is_constraint).all(|(key, value)| right.get(key) == Some(value))
}
