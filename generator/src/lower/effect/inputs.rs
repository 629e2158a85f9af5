//! The values that a call can give, at any depth.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use toolmill_runtime::catalogue::{Definition, each_subschema};
use toolmill_runtime::path::{Path, Step};

use crate::schema::NamedSchema;

/// One schema of a value that a call can give.
pub struct Input<'a> {
    pub path: Path,
    pub name: &'a str,
    pub schema: &'a Value,
}

/// Which inputs of shared schemas are wanted.
#[derive(Clone, Copy)]
pub enum Scope {
    All,
    Marked,
}

/// The inputs of each shared schema, found once for all the tools that reach it.
pub struct SharedInputs<'a>(HashMap<&'a str, Shared<'a>>);

struct Shared<'a> {
    /// The marked ones come first. Their paths start with `**`, since a schema may be recursive.
    inputs: Vec<Input<'a>>,
    marked: usize,
    references: Vec<&'a str>,
}

impl<'a> SharedInputs<'a> {
    pub fn new(schemas: &'a [NamedSchema], is_marked: impl Fn(&Input) -> bool) -> Self {
        let shared = schemas.iter().filter_map(|named| {
            let path = Path::from_steps([Step::AnyDepth]);
            let all = descend(vec![Input { path, name: "", schema: named.shared.as_ref()? }]);
            let references = all.iter().filter_map(reference).collect();
            let (mut inputs, unmarked): (Vec<_>, Vec<_>) = all.into_iter().partition(&is_marked);
            let marked = inputs.len();
            inputs.extend(unmarked);
            Some((named.key.as_str(), Shared { inputs, marked, references }))
        });
        Self(shared.collect())
    }

    /// Returns the tool's own inputs, and those in `scope` of the shared schemas that they reach.
    pub fn of_tool(&self, tool: &'a Definition, scope: Scope) -> Vec<Input<'a>> {
        let mut inputs = descend(properties(&Path::default(), tool.input_schema.get("properties")));
        let mut by_argument: HashMap<Path, Vec<&str>> = HashMap::new();
        for (input, key) in inputs.iter().filter_map(|input| Some((input, reference(input)?))) {
            let argument = Path::from_steps(input.path.steps().first().cloned());
            by_argument.entry(argument).or_default().push(key);
        }
        for (argument, keys) in by_argument {
            for shared in self.reachable(keys) {
                let wanted = match scope {
                    Scope::All => &shared.inputs[..],
                    Scope::Marked => &shared.inputs[..shared.marked],
                };
                let under_argument =
                    |input: &Input<'a>| Input { path: argument.join(&input.path), ..*input };
                inputs.extend(wanted.iter().map(under_argument));
            }
        }
        inputs
    }

    fn reachable(&self, mut pending: Vec<&'a str>) -> Vec<&Shared<'a>> {
        let mut entered = HashSet::new();
        let mut found = Vec::new();
        while let Some(key) = pending.pop() {
            if let Some(shared) = self.0.get(key).filter(|_| entered.insert(key)) {
                pending.extend(&shared.references);
                found.push(shared);
            }
        }
        found
    }
}

/// Returns the values that `schema` lists, if it allows only those.
pub fn choices(schema: &Value) -> Option<&[Value]> {
    let constant = schema.get("const").map(std::slice::from_ref);
    constant.or_else(|| Some(schema.get("enum")?.as_array()?.as_slice()))
}

/// Returns the key of the shared schema that `input` refers to.
fn reference<'a>(input: &Input<'a>) -> Option<&'a str> {
    input.schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn properties<'a>(parent: &Path, schemas: Option<&'a Value>) -> Vec<Input<'a>> {
    let properties = schemas.and_then(Value::as_object).into_iter().flatten();
    Vec::from_iter(properties.map(|(name, schema)| Input {
        path: parent.join(&Path::from_keys([name])),
        name,
        schema,
    }))
}

/// Returns these inputs and all that are inside them, without following references.
fn descend(mut pending: Vec<Input<'_>>) -> Vec<Input<'_>> {
    let mut found = Vec::new();
    while let Some(input) = pending.pop() {
        let Some(schema) = input.schema.as_object() else { continue };
        pending.extend(properties(&input.path, schema.get("properties")));
        for (keyword, schema) in each_subschema(schema) {
            let (path, name) = match keyword {
                "allOf" | "anyOf" | "oneOf" => (input.path.clone(), input.name),
                // A list of actions grants or subscribes to them, and performs none.
                "items" if choices(schema).is_none() => (input.path.clone(), input.name),
                "additionalProperties" => (input.path.join(&Path::from("*")), ""),
                _ => continue,
            };
            pending.push(Input { path, name, schema });
        }
        found.push(input);
    }
    found
}
