//! The type of an operation's reply, and of the items of a paged list.

use quote::format_ident;
use toolmill_runtime::path::Path;

use super::forms::form;
use super::idents::Owner;
use super::typer::Typer;
use super::{Container, Family, Kind, ReplyType, Scalar, Ty};
use crate::model::{BodyKind, ToolModel};
use crate::schema::{NamedSchema, Resolved, Schema, TypeSet};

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
        let whole = Resolved::new([whole], self.named);
        let inside = data.and_then(|data| whole.field_at(data));
        let schema = titled(inside.as_ref().unwrap_or(&whole).to_schema(), self.named);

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

        let item =
            tool.definition.paging.as_ref().map(|paging| self.item_of(&whole, &paging.items));
        let ty = format_ident!("{}Reply", arguments.own.name);
        let owner = Owner { ty, module: arguments.module.clone() };
        let doc = format!("The reply to `{}`.", tool.definition.name);
        ReplyType { family: self.nested.finish(owner, doc, kind), is_optional, item }
    }

    /// Returns the type of the items of the list at `path`, which is the reply's own if it has one.
    fn item_of(&mut self, reply: &Resolved, path: &Path) -> Ty {
        let items = reply.field_at(path).and_then(|list| list.items());
        let item = titled(items.map(|items| items.to_schema()).unwrap_or_default(), self.named);
        let count = self.nested.count();
        let mut ty = self.member(&item, &[], "list item").unboxed();
        self.nested.reuse(&mut ty, count);
        ty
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
