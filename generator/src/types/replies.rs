//! The type of an operation's reply, and of the items of a paged list.

use std::collections::HashSet;

use quote::format_ident;
use toolmill_runtime::path::Path;

use super::forms::form;
use super::idents::Owner;
use super::typer::Typer;
use super::{Container, Family, Kind, ReplyType, Scalar, Ty};
use crate::model::{BodyKind, ToolModel};
use crate::schema::{NamedSchema, Schema, TypeSet};

impl Typer<'_> {
    /// Returns the reply type of `tool`, whose arguments are `arguments`. `data` leads to the
    /// reply proper inside an envelope.
    pub fn reply(
        &mut self,
        tool: &ToolModel,
        arguments: &Family,
        data: Option<&Path>,
    ) -> ReplyType {
        let anything = Schema::default();
        let whole = tool.reply.json_schema().unwrap_or(&anything);
        let inside = data.and_then(|data| union_of(select(whole, data, self.named)));
        let schema = titled(inside.unwrap_or_else(|| whole.clone()), self.named);

        let (form, is_nullable) = form(&schema, TypeSet::default(), self.named);
        let mut is_optional = is_nullable || tool.reply.may_be_empty;
        let kind = match (tool.reply.kind, self.kind(form, &[])) {
            (BodyKind::Text, _) => Kind::Alias(Ty::Scalar(Scalar::String)),
            (BodyKind::Bytes, _) => Kind::Alias(Ty::Scalar(Scalar::Bytes)),
            (BodyKind::Json, Kind::Alias(Ty::Container(Container::Nullable, ty))) => {
                is_optional = true;
                Kind::Alias(ty.unboxed())
            }
            (BodyKind::Json, Kind::Alias(ty)) => Kind::Alias(ty.unboxed()),
            (BodyKind::Json, kind) => kind,
        };
        // Any other type has a value for an empty body.
        is_optional &= tool.reply.kind == BodyKind::Json && kind != Kind::Alias(Ty::ANYTHING);

        let item = tool.definition.paging.as_ref().map(|paging| self.item_of(whole, &paging.items));
        let ty = format_ident!("{}Reply", arguments.own.name);
        let owner = Owner { ty, module: arguments.module.clone() };
        let doc = format!("The reply to `{}`.", tool.definition.name);
        ReplyType { family: self.nested.finish(owner, doc, kind), is_optional, item }
    }

    /// Returns the type of the items of the list at `path`, which is the reply's own if it has one.
    fn item_of(&mut self, reply: &Schema, path: &Path) -> Ty {
        let lists = alternatives(select(reply, path, self.named), self.named);
        let items = lists.into_iter().filter_map(|list| list.items.as_deref());
        let item = titled(union_of(items.collect()).unwrap_or_default(), self.named);
        let count = self.nested.count();
        let mut ty = self.member(&item, &[], "list item").unboxed();
        self.nested.reuse(&mut ty, count);
        ty
    }
}

/// Returns the schemas of the value at `path`, through references and unions.
fn select<'a>(schema: &'a Schema, path: &Path, named: &'a [NamedSchema]) -> Vec<&'a Schema> {
    path.keys().fold(vec![schema], |schemas, key| {
        let objects = alternatives(schemas, named);
        objects.into_iter().filter_map(|object| object.properties.get(key)).collect()
    })
}

/// Returns `schemas` and their branches and `allOf` members at any depth, with references resolved.
fn alternatives<'a>(mut schemas: Vec<&'a Schema>, named: &'a [NamedSchema]) -> Vec<&'a Schema> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    schemas.reverse();
    while let Some(schema) = schemas.pop() {
        let schema = schema.resolve(named);
        if seen.insert(std::ptr::from_ref(schema)) {
            found.push(schema);
            schemas.extend(schema.branches().iter().chain(&schema.all_of).rev());
        }
    }
    found
}

fn union_of(schemas: Vec<&Schema>) -> Option<Schema> {
    match schemas[..] {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(Schema { any_of: schemas.into_iter().cloned().collect(), ..Schema::default() }),
    }
}

/// Names the branches that the spec didn't write as a union, such as those of several statuses.
fn titled(mut schema: Schema, named: &[NamedSchema]) -> Schema {
    for branch in &mut schema.any_of {
        if let Some(index) = branch.reference {
            branch.annotations.title.get_or_insert_with(|| named[index].name.clone());
        }
    }
    schema
}
