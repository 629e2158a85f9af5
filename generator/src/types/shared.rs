//! The types of the named schemas.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Ident;

use super::forms::{Form, form};
use super::typer::Typer;
use super::{Container, Family, Kind, Ty, Variant, idents};
use crate::schema::{Direction, NamedSchema, TypeSet};

impl Typer<'_> {
    /// Returns the type for a reference to the named schema `index`.
    pub(super) fn reference(&mut self, index: usize) -> Ty {
        let NamedSchema { schema, recursive, .. } = &self.named[index];
        let (form, is_nullable) = form(schema, TypeSet::default(), self.named);
        // In a request, `recursive` is the one schema of a cycle that the config names. In a reply
        // it is each of them, so it is enough to box those that hold their contents inline.
        let is_boxed = *recursive
            && (self.direction == Direction::Request
                || matches!(form, Form::Object(_) | Form::Union(..) | Form::Mixed(..)));
        let ty = match form {
            Form::Scalar(scalar) => self.scalar(scalar),
            Form::Reference(next) if !is_boxed => self.reference(next),
            _ => {
                self.pending.insert(index);
                let shared = Ty::Shared(self.owners[index].ty.clone());
                if is_boxed { shared.inside(Container::Box) } else { shared }
            }
        };
        if is_nullable { ty.or_null() } else { ty }
    }

    /// Returns the types of the named schemas that are referred to, sorted by name.
    pub fn finish(mut self) -> Vec<Family> {
        let mut families = BTreeMap::new();
        let mut recursive_aliases = Vec::new();
        while let Some(index) = self.pending.pop_first() {
            let owner = self.owners[index].clone();
            if families.contains_key(&owner.ty) {
                continue;
            }
            let NamedSchema { name, schema, recursive, .. } = &self.named[index];
            let kind = self.kind(form(schema, TypeSet::default(), self.named).0, &[]);
            if *recursive && matches!(kind, Kind::Alias(_)) {
                recursive_aliases.push(owner.ty.clone());
            }
            let description = schema.annotations.description.clone();
            let doc = description.unwrap_or_else(|| format!("The schema `{name}`."));
            families.insert(owner.ty.clone(), self.nested.finish(owner, doc, kind));
        }

        // An alias can't refer to itself, so it becomes an enum of one variant.
        if self.direction == Direction::Reply {
            recursive_aliases.retain(|name| expands_to_itself(name, &families));
        }
        for family in families.values_mut() {
            if let Kind::Alias(ty) = &family.own.kind
                && recursive_aliases.contains(&family.own.name)
            {
                let only =
                    Variant { ident: idents::ident("Of"), doc: String::new(), ty: ty.clone() };
                family.own.kind = Kind::Union(vec![only]);
            }
        }
        families.into_values().collect()
    }
}

/// Returns whether the type `name` leads back to itself through aliases alone.
fn expands_to_itself(name: &Ident, families: &BTreeMap<Ident, Family>) -> bool {
    let mut seen = BTreeSet::new();
    let mut current = name;
    while let Kind::Alias(ty) = &families[current].own.kind
        && let Ty::Shared(next) = ty.innermost()
        && seen.insert(next)
    {
        current = next;
    }
    seen.contains(name)
}
