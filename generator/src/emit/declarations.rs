//! Types as Rust text, each inside the runtime's macro for its kind.
//!
//! The types that only one struct uses go into a module of that struct's name, so that no change to
//! one operation can rename a type of another.

use proc_macro2::TokenStream;
use quote::quote;

use super::{ALLOW_DEPRECATED, PRELUDE, docs, print};
use crate::schema::Direction;
use crate::types::idents::ident;
use crate::types::{Declaration, Family, Field, Kind, Role, Ty, Variant};

/// Renders the families of one file.
pub struct Renderer<'a> {
    module: &'a str,
    direction: Direction,
    pub imports: Imports,
}

/// What the rendered declarations need in scope.
#[derive(Default)]
pub struct Imports {
    pub prelude: bool,
    pub schemas: bool,
    /// Whether any of them is deprecated, or has a deprecated field.
    pub deprecated: bool,
}

impl Imports {
    /// Returns the attribute that lets their module use what it deprecates.
    pub fn allowance(&self) -> &'static str {
        if self.deprecated { ALLOW_DEPRECATED } else { "" }
    }
}

/// The module that a declaration stands in, which decides its paths to other types.
struct Scope<'a> {
    direction: Direction,
    nested: &'a [Declaration],
    to_schemas: TokenStream,
    to_nested: TokenStream,
    imports: &'a mut Imports,
}

impl<'a> Renderer<'a> {
    pub fn new(module: &'a str, direction: Direction) -> Self {
        Self { module, direction, imports: Imports::default() }
    }

    /// Returns the family's own type, and the module of its nested types if it has any.
    pub fn family(&mut self, family: &Family) -> (String, Option<String>) {
        let Family { own, module, nested } = family;
        let in_schemas = self.module == "schemas";
        let own_text = self.scope(family).declaration(own);
        if nested.is_empty() {
            return (own_text, None);
        }

        let mut scope = Scope {
            direction: self.direction,
            nested,
            to_schemas: if in_schemas { quote!(super::) } else { quote!(schemas::) },
            to_nested: quote!(),
            imports: &mut Imports::default(),
        };
        let mut sorted = Vec::from_iter(nested);
        sorted.sort_by_key(|declaration| &declaration.name);
        let items = Vec::from_iter(sorted.into_iter().map(|nested| scope.declaration(nested)));
        self.imports.deprecated |= scope.imports.deprecated;
        let imports = if scope.imports.schemas && !in_schemas {
            "\nuse super::super::schemas;\n"
        } else {
            ""
        };
        let allowance =
            if module == self.module { "#[allow(clippy::module_inception)]\n" } else { "" };
        let opening = format!("/// The types in [`{}`].\n{allowance}pub mod {module}", own.name);
        let inside = format!("{PRELUDE}{imports}\n{}", items.join("\n"));
        (own_text, Some(print::block(&opening, &inside)))
    }

    /// Returns a type of `family`, as code beside the family's own type spells it.
    pub fn ty(&mut self, ty: &Ty, family: &Family) -> TokenStream {
        self.scope(family).ty(ty)
    }

    fn scope<'s>(&'s mut self, Family { module, nested, .. }: &'s Family) -> Scope<'s> {
        Scope {
            direction: self.direction,
            nested,
            to_schemas: if self.module == "schemas" { quote!() } else { quote!(schemas::) },
            to_nested: quote!(#module::),
            imports: &mut self.imports,
        }
    }
}

impl Scope<'_> {
    fn declaration(&mut self, declaration: &Declaration) -> String {
        let Declaration { name, doc, deprecated, kind } = declaration;
        let doc = docs::attributes(doc);
        let (macro_name, item) = match kind {
            Kind::Alias(ty) => {
                let ty = self.ty(ty);
                return print::item(quote!(#doc pub type #name = #ty;));
            }
            Kind::Object { fields, undeclared } => {
                // `new` takes the path's fields in the order of their declarations.
                let mut fields = Vec::from_iter(fields);
                fields.sort_by_key(|field| match field.role {
                    Role::Path(offset) => offset,
                    _ => usize::MAX,
                });
                let declared: Vec<_> = fields.iter().map(|field| self.field(field)).collect();
                let deprecated = self.deprecation(*deprecated);
                let undeclared = undeclared.as_ref().map(|(ident, ty)| {
                    let ty = self.ty(ty);
                    quote!(#[undeclared] pub #ident: Map<#ty>,)
                });
                (
                    "object!",
                    quote!(#doc #deprecated pub struct #name { #(#declared,)* #undeclared }),
                )
            }
            Kind::Choice(values) => {
                let variants = values.iter().map(|(ident, text)| quote!(#ident = #text));
                ("choice!", quote!(#doc pub enum #name { #(#variants,)* }))
            }
            Kind::Union(variants) => {
                let variants = variants.iter().map(|variant| self.variant(variant));
                ("one_of!", quote!(#doc pub enum #name { #(#variants,)* }))
            }
        };
        self.imports.prelude = true;
        let prefix = if self.direction == Direction::Reply { "reply_" } else { "" };
        print::block(&format!("{prefix}{macro_name}"), &print::item(item))
    }

    fn field(&mut self, field: &Field) -> TokenStream {
        let Field { ident, name, doc, ty, role, deprecated } = field;
        let doc = docs::attributes(doc);
        let ty = self.ty(ty);
        let renamed = (ident != name).then(|| quote!(#[name = #name]));
        let deprecated = self.deprecation(*deprecated);
        let field = match role {
            Role::Path(_) => quote!(#[path] pub #ident: #ty),
            Role::Required => quote!(#[required] pub #ident: #ty),
            Role::Constant => quote!(#[constant] pub #ident: #ty),
            Role::Optional => quote!(pub #ident: Option<#ty>),
        };
        quote!(#doc #deprecated #renamed #field)
    }

    fn deprecation(&mut self, is_deprecated: bool) -> Option<TokenStream> {
        self.imports.deprecated |= is_deprecated;
        is_deprecated.then(|| quote!(#[deprecated = "the API deprecates it"]))
    }

    fn variant(&mut self, Variant { ident, doc, ty }: &Variant) -> TokenStream {
        let doc = docs::attributes(doc);
        let ty = self.ty(ty);
        quote!(#doc #ident(#ty))
    }

    fn ty(&mut self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Scalar(scalar) => {
                self.imports.prelude |= !scalar.is_standard();
                let name = ident(scalar.name());
                quote!(#name)
            }
            Ty::Container(container, inner) => {
                self.imports.prelude |= !container.is_standard();
                let name = ident(container.name());
                let inner = self.ty(inner);
                quote!(#name<#inner>)
            }
            Ty::Shared(name) => {
                self.imports.schemas = true;
                let path = &self.to_schemas;
                quote!(#path #name)
            }
            Ty::Nested(index) => {
                let path = &self.to_nested;
                let name = &self.nested[*index].name;
                quote!(#path #name)
            }
        }
    }
}
