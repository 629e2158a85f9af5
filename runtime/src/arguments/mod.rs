//! From what a model sent to arguments that meet the tool's schema, or to what is wrong with them.
//!
//! Arguments that are valid go through untouched. Otherwise the validator's errors say both what
//! can be converted and, for the rest, what to tell the model.

mod bytes;
mod conditions;
mod convert;
mod effort;
mod explain;
mod numbers;
mod unions;
mod variables;

use std::cell::LazyCell;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

pub use conditions::destructive_argument;
pub use variables::Variables;

use self::bytes::ByteArguments;
use self::convert::Repair;
use crate::catalogue::Definition;
use crate::error::{ArgumentError, ArgumentErrors};
use crate::files::Files;
use crate::marks;
use crate::secrets::{SecretUse, open_in_arguments};
use crate::upstream::Upload;

/// The arguments that some clients add to every call, for their own use.
const CLIENT_ADDITIONS: [&str; 2] = ["wait_for_previous", "toolCallId"];

/// Each round of conversions unwraps one layer of strings.
const MAX_ROUNDS: usize = 8;

/// A tool's definition, ready to check calls against.
pub struct Checker {
    tool: &'static str,
    pub definition: Definition,
    validator: Result<Validator, String>,
    /// The enforced schema, if any part of it takes bytes.
    schema_with_bytes: Option<Value>,
}

/// What a call's arguments may refer to.
pub struct Sources<'a> {
    /// The secrets to put in place of their marks.
    pub secrets: &'a [SecretUse],
    pub variables: &'a Variables,
    pub files: Option<&'a dyn Files>,
    /// Whether a model may have written the bytes, and so may have given a path or plain text.
    pub checks_base64: bool,
}

impl Checker {
    pub fn new(tool: &'static str, definition: Definition) -> Self {
        // Not `options().build`, which is generic and would compile all of jsonschema once more.
        let schema = definition.enforced_schema();
        let validator = jsonschema::draft202012::new(&schema).map_err(|error| error.to_string());
        Self {
            tool,
            definition,
            validator,
            schema_with_bytes: Some(schema).filter(bytes::has_bytes),
        }
    }

    pub fn takes_bytes(&self) -> bool {
        self.schema_with_bytes.is_some()
    }

    pub fn declares(&self, argument: &str) -> bool {
        self.schema_of(argument).is_some()
    }

    pub fn drop_client_additions(&self, arguments: &mut Map<String, Value>) {
        for name in CLIENT_ADDITIONS.into_iter().filter(|name| !self.declares(name)) {
            arguments.remove(name);
        }
    }

