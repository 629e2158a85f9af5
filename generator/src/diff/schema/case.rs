//! What is known of a value that a schema has taken.

use std::collections::BTreeSet;
use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use toolmill_runtime::catalogue::{attach_shared_schemas, each_subschema_mut};

use crate::schema::{constants, strings};

/// The keywords that no validator acts on.
const ANNOTATIONS: [&str; 7] = [
    "title",
    "description",
    "default",
    "deprecated",
    "format",
    "contentEncoding",
    "contentMediaType",
];
/// How far into two objects to look for a property that tells them apart.
const TELLING_DEPTH: usize = 3;

/// A schema, and the document that its references point into.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub value: &'a Value,
    root: &'a Value,
}

impl<'a> Schema<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, root: value }
    }

    pub fn address(self) -> usize {
        ptr::from_ref(self.value).addr()
    }

    pub fn get(self, key: &str) -> Option<Self> {
        Some(Self { value: self.value.get(key)?, ..self })
    }

    pub fn list(self, keyword: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.value[keyword]
            .as_array()
            .into_iter()
            .flatten()
            .map(move |value| Self { value, ..self })
    }

    pub fn entries(self, keyword: &str) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let entries = self.value[keyword].as_object().into_iter().flatten();
        entries.map(move |(name, value)| (name.as_str(), Self { value, ..self }))
    }

    /// The schemas that a value must meet as well as this one.
    pub fn conjuncts(self) -> impl Iterator<Item = Self> {
        self.target().into_iter().chain(self.list("allOf"))
    }

    pub fn target(self) -> Option<Self> {
        let pointer = percent_decode_str(self.value["$ref"].as_str()?.strip_prefix('#')?);
        Some(Self { value: self.root.pointer(&pointer.decode_utf8_lossy())?, ..self })
    }

    /// The schema of the array's item at `index`.
    pub fn item(self, index: usize) -> Option<Self> {
        self.list("prefixItems").nth(index).or_else(|| self.get("items"))
    }

    pub fn asserts_nothing(self) -> bool {
        let is_annotation = |key: &String| ANNOTATIONS.contains(&key.as_str());
        *self.value == true || self.value.as_object().is_some_and(|it| it.keys().all(is_annotation))
    }

    /// A copy that holds the shared schemas that it refers to, and no annotations.
    pub fn bare(self) -> Value {
        fn strip(schema: &mut Value) {
            if let Value::Object(schema) = schema {
                schema.retain(|key, _| !ANNOTATIONS.contains(&key.as_str()));
                each_subschema_mut(schema).for_each(strip);
            }
        }
        let mut copy = self.value.clone();
        if let Value::Object(copy) = &mut copy {
            attach_shared_schemas(copy, |key| self.root["$defs"].get(key).cloned());
        }
        strip(&mut copy);
        copy
    }
}

/// A set of JSON's types.
#[derive(Clone, Copy, PartialEq)]
pub struct Types(u8);

impl Types {
    pub const ANY: Self = Self(0x7f);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// Whole numbers, and a bit for the others.
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    const NAMED: [(&str, Self); 7] = [
        ("null", Self::NULL),
        ("boolean", Self::BOOLEAN),
        ("integer", Self::INTEGER),
        ("number", Self::NUMBER),
        ("string", Self::STRING),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
    ];

    /// What the keyword `type` allows.
    pub fn of(schema: Schema) -> Self {
        let Some(declared) = schema.value.get("type").map(strings) else {
            return if *schema.value == false { Self(0) } else { Self::ANY };
        };
        let named = Self::NAMED.iter().filter(|(name, _)| declared.contains(name));
        Self(named.fold(0, |bits, (_, types)| bits | types.0))
    }

    fn of_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(it) if it.as_f64().is_some_and(|it| it.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::NUMBER.without(Self::INTEGER),
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..7).map(|bit| Self(1 << bit)).filter(move |it| it.meets(self))
    }

    pub fn names(self) -> Vec<String> {
        let has_integers = self.meets(Self::INTEGER);
        let has_fractions = self.meets(Self::NUMBER.without(Self::INTEGER));
        let name = |(name, types): (&str, Self)| match name {
            _ if !self.meets(types) => None,
            "integer" if has_fractions => None,
            "number" if !has_fractions => None,
            "number" if !has_integers => Some("fractions".to_owned()),
            "null" => Some(name.to_owned()),
            _ => Some(format!("{name}s")),
        };
        Self::NAMED.into_iter().filter_map(name).collect()
    }
}

