//! Turns schemas into declarations: their fields, variants and nested types.

use std::collections::BTreeSet;

use toolmill_runtime::request::Location;

use super::forms::{Form, form, form_of_type, is_constant, label};
use super::idents::{self, Owner};
use super::nested::NestedTypes;
use super::{Container, Family, Field, Kind, Role, Scalar, Ty, Variant};
use crate::model::ToolModel;
use crate::naming::Spelling;
use crate::schema::{Bound, Direction, NamedSchema, Schema, TypeSet};

/// Declares the types of one direction.
pub struct Typer<'a> {
    pub(super) direction: Direction,
    pub(super) named: &'a [NamedSchema],
    /// The Rust names of `named`.
    pub(super) owners: Vec<Owner>,
    /// The named schemas that are referred to and may not be declared yet.
    pub(super) pending: BTreeSet<usize>,
    pub(super) nested: NestedTypes,
}

impl<'a> Typer<'a> {
    pub fn new(direction: Direction, named: &'a [NamedSchema]) -> Self {
        let keys = named.iter().map(|schema| Spelling::from(schema.key.as_str()));
        let owners = idents::owners(keys, idents::SCHEMA_SUFFIX);
        Self { direction, named, owners, pending: BTreeSet::new(), nested: NestedTypes::default() }
    }

    /// Returns the struct of a tool's arguments.
    pub fn arguments(&mut self, tool: &ToolModel, owner: Owner) -> Family {
        let arguments = (tool.arguments.iter())
            .map(|argument| (argument.name.as_str(), &argument.schema, argument.required));
        let mut fields = self.fields(arguments.collect(), &[]);
        for (field, argument) in fields.iter_mut().zip(&tool.arguments) {
            if argument.required
                && argument.slot.location == Location::Path
                && let Some(offset) = tool.template.find(&format!("{{{}}}", argument.slot.name))
            {
                field.role = Role::Path(offset);
            }
        }
        let mut doc = tool.definition.description.clone();
        let route = tool.id.route();
        if !doc.contains(&route) {
            doc.extend(["\n`", &route, "`"]);
        }
        let mut family = self.nested.finish(owner, doc, Kind::Object { fields, undeclared: None });
        family.own.deprecated = tool.definition.deprecated;
        family
    }

    fn ty(&mut self, schema: &Schema, inherited: TypeSet, path: &[String]) -> Ty {
        let (form, is_nullable) = form(schema, inherited, self.named);
        let ty = self.declare(form, path);
        if is_nullable { ty.or_null() } else { ty }
    }

    /// Returns the type of a field, item or entry, which `step` leads to from `path`.
    pub(super) fn member(&mut self, schema: &Schema, path: &[String], step: &str) -> Ty {
        self.ty(schema, TypeSet::default(), &extended(path, step))
    }

    fn declare(&mut self, form: Form, path: &[String]) -> Ty {
        let kind = self.kind(form, path);
        self.nested.declare(kind, path)
    }

    /// Base64 in a reply stays a string, since nothing has checked it.
    pub(super) fn scalar(&self, scalar: Scalar) -> Ty {
        match (scalar, self.direction) {
            (Scalar::Binary, Direction::Reply) => Ty::Scalar(Scalar::String),
            _ => Ty::Scalar(scalar),
        }
    }

    pub(super) fn kind(&mut self, form: Form, path: &[String]) -> Kind {
        match form {
            Form::Scalar(scalar) => Kind::Alias(self.scalar(scalar)),
            Form::Reference(index) => Kind::Alias(self.reference(index)),
            Form::Choice(values) => {
                let idents = idents::variants(values.iter().copied(), self.direction);
                Kind::Choice(
                    idents.into_iter().zip(values.into_iter().map(str::to_owned)).collect(),
                )
            }
            Form::List(schema) => Kind::Alias(self.item(schema, path).inside(Container::Vec)),
            Form::Map(schema) => {
                let entry = self.undeclared(schema, path).unwrap_or(Ty::ANYTHING);
                Kind::Alias(entry.inside(Container::Map))
            }
            Form::Object(schema) => {
                let properties = (schema.fields())
                    .map(|(name, field)| (name.as_str(), field, schema.required.contains(name)));
                let fields = self.fields(properties.collect(), path);
                let undeclared = match self.direction {
                    Direction::Request => self.undeclared(schema, path),
                    Direction::Reply => Some(Ty::ANYTHING),
                };
                let taken = || fields.iter().map(|field| &field.ident).collect();
                let undeclared = undeclared.map(|ty| (idents::undeclared(taken()), ty));
                Kind::Object { fields, undeclared }
            }
            Form::Union(branches, inherited) => {
                let labels = branches.iter().map(|branch| label(branch, &branches, self.named));
                self.union(labels.collect(), path, |typer, index, path| {
                    (typer.ty(branches[index], inherited, path), description(branches[index]))
                })
            }
            Form::Mixed(schema, types) => {
                let types = Vec::from_iter(types.iter());
                let labels = types.iter().map(|ty| ty.name().to_owned());
                self.union(labels.collect(), path, |typer, index, path| {
                    (typer.declare(form_of_type(schema, types[index]), path), String::new())
                })
            }
        }
    }

