//! The built-in tool that opens a sealed secret.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use serde_json::json;

use super::{Call, Handler, Metadata, Outcome};
use crate::catalogue::{Annotations, Definition, Effect};
use crate::error::{ArgumentErrors, CallError};
use crate::marks;

pub const REVEAL_SECRET: &str = "reveal_secret";

/// It is destructive, since what a model has read can't be taken back.
pub struct RevealSecret;

impl Handler for RevealSecret {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { name: REVEAL_SECRET, effect: Effect::Destroy, toolsets: &[] }
    }

    fn definition(&self) -> Definition {
        let description =
            format!("Show the value of a {}…] mark, if the user wants it.", marks::SEALED);
        Definition {
            annotations: Annotations { open_world_hint: Some(false), ..Annotations::default() },
            ..Definition::built_in(description, json!({"secret": {"type": "string"}}), &["secret"])
        }
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let result = match call.secrets.as_slice() {
            [found] => Ok(Outcome::text(found.secret.text().into_owned())),
            _ => {
                let message = format!("`secret` must be one whole `{}…]` mark.", marks::SEALED);
                Err(ArgumentErrors::single(REVEAL_SECRET, &message).into())
            }
        };
        ready(result).boxed()
    }
}

impl Definition {
    /// Returns the definition of one of the server's own tools, which takes these arguments.
    pub(crate) fn built_in(
        description: impl Into<String>,
        properties: serde_json::Value,
        required: &[&str],
    ) -> Self {
        let mut definition = Self { description: description.into(), ..Self::default() };
        let schema = &mut definition.input_schema;
        schema.insert("type".to_owned(), "object".into());
        schema.insert("properties".to_owned(), properties);
        schema.insert("additionalProperties".to_owned(), false.into());
        if !required.is_empty() {
            schema.insert("required".to_owned(), required.into());
        }
        definition
    }
}
