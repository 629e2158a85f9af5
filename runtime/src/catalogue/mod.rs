//! The table of tools that a generated crate hands to the runtime.
//!
//! Start-up needs only what the table states in Rust. A tool's definition stays JSON text in the
//! binary until someone asks for it, so a large API starts as quickly as a small one.

mod credential;
mod definition;
mod effect;
mod format;
mod paging;
mod portable;
mod reply;
mod returns;
mod secret_names;
pub mod shape;
mod shared_schemas;
mod wire;

use serde_json::Value;

pub use credential::*;
pub use definition::*;
pub use effect::*;
pub use format::*;
pub use paging::*;
#[doc(hidden)]
pub use portable::make_portable;
pub use reply::*;
pub use returns::{Paged, Returns};
#[doc(hidden)]
pub use secret_names::is_secret_name;
pub use wire::*;
// For the generator.
#[doc(hidden)]
pub use shared_schemas::{attach_shared_schemas, each_subschema, each_subschema_mut};

use crate::request::Request;
use crate::typed::{FromJson, Mismatch, ToJson};

/// The tools that a server may have of its own, whose names no generated tool gets.
pub const BUILT_IN_TOOLS: [&str; 6] = [
    "list_toolsets",
    "search_tools",
    "describe_tools",
    "call_read_tool",
    "call_write_tool",
    "call_destructive_tool",
];

/// One generated crate: its settings and all of its tools.
#[derive(Debug)]
pub struct Api {
    /// The text of `catalogue.json`.
    pub catalogue: &'static str,
    /// The tools of each generated module.
    pub modules: &'static [&'static [Tool]],
    /// The name and text of each schema that tools refer to instead of inlining it.
    pub schemas: &'static [(&'static str, &'static str)],
    /// The name and text of each named shape of a reply.
    pub shapes: &'static [(&'static str, &'static str)],
}

impl Api {
    /// Every tool, in a fixed order.
    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> + use<> {
        self.modules.iter().copied().flatten()
    }

    /// What holds for the API as a whole.
    ///
    /// # Panics
    /// If the generated files were edited by hand.
    pub fn catalogue(&self) -> Catalogue {
        parse(self.catalogue)
    }

    /// The shapes that the shapes of replies refer to. Each is parsed when it is first used.
    pub fn named_shapes(&self) -> shape::NamedShapes {
        shape::NamedShapes::from_stored(self.shapes)
    }

    /// A tool's definition, with the shared schemas that it refers to under `$defs`. Its effect is
    /// the table's, and its hints include those that the effect implies.
    ///
    /// # Panics
    /// If the generated files were edited by hand.
    pub fn definition(&self, tool: &Tool) -> Definition {
        let mut definition: Definition = parse(tool.definition);
        definition.effect = tool.effect;
        definition.annotations = definition.annotations.with_effect(tool.effect);
        if !self.schemas.is_empty() {
            attach_shared_schemas(&mut definition.input_schema, |wanted| {
                let (_, text) = self.schemas.iter().find(|(name, _)| *name == wanted)?;
                Some(parse(text))
            });
        }
        definition
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_json::from_str(text).expect("the catalogue should be as `toolmill codegen` wrote it")
}

/// One generated tool.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// The name that a model calls it by.
    pub name: &'static str,
    /// What it does to the API's data.
    pub effect: Effect,
    /// The toolsets that turn it on.
    pub toolsets: &'static [&'static str],
    /// Whether it stays listed in search mode.
    pub pinned: bool,
    /// Its [`Definition`], as JSON.
    pub definition: &'static str,
    #[doc(hidden)]
    pub handler: fn(&Value) -> Result<Request, Mismatch>,
}

impl Tool {
    /// Default field values for a tool whose arguments are `T`.
    pub const fn of<T: Operation>() -> Self {
        Self {
            name: "",
            effect: Effect::Destroy,
            toolsets: &[],
            pinned: false,
            definition: "",
            handler: handle::<T>,
        }
    }

    /// Reads validated arguments into the tool's struct and runs its handler.
    pub fn request(&self, arguments: &Value) -> Result<Request, Mismatch> {
        (self.handler)(arguments)
    }
}

fn handle<T: Operation>(arguments: &Value) -> Result<Request, Mismatch> {
    match &T::from_json(arguments) {
        Ok(arguments) => Ok(arguments.request()),
        Err(mismatch) => Err(mismatch.clone()),
    }
}

/// The arguments of one operation of the API.
pub trait Operation: FromJson + ToJson {
    /// The tool that takes these arguments.
    const TOOL: Tool;

    /// The handler: says where in the HTTP request each argument goes.
    fn request(&self) -> Request;
}

/// Stops the build of generated code that another version of the generator wrote.
pub const fn assert_generated_by(version: &str) {
    assert!(
        version.as_bytes().eq_ignore_ascii_case(env!("CARGO_PKG_VERSION").as_bytes()),
        concat!(
            "src/generated/ was not written for toolmill-runtime ",
            env!("CARGO_PKG_VERSION"),
            ": run `toolmill codegen` (or `cargo xtask codegen`) with that same version of toolmill"
        )
    );
}
