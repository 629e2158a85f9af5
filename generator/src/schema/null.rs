//! Adds null to what a schema accepts, or takes it away.

use serde_json::Value;

use super::{Constants, Schema, Type};

impl Schema {
    /// Returns whether the schema's only type is null.
    pub fn is_null(&self) -> bool {
        self.types.is(Type::Null)
    }

    /// Returns the other branch, if the schema is nothing but a union of that and null.
    pub fn beside_null(&self) -> Option<&Self> {
        let other = match self.any_of.as_slice() {
            [null, other] | [other, null] if null.is_null() => other,
            _ => return None,
        };
        let bare = Self { any_of: self.any_of.clone(), ..Self::default() };
        self.has_constraints_of(&bare).then_some(other)
    }

    /// Returns a schema that accepts null and all that this one does.
    pub fn or_null(mut self) -> Self {
        let null = Self::of_type(Type::Null);
        if self.is_false {
            return null;
        }
        if self.accepts_anything() || self.beside_null().is_some() {
            return self;
        }
        let in_place = self.in_place_subschemas().count();
        if in_place == 0 && self.reference.is_none() {
            if let Some(mut values) = self.constants().map(<[_]>::to_vec) {
                push_once(&mut values, Value::Null);
                self.constants = Some(Constants::Enum(values));
            }
            if !self.types.is_empty() {
                self.types.insert(Type::Null);
            }
        } else if in_place > 0 && in_place == self.branches().len() && self.types.is_empty() {
            let union = if self.one_of.is_empty() { &mut self.any_of } else { &mut self.one_of };
            push_once(union, null);
        } else {
            let annotations = std::mem::take(&mut self.annotations);
            return Self { annotations, any_of: vec![self, null], ..Self::default() };
        }
        self
    }

    /// Returns the schema without null, for a place where null can only mean "absent".
    pub fn without_null(mut self) -> Self {
        if let Some(other) = self.beside_null() {
            return other.clone().annotated(&self.annotations);
        }
        if !self.is_null() {
            self.types = self.types.without(Type::Null);
        }
        if let Some(Constants::Enum(values)) = &mut self.constants
            && values.len() > 1
        {
            values.retain(|value| !value.is_null());
        }
        for union in [&mut self.any_of, &mut self.one_of] {
            if union.len() > 1 {
                union.retain(|branch| !branch.is_null());
            }
        }
        self
    }
}

fn push_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
