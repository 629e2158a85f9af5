//! Decides which kind of Rust type a schema needs.
//!
//! A type must hold every value that its schema accepts, and give it back unchanged. It may hold
//! more, since the validator runs first: so a constraint that no type expresses is ignored.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Scalar;
use crate::schema::{Bound, NamedSchema, Schema, Type, TypeSet};

/// The longest title that can name a variant.
const LONGEST_LABEL: usize = 48;

/// The outermost structure of a schema, apart from null.
pub enum Form<'a> {
    Scalar(Scalar),
    Reference(usize),
    Object(&'a Schema),
    Choice(Vec<&'a str>),
    /// Its branches, and the `type` that they inherit.
    Union(Vec<&'a Schema>, TypeSet),
    /// A schema of several types.
    Mixed(&'a Schema, TypeSet),
    List(&'a Schema),
    Map(&'a Schema),
}

/// Returns the schema's form, and whether it accepts null.
pub fn form<'a>(schema: &'a Schema, inherited: TypeSet, named: &[NamedSchema]) -> (Form<'a>, bool) {
    if let Some(index) = schema.reference {
        return (Form::Reference(index), false);
    }
    let declared = if schema.types.is_empty() { inherited } else { schema.types };
    let types = declared.without(Type::Null);
    let is_nullable =
        schema.types.contains(Type::Null) || schema.branches().iter().any(Schema::is_null);
    let branches = Vec::from_iter(schema.branches().iter().filter(|branch| !branch.is_null()));
    if let Some(choice) = choice(schema, &branches) {
        return choice;
    }

    // Branches make the better type, unless they only constrain what the schema itself declares.
    let declares_all = |branch: &&Schema| branch.resolve(named).declares_fields_of(schema);
    let ignores_branches = match types.single() {
        Some(Type::Object) => {
            schema.fields().next().is_some() && !branches.iter().all(declares_all)
        }
        Some(Type::Array) => schema.items.is_some(),
        Some(_) => true,
        None => false,
    };
    let own = match (types.single(), &branches[..]) {
        (_, [only]) if !ignores_branches => {
            let (inner, is_inner_nullable) = form(only, declared, named);
            return (inner, is_nullable || is_inner_nullable);
        }
        (_, [_, _, ..]) if !ignores_branches => Form::Union(branches, declared),
        (Some(only), _) => form_of_type(schema, only),
        (None, _) if !types.is_empty() => Form::Mixed(schema, types),
        (None, _) => match schema.all_of.first() {
            Some(member) => return form(member, inherited, named),
            None => Form::Scalar(Scalar::Value),
        },
    };
    (own, is_nullable || declared.contains(Type::Null))
}

/// Returns the form of a schema whose values are a fixed set of strings, and perhaps null.
fn choice<'a>(schema: &'a Schema, branches: &[&'a Schema]) -> Option<(Form<'a>, bool)> {
    let lists: Vec<&[Value]> = match schema.constants() {
        Some(own) => vec![own],
        None => branches.iter().map(|branch| branch.constants()).collect::<Option<_>>()?,
    };
    let values = Vec::from_iter(lists.into_iter().flatten());
    let is_choice = values.iter().any(|value| value.is_string())
        && values.iter().all(|value| value.is_string() || value.is_null());
    let mut seen = BTreeSet::new();
    let texts = values.iter().filter_map(|value| value.as_str()).filter(|text| seen.insert(*text));
    is_choice.then(|| (Form::Choice(texts.collect()), values.iter().any(|value| value.is_null())))
}

/// Returns whether the schema's type is an enum of one string, as the tag of a union's branch is.
pub fn is_constant(schema: &Schema, named: &[NamedSchema]) -> bool {
    match form(schema, TypeSet::default(), named) {
        (Form::Choice(values), false) => values.len() == 1,
        (Form::Reference(index), false) => {
            !named[index].recursive && is_constant(&named[index].schema, named)
        }
        _ => false,
    }
}

/// Returns a name for `branch`: its title, the constant or field that sets it apart, or its type.
pub fn label(branch: &Schema, all: &[&Schema], named: &[NamedSchema]) -> String {
    let target = branch.resolve(named);
    let tag = target.fields().find_map(|(_, field)| match field.resolve(named).constants()? {
        [Value::String(only)] => Some(only.as_str()),
        _ => None,
    });
    let is_unique = |name: &&str| {
        all.iter().filter(|other| other.resolve(named).required.contains(*name)).count() == 1
    };
    let own_field =
        || target.required.iter().map(String::as_str).find(is_unique).filter(|_| all.len() > 1);
    let kind = match (target.types.iter().next(), target.constants()) {
        (_, Some([Value::String(only)])) if !only.is_empty() => only,
        (Some(Type::String), Some([only])) if only == "" => "empty",
        (Some(Type::String), Some(_)) => "choice",
        (Some(Type::String), _) if target.is_binary() => "file",
        (Some(Type::Array), _) => "list",
        (ty, _) => ty.map_or("other", Type::name),
    };
    let title = branch.annotations.title.as_deref();
    let title = title.filter(|title| (1..=LONGEST_LABEL).contains(&title.len()));
    title.or(tag).or_else(own_field).unwrap_or(kind).to_owned()
}

/// Returns the form of those values of `schema` that have the type `ty`.
pub fn form_of_type(schema: &Schema, ty: Type) -> Form<'_> {
    match ty {
        Type::Null => Form::Scalar(Scalar::Value),
        Type::Boolean => Form::Scalar(Scalar::Bool),
        Type::Integer => Form::Scalar(integer_type(schema)),
        Type::Number => Form::Scalar(Scalar::Number),
        Type::String if schema.is_binary() => Form::Scalar(Scalar::Binary),
        Type::String => Form::Scalar(match schema.format.as_deref() {
            Some("uuid") => Scalar::Uuid,
            Some("date") => Scalar::Date,
            Some("date-time") => Scalar::DateTime,
            _ => Scalar::String,
        }),
        Type::Array => Form::List(schema),
        Type::Object if schema.fields().next().is_some() => Form::Object(schema),
        Type::Object => Form::Map(schema),
    }
}

/// Returns the narrowest type that the format or the bounds allow.
fn integer_type(schema: &Schema) -> Scalar {
    let maximum = schema.bounds.get(&Bound::Maximum).and_then(|maximum| maximum.as_f64());
    match (schema.format.as_deref(), maximum) {
        (Some("uint64"), _) => Scalar::U64,
        (Some("int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32"), _) => {
            Scalar::I64
        }
        (_, Some(maximum)) if maximum <= i64::MAX as f64 => Scalar::I64,
        _ => Scalar::Integer,
    }
}
