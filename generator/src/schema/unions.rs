//! Unions: a discriminator becomes constants, and `oneOf` stays only where it can be met.
//!
//! Many a `oneOf` has branches that overlap, so that a call which the API takes matches two and
//! fails. Unless its branches can be told apart, it is shown and enforced as `anyOf`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Constants, Schema, Simplifier, Tag, Type, TypeSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Union {
    OneOf,
    AnyOf,
}

impl Simplifier {
    pub(super) fn union(&mut self, kind: Union, read: Vec<Schema>) -> Schema {
        let mut branches: Vec<Schema> = Vec::new();
        for mut branch in read {
            let tag = branch.tag.take();
            let mut branch = self.simplify(branch);
            if let Some(tag) = tag {
                branch = self.tagged(branch, *tag);
            }
            if !branch.is_false && !branches.contains(&branch) {
                branches.push(branch);
            }
        }
        if branches.len() <= 1 {
            return branches.pop().unwrap_or_else(Schema::never);
        }
        let mut union = Schema { any_of: branches, ..Schema::default() };
        if let Some(other) = union.beside_null() {
            return other.clone().or_null();
        }
        if kind == Union::OneOf && self.are_disjoint(&union.any_of) {
            union.one_of = std::mem::take(&mut union.any_of);
        }
        union
    }

    /// Returns `branch`, requiring a value of the discriminating property that selects it.
    fn tagged(&mut self, branch: Schema, tag: Tag) -> Schema {
        let resolved = self.peek(&branch);
        let is_plain_object = resolved.types.is(Type::Object) && resolved.branches().is_empty();
        let declared = resolved.properties.get(&tag.property).cloned().unwrap_or_default();
        let declared = self.peek(&declared);

        // A mapping's keys are always strings, whatever the property's type.
        let is_text = declared.types.is_empty() || declared.types.contains(Type::String);
        let typed = |key: String| key.parse().ok().filter(|_| !is_text).unwrap_or(Value::from(key));
        let mut values: Vec<Value> = tag.values.into_iter().map(typed).collect();
        if let Some(own) = declared.constants() {
            values.retain(|value| own.contains(value));
            // The branch's own constants say the same, or contradict the mapping and win.
            if values.is_empty() || values.len() == own.len() {
                return branch;
            }
        }
        if !is_plain_object && !tag.is_mapped {
            return branch;
        }
        let property = Schema { constants: Some(Constants::Enum(values)), ..Schema::default() };
        let requirement = Schema {
            required: [tag.property.clone()].into(),
            properties: [(tag.property, property)].into(),
            ..Schema::default()
        };
        self.merge(branch, requirement)
    }

    /// Returns whether every two of `branches` can be told apart.
    fn are_disjoint(&mut self, branches: &[Schema]) -> bool {
        let traits: Vec<Traits> = branches.iter().map(|branch| self.traits(branch)).collect();
        let mut mentions: BTreeMap<&str, usize> = BTreeMap::new();
        for name in traits.iter().flat_map(|branch| &branch.declared) {
            *mentions.entry(name).or_default() += 1;
        }
        let has_own_field =
            |branch: &Traits| branch.required.iter().any(|name| mentions[name.as_str()] == 1);
        let marked: Vec<(&Traits, bool)> =
            traits.iter().map(|branch| (branch, has_own_field(branch))).collect();
        marked.iter().enumerate().all(|(index, (left, left_marked))| {
            marked[..index].iter().all(|(right, right_marked)| {
                let by_field = (*left_marked && (*right_marked || right.is_closed))
                    || (*right_marked && left.is_closed);
                left.excludes(right, by_field)
            })
        })
    }

    fn traits(&mut self, branch: &Schema) -> Traits {
        let resolved = self.peek(branch);
        let required = &resolved.required - &resolved.omitted;
        let mut traits = Traits {
            types: resolved.types,
            constants: resolved.constants().map(<[_]>::to_vec),
            is_closed: resolved.is_closed() && resolved.pattern_properties.is_empty(),
            declared: resolved.fields().map(|(name, _)| name).chain(&required).cloned().collect(),
            required,
            constant_fields: BTreeMap::new(),
        };
        let may_be_constant = |(_, field): &(&String, &Schema)| {
            field.constants.is_some() || field.reference.is_some()
        };
        let candidates = resolved.fields().filter(may_be_constant);
        let candidates =
            Vec::from_iter(candidates.map(|(name, field)| (name.clone(), field.clone())));
        for (name, field) in candidates {
            if let Some(values) = self.peek(&field).constants() {
                traits.constant_fields.insert(name, values.to_vec());
            }
        }
        traits
    }
}

/// The parts of a branch that can tell it from another.
struct Traits {
    types: TypeSet,
    constants: Option<Vec<Value>>,
    is_closed: bool,
    required: BTreeSet<String>,
    declared: BTreeSet<String>,
    constant_fields: BTreeMap<String, Vec<Value>>,
}

impl Traits {
    fn excludes(&self, other: &Self, by_field: bool) -> bool {
        let are_disjoint =
            |left: &[Value], right: &[Value]| !left.iter().any(|value| right.contains(value));
        let are_typed = !self.types.is_empty() && !other.types.is_empty();
        let common = self.types.intersection(other.types);
        if are_typed && common.is_empty() {
            return true;
        }
        if let (Some(left), Some(right)) = (&self.constants, &other.constants) {
            return are_disjoint(left, right);
        }
        let by_constant = self.constant_fields.iter().any(|(name, values)| {
            let others = other.constant_fields.get(name);
            (self.required.contains(name) || other.required.contains(name))
                && others.is_some_and(|others| are_disjoint(values, others))
        });
        let has_non_object = |types: TypeSet| !types.without(Type::Object).is_empty();
        let share_more_than_objects = has_non_object(common)
            || (!are_typed && (has_non_object(self.types) || has_non_object(other.types)));
        (by_field || by_constant) && !share_more_than_objects
    }
}
