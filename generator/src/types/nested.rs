//! The types that only one struct or enum uses.

use super::idents::{self, Owner};
use super::{Declaration, Family, Kind, Ty};
use crate::naming::Spelling;

/// The nested types of the family that is being declared.
#[derive(Default)]
pub struct NestedTypes(Vec<Nested>);

struct Nested {
    /// The fields and variants that lead to it from the family's own type.
    path: Vec<String>,
    kind: Kind,
    /// `kind` with each alias of a duplicate resolved, which is how duplicates are compared.
    canonical: Kind,
}

impl NestedTypes {
    /// Returns a type of this kind, which is declared unless it is an alias.
    pub fn declare(&mut self, mut kind: Kind, path: &[String]) -> Ty {
        if let Kind::Alias(ty) = kind {
            return ty;
        }
        let mut canonical = kind.clone();
        for ty in canonical.types_mut() {
            self.resolve_alias(ty);
        }
        // A duplicate keeps its own name, as an alias, which costs nothing to compile.
        if let Some(original) = self.0.iter().position(|other| other.canonical == canonical) {
            kind = Kind::Alias(Ty::Nested(original));
        }
        self.0.push(Nested { path: path.to_vec(), kind, canonical });
        Ty::Nested(self.0.len() - 1)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// If `ty` duplicates one of the first `count` types, makes it that one and drops the rest.
    pub fn reuse(&mut self, ty: &mut Ty, count: usize) {
        self.resolve_alias(ty);
        if !matches!(ty.innermost(), Ty::Nested(index) if *index >= count) {
            self.0.truncate(count);
        }
    }

    /// Ends the family, and names its nested types.
    pub fn finish(&mut self, owner: Owner, doc: String, kind: Kind) -> Family {
        let nested = std::mem::take(&mut self.0);
        let paths = Vec::from_iter(nested.iter().map(|ty| (ty.path.join(" "), ty.path.join("/"))));
        let names = idents::types(paths.iter().map(|(text, identity)| Spelling { text, identity }));
        let declare = |(Nested { kind, .. }, name)| Declaration {
            name,
            doc: String::new(),
            deprecated: false,
            kind,
        };
        let nested = nested.into_iter().zip(names).map(declare).collect();
        let own = Declaration { name: owner.ty, doc, deprecated: false, kind };
        Family { own, module: owner.module, nested }
    }

    fn resolve_alias(&self, ty: &mut Ty) {
        match ty {
            Ty::Container(_, inner) => self.resolve_alias(inner),
            Ty::Nested(index) => {
                if let Kind::Alias(original) = &self.0[*index].kind {
                    *ty = original.clone();
                }
            }
            Ty::Scalar(_) | Ty::Shared(_) => {}
        }
    }
}
