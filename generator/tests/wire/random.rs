//! A Rust type holds every value that its schema accepts, and gives it back unchanged.
//!
//! The test generates a crate from seeded random schemas, compiles it, and sends values through it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::sample::Sampler;

const OPERATIONS: usize = 80;
const NAMED: usize = 12;
const SAMPLES: usize = 60;
const FIELDS: &[&str] = &["a", "b", "kind", "type", "extra", "A", "x-y"];
const CONFIG: &str = "output = 'generated'\n[toolsets.all]\ntags = ['all']";

/// Answers each line `[TOOL, ARGUMENTS]` with the request's body and the arguments as a reply.
const MAIN: &str = r#"
use toolmill_runtime::{prelude::*, serde_json, typed::FromJson, typed::ToJson};

pub mod generated;
use generated::all::*;

fn echo<A: Returns<Reply: FromJson + ToJson>>(value: &Value) -> Value {
    let sent = A::TOOL.request(value).map(|request| request.encode().unwrap().into_body());
    let sent = sent.map(|body| serde_json::from_slice::<Value>(&body).unwrap());
    let received = A::Reply::from_json(value).map(|reply| reply.to_json().unwrap());
    [sent, received].map(|read| read.unwrap_or_else(|error| error.to_string().into())).into()
}

fn main() {
    for line in std::io::stdin().lines() {
        let (tool, value): (usize, Value) = serde_json::from_str(&line.unwrap()).unwrap();
        println!("{}", [ECHOES][tool](&value));
    }
}
"#;

struct Schemas(Rng);

impl Schemas {
    /// References stand only inside a property or an item, where a cycle is allowed.
    fn any(&mut self, depth: usize, may_refer: bool) -> Value {
        let schema = match self.0.usize(..if depth == 0 { 4 } else { 12 }) {
            0..=2 => self.scalar(),
            3 if may_refer => {
                json!({"$ref": format!("#/components/schemas/N{}", self.0.usize(..NAMED))})
            }
            3 => json!({}),
            4 => json!({"type": "array", "items": self.any(depth - 1, true)}),
            5 => {
                let rest = self.others(depth);
                json!({"type": "array", "prefixItems": self.several(depth, true), "items": rest})
            }
            6..=8 => self.object(depth),
            9 => json!({"allOf": [self.object(depth), self.object(depth)]}),
            _ => {
                let mut schema = if self.0.u8(..4) == 0 { self.object(depth) } else { json!({}) };
                let keyword = self.0.choice(["anyOf", "oneOf"]).unwrap();
                schema[keyword] = self.several(depth, may_refer).into();
                schema
            }
        };
        if self.0.u8(..8) == 0 { json!({"anyOf": [schema, {"type": "null"}]}) } else { schema }
    }

    fn scalar(&mut self) -> Value {
        let scalars = [
            json!({"type": "boolean"}),
            json!({"type": "string"}),
            json!({"type": "number"}),
            json!({"type": "integer"}),
            json!({"type": "integer", "format": "uint64", "minimum": 0}),
            json!({"type": "integer", "maximum": 9}),
            json!({"type": ["integer", "string", "null"]}),
            json!({"type": ["array", "object", "boolean"]}),
            json!({"enum": ["a", "", "Unrecognized"]}),
            json!({"enum": ["a", "b", null]}),
            json!({"enum": ["b", 1, false]}),
            json!({"const": "a"}),
            json!({"const": "b"}),
            json!({"type": "null"}),
        ];
        self.0.choice(scalars).unwrap()
    }

    fn object(&mut self, depth: usize) -> Value {
        let count = self.0.usize(..4);
        let names = self.0.choose_multiple(FIELDS.iter().copied(), count);
        let properties = names.iter().map(|name| ((*name).to_owned(), self.any(depth - 1, true)));
        let properties = Map::from_iter(properties);
        let required = Vec::from_iter(names.into_iter().filter(|_| self.0.u8(..3) == 0));
        let mut object = json!({"type": "object", "properties": properties, "required": required});
        match self.0.u8(..8) {
            0..=2 => object["additionalProperties"] = self.others(depth),
            3 => object["patternProperties"] = json!({"^un": self.any(0, true)}),
            _ => {}
        }
        object
    }

    fn others(&mut self, depth: usize) -> Value {
        if self.0.bool() { false.into() } else { self.any(depth - 1, true) }
    }

