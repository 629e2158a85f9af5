//! The Rust types for a tool's arguments and for the named schemas, as data.

use proc_macro2::Ident;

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
