//! Whether listing a value's faults is affordable.
//!
//! To say yes or no, the validator stops at a branch's first fault. To list faults it follows every
//! branch to its end, which in a recursive union takes time and memory exponential in the depth.

use serde_json::Value;

use crate::catalogue::each_subschema;

const MAX_VISITS: usize = 100_000;

/// Counts, generously, the pairs of schema and value that the validator would visit.
pub fn is_affordable(root: &Value, arguments: &Value) -> bool {
    let mut visits = 0;
    let mut pending = vec![(root, arguments)];
    while let Some((schema, value)) = pending.pop() {
        visits += 1;
        if visits + pending.len() > MAX_VISITS {
            return false;
        }
        let items = || value.as_array().into_iter().flatten();
        let fields = || value.as_object().into_iter().flatten();
        let declared = |name: &String| schema.get("properties")?.get(name);
        pending.extend(fields().filter_map(|(name, field)| Some((declared(name)?, field))));
        pending.extend(referent(schema, root).map(|referent| (referent, value)));

        for (keyword, inner) in schema.as_object().into_iter().flat_map(each_subschema) {
            match keyword {
                "properties" | "$defs" => {}
                "items" | "prefixItems" | "contains" | "unevaluatedItems" => {
                    pending.extend(items().map(|item| (inner, item)));
                }
                "additionalProperties" | "unevaluatedProperties" => {
                    let undeclared = fields().filter(|(name, _)| declared(name).is_none());
                    pending.extend(undeclared.map(|(_, field)| (inner, field)));
                }
                "patternProperties" | "propertyNames" => {
                    pending.extend(fields().map(|(_, field)| (inner, field)));
                }
                _ => pending.push((inner, value)),
            }
        }
    }
    true
}

/// The schema that `schema` refers to.
pub fn referent<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    root.pointer(schema.get("$ref")?.as_str()?.strip_prefix('#')?)
}