    fn several(&mut self, depth: usize, may_refer: bool) -> Vec<Value> {
        (0..self.0.usize(1..4)).map(|_| self.any(depth - 1, may_refer)).collect()
    }
}

/// Each operation takes and returns the same object.
fn spec(seed: u64) -> Value {
    let mut schemas = Schemas(Rng::with_seed(seed));
    let named = Map::from_iter((0..NAMED).map(|n| (format!("N{n}"), schemas.any(2, false))));
    let paths = (0..OPERATIONS).map(|n| {
        let properties = json!({"value": schemas.any(3, true)});
        let schema =
            json!({"properties": properties, "required": ["value"], "additionalProperties": false});
        let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
        let operation =
            json!({"operationId": format!("op{n}"), "requestBody": body, "responses": {"200": body}});
        (format!("/all/{n}"), json!({"post": operation}))
    });
    json!({"openapi": "3.1.0", "paths": Map::from_iter(paths), "components": {"schemas": named}})
}

/// Cargo has just built the runtime, into the folder that holds this test.
fn compile(folder: &Path) -> PathBuf {
    let echoes = Vec::from_iter((0..OPERATIONS).map(|n| format!("echo::<Op{n}>")));
    fs::write(folder.join("main.rs"), MAIN.replace("ECHOES", &echoes.join(", "))).unwrap();
    let libraries = env::current_exe().unwrap().parent().unwrap().to_owned();
    let is_runtime = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libtoolmill_runtime-") && name.ends_with(".rlib")
    };
    let built = fs::read_dir(&libraries).unwrap().map(|entry| entry.unwrap().path());
    let runtime =
        built.filter(is_runtime).max_by_key(|path| path.metadata().unwrap().modified().ok());
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "-Dwarnings", "-Adead_code", "--cfg", "feature=\"replies\""])
        .arg(format!("-Ldependency={}", libraries.display()))
        .arg(format!("--extern=toolmill_runtime={}", runtime.unwrap().display()))
        .arg("--out-dir")
        .args([folder, &folder.join("main.rs")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.join("main")
}

/// Returns values that the input schema of each generated tool accepts.
fn valid_samples(folder: &Path, seed: u64) -> Vec<(usize, Value)> {
    let read = |file: String| -> Value {
        fs::read_to_string(folder.join("generated/catalogue").join(file)).unwrap().parse().unwrap()
    };
    let mut samples = Vec::new();
    for n in 0..OPERATIONS {
        let mut schema = read(format!("op{n}.json"))["inputSchema"].take();
        toolmill_runtime::catalogue::attach_shared_schemas(
            schema.as_object_mut().unwrap(),
            |key| Some(read(format!("schemas/{key}.json"))),
        );
        let validator = jsonschema::validator_for(&schema).unwrap();
        let mut sampler = Sampler { root: &schema, rng: Rng::with_seed(seed) };
        let values = (0..SAMPLES).map(|_| sampler.sample(&schema, 0));
        samples.extend(values.filter(|value| validator.is_valid(value)).map(|value| (n, value)));
    }
    samples
}

#[test]
fn types_hold_all_that_random_schemas_accept() {
    let seed = env::var("TOOLMILL_SEED").map_or(1, |seed| seed.parse().unwrap());
    let spec = spec(seed);
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("openapi.yaml"), spec.to_string()).unwrap();
    fs::write(folder.join("toolmill.toml"), CONFIG).unwrap();
    let mut project = toolmill::Project::open(folder.join("toolmill.toml")).unwrap();
    project.generate_with_fixes().unwrap().write().unwrap();

    let samples = valid_samples(folder, seed);
    assert!(samples.len() > OPERATIONS * SAMPLES / 2, "only {} samples are valid", samples.len());
    let mut input = fs::File::create(folder.join("samples")).unwrap();
    for sample in &samples {
        writeln!(input, "{}", json!(sample)).unwrap();
    }
    let input = fs::File::open(folder.join("samples")).unwrap();
    let output = Command::new(compile(folder)).stdin(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let echoes = String::from_utf8(output.stdout).unwrap();
    assert_eq!(echoes.lines().count(), samples.len());
    for ((n, value), echo) in samples.iter().zip(echoes.lines()) {
        let body = &spec["paths"][format!("/all/{n}")]["post"]["requestBody"];
        let expected = json!([value, value]).to_string();
        assert!(
            echo == expected,
            "{value} came back as {echo}\nin {body}\nof {}",
            spec["components"]
        );
    }
}