/// A set of values: those of `types` that meet each of `members` and none of `rivals`.
///
/// Whatever is asked of it, it may err only towards holding more values than it does.
#[derive(Clone)]
pub struct Case<'a> {
    pub types: Types,
    pub members: Vec<Schema<'a>>,
    /// The other branches of each `oneOf` that the value has met.
    pub rivals: Vec<Schema<'a>>,
    /// The members' unions that it isn't split by yet.
    unions: Vec<(Schema<'a>, &'static str)>,
}

impl<'a> Case<'a> {
    pub fn meeting(schemas: impl IntoIterator<Item = Schema<'a>>) -> Self {
        Self { types: Types::ANY, members: Vec::new(), rivals: Vec::new(), unions: Vec::new() }
            .and(schemas)
    }

    /// Those of its values that meet `schemas` as well.
    pub fn and(&self, schemas: impl IntoIterator<Item = Schema<'a>>) -> Self {
        let mut case = self.clone();
        schemas.into_iter().for_each(|schema| case.add(schema));
        case
    }

    fn add(&mut self, schema: Schema<'a>) {
        if self.members.iter().any(|it| it.address() == schema.address()) {
            return;
        }
        self.members.push(schema);
        self.types.0 &= Types::of(schema).0;
        if let Some(values) = constants(schema.value) {
            self.types.0 &= values.iter().fold(0, |bits, it| bits | Types::of_value(it).0);
        }
        let unions = ["anyOf", "oneOf"].into_iter().filter(|it| schema.get(it).is_some());
        self.unions.extend(unions.map(|keyword| (schema, keyword)));
        schema.conjuncts().for_each(|it| self.add(it));
    }

    /// A case for each branch of one of its unions, if it has any left.
    pub fn split(&self) -> Option<Vec<Self>> {
        let mut rest = self.clone();
        let (union, keyword) = rest.unions.pop()?;
        let case = |branch: Schema<'a>| {
            let mut case = rest.and([branch]);
            if keyword == "oneOf" {
                case.rivals
                    .extend(union.list(keyword).filter(|it| it.address() != branch.address()));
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
        let lists = self.members.iter().filter_map(|it| constants(it.value));
        let shortest = lists.chain(are_few.then_some(&FEW[..])).min_by_key(|it| it.len())?;
        Some(shortest.iter().filter(|it| self.types.meets(Types::of_value(it))).collect())
    }

    pub fn required(&self) -> BTreeSet<&'a str> {
        self.all("required").flat_map(|it| strings(it.value)).collect()
    }

    pub fn declared(&self) -> BTreeSet<&'a str> {
        self.members.iter().flat_map(|it| it.entries("properties")).map(|(name, _)| name).collect()
    }

    /// The schemas that its property `name` meets.
    pub fn property(&self, name: &str) -> Vec<Schema<'a>> {
        let in_member = |member: &Schema<'a>| {
            let other = || {
                member
                    .get("additionalProperties")
                    .filter(|_| member.get("patternProperties").is_none())
            };
            member.get("properties").and_then(|it| it.get(name)).or_else(other)
        };
        self.members.iter().filter_map(in_member).collect()
    }

    pub fn forbids(&self, name: &str) -> bool {
        Self::meeting(self.property(name)).types.is_empty()
    }

    /// Whether it is certain that none of its values meets `schema`.
    pub fn excludes(&self, schema: Schema<'a>) -> bool {
        self.is_apart_from(&Self::meeting([schema]), TELLING_DEPTH)
    }

    fn is_apart_from(&self, other: &Self, depth: usize) -> bool {
        let common = Types(self.types.0 & other.types.0);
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
                .is_apart_from(&Self::meeting(other.property(name)), depth)
        };
        (common == Types::OBJECT && self.required().union(&other.required()).any(tells_apart))
            || other
                .split()
                .is_some_and(|cases| cases.iter().all(|it| self.is_apart_from(it, depth)))
    }
}
