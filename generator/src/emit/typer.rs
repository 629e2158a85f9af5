//! From schemas to types: each one's fields, variants and nested types.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use serde_json::Value;

use super::forms::{Form, form, form_of_type, label};
use super::idents;
use super::types::{Declaration, Family, Field, Kind, Ty, Variant};
use crate::model::{NamedSchema, ToolModel};
use crate::schema::{self, inputs, strings};

const ANYTHING: Ty = Ty::Plain("Value");

pub struct Typer<'a> {
    named: &'a [NamedSchema],
    wanted: BTreeSet<usize>,
    nested: Vec<Declaration>,
}

impl<'a> Typer<'a> {
    pub fn new(named: &'a [NamedSchema]) -> Self {
        Self { named, wanted: BTreeSet::new(), nested: Vec::new() }
    }

    pub fn arguments(&mut self, tool: &ToolModel) -> Family {
        let arguments = tool.arguments.iter().map(|it| (it.name.as_str(), &it.schema, it.required));
        let kind = Kind::Object { fields: self.fields(arguments.collect(), &[]), undeclared: None };
        let (description, route) = (&tool.definition.description, tool.id.route());
        let doc = if description.contains(&route) {
            description.clone()
        } else {
            format!("{description}\n`{route}`")
        };
        Family {
            own: Declaration { path: Vec::new(), doc, kind },
            nested: std::mem::take(&mut self.nested),
        }
    }

    /// The named schemas that the types so far refer to, and those that these do.
    pub fn shared(&mut self) -> Vec<(usize, Family)> {
        let (mut families, mut done) = (Vec::new(), BTreeSet::new());
        while let Some(index) = self.wanted.pop_first() {
            if !done.insert(index) {
                continue;
            }
            let NamedSchema { name, schema, recursive, .. } = &self.named[index];
            let kind = match self.kind(form(schema, &Value::Null, self.named).0, &[]) {
                // An alias can't refer to itself.
                Kind::Alias(ty) if *recursive => Kind::Union(vec![Variant {
                    ident: idents::ident("Of"),
                    doc: String::new(),
                    ty,
                }]),
                kind => kind,
            };
            let doc = schema["description"]
                .as_str()
                .map_or_else(|| format!("The schema `{name}`."), str::to_owned);
            let own = Declaration { path: Vec::new(), doc, kind };
            families.push((index, Family { own, nested: std::mem::take(&mut self.nested) }));
        }
        families
    }

    fn ty(&mut self, schema: &Value, inherited: &Value, path: &[String]) -> Ty {
        let (form, is_nullable) = form(schema, inherited, self.named);
        let ty = self.declare(form, path);
        match ty {
            Ty::Generic("Nullable", _) | ANYTHING => ty,
            _ if is_nullable => Ty::Generic("Nullable", ty.into()),
            _ => ty,
        }
    }

    fn declare(&mut self, form: Form, path: &[String]) -> Ty {
        match self.kind(form, path) {
            Kind::Alias(ty) => ty,
            kind => {
                // A repeat keeps its own name, as an alias, which costs nothing to compile.
                let twin = self.nested.iter().position(|it| self.are_alike(&it.kind, &kind));
                let kind = twin.map_or(kind, |twin| Kind::Alias(Ty::Nested(twin)));
                self.nested.push(Declaration { path: path.to_vec(), doc: String::new(), kind });
                Ty::Nested(self.nested.len() - 1)
            }
        }
    }

    /// Whether two declarations of this family differ in nothing but the names of types.
    fn are_alike(&self, left: &Kind, right: &Kind) -> bool {
        let field =
            |it: &Field| (it.name.clone(), it.doc.clone(), it.required, self.original(&it.ty));
        let variant = |it: &Variant| (it.ident.clone(), it.doc.clone(), self.original(&it.ty));
        let original = |ty: &Option<Ty>| ty.as_ref().map(|ty| self.original(ty));
        match (left, right) {
            (Kind::Choice(left), Kind::Choice(right)) => left == right,
            (Kind::Union(left), Kind::Union(right)) => {
                left.iter().map(variant).eq(right.iter().map(variant))
            }
            (
                Kind::Object { fields, undeclared },
                Kind::Object { fields: others, undeclared: other },
            ) => {
                fields.len() == others.len()
                    && fields.iter().map(field).eq(others.iter().map(field))
                    && original(undeclared) == original(other)
            }
            _ => false,
        }
    }

