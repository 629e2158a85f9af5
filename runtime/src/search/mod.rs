//! The server's own tools, which put a whole API within reach of a short list.

mod contents;
mod describe;
mod english;
mod hits;
mod index;
mod rank;
mod tokens;
mod vocabulary;

use std::sync::OnceLock;

use rmcp::model::Tool;
use serde_json::{Map, Value, json};

pub use describe::schema_for;
pub use index::Index;

use crate::arguments::{Checker, Variables};
use crate::catalogue::{Annotations, BUILT_IN_TOOLS, Definition, Effect, Expose};
use crate::client::CallError;
use crate::reply::Fields;
use crate::server::{Route, Server, listed};
use crate::upstream::Caller;

/// What the instructions and these tools may take together, in tokens.
const TOKEN_LIMIT: usize = 1_500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltIn {
    ListToolsets,
    Search,
    Describe,
    Call(Effect),
}

/// Each one's validator, once it has been called.
#[derive(Default)]
pub struct Checkers([OnceLock<Box<Checker>>; BuiltIn::ALL.len()]);

impl BuiltIn {
    /// In the order of [`BUILT_IN_TOOLS`].
    const ALL: [Self; BUILT_IN_TOOLS.len()] = [
        Self::ListToolsets,
        Self::Search,
        Self::Describe,
        Self::Call(Effect::Read),
        Self::Call(Effect::Write),
        Self::Call(Effect::Destroy),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|built_in| built_in.name() == name)
    }

    fn position(self) -> usize {
        Self::ALL.iter().position(|&it| it == self).unwrap_or_default()
    }

    fn name(self) -> &'static str {
        BUILT_IN_TOOLS[self.position()]
    }

    /// An API's own tool of such a name wins in list mode, and is called indirectly in search mode.
    pub fn is_served_by(self, server: &Server) -> bool {
        server.0.expose == Expose::Search
            || (self == Self::ListToolsets && server.0.registry.get(self.name()).is_none())
    }

    pub fn listing(server: &Server) -> Vec<Tool> {
        let registry = &server.0.registry;
        if server.0.expose == Expose::List {
            let is_useful =
                Self::ListToolsets.is_served_by(server) && registry.toolsets().len() > 1;
            return Vec::from_iter(is_useful.then(|| listed(Self::ListToolsets.definition())));
        }
        let is_useful = |built_in: &Self| match *built_in {
            Self::Call(effect) => registry.enabled().any(|entry| entry.effect() == effect),
            other => other != Self::ListToolsets,
        };
        let mut tools: Vec<_> =
            Self::ALL.into_iter().filter(is_useful).map(Self::definition).collect();
        let taken =
            tools.iter().map(tokens::of_tool).sum::<usize>() + tokens::of(&server.instructions());
        tools[0].description += &contents::overview(registry, TOKEN_LIMIT.saturating_sub(taken));
        tools.into_iter().map(listed).collect()
    }

    /// Every word here is paid for on every turn, and takes room from the tools' names.
    fn definition(self) -> Definition {
        let (text, texts) = (json!({"type": "string"}), Fields::schema());
        let call = json!({"name": text, "arguments": {"type": "object"}, Fields::ARGUMENT: texts});
        let (description, properties, required) = match self {
            Self::ListToolsets => ("List the toolsets, and what is turned off.", json!({}), None),
            Self::Search => (
                "Find tools by a few keywords (verb and resource). Without query, list a toolset, \
                 or all toolsets.",
                json!({"query": text, "toolset": text, "limit": {"type": "integer", "minimum": 1}}),
                None,
            ),
            Self::Describe => {
                ("Get tools' descriptions and arguments.", json!({"names": texts}), Some("names"))
            }
            Self::Call(Effect::Read) => ("Run a tool that only reads.", call, Some("name")),
            Self::Call(Effect::Write) => ("Run a tool that adds or changes.", call, Some("name")),
            Self::Call(Effect::Destroy) => {
                ("Run a tool that deletes or replaces.", call, Some("name"))
            }
        };
        let mut input_schema = Map::new();
        input_schema.insert("type".to_owned(), json!("object"));
        input_schema.insert("properties".to_owned(), properties);
        input_schema.extend(required.map(|name| ("required".to_owned(), json!([name]))));
        input_schema.insert("additionalProperties".to_owned(), json!(false));
        Definition {
            name: self.name().to_owned(),
            description: description.to_owned(),
            // The arguments of the tool that it runs are checked for marks by that tool.
            effect: Effect::Read,
            annotations: self.annotations(),
            input_schema,
            ..Definition::default()
        }
    }

    fn annotations(self) -> Annotations {
        let effect = if let Self::Call(effect) = self { Some(effect) } else { None };
        Annotations {
            read_only_hint: Some(effect.is_none_or(|effect| effect == Effect::Read)),
            destructive_hint: (effect == Some(Effect::Destroy)).then_some(true),
            idempotent_hint: None,
            open_world_hint: effect.is_none().then_some(false),
        }
    }

    pub fn route<'a>(
        self,
        server: &'a Server,
        mut arguments: Map<String, Value>,
        caller: &Caller,
    ) -> Result<Route<'a>, CallError> {
        let fields = Fields::take_from(&mut arguments)?;
        let checker = server.0.built_in.0[self.position()]
            .get_or_init(|| Checker::new(self.definition()).into());
        let mut arguments = checker.accept(arguments.into(), &Variables::default())?;

        let registry = &server.0.registry;
        let given = |name| arguments[name].as_str().map(str::trim).filter(|it| !it.is_empty());
        let answer = match (self, given("query"), given("toolset")) {
            (Self::ListToolsets, ..) | (Self::Search, None, None) => contents::toolsets(registry),
            (Self::Search, query, toolset) => {
                let limit = arguments["limit"].as_f64().map(|limit| limit as usize);
                hits::search(server, &hits::Search { query, toolset, limit }, caller)?
            }
            (Self::Describe, ..) => {
                let names = arguments["names"].as_array().into_iter().flatten();
                describe::describe(
                    registry,
                    &Vec::from_iter(names.filter_map(Value::as_str)),
                    caller,
                )?
            }
            (Self::Call(effect), ..) => {
                let entry = registry.open(given("name").unwrap_or_default(), caller)?;
                if entry.effect() != effect {
                    let (name, right) = (entry.name(), Self::Call(entry.effect()).name());
                    return Err(CallError::Refused(format!(
                        "Run `{name}` with {right}; nothing was sent."
                    )));
                }
                let mut inner =
                    arguments["arguments"].as_object_mut().map(std::mem::take).unwrap_or_default();
                let fields = fields.or(entry.take_reply_fields(&mut inner)?);
                return server.prepare(entry, inner, fields).map(Route::Call);
            }
        };
        Ok(Route::Answer(answer))
    }
}
