//! Picks the variant of an enum or of a union for a value.
//!
//! A union tests its variants with [`FromJson::fit`](super::FromJson::fit), which builds nothing,
//! and reads only the one that it picks. Each pick is remembered, so that a recursive union takes
//! time in proportion to the value, and not to the number of ways through it.

use std::collections::BTreeMap;

use super::{Mismatch, Value};

/// `None` if a type can't hold a value. Otherwise a penalty for the parts of the value that the
/// type keeps without describing them.
pub type Fit = Option<u64>;
/// One type's [`FromJson::fit`](super::FromJson::fit).
pub type FitFn = fn(&Value, &mut Branches) -> Fit;

pub(super) const UNDECLARED_FIELD: u64 = 1;
const UNKNOWN_STRING: u64 = 1 << 8;
const UNKNOWN_VARIANT: u64 = 1 << 16;

/// The variants of a union.
pub struct Union {
    /// The test of each variant, in order.
    pub variants: &'static [FitFn],
    /// Whether it is a reply's, which picks the best fit and has a last variant for anything else.
    /// Otherwise it picks the first fit.
    pub is_open: bool,
}

/// The variant and the penalty of each union that was tested against a part of one value.
///
/// Parts are known by their addresses, so this must not outlive the value.
#[derive(Default)]
pub struct Branches(BTreeMap<(*const Union, *const Value), Option<(usize, u64)>>);

impl Branches {
    /// Returns the number of the variant for `value`, counting from 1, or 0 if there is none.
    pub fn pick(&mut self, union: &'static Union, value: &Value) -> usize {
        self.test(union, value).map_or(0, |(position, _)| position + 1)
    }

    /// Returns how well the variant for `value` fits it.
    pub fn fit(&mut self, union: &'static Union, value: &Value) -> Fit {
        let fit = self.test(union, value).map(|(_, penalty)| penalty);
        fit.or(union.is_open.then_some(UNKNOWN_VARIANT))
    }

    fn test(&mut self, union: &'static Union, value: &Value) -> Option<(usize, u64)> {
        let key = (std::ptr::from_ref(union), std::ptr::from_ref(value));
        if let Some(known) = self.0.get(&key) {
            return *known;
        }
        let variants = union.variants.iter().enumerate();
        let mut fitting =
            variants.filter_map(|(position, fit)| Some((position, fit(value, self)?)));
        let picked = if union.is_open {
            fitting.min_by_key(|(_, penalty)| *penalty)
        } else {
            fitting.next()
        };
        if value.is_array() || value.is_object() {
            self.0.insert(key, picked);
        }
        picked
    }
}

/// Returns the mismatch of a value that no variant of a union holds.
pub fn no_variant(variants: &[&str]) -> Mismatch {
    Mismatch::new(format!("one of {}", variants.join(", ")))
}

/// Returns the variant of a closed enum that a string names.
pub fn choose<T: Copy>(value: &Value, names: &[&str], variants: &[T]) -> Result<T, Mismatch> {
    match position(value, names) {
        Ok(position) => Ok(variants[position]),
        Err(mismatch) => Err(mismatch),
    }
}

fn position(value: &Value, names: &[&str]) -> Result<usize, Mismatch> {
    let position = names.iter().position(|name| value == name);
    position.ok_or_else(|| Mismatch::new(format!("one of {}", Value::from(names))))
}

/// Returns whether a closed enum of these strings fits `value`.
pub fn fit_choice(value: &Value, names: &[&str]) -> Fit {
    names.contains(&value.as_str()?).then_some(0)
}

/// Returns how well a reply's enum fits `value`. An enum of one string is usually the tag of a
/// variant, so no other string fits it.
pub fn fit_open_choice(value: &Value, names: &[&str]) -> Fit {
    let takes_others = value.is_string() && names.len() > 1;
    fit_choice(value, names).or(takes_others.then_some(UNKNOWN_STRING))
}

/// Returns the text of a value that must be a string.
pub fn text(value: &Value) -> Result<&str, Mismatch> {
    value.as_str().ok_or_else(|| Mismatch::new("a string"))
}
