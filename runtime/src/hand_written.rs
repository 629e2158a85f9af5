//! Tools that people write, beside the generated ones.

use std::fmt;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::ContentBlock;
use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::catalogue::{Annotations, Definition, Effect};
use crate::client::Client;
use crate::error::{ArgumentErrors, CallError};
use crate::invoke::{Builder, Call, Handler, Metadata, Outcome};

type Run = dyn Fn(Client, Value) -> BoxFuture<'static, Result<Outcome, CallError>> + Send + Sync;

/// A tool made of an args struct and an async function. Add it with [`Builder::tool`].
///
/// The struct's doc comment describes the tool, and those of its fields the arguments. What the
/// function returns reaches the model like any reply: a string as text, all else as JSON.
///
/// ```
/// use toolmill_runtime::{CallError, Client, HandWritten, catalogue::Effect};
/// use toolmill_runtime::schemars::{self, JsonSchema};
/// use toolmill_runtime::serde::Deserialize;
///
/// /// Greet someone by name.
/// #[derive(Deserialize, JsonSchema)]
/// #[serde(crate = "toolmill_runtime::serde")]
/// struct Greet {
///     name: String,
/// }
///
/// async fn greet(_: Client, args: Greet) -> Result<String, CallError> {
///     Ok(format!("Hello, {}.", args.name))
/// }
///
/// let tool = HandWritten::new("greet", "people", Effect::Read, greet);
/// ```
#[must_use]
pub struct HandWritten {
    name: &'static str,
    toolset: &'static str,
    effect: Effect,
    title: Option<String>,
    description: Option<String>,
    annotations: Annotations,
    schema: fn() -> Schema,
    run: Box<Run>,
}

impl HandWritten {
    /// A tool in a generated toolset or a new one.
    ///
    /// `effect` decides whether it is on and whether the user is asked first. Its client refuses
    /// any operation with a greater effect, and any that is off.
    pub fn new<A, R, F>(
        name: &'static str,
        toolset: &'static str,
        effect: Effect,
        run: impl Fn(Client, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize,
        F: Future<Output = Result<R, CallError>> + Send + 'static,
    {
        Self::of(name, toolset, effect, run, |output| {
            serde_json::to_string(&output).map(Outcome::returned).map_err(CallError::new)
        })
    }

    /// Like [`new`](Self::new), for a function that returns images, audio or resources.
    ///
    /// Its text blocks are joined and come first. They are all that a hook, a script or `save_to`
    /// gets, and all that the reply budget applies to.
    pub fn with_content<A, F>(
        name: &'static str,
        toolset: &'static str,
        effect: Effect,
        run: impl Fn(Client, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<Vec<ContentBlock>, CallError>> + Send + 'static,
    {
        Self::of(name, toolset, effect, run, |blocks| Ok(outcome_of(blocks)))
    }

    fn of<A, R, F>(
        name: &'static str,
        toolset: &'static str,
        effect: Effect,
        run: impl Fn(Client, A) -> F + Send + Sync + 'static,
        into_outcome: impl Fn(R) -> Result<Outcome, CallError> + Copy + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<R, CallError>> + Send + 'static,
    {
        let run = move |client, arguments| {
            let arguments = serde_json::from_value::<A>(arguments);
            let running = arguments.map(|arguments| run(client, arguments));
            Box::pin(async move {
                let output: R =
                    running.map_err(|error| ArgumentErrors::single(name, &error))?.await?;
                into_outcome(output)
            }) as BoxFuture<'static, _>
        };
        Self {
            name,
            toolset,
            effect,
            title: None,
            description: None,
            annotations: Annotations::default(),
            schema: inlined_schema::<A>,
            run: Box::new(run),
        }
    }

    /// Gives it a short name for people.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Describes it, in place of the args struct's doc comment.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Sets the MCP hints, beside those that follow from its effect.
    pub fn annotations(self, annotations: Annotations) -> Self {
        Self { annotations, ..self }
    }
}

impl Builder {
    /// Adds a hand-written tool.
    pub fn tool(mut self, tool: HandWritten) -> Self {
        self.hand_written.push(Box::new(tool));
        self
    }

    /// Adds a hand-written tool in place of the generated one of the same name. Models and scripts
    /// reach this one, and a [`Client`], its own included, still reaches the generated one.
    pub fn replace(mut self, tool: HandWritten) -> Self {
        self.replaced.push(tool.name);
        self.tool(tool)
    }
}

impl Handler for HandWritten {
    fn metadata(&self) -> Metadata<'_> {
        Metadata {
            name: self.name,
            effect: self.effect,
            toolsets: std::slice::from_ref(&self.toolset),
        }
    }

    fn definition(&self) -> Definition {
        let mut schema = std::mem::take((self.schema)().ensure_object());
        schema.remove("title");
        let comment =
            schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        // Clients reject these at the root, where a flattened enum puts them.
        let rule = |keyword: &str| Some(json!({ keyword: schema.remove(keyword)? }));
        let rules: Vec<_> = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(rule).collect();
        let branches = rules.iter().flat_map(Value::as_object).flatten();
        let branches = branches.flat_map(|(_, branches)| branches.as_array()).flatten();

        schema.insert("type".to_owned(), json!("object"));
        schema.entry("additionalProperties").or_insert(json!(false));
        let properties = schema.entry("properties").or_insert(json!({}));
        for (name, field) in branches.flat_map(|branch| branch["properties"].as_object()).flatten()
        {
            properties[name] = match properties[name].take() {
                Value::Null => field.clone(),
                earlier if earlier == *field => earlier,
                earlier => json!({"anyOf": [earlier, field]}),
            };
        }
        let description = self.description.clone().or(comment).or(self.title.clone());
        Definition {
            title: self.title.clone(),
            description: description.unwrap_or_else(|| self.name.replace('_', " ")),
            annotations: self.annotations,
            input_schema: schema,
            rules,
            ..Definition::default()
        }
    }

    fn run<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Result<Outcome, CallError>> {
        let client = Client::new(call.invoker.clone(), call.inner_context());
        // After a panic the call would otherwise never be answered.
        let running = AssertUnwindSafe(async { (self.run)(client, call.arguments.clone()).await });
        Box::pin(running.catch_unwind().map(|result| match result {
            Ok(result) => result,
            Err(_) => {
                Err(CallError::new(format!("`{}` panicked: a fault in its own code.", self.name)))
            }
        }))
    }
}

/// Returns the outcome of code that returned MCP content.
pub fn outcome_of(blocks: Vec<ContentBlock>) -> Outcome {
    let texts: Vec<_> = blocks.iter().filter_map(|block| Some(&*block.as_text()?.text)).collect();
    let outcome =
        if texts.is_empty() { Outcome::default() } else { Outcome::text(texts.join("\n")) };
    let others = blocks.iter().filter(|block| block.as_text().is_none());
    Outcome { attachments: others.map(|block| json!(block)).collect(), ..outcome }
}

fn inlined_schema<A: JsonSchema>() -> Schema {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    // Clients warn of formats such as `uint64`, or refuse them, and some refuse `$schema`.
    RestrictFormats::default().transform(&mut schema);
    schema.remove("$schema");
    schema
}

impl fmt::Debug for HandWritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HandWritten").field("name", &self.name).finish_non_exhaustive()
    }
}
