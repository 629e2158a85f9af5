//! What is known of a value that a schema has accepted.

use std::collections::BTreeSet;

use serde_json::Value;

use super::types::Types;
use super::view::Schema;
use crate::schema::json::{constants, strings};

/// How far into two objects to look for a property that tells them apart.
const DISCRIMINATOR_DEPTH: usize = 3;

/// A set of values: those of `types` that meet each of `members` and none of `other_branches`.
///
/// It may only overestimate: each answer holds for a superset of its values.
#[derive(Clone)]
pub struct Case<'a> {
    pub types: Types,
    pub members: Vec<Schema<'a>>,
    /// The other branches of each `oneOf` that the value has met.
    pub other_branches: Vec<Schema<'a>>,
    /// The members' unions that it isn't split by yet.
    unions: Vec<(Schema<'a>, &'static str)>,
}

impl<'a> Case<'a> {
    pub fn meeting(schemas: impl IntoIterator<Item = Schema<'a>>) -> Self {
        Self {
            types: Types::ANY,
            members: Vec::new(),
            other_branches: Vec::new(),
            unions: Vec::new(),
        }
        .and(schemas)
    }

    /// Those of its values that meet `schemas` as well.
    pub fn and(&self, schemas: impl IntoIterator<Item = Schema<'a>>) -> Self {
        let mut case = self.clone();
        schemas.into_iter().for_each(|schema| case.add(schema));
        case
    }

    fn add(&mut self, schema: Schema<'a>) {
        if self.members.iter().any(|member| member.address() == schema.address()) {
            return;
        }
        self.members.push(schema);
        self.types = self.types.and(Types::of(schema));
        if let Some(values) = constants(schema.value) {
            self.types = self.types.and(Types::of_values(values));
        }
        let unions = ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.get(keyword).is_some());
        self.unions.extend(unions.map(|keyword| (schema, keyword)));
        schema.conjuncts().for_each(|conjunct| self.add(conjunct));
    }

    /// A case for each branch of one of its unions, if it has any left.
    pub fn split(&self) -> Option<Vec<Self>> {
        let mut rest = self.clone();
        let (union, keyword) = rest.unions.pop()?;
        let case = |branch: Schema<'a>| {
            let mut case = rest.and([branch]);
            if keyword == "oneOf" {
                case.other_branches.extend(
                    union.list(keyword).filter(|other| other.address() != branch.address()),
                );
            }
            case
        };
        Some(union.list(keyword).map(case).collect())
    }

    /// What each member that has `keyword` says there.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = Schema<'a>> {
        self.members.iter().filter_map(move |member| member.get(keyword))
    }

    /// Its values, where they can be listed.
    pub fn constants(&self) -> Option<Vec<&'a Value>> {
        static FEW: [Value; 3] = [Value::Null, Value::Bool(false), Value::Bool(true)];
        let are_few = self.types.without(Types::NULL).without(Types::BOOLEAN).is_empty();
        let lists = self.members.iter().filter_map(|member| constants(member.value));
        let shortest = lists.chain(are_few.then_some(&FEW[..])).min_by_key(|list| list.len())?;
        Some(shortest.iter().filter(|value| self.types.meets(Types::of_value(value))).collect())
    }

    pub fn required(&self) -> BTreeSet<&'a str> {
        self.all("required").flat_map(|list| strings(list.value)).collect()
    }

    pub fn declared(&self) -> BTreeSet<&'a str> {
        self.members
            .iter()
            .flat_map(|member| member.entries("properties"))
            .map(|(name, _)| name)
            .collect()
    }

    /// The schemas that its property `name` meets.
    pub fn property(&self, name: &str) -> Vec<Schema<'a>> {
        let in_member = |member: &Schema<'a>| {
            let other = || {
                member
                    .get("additionalProperties")
                    .filter(|_| member.get("patternProperties").is_none())
            };
            member.get("properties").and_then(|properties| properties.get(name)).or_else(other)
        };
        self.members.iter().filter_map(in_member).collect()
    }

    pub fn forbids(&self, name: &str) -> bool {
        Self::meeting(self.property(name)).types.is_empty()
    }

    /// Whether it is certain that none of its values meets `schema`.
    pub fn excludes(&self, schema: Schema<'a>) -> bool {
        self.is_disjoint_from(&Self::meeting([schema]), DISCRIMINATOR_DEPTH)
    }

    fn is_disjoint_from(&self, other: &Self, depth: usize) -> bool {
        let common = self.types.and(other.types);
        if common.is_empty() {
            return true;
        }
        if let (Some(ours), Some(theirs)) = (self.constants(), other.constants()) {
            // JSON Schema takes 1 and 1.0 for one value, inside a list or an object too.
            let may_be_equal = |one: &Value, other: &Value| match one {
                Value::Number(_) => one.as_f64() == other.as_f64(),
                Value::Array(_) | Value::Object(_) => {
                    Types::of_value(one) == Types::of_value(other)
                }
                _ => one == other,
            };
            return !ours.iter().any(|one| theirs.iter().any(|other| may_be_equal(one, other)));
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        let tells_apart = |name: &&str| {
            Self::meeting(self.property(name))
                .is_disjoint_from(&Self::meeting(other.property(name)), depth)
        };
        (common == Types::OBJECT && self.required().union(&other.required()).any(tells_apart))
            || other
                .split()
                .is_some_and(|cases| cases.iter().all(|case| self.is_disjoint_from(case, depth)))
    }
}
