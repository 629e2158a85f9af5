//! Unions: a discriminator becomes constants, and `oneOf` stays only where it can be met.
//!
//! Many a `oneOf` has branches that overlap, so that a call which the API takes matches two and
//! fails. Unless its branches can be told apart, it is shown and enforced as `anyOf`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::merge::common_types;
use super::{
    ANNOTATIONS, IN_PLACE, Simplifier, accepts_anything, annotated, branches, constants, inputs,
    set_types, strings,
};

impl Simplifier {
    pub(super) fn union(&mut self, keyword: &str, read: Vec<Value>) -> Value {
        let mut branches: Vec<Value> = Vec::new();
        for mut branch in read {
            let tag = branch.as_object_mut().and_then(|branch| branch.remove("tag"));
            let mut branch = self.simplify(branch);
            if let Some(tag) = tag {
                branch = self.tagged(branch, &tag);
            }
            if branch != false && !branches.contains(&branch) {
                branches.push(branch);
            }
        }
        if branches.len() <= 1 {
            return branches.pop().unwrap_or(false.into());
        }
        let union = json!({"anyOf": branches});
        if let Some(inner) = beside_null(&union) {
            return or_null(inner.clone());
        }
        if keyword == "oneOf" && self.are_told_apart(&branches) {
            json!({"oneOf": branches})
        } else {
            union
        }
    }

    /// `branch`, requiring the value of the discriminating property that picks it.
    fn tagged(&mut self, branch: Value, tag: &Value) -> Value {
        let property = tag["property"].as_str().unwrap_or_default();
        let resolved = self.peek(&branch);
        let is_plain_object = resolved["type"] == "object" && branches(resolved).is_none();
        let declared = resolved["properties"].get(property).cloned().unwrap_or(json!({}));
        let declared = self.peek(&declared);

        // A mapping's keys are always strings, whatever the property's type.
        let is_text = declared["type"].is_null() || strings(&declared["type"]).contains(&"string");
        let typed =
            |value: &str| value.parse().ok().filter(|_| !is_text).unwrap_or(Value::from(value));
        let mut values: Vec<Value> = strings(&tag["values"]).into_iter().map(typed).collect();
        if let Some(own) = constants(declared) {
            values.retain(|value| own.contains(value));
            // The branch's own constants say as much, or know better.
            if values.is_empty() || values.len() == own.len() {
                return branch;
            }
        }
        if !is_plain_object && tag["mapped"] == false {
            return branch;
        }
        self.merge(
            branch,
            json!({"properties": {property: {"enum": values}}, "required": [property]}),
        )
    }

    fn are_told_apart(&mut self, branches: &[Value]) -> bool {
        let outlines: Vec<Outline> = branches.iter().map(|branch| self.outline(branch)).collect();
        let mut mentions: BTreeMap<&str, usize> = BTreeMap::new();
        for name in outlines.iter().flat_map(|outline| &outline.declared) {
            *mentions.entry(name).or_default() += 1;
        }
        let has_own_field =
            |it: &Outline| it.required.iter().any(|name| mentions[name.as_str()] == 1);
        let marked: Vec<(&Outline, bool)> =
            outlines.iter().map(|it| (it, has_own_field(it))).collect();
        marked.iter().enumerate().all(|(index, (left, left_marked))| {
            marked[..index].iter().all(|(right, right_marked)| {
                let by_field = (*left_marked && (*right_marked || right.closed))
                    || (*right_marked && left.closed);
                left.excludes(right, by_field)
            })
        })
    }

    fn outline(&mut self, branch: &Value) -> Outline {
        let resolved = self.peek(branch);
        let properties: Vec<_> =
            inputs(resolved).map(|(name, it)| (name.clone(), it.clone())).collect();
        let is_input = |name: &&str| !super::is_read_only(&resolved["properties"][name]);
        let required: BTreeSet<String> = strings(&resolved["required"])
            .into_iter()
            .filter(is_input)
            .map(str::to_owned)
            .collect();
        let mut outline = Outline {
            types: resolved["type"].clone(),
            constants: constants(resolved).map(<[_]>::to_vec),
            closed: resolved["additionalProperties"] == false
                && resolved["patternProperties"].is_null(),
            declared: properties.iter().map(|(name, _)| name).chain(&required).cloned().collect(),
            required,
            constant_fields: BTreeMap::new(),
        };
        for (name, property) in properties {
            outline
                .constant_fields
                .extend(constants(self.peek(&property)).map(|it| (name, it.to_vec())));
        }
        outline
    }
}

