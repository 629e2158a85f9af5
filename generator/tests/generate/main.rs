//! The generator from outside: a spec and a config go in, and files or refusals come out.

mod base64;
mod commands;
mod curation;
mod docs;
mod effects;
mod inputs;
mod mutation;
mod output;
mod overlays;
mod paging;
mod refusals;
mod replies;
mod schemas;
mod secrets;
mod swagger;
mod tools;
mod withheld;
mod xml;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use toolmill::{Error, Generated, Project};

/// The config that most cases need: their paths open with `/things`.
const THINGS: &str = "[toolsets.things]\ntags = [\"things\"]\n";
const OPENAPI_31: &str = "openapi: 3.1.0\ninfo: {title: Things, version: '1'}\n";
const OPENAPI_30: &str = "openapi: 3.0.3\ninfo: {title: Things, version: '1'}\n";
const SWAGGER: &str = "swagger: '2.0'\ninfo: {title: Things, version: '1'}\n";

/// A folder with spec/openapi.yaml and spec/toolmill.toml.
struct Case(tempfile::TempDir);

impl Case {
    fn new(spec: &str, config: &str) -> Self {
        Self(tempfile::tempdir().unwrap())
            .with("spec/openapi.yaml", spec)
            .with("spec/toolmill.toml", config)
    }

    /// `body` after the head of an OpenAPI 3.1 spec, and `config` before the toolset `things`.
    fn things(body: &str, config: &str) -> Self {
        Self::new(
            &format!("{OPENAPI_31}{}", textwrap::dedent(body)),
            &format!("{}\n{THINGS}", textwrap::dedent(config)),
        )
    }

    fn with(self, file: &str, text: &str) -> Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
        self
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn generate(&self) -> Result<Generated, Error> {
        Project::open(self.path("spec/toolmill.toml"))?.generate()
    }

    fn fix(&self) -> Result<Generated, Error> {
        let generated = Project::open(self.path("spec/toolmill.toml"))?.generate_with_fixes()?;
        generated.write().map(|_| generated)
    }

    /// By their paths inside src/generated.
    fn files(&self) -> BTreeMap<String, String> {
        let (generated, folder) = (self.generate().unwrap(), self.path("src/generated"));
        let relative =
            |path: &std::path::Path| path.strip_prefix(&folder).unwrap().display().to_string();
        generated.files().map(|(path, text)| (relative(path), text.to_owned())).collect()
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.files()[file]).unwrap()
    }

    fn tool(&self, name: &str) -> Value {
        self.json(&format!("catalogue/{name}.json"))
    }

    fn tool_names(&self) -> Vec<String> {
        let name = |file: &String| {
            Some(file.strip_prefix("catalogue/")?.strip_suffix(".json")?.to_owned())
        };
        self.files().keys().filter_map(name).filter(|name| !name.contains('/')).collect()
    }

    fn refusal(&self) -> String {
        let error = self.generate().err().expect("the case should be refused");
        error.to_string().replace(&format!("{}/", self.0.path().display()), "")
    }
}

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// A spec whose one operation, `add`, takes `schema` as the property `it`.
fn spec_with_schema(version: &str, schema: Value, components: Value) -> String {
    let body = json!({"required": true, "content": {"application/json": {"schema": {"properties": {"it": schema}}}}});
    let paths = json!({"/things": {"post": {"operationId": "add", "requestBody": body}}});
    json!({"openapi": version, "paths": paths, "components": {"schemas": components}}).to_string()
}
