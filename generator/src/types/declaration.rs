//! Rust types and their declarations, as data.

use proc_macro2::Ident;

/// A type as a field or a variant spells it.
#[derive(Clone, PartialEq)]
pub enum Ty {
    Scalar(Scalar),
    Container(Container, Box<Ty>),
    /// The type of a named schema.
    Shared(Ident),
    /// The declaration of this index in the same family.
    Nested(usize),
}

/// A type of the prelude that has no parameters.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    I64,
    U64,
    Integer,
    Number,
    String,
    Uuid,
    Date,
    DateTime,
    Binary,
    /// The body of a reply that is a file.
    Bytes,
    Value,
}

/// A type of the prelude that has one parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Vec,
    Map,
    Nullable,
    Box,
}

/// The type of a tool or of a named schema, and the types that only it uses.
pub struct Family {
    pub own: Declaration,
    /// The module that holds `nested`.
    pub module: Ident,
    pub nested: Vec<Declaration>,
}

pub struct Declaration {
    pub name: Ident,
    pub doc: String,
    pub deprecated: bool,
    pub kind: Kind,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// A struct. `undeclared` is the field for the other entries of an open object.
    Object {
        fields: Vec<Field>,
        undeclared: Option<(Ident, Ty)>,
    },
    /// An enum with a variant for each string.
    Choice(Vec<(Ident, String)>),
    Union(Vec<Variant>),
    Alias(Ty),
}

#[derive(Clone, PartialEq)]
pub struct Field {
    pub ident: Ident,
    /// The name in JSON.
    pub name: String,
    pub doc: String,
    pub ty: Ty,
    pub role: Role,
    pub deprecated: bool,
}

/// How a field gets its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// From a parameter of `new`. It has the field's offset in the path.
    Path(usize),
    Required,
    /// It is required, and can have only one value.
    Constant,
    Optional,
}

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub ident: Ident,
    pub doc: String,
    pub ty: Ty,
}

impl Ty {
    pub const ANYTHING: Self = Self::Scalar(Scalar::Value);

    pub fn inside(self, container: Container) -> Self {
        Self::Container(container, Box::new(self))
    }

    /// Returns a type that also holds null.
    pub fn or_null(self) -> Self {
        match self {
            Self::Scalar(Scalar::Value) | Self::Container(Container::Nullable, _) => self,
            _ => self.inside(Container::Nullable),
        }
    }

    /// Returns the type inside any containers.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Container(_, inner) => inner.innermost(),
            other => other,
        }
    }

    /// Removes an outer `Box`, for the items of a collection, which are on the heap already.
    pub fn unboxed(self) -> Self {
        match self {
            Self::Container(Container::Box, inner) => *inner,
            other => other,
        }
    }
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::Integer => "Integer",
            Self::Number => "Number",
            Self::String => "String",
            Self::Uuid => "Uuid",
            Self::Date => "Date",
            Self::DateTime => "DateTime",
            Self::Binary => "Binary",
            Self::Bytes => "Bytes",
            Self::Value => "Value",
        }
    }

    /// Returns whether Rust's own prelude has it.
    pub fn is_standard(self) -> bool {
        matches!(self, Self::Bool | Self::I64 | Self::U64 | Self::String)
    }
}

impl Container {
    pub fn name(self) -> &'static str {
        match self {
            Self::Vec => "Vec",
            Self::Map => "Map",
            Self::Nullable => "Nullable",
            Self::Box => "Box",
        }
    }

    /// Returns whether Rust's own prelude has it.
    pub fn is_standard(self) -> bool {
        matches!(self, Self::Vec | Self::Box)
    }
}

impl Kind {
    /// Returns the types that the declaration mentions, to change in place.
    pub fn types_mut(&mut self) -> Vec<&mut Ty> {
        match self {
            Self::Object { fields, undeclared } => {
                let declared = fields.iter_mut().map(|field| &mut field.ty);
                declared.chain(undeclared.as_mut().map(|(_, ty)| ty)).collect()
            }
            Self::Choice(_) => Vec::new(),
            Self::Union(variants) => variants.iter_mut().map(|variant| &mut variant.ty).collect(),
            Self::Alias(ty) => vec![ty],
        }
    }
}

impl Family {
    pub fn fields(&self) -> &[Field] {
        match &self.own.kind {
            Kind::Object { fields, .. } => fields,
            _ => &[],
        }
    }
}
