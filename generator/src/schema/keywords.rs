//! The typed model of a schema: a field for each keyword of JSON Schema 2020-12.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Number, Value};

use super::{NamedSchema, Type, TypeSet};

/// A JSON Schema. The default value accepts anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub annotations: Annotations,
    /// Whether this is the schema `false`, which accepts nothing and has no other keyword.
    pub is_false: bool,
    /// The index of the named schema that this stands for. Only annotations stand beside it.
    pub reference: Option<usize>,
    pub types: TypeSet,
    pub constants: Option<Constants>,
    pub bounds: BTreeMap<Bound, Number>,

    pub format: Option<String>,
    pub pattern: Option<String>,
    pub content_encoding: Option<String>,
    pub content_media_type: Option<String>,

    pub prefix_items: Vec<Schema>,
    pub items: Option<Box<Schema>>,
    pub unique_items: bool,

    pub properties: BTreeMap<String, Schema>,
    /// Declared properties that a request can't carry: read-only, or withheld by the config.
    pub omitted: BTreeSet<String>,
    pub required: BTreeSet<String>,
    pub pattern_properties: BTreeMap<String, Schema>,
    pub additional_properties: Option<Box<Schema>>,
    pub dependent_required: BTreeMap<String, BTreeSet<String>>,
    pub dependent_schemas: BTreeMap<String, Schema>,

    pub all_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub one_of: Vec<Schema>,
    /// The rarer keywords that hold one subschema.
    pub applicators: BTreeMap<Applicator, Schema>,
    /// The discriminator's values for this branch, until simplifying turns them into constants.
    pub tag: Option<Box<Tag>>,
}

/// The keywords that constrain nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub title: Option<String>,
    /// Plain text, without markup.
    pub description: Option<String>,
    pub default: Option<Value>,
    /// The examples that are strings, numbers or booleans.
    pub examples: Vec<Value>,
    pub deprecated: bool,
    pub read_only: bool,
    pub write_only: bool,
}

/// The keyword `const` or `enum`.
#[derive(Clone, Debug, PartialEq)]
pub enum Constants {
    Const(Value),
    Enum(Vec<Value>),
}

/// The keywords whose value is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    ExclusiveMaximum,
    ExclusiveMinimum,
    MaxContains,
    MaxItems,
    MaxLength,
    MaxProperties,
    Maximum,
    MinContains,
    MinItems,
    MinLength,
    MinProperties,
    Minimum,
    MultipleOf,
}

/// The keywords that hold one subschema, other than `items` and `additionalProperties`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applicator {
    Contains,
    Else,
    If,
    Not,
    PropertyNames,
    Then,
    UnevaluatedItems,
    UnevaluatedProperties,
}

/// The values of a discriminating property that select one branch of a union.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub property: String,
    pub values: Vec<String>,
    /// Whether the values come from a `mapping`, and not from the branch's name.
    pub is_mapped: bool,
}

impl Schema {
    /// Returns the schema `false`.
    pub fn never() -> Self {
        Self { is_false: true, ..Self::default() }
    }

    pub fn of_type(ty: Type) -> Self {
        Self { types: ty.into(), ..Self::default() }
    }

    /// Returns the schema of bytes, which a caller gives as base64.
    pub fn binary() -> Self {
        Self {
            format: Some("binary".to_owned()),
            content_encoding: Some("base64".to_owned()),
            ..Self::of_type(Type::String)
        }
    }

    pub fn is_binary(&self) -> bool {
        self.format.as_deref() == Some("binary")
            && self.content_encoding.as_deref() == Some("base64")
    }

    pub fn accepts_anything(&self) -> bool {
        self.has_constraints_of(&Self::default())
    }

    /// Returns whether the two are equal apart from their own annotations.
    pub fn has_constraints_of(&self, other: &Self) -> bool {
        macro_rules! compare {
            ($($field:ident)*) => {{
                // The pattern is exhaustive, so that a new keyword can't be forgotten here.
                let Self { annotations: _, $($field),* } = self;
                $(*$field == other.$field)&&*
            }};
        }
        compare!(
            is_false reference types constants bounds format pattern content_encoding
            content_media_type prefix_items items unique_items properties omitted required
            pattern_properties additional_properties dependent_required dependent_schemas
            all_of any_of one_of applicators tag
        )
    }

    /// Returns the schema with each annotation that `overrides` has in place of its own.
    pub fn annotated(mut self, overrides: &Annotations) -> Self {
        if !self.is_false {
            self.annotations.apply(overrides);
        }
        self
    }

    /// Returns the schema at the end of any references, which is `self` if it isn't one.
    pub fn resolve<'a>(&'a self, named: &'a [NamedSchema]) -> &'a Self {
        self.reference.map_or(self, |index| named[index].schema.resolve(named))
    }

    /// Returns the values of `const` or `enum`.
    pub fn constants(&self) -> Option<&[Value]> {
        match self.constants.as_ref()? {
            Constants::Const(value) => Some(std::slice::from_ref(value)),
            Constants::Enum(values) => Some(values),
        }
    }

