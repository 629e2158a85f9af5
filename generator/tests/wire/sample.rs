//! Random values that are likely to meet a schema.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub struct Sampler<'a> {
    pub root: &'a Value,
    pub rng: Rng,
}

impl Sampler<'_> {
    pub fn sample(&mut self, schema: &Value, depth: usize) -> Value {
        if depth > 12 {
            return Value::Null;
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.sample(self.root.pointer(&reference[1..]).unwrap(), depth + 1);
        }
        if let Some(constant) = schema.get("const").or_else(|| self.pick(&schema["enum"])) {
            return constant.clone();
        }
        let Some(branch) = self.pick(&schema["oneOf"]).or_else(|| self.pick(&schema["anyOf"]))
        else {
            return self.of_own_type(schema, depth);
        };
        match (self.sample(branch, depth + 1), schema.get("properties")) {
            (Value::Object(of_branch), Some(_)) => {
                let mut own = self.object(schema, depth);
                own.extend(of_branch);
                own.into()
            }
            (value, _) => value,
        }
    }

    fn of_own_type(&mut self, schema: &Value, depth: usize) -> Value {
        let any = json!(["null", "boolean", "integer", "number", "string", "array", "object"]);
        let types = schema.get("type").unwrap_or(&any);
        match self.pick(types).unwrap_or(types).as_str().unwrap() {
            "null" => Value::Null,
            "boolean" => self.rng.bool().into(),
            "integer" if schema["format"] == "uint64" => self.rng.u64(..).into(),
            "integer" if self.rng.u8(..4) == 0 => u64::MAX.into(),
            "integer" | "number" if schema["maximum"].is_i64() => schema["maximum"].clone(),
            "number" if self.rng.bool() => (self.rng.f64() * 1e3).into(),
            "integer" | "number" => {
                self.rng.choice([0, 7, -1, i64::MAX, i64::MIN, (1 << 53) + 1]).unwrap().into()
            }
            "string" if schema["contentEncoding"] == "base64" => "AP8=".into(),
            "string" => self.rng.choice(["", "a", "null", "7", "é \"&=/\n", "{}"]).unwrap().into(),
            "array" => {
                let length = self.rng.usize(..3usize.saturating_sub(depth / 3).max(1));
                let item = |index| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
                (0..length).map(|index| self.sample(item(index), depth + 1)).collect()
            }
            _ => self.object(schema, depth).into(),
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        let mut object = Map::new();
        let properties = schema["properties"].as_object();
        let odds = properties.map_or(2, |properties| 2 + properties.len() / 4) + depth / 2;
        for (name, property) in properties.into_iter().flatten() {
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if is_required || self.rng.usize(..odds) == 0 {
                object.insert(name.clone(), self.sample(property, depth + 1));
            }
        }
        if schema["additionalProperties"] != false && self.rng.usize(..odds) == 0 {
            object.insert(
                "undeclared".into(),
                self.sample(&schema["additionalProperties"], depth + 3),
            );
        }
        object
    }

    fn pick<'v>(&mut self, list: &'v Value) -> Option<&'v Value> {
        self.rng.choice(list.as_array()?)
    }
}
