//! Which Rust type stands for a schema.
//!
//! A type must hold every value that its schema accepts, and give it back unchanged. It may hold
//! more, since the validator runs first: so a constraint that no type expresses is passed over.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use serde_json::Value;

use super::idents;
use crate::model::{NamedSchema, Tool};
use crate::schema::{self, branches, constants, inputs, strings};

#[derive(Clone, PartialEq)]
pub enum Ty {
    /// A type without parameters, by its name in the prelude.
    Plain(&'static str),
    /// `Vec`, `Map`, `Nullable` or `Box` of another type.
    Generic(&'static str, Box<Ty>),
    /// The named schema of this index.
    Shared(usize),
    /// The declaration of this index in the same family.
    Nested(usize),
}

const ANYTHING: Ty = Ty::Plain("Value");

/// An args struct or a named schema, and the types that only it uses.
pub struct Family {
    pub own: Declaration,
    pub nested: Vec<Declaration>,
}

pub struct Declaration {
    /// The fields and variants that lead to it from the family's own type.
    pub path: Vec<String>,
    pub doc: String,
    pub kind: Kind,
}

pub enum Kind {
    Object { fields: Vec<Field>, undeclared: Option<Ty> },
    Choice(Vec<String>),
    Union(Vec<Variant>),
    Alias(Ty),
}

pub struct Field {
    pub ident: Ident,
    pub name: String,
    pub doc: String,
    pub ty: Ty,
    pub required: bool,
}

pub struct Variant {
    pub ident: Ident,
    pub doc: String,
    pub ty: Ty,
}

impl Family {
    pub fn fields(&self) -> &[Field] {
        match &self.own.kind {
            Kind::Object { fields, .. } => fields,
            _ => &[],
        }
    }
}

/// What a schema is, null aside, without a look inside it.
enum Form<'a> {
    Plain(&'static str),
    Reference(usize),
    Object(&'a Value),
    Choice(Vec<&'a str>),
    /// Its branches, and the `type` that they inherit.
    Union(Vec<&'a Value>, &'a Value),
    /// A schema of several types.
    Mixed(&'a Value, Vec<&'a str>),
    List(&'a Value),
    Map(&'a Value),
}

pub struct Typer<'a> {
    named: &'a [NamedSchema],
    wanted: BTreeSet<usize>,
    nested: Vec<Declaration>,
}

impl<'a> Typer<'a> {
    pub fn new(named: &'a [NamedSchema]) -> Self {
        Self { named, wanted: BTreeSet::new(), nested: Vec::new() }
    }

    pub fn arguments(&mut self, tool: &Tool) -> Family {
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
            let kind = match self.kind(self.form(schema, &Value::Null).0, &[]) {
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
        let (form, is_nullable) = self.form(schema, inherited);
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
                let labels = branches.iter().map(|branch| self.label(branch, &branches)).collect();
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
        let (form, is_nullable) = self.form(&named.schema, &Value::Null);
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

    /// The schema's form, and whether it accepts null.
    fn form<'v>(&self, schema: &'v Value, inherited: &'v Value) -> (Form<'v>, bool) {
        if let Some(index) = schema::reference(schema) {
            return (Form::Reference(index), false);
        }
        let declared = schema.get("type").unwrap_or(inherited);
        let mut types = strings(declared);
        let mut is_nullable = schema.get("type").is_some() && types.contains(&"null");
        types.retain(|name| *name != "null");
        let mut branches: Vec<&Value> = branches(schema).into_iter().flatten().collect();
        is_nullable |= branches.iter().any(|branch| branch["type"] == "null");
        branches.retain(|branch| branch["type"] != "null");

        let lists: Option<Vec<&[Value]>> = match constants(schema) {
            Some(own) => Some(vec![own]),
            None => branches.iter().map(|branch| constants(branch)).collect(),
        };
        let values: Vec<&Value> = lists.into_iter().flatten().flatten().collect();
        if values.iter().any(|it| it.is_string())
            && values.iter().all(|it| it.is_string() || it.is_null())
        {
            let mut seen = BTreeSet::new();
            let texts =
                values.iter().filter_map(|value| value.as_str()).filter(|text| seen.insert(*text));
            return (Form::Choice(texts.collect()), values.iter().any(|value| value.is_null()));
        }
        // Branches make the better type, unless they only constrain what the schema itself declares.
        let declares_all = |branch: &&Value| {
            let branch = self.resolved(branch);
            inputs(schema).all(|(name, _)| branch["properties"].get(name).is_some())
        };
        let says_it_all = match types[..] {
            ["object"] => inputs(schema).next().is_some() && !branches.iter().all(declares_all),
            ["array"] => schema.get("items").is_some(),
            [_] => true,
            _ => false,
        };
        let form = match (&types[..], &branches[..]) {
            (_, [only]) if !says_it_all => {
                let (form, is_also_nullable) = self.form(only, declared);
                return (form, is_nullable || is_also_nullable);
            }
            (_, [_, _, ..]) if !says_it_all => Form::Union(branches, declared),
            ([], _) if schema.get("allOf").is_some() => {
                return self.form(&schema["allOf"][0], inherited);
            }
            ([], _) => Form::Plain("Value"),
            ([only], _) => form_of_type(schema, only),
            _ => Form::Mixed(schema, types),
        };
        (
            form,
            is_nullable || (schema.get("type").is_none() && strings(inherited).contains(&"null")),
        )
    }

    fn resolved<'v>(&self, schema: &'v Value) -> &'v Value
    where
        'a: 'v,
    {
        schema::reference(schema).map_or(schema, |index| self.resolved(&self.named[index].schema))
    }

    /// What to call a branch: its title, the constant or the field that sets it apart, or its type.
    fn label(&self, branch: &Value, all: &[&Value]) -> String {
        let resolved = self.resolved(branch);
        let tag =
            inputs(resolved).find_map(|(_, property)| match constants(self.resolved(property))? {
                [Value::String(only)] => Some(only.as_str()),
                _ => None,
            });
        let is_its_own = |name: &&str| {
            all.iter().filter(|it| strings(&self.resolved(it)["required"]).contains(name)).count()
                == 1
        };
        let own_field = || {
            strings(&resolved["required"]).into_iter().find(is_its_own).filter(|_| all.len() > 1)
        };
        let kind = match (strings(&resolved["type"]).first().copied(), constants(resolved)) {
            (_, Some([Value::String(only)])) if !only.is_empty() => only,
            (Some("string"), Some([only])) if only == "" => "empty",
            (Some("string"), Some(_)) => "choice",
            (Some("string"), _) if schema::is_binary(resolved) => "file",
            (Some("array"), _) => "list",
            (name, _) => name.unwrap_or("other"),
        };
        let title = branch["title"].as_str().filter(|title| title.len() <= 48 && !title.is_empty());
        title.or(tag).or_else(own_field).unwrap_or(kind).to_owned()
    }
}

fn form_of_type<'v>(schema: &'v Value, name: &str) -> Form<'v> {
    let is_unsigned = schema["format"]
        .as_str()
        .is_some_and(|format| matches!(format, "uint64" | "uint" | "uint128"))
        || (schema["maximum"].as_f64() > Some(i64::MAX as f64)
            && schema["minimum"].as_f64() >= Some(0.0));
    match name {
        "boolean" => Form::Plain("bool"),
        "integer" if is_unsigned => Form::Plain("u64"),
        "integer" if schema["maximum"].as_f64() > Some(i64::MAX as f64) => Form::Plain("Number"),
        "integer" => Form::Plain("i64"),
        "number" => Form::Plain("Number"),
        "string" if schema::is_binary(schema) => Form::Plain("Binary"),
        "string" => Form::Plain("String"),
        "array" => Form::List(schema),
        _ if inputs(schema).next().is_some() => Form::Object(schema),
        _ => Form::Map(schema),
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