    fn fields(&mut self, properties: Vec<(&str, &Schema, bool)>, path: &[String]) -> Vec<Field> {
        let idents = idents::fields(properties.iter().map(|(name, ..)| *name));
        let mut fields = Vec::new();
        for ((name, schema, mut required), ident) in properties.into_iter().zip(idents) {
            let mut ty = self.member(schema, path, ident.to_string().trim_start_matches("r#"));
            // A reader seldom cares whether a field is absent or null, so both are `None`.
            if self.direction == Direction::Reply {
                required &= !schema.annotations.write_only && ty != Ty::ANYTHING;
                if let Ty::Container(Container::Nullable, inner) = ty {
                    required = false;
                    ty = *inner;
                }
            }
            let doc = match (&schema.annotations.description, schema.reference) {
                (None, Some(index)) => description(&self.named[index].schema),
                _ => description(schema),
            };
            let is_request = self.direction == Direction::Request;
            let role = match required {
                true if is_request && is_constant(schema, self.named) => Role::Constant,
                true => Role::Required,
                false => Role::Optional,
            };
            // A warning is no use about a field that a caller must set.
            let deprecated = schema.annotations.deprecated && !(is_request && required);
            fields.push(Field { ident, name: name.to_owned(), doc, ty, role, deprecated });
        }
        fields
    }

    /// Returns the type of a list's items. That of a tuple is the union of its positions.
    fn item(&mut self, list: &Schema, path: &[String]) -> Ty {
        let anything = Schema::default();
        let rest = list.items.as_deref().unwrap_or(&anything);
        let mut items = Vec::from_iter(&list.prefix_items);
        let longest = list.bounds.get(&Bound::MaxItems).and_then(|longest| longest.as_u64());
        let is_full = !items.is_empty() && longest.is_some_and(|most| most <= items.len() as u64);
        if !rest.is_false && !is_full {
            items.push(rest);
        }
        match items[..] {
            [only] => self.member(only, path, "item").unboxed(),
            _ => {
                let union = Form::Union(items, TypeSet::default());
                self.declare(union, &extended(path, "item")).unboxed()
            }
        }
    }

    /// Returns the type of the entries that an object may have besides its properties.
    fn undeclared(&mut self, object: &Schema, path: &[String]) -> Option<Ty> {
        let anything = Schema::default();
        let others = object.additional_properties.as_deref().unwrap_or(&anything);
        let mut entries = Vec::from_iter(object.pattern_properties.values());
        if !others.is_false {
            entries.push(others);
        }
        match entries[..] {
            [] => None,
            [only] => Some(self.member(only, path, "entry").unboxed()),
            _ => Some(Ty::ANYTHING),
        }
    }

    /// Declares a union. `branch` returns the type and the doc comment for each of `labels`.
    fn union(
        &mut self,
        labels: Vec<String>,
        path: &[String],
        mut branch: impl FnMut(&mut Self, usize, &[String]) -> (Ty, String),
    ) -> Kind {
        let numbered = Vec::from_iter(labels.iter().enumerate().map(|(index, label)| {
            match labels[..index].iter().filter(|earlier| *earlier == label).count() {
                0 => label.clone(),
                earlier => format!("{label} {}", earlier + 1),
            }
        }));
        let idents = idents::variants(numbered.iter().map(String::as_str), self.direction);
        let mut variants: Vec<Variant> = Vec::new();
        for (index, ident) in idents.into_iter().enumerate() {
            let (mut ty, doc) = branch(self, index, &extended(path, &ident.to_string()));
            // These hold any string, so they couldn't tell one branch from another.
            if matches!(ty, Ty::Scalar(Scalar::Uuid | Scalar::Date | Scalar::DateTime)) {
                ty = Ty::Scalar(Scalar::String);
            }
            if variants.iter().all(|variant| variant.ty != ty) {
                variants.push(Variant { ident, doc, ty });
            }
        }
        // A value becomes the first variant that holds it, so those that hold most come last.
        let widest = [Ty::Scalar(Scalar::String), Ty::ANYTHING];
        variants.sort_by_key(|variant| widest.iter().position(|ty| *ty == variant.ty));
        if self.direction == Direction::Reply && variants.len() > 1 {
            // A reply's union has a variant for anything already, and is an enum even beside one other.
            variants.retain(|variant| variant.ty != Ty::ANYTHING);
            return Kind::Union(variants);
        }
        match variants.len() {
            0 | 1 => Kind::Alias(variants.pop().map_or(Ty::ANYTHING, |only| only.ty)),
            _ => Kind::Union(variants),
        }
    }
}

fn extended(path: &[String], step: &str) -> Vec<String> {
    [path, &[step.to_owned()]].concat()
}

fn description(schema: &Schema) -> String {
    schema.annotations.description.clone().unwrap_or_default()
}
