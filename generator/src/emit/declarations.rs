//! Types as Rust text, each inside the runtime's macro for its kind.
//!
//! The types that only one struct uses go into a module of that struct's name, so that no change to
//! one operation can rename a type of another.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::idents::{self, Owner, ident};
use super::types::{Declaration, Family, Field, Kind, Ty};
use super::{PRELUDE, docs, print};
use crate::naming::Spelling;

/// Renders the families of one file.
pub struct Renderer<'a> {
    module: &'a str,
    schemas: &'a [Owner],
    /// What the file needs to import.
    needs: Needs,
}

#[derive(Default)]
struct Needs {
    prelude: bool,
    schemas: bool,
}

/// Where a declaration stands, which decides how it names the others.
struct Scope<'a> {
    schemas: &'a [Owner],
    nested: &'a [Ident],
    to_schemas: TokenStream,
    to_nested: TokenStream,
    needs: &'a mut Needs,
}

impl<'a> Renderer<'a> {
    pub fn new(module: &'a str, schemas: &'a [Owner]) -> Self {
        Self { module, schemas, needs: Needs::default() }
    }

    pub fn uses_schemas(&self) -> bool {
        self.needs.schemas
    }

    pub fn uses_prelude(&self) -> bool {
        self.needs.prelude
    }

    /// The family's own type, and the module of its nested types if it has any.
    pub fn family(&mut self, family: &Family, owner: &Owner) -> (String, Option<String>) {
        let paths: Vec<(String, String)> =
            family.nested.iter().map(|it| (it.path.join(" "), it.path.join("/"))).collect();
        let nested =
            idents::types(paths.iter().map(|(text, identity)| Spelling { text, identity }));
        let (Owner { ty, module }, in_schemas) = (owner, self.module == "schemas");

        let to_schemas = if in_schemas { quote!() } else { quote!(schemas::) };
        let (schemas, to_nested) = (self.schemas, quote!(#module::));
        let own = Scope { schemas, nested: &nested, to_schemas, to_nested, needs: &mut self.needs }
            .declaration(&family.own, ty);
        if nested.is_empty() {
            return (own, None);
        }

        let needs = &mut Needs::default();
        let to_schemas = if in_schemas { quote!(super::) } else { quote!(schemas::) };
        let mut scope = Scope { schemas, nested: &nested, to_schemas, to_nested: quote!(), needs };
        let mut declarations: Vec<_> = nested.iter().zip(&family.nested).collect();
        declarations.sort_by_key(|(name, _)| *name);
        let items: Vec<String> =
            declarations.iter().map(|(name, it)| scope.declaration(it, name)).collect();
        let imports =
            if needs.schemas && !in_schemas { "\nuse super::super::schemas;\n" } else { "" };
        let allowance =
            if module == self.module { "#[allow(clippy::module_inception)]\n" } else { "" };
        let opening = format!("/// The types in [`{ty}`].\n{allowance}pub mod {module}");
        (own, Some(print::block(&opening, &format!("{PRELUDE}{imports}\n{}", items.join("\n")))))
    }
}

impl Scope<'_> {
    fn declaration(&mut self, declaration: &Declaration, name: &Ident) -> String {
        let doc = docs::attributes(&declaration.doc);
        let (macro_name, item) = match &declaration.kind {
            Kind::Alias(ty) => {
                let ty = self.ty(ty);
                return print::item(quote!(#doc pub type #name = #ty;));
            }
            Kind::Object { fields, undeclared } => {
                let declared: Vec<_> = fields.iter().map(|field| self.field(field)).collect();
                let undeclared = undeclared.as_ref().map(|ty| {
                    let mut names =
                        (0..).map(|underscores| format!("extra{}", "_".repeat(underscores)));
                    let extra = names
                        .find(|name| fields.iter().all(|field| field.ident != name))
                        .map(|it| ident(&it));
                    let ty = self.ty(ty);
                    quote!(#[undeclared] pub #extra: Map<#ty>,)
                });
                ("object!", quote!(#doc pub struct #name { #(#declared,)* #undeclared }))
            }
            Kind::Choice(values) => {
                let variants = idents::variants(values.iter().map(String::as_str));
                ("choice!", quote!(#doc pub enum #name { #(#variants = #values,)* }))
            }
            Kind::Union(variants) => {
                let variants = variants.iter().map(|variant| {
                    let (doc, ident, ty) =
                        (docs::attributes(&variant.doc), &variant.ident, self.ty(&variant.ty));
                    quote!(#doc #ident(#ty))
                });
                ("one_of!", quote!(#doc pub enum #name { #(#variants,)* }))
            }
        };
        self.needs.prelude = true;
        print::block(macro_name, &print::item(item))
    }

    fn field(&mut self, field: &Field) -> TokenStream {
        let Field { ident, name, .. } = field;
        let (doc, ty) = (docs::attributes(&field.doc), self.ty(&field.ty));
        let renamed = (ident != name).then(|| quote!(#[name = #name]));
        match field.required {
            true => quote!(#doc #renamed #[required] pub #ident: #ty),
            false => quote!(#doc #renamed pub #ident: Option<#ty>),
        }
    }

    fn ty(&mut self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Plain(name) | Ty::Generic(name, _) => {
                self.needs.prelude |=
                    !matches!(*name, "bool" | "i64" | "u64" | "String" | "Vec" | "Box");
                let name = ident(name);
                let Ty::Generic(_, inner) = ty else { return quote!(#name) };
                let inner = self.ty(inner);
                quote!(#name<#inner>)
            }
            Ty::Shared(index) => {
                self.needs.schemas = true;
                let (path, name) = (&self.to_schemas, &self.schemas[*index].ty);
                quote!(#path #name)
            }
            Ty::Nested(index) => {
                let (path, name) = (&self.to_nested, &self.nested[*index]);
                quote!(#path #name)
            }
        }
    }
}