    /// `ty` without the aliases of repeats.
    fn original(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Generic(name, inner) => Ty::Generic(name, self.original(inner).into()),
            Ty::Nested(index) => match &self.nested[*index].kind {
                Kind::Alias(twin) => twin.clone(),
                _ => ty.clone(),
            },
            _ => ty.clone(),
        }
    }

    fn kind(&mut self, form: Form, path: &[String]) -> Kind {
        match form {
            Form::Plain(name) => Kind::Alias(Ty::Plain(name)),
            Form::Reference(index) => Kind::Alias(self.reference(index)),
            Form::Choice(values) => Kind::Choice(values.into_iter().map(str::to_owned).collect()),
            Form::List(schema) => {
                let tuple = schema["prefixItems"].as_array().into_iter().flatten();
                let mut items: Vec<&Value> = tuple.collect();
                let is_full = schema["maxItems"]
                    .as_u64()
                    .is_some_and(|most| !items.is_empty() && most <= items.len() as u64);
                items.extend(Some(&schema["items"]).filter(|items| **items != false && !is_full));
                let item = match items[..] {
                    [only] => self.ty(only, &Value::Null, &extended(path, "item")),
                    _ => self.declare(Form::Union(items, &Value::Null), &extended(path, "item")),
                };
                Kind::Alias(Ty::Generic("Vec", unboxed(item).into()))
            }
            Form::Map(schema) => Kind::Alias(Ty::Generic(
                "Map",
                self.undeclared(schema, path).unwrap_or(ANYTHING).into(),
            )),
            Form::Object(schema) => {
                let required = strings(&schema["required"]);
                let fields = inputs(schema)
                    .map(|(name, it)| (name.as_str(), it, required.contains(&name.as_str())));
                Kind::Object {
                    fields: self.fields(fields.collect(), path),
                    undeclared: self.undeclared(schema, path),
                }
            }
            Form::Union(branches, inherited) => {
                let labels =
                    branches.iter().map(|branch| label(branch, &branches, self.named)).collect();
                self.union(labels, path, |typer, index, path| {
                    (typer.ty(branches[index], inherited, path), description(branches[index]))
                })
            }
            Form::Mixed(schema, types) => self.union(
                types.iter().map(|name| (*name).to_owned()).collect(),
                path,
                |typer, index, path| {
                    (typer.declare(form_of_type(schema, types[index]), path), String::new())
                },
            ),
        }
    }

    fn fields(&mut self, properties: Vec<(&str, &Value, bool)>, path: &[String]) -> Vec<Field> {
        let idents = idents::fields(properties.iter().map(|(name, ..)| *name));
        let field = |((name, schema, required), ident): ((&str, &Value, bool), Ident)| {
            let ty = self.ty(
                schema,
                &Value::Null,
                &extended(path, ident.to_string().trim_start_matches("r#")),
            );
            let named = schema::reference(schema).map(|index| &self.named[index].schema);
            let doc = description(
                named.filter(|_| schema.get("description").is_none()).unwrap_or(schema),
            );
            Field { ident, name: name.to_owned(), doc, ty, required }
        };
        properties.into_iter().zip(idents).map(field).collect()
    }

    /// The type of what an object may hold besides its properties.
    fn undeclared(&mut self, schema: &Value, path: &[String]) -> Option<Ty> {
        let patterns =
            schema["patternProperties"].as_object().into_iter().flat_map(|it| it.values());
        let others = Some(&schema["additionalProperties"]).filter(|others| **others != false);
        match patterns.chain(others).collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some(unboxed(self.ty(only, &Value::Null, &extended(path, "entry")))),
            _ => Some(ANYTHING),
        }
    }

    fn union(
        &mut self,
        labels: Vec<String>,
        path: &[String],
        mut branch: impl FnMut(&mut Self, usize, &[String]) -> (Ty, String),
    ) -> Kind {
        let numbered = |(index, label): (usize, &String)| match labels[..index]
            .iter()
            .filter(|it| *it == label)
            .count()
        {
            0 => label.clone(),
            earlier => format!("{label} {}", earlier + 1),
        };
        let labels: Vec<String> = labels.iter().enumerate().map(numbered).collect();
        let mut variants: Vec<Variant> = Vec::new();
        for (index, ident) in
            idents::variants(labels.iter().map(String::as_str)).into_iter().enumerate()
        {
            let (ty, doc) = branch(self, index, &extended(path, &ident.to_string()));
            if variants.iter().all(|variant| variant.ty != ty) {
                variants.push(Variant { ident, doc, ty });
            }
        }
        // A value becomes the first variant that holds it, so those that hold most come last.
        variants
            .sort_by_key(|it| [Ty::Plain("String"), ANYTHING].iter().position(|ty| *ty == it.ty));
        match variants.len() {
            0 | 1 => Kind::Alias(variants.pop().map_or(ANYTHING, |only| only.ty)),
            _ => Kind::Union(variants),
        }
    }

    fn reference(&mut self, index: usize) -> Ty {
        let named = &self.named[index];
        let (form, is_nullable) = form(&named.schema, &Value::Null, self.named);
        let ty = match form {
            Form::Plain(name) => Ty::Plain(name),
            Form::Reference(next) if !named.recursive => self.reference(next),
            _ => {
                self.wanted.insert(index);
                if named.recursive {
                    Ty::Generic("Box", Ty::Shared(index).into())
                } else {
                    Ty::Shared(index)
                }
            }
        };
        let has_null = matches!(ty, Ty::Generic("Nullable", _) | ANYTHING);
        if is_nullable && !has_null { Ty::Generic("Nullable", ty.into()) } else { ty }
    }
}

/// A collection's items are on the heap already.
fn unboxed(ty: Ty) -> Ty {
    match ty {
        Ty::Generic("Box", inner) => *inner,
        ty => ty,
    }
}

fn extended(path: &[String], step: &str) -> Vec<String> {
    [path, &[step.to_owned()]].concat()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().to_owned()
}
