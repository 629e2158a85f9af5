//! Turns schemas into declarations: their fields, variants and nested types.

use std::collections::BTreeSet;

use super::forms::{Form, form, form_of_type, label};
use super::idents::{self, Owner};
use super::{Container, Declaration, Family, Field, Kind, Scalar, Ty, Variant};
use crate::model::ToolModel;
use crate::naming::Spelling;
use crate::schema::{Bound, NamedSchema, Schema, TypeSet};

pub struct Typer<'a> {
    named: &'a [NamedSchema],
    /// The Rust names of `named`.
    owners: Vec<Owner>,
    /// The named schemas that are referred to and not yet declared.
    pending: BTreeSet<usize>,
    /// The nested types of the current family.
    nested: Vec<Nested>,
}

struct Nested {
    /// The fields and variants that lead to it from the family's own type.
    path: Vec<String>,
    kind: Kind,
    /// `kind` with each alias of a duplicate resolved, which is how duplicates are compared.
    canonical: Kind,
}

impl<'a> Typer<'a> {
    pub fn new(named: &'a [NamedSchema]) -> Self {
        let keys = named.iter().map(|schema| Spelling::from(schema.key.as_str()));
        let owners = idents::owners(keys, idents::SCHEMA_SUFFIX);
        Self { named, owners, pending: BTreeSet::new(), nested: Vec::new() }
    }

    /// Returns the struct of a tool's arguments.
    pub fn arguments(&mut self, tool: &ToolModel, owner: Owner) -> Family {
        let arguments = (tool.arguments.iter())
            .map(|argument| (argument.name.as_str(), &argument.schema, argument.required));
        let kind = Kind::Object { fields: self.fields(arguments.collect(), &[]), undeclared: None };
        let mut doc = tool.definition.description.clone();
        let route = tool.id.route();
        if !doc.contains(&route) {
            doc.extend(["\n`", &route, "`"]);
        }
        self.family(owner, doc, kind)
    }

    /// Returns the types of the named schemas that are referred to, sorted by name.
    pub fn finish(mut self) -> Vec<Family> {
        let mut families = Vec::new();
        let mut done = BTreeSet::new();
        while let Some(index) = self.pending.pop_first() {
            if !done.insert(index) {
                continue;
            }
            let NamedSchema { name, schema, recursive, .. } = &self.named[index];
            let kind = match self.kind(form(schema, TypeSet::default(), self.named).0, &[]) {
                // An alias can't refer to itself.
                Kind::Alias(ty) if *recursive => Kind::Union(vec![Variant {
                    ident: idents::ident("Of"),
                    doc: String::new(),
                    ty,
                }]),
                kind => kind,
            };
            let description = schema.annotations.description.clone();
            let doc = description.unwrap_or_else(|| format!("The schema `{name}`."));
            families.push(self.family(self.owners[index].clone(), doc, kind));
        }
        families.sort_by(|left, right| left.own.name.cmp(&right.own.name));
        families
    }

    /// Ends the current family, and names its nested types.
    fn family(&mut self, owner: Owner, doc: String, kind: Kind) -> Family {
        let nested = std::mem::take(&mut self.nested);
        let paths = Vec::from_iter(nested.iter().map(|ty| (ty.path.join(" "), ty.path.join("/"))));
        let names = idents::types(paths.iter().map(|(text, identity)| Spelling { text, identity }));
        let nested = (nested.into_iter().zip(names))
            .map(|(Nested { kind, .. }, name)| Declaration { name, doc: String::new(), kind });
        let own = Declaration { name: owner.ty, doc, kind };
        Family { own, module: owner.module, nested: nested.collect() }
    }

    fn ty(&mut self, schema: &Schema, inherited: TypeSet, path: &[String]) -> Ty {
        let (form, is_nullable) = form(schema, inherited, self.named);
        let ty = self.declare(form, path);
        if is_nullable { ty.or_null() } else { ty }
    }

    /// Returns the type of a field, item or entry, which `step` leads to from `path`.
    fn member(&mut self, schema: &Schema, path: &[String], step: &str) -> Ty {
        self.ty(schema, TypeSet::default(), &extended(path, step))
    }

    fn declare(&mut self, form: Form, path: &[String]) -> Ty {
        let mut kind = self.kind(form, path);
        if let Kind::Alias(ty) = kind {
            return ty;
        }
        let mut canonical = kind.clone();
        for ty in canonical.types_mut() {
            self.resolve_aliases(ty);
        }
        // A duplicate keeps its own name, as an alias, which costs nothing to compile.
        if let Some(original) = self.nested.iter().position(|other| other.canonical == canonical) {
            kind = Kind::Alias(Ty::Nested(original));
        }
        self.nested.push(Nested { path: path.to_vec(), kind, canonical });
        Ty::Nested(self.nested.len() - 1)
    }

    fn resolve_aliases(&self, ty: &mut Ty) {
        match ty {
            Ty::Container(_, inner) => self.resolve_aliases(inner),
            Ty::Nested(index) => {
                if let Kind::Alias(original) = &self.nested[*index].kind {
                    *ty = original.clone();
                }
            }
            Ty::Scalar(_) | Ty::Shared(_) => {}
        }
    }

    fn kind(&mut self, form: Form, path: &[String]) -> Kind {
        match form {
            Form::Scalar(scalar) => Kind::Alias(Ty::Scalar(scalar)),
            Form::Reference(index) => Kind::Alias(self.reference(index)),
            Form::Choice(values) => {
                let idents = idents::variants(values.iter().copied());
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
                let undeclared = self.undeclared(schema, path);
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
        for ((name, schema, required), ident) in properties.into_iter().zip(idents) {
            let ty = self.member(schema, path, ident.to_string().trim_start_matches("r#"));
            let doc = match (&schema.annotations.description, schema.reference) {
                (None, Some(index)) => description(&self.named[index].schema),
                _ => description(schema),
            };
            fields.push(Field { ident, name: name.to_owned(), doc, ty, required });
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
        let idents = idents::variants(numbered.iter().map(String::as_str));
        let mut variants: Vec<Variant> = Vec::new();
        for (index, ident) in idents.into_iter().enumerate() {
            let (ty, doc) = branch(self, index, &extended(path, &ident.to_string()));
            if variants.iter().all(|variant| variant.ty != ty) {
                variants.push(Variant { ident, doc, ty });
            }
        }
        // A value becomes the first variant that holds it, so those that hold most come last.
        let widest = [Ty::Scalar(Scalar::String), Ty::ANYTHING];
        variants.sort_by_key(|variant| widest.iter().position(|ty| *ty == variant.ty));
        match variants.len() {
            0 | 1 => Kind::Alias(variants.pop().map_or(Ty::ANYTHING, |only| only.ty)),
            _ => Kind::Union(variants),
        }
    }

    fn reference(&mut self, index: usize) -> Ty {
        let named = &self.named[index];
        let (form, is_nullable) = form(&named.schema, TypeSet::default(), self.named);
        let ty = match form {
            Form::Scalar(scalar) => Ty::Scalar(scalar),
            Form::Reference(next) if !named.recursive => self.reference(next),
            _ => {
                self.pending.insert(index);
                let shared = Ty::Shared(self.owners[index].ty.clone());
                if named.recursive { shared.inside(Container::Box) } else { shared }
            }
        };
        if is_nullable { ty.or_null() } else { ty }
    }
}

fn extended(path: &[String], step: &str) -> Vec<String> {
    [path, &[step.to_owned()]].concat()
}

fn description(schema: &Schema) -> String {
    schema.annotations.description.clone().unwrap_or_default()
}