    /// Returns the branches of `oneOf`, or else those of `anyOf`.
    pub fn branches(&self) -> &[Self] {
        if self.one_of.is_empty() { &self.any_of } else { &self.one_of }
    }

    /// Returns the properties that a value may have.
    pub fn fields(&self) -> impl Iterator<Item = (&String, &Self)> {
        self.properties.iter().filter(|(_, property)| !property.is_false)
    }

    /// Returns whether `name` is a property, omitted or not.
    pub fn declares(&self, name: &str) -> bool {
        self.properties.contains_key(name) || self.omitted.contains(name)
    }

    /// Returns whether it declares every field of `other`.
    pub fn declares_fields_of(&self, other: &Self) -> bool {
        other.fields().all(|(name, _)| self.declares(name))
    }

    /// Returns whether there is any property, omitted or not.
    pub fn declares_properties(&self) -> bool {
        !self.properties.is_empty() || !self.omitted.is_empty()
    }

    /// Makes `name` a property that a request can't carry.
    pub fn omit(&mut self, name: &str) {
        self.properties.remove(name);
        self.omitted.insert(name.to_owned());
    }

    /// Returns whether `additionalProperties` is `false`.
    pub fn is_closed(&self) -> bool {
        self.additional_properties.as_ref().is_some_and(|others| others.is_false)
    }

    /// Adds a member to `allOf`, unless it is there already.
    pub fn push_all_of(&mut self, member: Self) {
        if !self.all_of.contains(&member) {
            self.all_of.push(member);
        }
    }

    /// Returns the schemas directly inside this one.
    pub fn subschemas(&self) -> impl Iterator<Item = &Self> {
        (self.additional_properties.as_deref().into_iter())
            .chain(&self.all_of)
            .chain(&self.any_of)
            .chain(self.dependent_schemas.values())
            .chain(self.items.as_deref())
            .chain(&self.one_of)
            .chain(self.pattern_properties.values())
            .chain(&self.prefix_items)
            .chain(self.properties.values())
            .chain(self.applicators.values())
    }

    /// Returns the schemas directly inside this one, to change in place.
    pub fn subschemas_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        (self.additional_properties.as_deref_mut().into_iter())
            .chain(&mut self.all_of)
            .chain(&mut self.any_of)
            .chain(self.dependent_schemas.values_mut())
            .chain(self.items.as_deref_mut())
            .chain(&mut self.one_of)
            .chain(self.pattern_properties.values_mut())
            .chain(&mut self.prefix_items)
            .chain(self.properties.values_mut())
            .chain(self.applicators.values_mut())
    }

    /// Returns the subschemas that apply to the same value as this schema.
    pub fn in_place_subschemas(&self) -> impl Iterator<Item = &Self> {
        let in_place = self.applicators.iter().filter(|(keyword, _)| keyword.is_in_place());
        (self.all_of.iter())
            .chain(&self.any_of)
            .chain(self.dependent_schemas.values())
            .chain(&self.one_of)
            .chain(in_place.map(|(_, subschema)| subschema))
    }
}

impl Annotations {
    /// Replaces each annotation that `overrides` has.
    pub fn apply(&mut self, overrides: &Self) {
        self.title = overrides.title.clone().or(self.title.take());
        self.description = overrides.description.clone().or(self.description.take());
        self.default = overrides.default.clone().or(self.default.take());
        if !overrides.examples.is_empty() {
            self.examples.clone_from(&overrides.examples);
        }
        self.deprecated |= overrides.deprecated;
        self.read_only |= overrides.read_only;
        self.write_only |= overrides.write_only;
    }
}

impl Bound {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::ExclusiveMaximum => "exclusiveMaximum",
            Self::ExclusiveMinimum => "exclusiveMinimum",
            Self::MaxContains => "maxContains",
            Self::MaxItems => "maxItems",
            Self::MaxLength => "maxLength",
            Self::MaxProperties => "maxProperties",
            Self::Maximum => "maximum",
            Self::MinContains => "minContains",
            Self::MinItems => "minItems",
            Self::MinLength => "minLength",
            Self::MinProperties => "minProperties",
            Self::Minimum => "minimum",
            Self::MultipleOf => "multipleOf",
        }
    }
}

impl Applicator {
    pub const ALL: [Self; 8] = [
        Self::PropertyNames,
        Self::Contains,
        Self::Not,
        Self::If,
        Self::Then,
        Self::Else,
        Self::UnevaluatedItems,
        Self::UnevaluatedProperties,
    ];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Contains => "contains",
            Self::Else => "else",
            Self::If => "if",
            Self::Not => "not",
            Self::PropertyNames => "propertyNames",
            Self::Then => "then",
            Self::UnevaluatedItems => "unevaluatedItems",
            Self::UnevaluatedProperties => "unevaluatedProperties",
        }
    }

    fn is_in_place(self) -> bool {
        matches!(self, Self::Not | Self::If | Self::Then | Self::Else)
    }
}