/// What can tell one branch from another.
struct Outline {
    types: Value,
    constants: Option<Vec<Value>>,
    closed: bool,
    required: BTreeSet<String>,
    declared: BTreeSet<String>,
    constant_fields: BTreeMap<String, Vec<Value>>,
}

impl Outline {
    fn excludes(&self, other: &Self, by_field: bool) -> bool {
        let are_disjoint =
            |left: &[Value], right: &[Value]| !left.iter().any(|value| right.contains(value));
        let are_typed = !self.types.is_null() && !other.types.is_null();
        let common = common_types(&self.types, &other.types);
        if are_typed && common.is_empty() {
            return true;
        }
        if let (Some(left), Some(right)) = (&self.constants, &other.constants) {
            return are_disjoint(left, right);
        }
        let by_constant = self.constant_fields.iter().any(|(name, values)| {
            (self.required.contains(name) || other.required.contains(name))
                && other
                    .constant_fields
                    .get(name)
                    .is_some_and(|others| are_disjoint(values, others))
        });
        let admits_string = |it: &Self| strings(&it.types).iter().any(|name| *name != "object");
        let share_more_than_objects = common.iter().any(|name| *name != "object")
            || (!are_typed && (admits_string(self) || admits_string(other)));
        (by_field || by_constant) && !share_more_than_objects
    }
}

/// The other branch, if `schema` is nothing but a union of that and null.
pub fn beside_null(schema: &Value) -> Option<&Value> {
    let is_bare =
        schema.as_object()?.keys().all(|key| key == "anyOf" || ANNOTATIONS.contains(&key.as_str()));
    match schema["anyOf"].as_array().filter(|_| is_bare)?.as_slice() {
        [null, other] | [other, null] if null["type"] == "null" => Some(other),
        _ => None,
    }
}

/// A schema for what `schema` accepts, and null.
pub fn or_null(schema: Value) -> Value {
    let only_null = json!({"type": "null"});
    if accepts_anything(&schema) || beside_null(&schema).is_some() {
        return schema;
    }
    let Value::Object(mut schema) = schema else { return only_null };
    let composed: Vec<&str> =
        IN_PLACE.into_iter().chain(["$ref"]).filter(|key| schema.contains_key(*key)).collect();
    let types = schema.get("type").cloned().unwrap_or_default();
    match composed[..] {
        [] => {
            if let Some(constant) = schema.remove("const") {
                schema.insert("enum".into(), json!([constant]));
            }
            add_once(schema.get_mut("enum"), Value::Null);
        }
        [union @ ("anyOf" | "oneOf")] if types.is_null() => {
            add_once(schema.get_mut(union), only_null)
        }
        _ => {
            let outer = ANNOTATIONS.iter().filter_map(|key| schema.remove_entry(*key)).collect();
            return annotated(json!({"anyOf": [schema, only_null]}), &Value::Object(outer));
        }
    }
    if !types.is_null() {
        set_types(&mut schema, [strings(&types), vec!["null"]].concat());
    }
    schema.into()
}

fn add_once(list: Option<&mut Value>, item: Value) {
    if let Some(Value::Array(items)) = list
        && !items.contains(&item)
    {
        items.push(item);
    }
}

/// `schema` without null, for a place where null can only mean "absent".
pub fn without_null(schema: Value) -> Value {
    if let Some(inner) = beside_null(&schema) {
        return annotated(inner.clone(), &schema);
    }
    let Value::Object(mut schema) = schema else { return schema };
    let types = schema.get("type").cloned().unwrap_or_default();
    if types.is_array() {
        set_types(
            &mut schema,
            strings(&types).into_iter().filter(|name| *name != "null").collect(),
        );
    }
    for keyword in ["enum", "anyOf", "oneOf"] {
        if let Some(Value::Array(items)) = schema.get_mut(keyword).filter(|it| it.get(1).is_some())
        {
            items.retain(|item| !item.is_null() && item["type"] != "null");
        }
    }
    schema.into()
}
