//! Where `diff` gets the old catalogue: from the disk, from git, and from an earlier release.

use serde_json::{Value, json};
use toolmill::diff::{Diff, Snapshot};

use crate::support::{Folder, edited, shop};

/// Every field of format 1. Users have committed such files, so these never change.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/follow/format-1");
const FILES: [&str; 3] =
    ["catalogue.json", "catalogue/find_notes.json", "catalogue/schemas/Filter.json"];

#[test]
fn format_1_opens_and_a_change_to_any_of_its_values_shows() {
    fn scalars(value: &Value, pointer: String) -> Vec<String> {
        let inside = |key: &dyn ToString, it| scalars(it, format!("{pointer}/{}", key.to_string()));
        match value {
            Value::Object(entries) => {
                entries.iter().flat_map(|(key, it)| inside(key, it)).collect()
            }
            Value::Array(items) => {
                items.iter().enumerate().flat_map(|(at, it)| inside(&at, it)).collect()
            }
            _ => vec![pointer],
        }
    }
    let (old, folder) = (Snapshot::read(FORMAT_1).unwrap(), Folder::empty());
    let text = |file: &str| std::fs::read_to_string(format!("{FORMAT_1}/{file}")).unwrap();
    for file in FILES {
        FILES.iter().for_each(|file| folder.write(file, &text(file)));
        assert_eq!(Diff::between(&old, &Snapshot::read(folder.path("")).unwrap()).changes(), []);

        let original: Value = text(file).parse().unwrap();
        for pointer in scalars(&original, String::new()).iter().filter(|it| *it != "/format") {
            let mut changed = original.clone();
            let value = changed.pointer_mut(pointer).unwrap();
            *value = match &*value {
                Value::Bool(flag) => json!(!flag),
                Value::Number(number) => json!(number.as_u64().unwrap() + 1),
                text => json!(match text.as_str().unwrap() {
                    "search" => "list",
                    "deny" => "allow",
                    "read" => "write",
                    "basic" => "bearer",
                    "bearer" | "header" | "query" | "cookie" | "oauth2" => "basic",
                    "object" | "array" | "string" => "null",
                    _ => "other",
                }),
            };
            folder.write(file, &changed.to_string());
            let diff = Diff::between(&old, &Snapshot::read(folder.path("")).unwrap());
            assert_ne!(diff.changes(), [], "{file}: {pointer}");
        }
    }
}

#[test]
fn a_catalogue_that_cannot_be_read_is_an_error_and_not_no_change() {
    let folder = Folder::with(&shop(), "");
    folder.run("diff").gave(1, "it isn't there, so run `codegen` first");
    folder.run("codegen").gave(0, "Generated");
    folder.run("diff").gave(0, "shop: no change to the tools");

    folder.write("src/generated/catalogue/get_order.json", "<<<<<<< HEAD");
    folder.run("diff").gave(1, "get_order.json: it isn't as `codegen` wrote it");
    folder.write("src/generated/catalogue.json", r#"{"format": 99, "toolsets": 0}"#);
    folder
        .run("diff")
        .gave(1, "it is in format 99, and this toolmill reads up to 1: update toolmill");
}

#[test]
fn a_revision_is_compared_with_the_spec_as_it_is_now() {
    let folder = Folder::with(&shop(), "");
    folder.commit_all();
    folder.run("codegen").gave(0, "Generated");
    folder.commit_all();
    folder.run("diff --base HEAD").gave(0, "no change");
    folder.run("diff --base nowhere").gave(1, "`git ls-tree` failed");
    folder.run("diff --base HEAD^ --exit-zero").gave(0, "6 tools, from 0");

    let spec = edited(shop(), "/components/schemas/Filter/properties/text", None);
    folder.write("spec/openapi.json", &spec.to_string());
    std::fs::remove_dir_all(folder.path("src")).unwrap();
    folder.run("diff --base main").gave(3, "`search_orders`: `filter.text` removed");
}
