//! Tools that people write, beside the generated ones.

use std::fmt;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::arguments::Faults;
use crate::catalogue::{Annotations, Definition, Effect};
use crate::client::{CallError, Client};

type Run = dyn Fn(Client, Value) -> BoxFuture<'static, Result<String, CallError>> + Send + Sync;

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
///
/// [`Builder::tool`]: crate::Builder::tool
#[must_use]
pub struct HandWritten {
    pub(crate) name: &'static str,
    pub(crate) toolset: &'static str,
    pub(crate) effect: Effect,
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
        let run = move |client, arguments| {
            let arguments = serde_json::from_value::<A>(arguments);
            let running = arguments.map(|arguments| run(client, arguments));
            Box::pin(async move {
                let output: R = running.map_err(|error| Faults::single(name, &error))?.await?;
                serde_json::to_string(&output).map_err(CallError::new)
            }) as BoxFuture<'static, _>
        };
        let annotations = Annotations {
            read_only_hint: Some(effect == Effect::Read),
            destructive_hint: (effect == Effect::Destroy).then_some(true),
            ..Annotations::default()
        };
        let (schema, run) = (inlined_schema::<A>, Box::new(run));
        Self { name, toolset, effect, title: None, description: None, annotations, schema, run }
    }

    /// Gives it a short name for people.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Describes it, in place of the args struct's doc comment.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Sets the MCP hints, in place of those that follow from its effect.
    pub fn annotations(self, annotations: Annotations) -> Self {
        Self { annotations, ..self }
    }

    pub(crate) fn definition(&self) -> Definition {
        let mut schema = std::mem::take((self.schema)().ensure_object());
        schema.remove("title");
        let comment = schema.remove("description").and_then(|it| it.as_str().map(str::to_owned));
        // Clients reject these at the root, where a flattened enum puts them.
        let rule = |keyword: &str| Some(json!({ keyword: schema.remove(keyword)? }));
        let rules: Vec<_> = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(rule).collect();
        let branches = rules.iter().flat_map(Value::as_object).flatten();
        let branches = branches.flat_map(|(_, branches)| branches.as_array()).flatten();

        schema.insert("type".to_owned(), json!("object"));
        schema.entry("additionalProperties").or_insert(json!(false));
        let properties = schema.entry("properties").or_insert(json!({}));
        for (name, field) in branches.flat_map(|it| it["properties"].as_object()).flatten() {
            properties[name] = match properties[name].take() {
                Value::Null => field.clone(),
                earlier if earlier == *field => earlier,
                earlier => json!({"anyOf": [earlier, field]}),
            };
        }
        let description = self.description.clone().or(comment).or(self.title.clone());
        Definition {
            name: self.name.to_owned(),
            title: self.title.clone(),
            description: description.unwrap_or_else(|| self.name.replace('_', " ")),
            toolsets: vec![self.toolset.to_owned()],
            effect: self.effect,
            pinned: true,
            annotations: self.annotations,
            input_schema: schema,
            rules,
            ..Definition::default()
        }
    }

    /// The JSON of what the function returns.
    pub(crate) async fn run(&self, client: Client, arguments: Value) -> Result<String, CallError> {
        // After a panic the call would otherwise never be answered.
        let running = AssertUnwindSafe(async { (self.run)(client, arguments).await });
        running.catch_unwind().await.unwrap_or_else(|_| {
            Err(CallError::new(format!("`{}` broke off with a fault in its own code.", self.name)))
        })
    }
}

fn inlined_schema<A: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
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
