//! From what a model sent to arguments that meet the tool's schema, or to what is wrong with them.
//!
//! Arguments that are valid go through untouched. Otherwise the validator's errors say both what
//! can be converted and, for the rest, what to tell the model.

mod convert;
mod effort;
mod explain;
mod unions;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::{env, fmt};

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::catalogue::{Definition, Effect};
use crate::client::CallError;
use crate::reply::MARK;
use crate::text::{clip, joined};

/// The most bytes of faults in one message.
const LONGEST_MESSAGE: usize = 6_000;

/// Each round of conversions unwraps one layer of strings.
const ROUNDS: usize = 8;

/// A tool's definition, ready to check calls against.
pub struct Checker {
    pub definition: Definition,
    validator: Result<Validator, String>,
}

impl Checker {
    pub fn new(definition: Definition) -> Self {
        // Not `options().build`, which is generic and would compile all of jsonschema once more.
        let validator = jsonschema::draft202012::new(&definition.enforced_schema());
        Self { definition, validator: validator.map_err(|it| it.to_string()) }
    }

    pub fn declares(&self, argument: &str) -> bool {
        self.schema_of(argument).is_some()
    }

    pub fn accept(&self, mut arguments: Value, variables: &Variables) -> Result<Value, Faults> {
        let Definition { name, effect, .. } = &self.definition;
        let validator = self.validator.as_ref().map_err(|error| {
            Faults::single(name, &format!("The tool's own schema is faulty: {error}"))
        })?;
        let mut faults = self.fill_defaults(&mut arguments, variables);
        faults.extend(self.convert(validator, &mut arguments));
        if *effect != Effect::Read {
            faults.extend(marked(&arguments));
        }
        if faults.is_empty() { Ok(arguments) } else { Err(Faults { tool: name.clone(), faults }) }
    }

    /// Converts what can be converted, and returns the faults that remain.
    fn convert(&self, validator: &Validator, arguments: &mut Value) -> Vec<Fault> {
        let schema = LazyCell::new(|| self.definition.enforced_schema());
        let mut round = 0;
        while !validator.is_valid(arguments) {
            if !effort::is_affordable(&schema, arguments) {
                let message = "They break the schema, but are too large or too deeply nested to \
                               say where. Try a smaller part of them.";
                return vec![Fault { argument: None, message: message.to_owned() }];
            }
            let errors: Vec<_> = validator.iter_errors(arguments).collect();
            let repairs = convert::repairs(&errors);
            if repairs.is_empty() || round == ROUNDS {
                return explain::faults(&errors, &schema);
            }
            for repair in repairs {
                convert::apply(repair, arguments);
            }
            round += 1;
        }
        Vec::new()
    }

    fn schema_of(&self, argument: &str) -> Option<&Value> {
        self.definition.input_schema.get("properties")?.get(argument)
    }

    fn fill_defaults(&self, arguments: &mut Value, variables: &Variables) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (name, default) in &self.definition.defaults {
            if !arguments[name].is_null() {
                continue;
            }
            let is_array = |types: &Value| {
                types == "array" || types.as_array().is_some_and(|it| it.contains(&json!("array")))
            };
            match variables.get(&default.env) {
                Some(text) if self.schema_of(name).is_some_and(|it| is_array(&it["type"])) => {
                    arguments[name] = json!([text]);
                }
                Some(text) => arguments[name] = text.into(),
                None if default.required => faults.push(Fault::at(
                    name,
                    format!("`{name}` is required, since {} is not set.", default.env),
                )),
                None => {}
            }
        }
        faults
    }
}

/// The arguments that hold the mark of a cut or a redaction. Written back, it would replace data.
fn marked(arguments: &Value) -> impl Iterator<Item = Fault> {
    fn holds_mark(value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains(MARK),
            Value::Array(items) => items.iter().any(holds_mark),
            Value::Object(fields) => fields.iter().any(|(k, v)| k.contains(MARK) || holds_mark(v)),
            _ => false,
        }
    }
    let arguments = arguments.as_object().into_iter().flatten();
    arguments.filter(|(_, value)| holds_mark(value)).map(|(name, _)| {
        let message = format!(
            "`{name}` holds a `{MARK}…]` mark, which stands for data that a reply left out. \
             Writing it would lose that data: send the whole value, or leave the argument out."
        );
        Fault::at(name, message)
    })
}

/// The variables that arguments default from. Each is read once.
#[derive(Default)]
pub struct Variables(Mutex<BTreeMap<String, String>>);

impl Variables {
    pub fn new(given: BTreeMap<String, String>) -> Self {
        Self(Mutex::new(given))
    }

    fn get(&self, name: &str) -> Option<String> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || env::var(name).unwrap_or_default();
        Some(known.entry(name.to_owned()).or_insert_with(read).clone()).filter(|it| !it.is_empty())
    }
}

/// Everything that is wrong with one call's arguments.
pub struct Faults {
    tool: String,
    faults: Vec<Fault>,
}

struct Fault {
    /// The argument that it is in, unless it concerns them as a whole.
    argument: Option<String>,
    message: String,
}

impl Fault {
    fn at(argument: &str, message: String) -> Self {
        Self { argument: Some(argument.to_owned()), message }
    }
}

impl Faults {
    pub fn single(tool: &str, message: &dyn fmt::Display) -> Self {
        let fault = Fault { argument: None, message: message.to_string() };
        Self { tool: tool.to_owned(), faults: vec![fault] }
    }

    /// The arguments at fault, if the faults are confined to some.
    pub fn arguments(&self) -> Option<BTreeSet<&str>> {
        self.faults.iter().map(|fault| fault.argument.as_deref()).collect()
    }
}

impl From<Faults> for CallError {
    fn from(faults: Faults) -> Self {
        Self::Arguments(faults.to_string())
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut seen = BTreeSet::new();
        let messages = self.faults.iter().map(|it| &it.message).filter(|it| seen.insert(*it));
        let lines = joined(messages.map(|it| clip(it, LONGEST_MESSAGE)), "\n- ", LONGEST_MESSAGE);
        write!(f, "Wrong arguments for `{}`; nothing was sent.\n- {lines}", self.tool)
    }
}
