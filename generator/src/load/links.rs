//! The files that a file refers to, and what in it can be referred to by name.

use serde_json::Value;

#[derive(Default)]
pub struct Links {
    pub files: Vec<String>,
    /// Each name, with the keys that lead to it from the inside out.
    pub identified: Vec<(String, Vec<String>)>,
}

impl Links {
    pub fn of(file: &Value) -> Self {
        let mut links = Self::default();
        links.scan(file);
        links
    }

    fn scan(&mut self, value: &Value) {
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.scan_under(&index, item);
        }
        for (key, entry) in value.as_object().into_iter().flatten() {
            match (key.as_str(), entry) {
                ("$ref", Value::String(reference)) => {
                    let file = reference.split('#').next().filter(|file| !file.is_empty());
                    self.files.extend(file.map(str::to_owned));
                }
                ("$id", Value::String(id)) => self.identified.push((id.clone(), Vec::new())),
                ("$anchor" | "$dynamicAnchor", Value::String(anchor)) => {
                    self.identified.push((format!("#{anchor}"), Vec::new()));
                }
                _ => self.scan_under(key, entry),
            }
        }
    }

    fn scan_under(&mut self, key: &dyn ToString, value: &Value) {
        let since = self.identified.len();
        self.scan(value);
        self.identified[since..].iter_mut().for_each(|(_, keys)| keys.push(key.to_string()));
    }
}
