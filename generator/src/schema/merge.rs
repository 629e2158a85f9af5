//! Merges two schemas into one that accepts what both accept.
//!
//! Where the two contradict each other, or one is closed against the other's properties, nothing
//! could meet both. Authors mean inheritance by that, and the later schema wins.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::mem::take;

use super::{Applicator, Bound, Constants, Schema, Simplifier, Type};

impl Simplifier {
    pub fn merge(&mut self, first: Schema, mut second: Schema) -> Schema {
        if first.is_false || second.is_false {
            return Schema::never();
        }
        if second.accepts_anything() || first.has_constraints_of(&second) {
            return first.annotated(&second.annotations);
        }
        let mut annotations = first.annotations.clone();
        annotations.apply(&second.annotations);
        if first.accepts_anything() {
            second.annotations = annotations;
            return second;
        }
        // Beside a schema that forbids null, a nullable one is only its other branch.
        for (nullable, other) in [(&first, &second), (&second, &first)] {
            let types = self.peek(other).types;
            if !types.is_empty()
                && !types.contains(Type::Null)
                && let Some(inner) = nullable.beside_null()
            {
                return self.merge(inner.clone().annotated(&nullable.annotations), other.clone());
            }
        }

        let references = Vec::from_iter(first.reference.into_iter().chain(second.reference));
        let is_reopened = references.iter().any(|index| self.opened.contains(index));
        let opened = if is_reopened { None } else { self.open(&first).zip(self.open(&second)) };
        let Some((left, right)) = opened.filter(|(left, right)| !left.is_false && !right.is_false)
        else {
            return Schema { annotations, all_of: vec![first, second], ..Schema::default() };
        };
        self.opened.extend(&references);
        let merged = self.merge_keywords(left, right);
        self.opened.truncate(self.opened.len() - references.len());

        // If one side added nothing, the other's name is worth keeping.
        for side in [first, second] {
            if side.reference.is_some() && self.peek(&side).has_constraints_of(&merged) {
                return side.annotated(&annotations);
            }
        }
        merged
    }

    fn merge_keywords(&mut self, mut left: Schema, mut right: Schema) -> Schema {
        let common = left.types.intersection(right.types);
        if left.types.is_empty() {
            left.types = right.types;
        } else if !common.is_empty() {
            left.types = common;
        } else if !right.types.is_empty() {
            // A bare `type` beside a full schema is a mistake of the spec's generator.
            let bare = Schema { types: right.types, ..Schema::default() };
            return if right.has_constraints_of(&bare) { left } else { right };
        }
        if [&left, &right].iter().all(|side| side.applicators.contains_key(&Applicator::If)) {
            let keywords = [Applicator::If, Applicator::Then, Applicator::Else];
            let condition = keywords.iter().filter_map(|key| right.applicators.remove_entry(key));
            left.push_all_of(Schema { applicators: condition.collect(), ..Schema::default() });
        }
        for member in take(&mut right.all_of) {
            left.push_all_of(member);
        }

        left.annotations.apply(&right.annotations);
        left.constants = merge_constants(&left, right.constants);
        left.format = right.format.or(left.format);
        left.content_encoding = right.content_encoding.or(left.content_encoding);
        left.content_media_type = right.content_media_type.or(left.content_media_type);
        left.unique_items |= right.unique_items;
        left.required.extend(right.required);
        left.omitted.extend(right.omitted);
        left.properties.retain(|name, _| !left.omitted.contains(name));
        right.properties.retain(|name, _| !left.omitted.contains(name));
        self.merge_boxed(&mut left.additional_properties, right.additional_properties);
        self.merge_maps(&mut left.dependent_schemas, right.dependent_schemas);
        self.merge_boxed(&mut left.items, right.items);
        self.merge_maps(&mut left.pattern_properties, right.pattern_properties);
        self.merge_maps(&mut left.properties, right.properties);

        // The remaining keywords have no merged form: a second value goes into `allOf`.
        keep_both(&mut left, right.any_of, |schema| &mut schema.any_of);
        keep_both(&mut left, right.dependent_required, |schema| &mut schema.dependent_required);
        for (bound, limit) in right.bounds {
            let earlier = left.bounds.entry(bound).or_insert(limit.clone());
            let order = limit.as_f64().partial_cmp(&earlier.as_f64());
            match tighter(bound) {
                Some(tighter) if order == Some(tighter) => *earlier = limit,
                None if *earlier != limit => {
                    left.push_all_of(Schema {
                        bounds: [(bound, limit)].into(),
                        ..Schema::default()
                    });
                }
                _ => {}
            }
        }
        for (keyword, schema) in right.applicators {
            match left.applicators.get_mut(&keyword) {
                None => drop(left.applicators.insert(keyword, schema)),
                Some(earlier) if *earlier == schema => {}
                Some(earlier) if keyword == Applicator::PropertyNames => {
                    *earlier = self.merge(take(earlier), schema);
                }
                Some(_) => {
                    let applicators = [(keyword, schema)].into();
                    left.push_all_of(Schema { applicators, ..Schema::default() });
                }
            }
        }
        keep_both(&mut left, right.one_of, |schema| &mut schema.one_of);
        keep_both(&mut left, right.pattern, |schema| &mut schema.pattern);
        keep_both(&mut left, right.prefix_items, |schema| &mut schema.prefix_items);
        left
    }

    fn merge_boxed(&mut self, left: &mut Option<Box<Schema>>, right: Option<Box<Schema>>) {
        if let Some(right) = right {
            let earlier = left.get_or_insert_default();
            **earlier = self.merge(take(earlier), *right);
        }
    }

    fn merge_maps(&mut self, left: &mut BTreeMap<String, Schema>, right: BTreeMap<String, Schema>) {
        for (name, schema) in right {
            let earlier = left.entry(name).or_default();
            *earlier = self.merge(take(earlier), schema);
        }
    }
}

/// Sets the keyword that `field` selects, or adds the value to `allOf` if another is set.
fn keep_both<T: Default + PartialEq>(
    schema: &mut Schema,
    value: T,
    field: fn(&mut Schema) -> &mut T,
) {
    if *field(schema) == T::default() {
        *field(schema) = value;
    } else if value != T::default() && value != *field(schema) {
        let mut member = Schema::default();
        *field(&mut member) = value;
        schema.push_all_of(member);
    }
}

fn merge_constants(left: &Schema, right: Option<Constants>) -> Option<Constants> {
    match (left.constants(), right) {
        (Some(earlier), Some(Constants::Enum(later))) => {
            let common = Vec::from_iter(earlier.iter().filter(|one| later.contains(one)).cloned());
            Some(Constants::Enum(if common.is_empty() { later } else { common }))
        }
        (_, right) => right.or_else(|| left.constants.clone()),
    }
}

/// Returns how a tighter value of `bound` compares to a looser one, if one implies the other.
fn tighter(bound: Bound) -> Option<Ordering> {
    use Bound::*;
    match bound {
        Minimum | ExclusiveMinimum | MinLength | MinItems | MinProperties => {
            Some(Ordering::Greater)
        }
        Maximum | ExclusiveMaximum | MaxLength | MaxItems | MaxProperties => Some(Ordering::Less),
        MinContains | MaxContains | MultipleOf => None,
    }
}