    /// Returns the arguments with every conversion that they need, whether or not they are valid.
    pub fn converted(&self, arguments: Map<String, Value>) -> Map<String, Value> {
        let mut arguments = Value::from(arguments);
        if let Ok(validator) = &self.validator {
            self.convert(validator, &mut arguments);
        }
        arguments.as_object_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Returns the arguments as they will be sent and the files to stream, or all that is wrong.
    pub fn accept(
        &self,
        arguments: Map<String, Value>,
        sources: &Sources<'_>,
    ) -> Result<(Value, Vec<Upload>), ArgumentErrors> {
        let Sources { secrets, variables, files, checks_base64 } = *sources;
        let validator = self.validator.as_ref().map_err(|error| {
            ArgumentErrors::single(self.tool, &format!("The tool's own schema is faulty: {error}"))
        })?;
        let mut arguments = Value::from(arguments);
        if !secrets.is_empty() {
            open_in_arguments(&mut arguments, secrets);
        }
        let mut errors = self.fill_defaults(&mut arguments, variables);
        let mut bytes = ByteArguments::new(&self.definition, files);
        if let Some(schema) = &self.schema_with_bytes {
            bytes.expand(schema, &mut arguments, false);
        }
        errors.extend(self.convert(validator, &mut arguments));
        // Again, for the values that came inside JSON text.
        if let Some(schema) = self.schema_with_bytes.as_ref().filter(|_| bytes.errors.is_empty()) {
            bytes.expand(schema, &mut arguments, checks_base64);
        }
        errors.extend(bytes.errors);
        // An error repeats the value that it is about, or tells of its length or its pattern.
        for error in &mut errors {
            let concerns = |found: &&SecretUse| {
                error.argument.as_ref().is_none_or(|name| *name == found.argument)
            };
            if let Some(SecretUse { argument, .. }) = secrets.iter().find(concerns) {
                error.message = format!(
                    "With its sealed secret in place, `{argument}` doesn't meet the schema."
                );
            }
        }
        self.unless(errors).map(|()| (arguments, bytes.uploads))
    }

    /// Refuses arguments that hold the mark of a cut or a redaction. Written back, it would replace
    /// data. `sealed` are the secrets that the tool gets still sealed.
    pub fn refuse_marks(
        &self,
        arguments: &Value,
        sealed: &[SecretUse],
    ) -> Result<(), ArgumentErrors> {
        let mut errors = Vec::new();
        for (name, value) in arguments.as_object().into_iter().flatten() {
            if holds_mark(value, sealed) {
                let message = format!(
                    "`{name}` holds a `{}…]` mark, perhaps encoded, which stands for data that a \
                     reply left out. Writing it would lose that data: send the whole value, or \
                     leave the argument out.",
                    marks::PREFIX
                );
                errors.push(ArgumentError::at(name, message));
            }
        }
        self.unless(errors)
    }

    fn unless(&self, errors: Vec<ArgumentError>) -> Result<(), ArgumentErrors> {
        if errors.is_empty() { Ok(()) } else { Err(ArgumentErrors::new(self.tool, errors)) }
    }

    /// Converts what can be converted, and returns the errors that remain.
    fn convert(&self, validator: &Validator, arguments: &mut Value) -> Vec<ArgumentError> {
        let schema = LazyCell::new(|| self.definition.enforced_schema());
        let mut round = 0;
        let mut emptied = Vec::new();
        while !validator.is_valid(arguments) {
            if !effort::is_affordable(&schema, arguments) {
                let message = "They break the schema, but are too large or too deeply nested to \
                               say where. Try a smaller part of them.";
                return vec![ArgumentError { argument: None, message: message.to_owned() }];
            }
            let errors: Vec<_> = validator.iter_errors(arguments).collect();
            let repairs = convert::repairs(&errors);
            if repairs.is_empty() || round == MAX_ROUNDS {
                // Of a required field, `""` is a wrong value and not a missing one.
                let missing = errors.iter().filter_map(convert::missing_field);
                let required: Vec<_> = missing.filter(|field| emptied.contains(field)).collect();
                required.iter().for_each(|field| convert::restore_empty(field, arguments));
                return explain::explain(
                    &Vec::from_iter(validator.iter_errors(arguments)),
                    &schema,
                );
            }
            for repair in repairs {
                if let Repair::Remove(field) = &repair
                    && arguments.pointer(field).is_some_and(|value| value == "")
                {
                    emptied.push(field.clone());
                }
                convert::apply(repair, arguments);
            }
            round += 1;
        }
        Vec::new()
    }

    fn schema_of(&self, argument: &str) -> Option<&Value> {
        self.definition.input_schema.get("properties")?.get(argument)
    }

    fn fill_defaults(&self, arguments: &mut Value, variables: &Variables) -> Vec<ArgumentError> {
        let mut errors = Vec::new();
        for (name, default) in &self.definition.defaults {
            if !arguments[name].is_null() && arguments[name] != "" {
                continue;
            }
            let types = self.schema_of(name).map_or(&Value::Null, |schema| &schema["type"]);
            let takes_array = types == "array"
                || types.as_array().is_some_and(|types| types.contains(&json!("array")));
            match variables.get(&default.env) {
                Some(text) if takes_array => arguments[name] = json!([text]),
                Some(text) => arguments[name] = text.into(),
                None if default.required => {
                    let message =
                        format!("`{name}` is required, since {} is not set.", default.env);
                    errors.push(ArgumentError::at(name, message));
                }
                None => {}
            }
        }
        errors
    }
}

fn holds_mark(value: &Value, sealed: &[SecretUse]) -> bool {
    match value {
        Value::String(text) if sealed.is_empty() => marks::occurs_in(text),
        Value::String(text) => marks::occurs_in(
            &sealed.iter().fold(text.clone(), |text, found| text.replace(&found.mark, "")),
        ),
        Value::Array(items) => items.iter().any(|item| holds_mark(item, sealed)),
        Value::Object(fields) => {
            fields.iter().any(|(key, field)| marks::occurs_in(key) || holds_mark(field, sealed))
        }
        _ => false,
    }
}
