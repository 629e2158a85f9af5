//! Where `diff` gets the old catalogue: from the disk, from git, and from an earlier release.

use serde_json::{Value, json};
use toolmill::Project;
use toolmill::diff::{Diff, Snapshot};

use crate::support::{Folder, edited, shop};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/follow");

#[test]
fn format_1_opens_and_a_change_to_any_of_its_values_shows() {
    assert_every_value_is_compared("format-1", &[]);
}

#[test]
fn format_2_opens_and_a_change_to_any_of_its_values_shows() {
    assert_every_value_is_compared("format-2", &["catalogue/shapes/Note.json"]);
}

/// `upgrade/format-1` is what the last generator of format 1 wrote for the spec beside it.
#[test]
fn a_catalogue_in_format_1_does_not_differ_from_its_own_spec() {
    let project = Project::open(format!("{FIXTURES}/upgrade/toolmill.toml")).unwrap();
    let new = Snapshot::of(&project.generate().unwrap());
    let old = Snapshot::read(format!("{FIXTURES}/upgrade/format-1")).unwrap();
    assert_eq!(Diff::between(&old, &new).changes(), []);
    assert_eq!(Diff::between(&new, &old).changes(), []);
}

#[test]
fn a_change_of_encoding_since_format_1_shows() {
    let folder = Folder::empty();
    let read = |file: &str| std::fs::read_to_string(format!("{FIXTURES}/upgrade/{file}")).unwrap();
    folder.write("spec/toolmill.toml", &read("toolmill.toml"));
    let spec = read("openapi.yaml").replace("spaceDelimited", "pipeDelimited");
    folder.write("spec/openapi.yaml", &spec.replace("image/png, ", "").replace("matrix", "label"));
    let new = Snapshot::of(&folder.project().generate().unwrap());
    let old = Snapshot::read(format!("{FIXTURES}/upgrade/format-1")).unwrap();
    let diff = Diff::between(&old, &new);
    assert_eq!(
        Vec::from_iter(diff.changes().iter().map(|change| change.message.as_str())),
        [
            "the encoding of `colours` was `spaces`, is `pipes`",
            "the encoding of `photo` was `file, image/png, image/jpeg`, is `file, image/jpeg`",
            "was sent as `path view (matrix, exploded)`, is sent as `path view (label, exploded)`",
        ]
    );
}

/// A fixture has every field of its format. Users have committed such files, so it never changes.
fn assert_every_value_is_compared(fixture: &str, more_files: &[&str]) {
    fn scalars(value: &Value, pointer: String) -> Vec<String> {
        let inside =
            |key: &dyn ToString, inner| scalars(inner, format!("{pointer}/{}", key.to_string()));
        match value {
            Value::Object(entries) => {
                entries.iter().flat_map(|(key, inner)| inside(key, inner)).collect()
            }
            Value::Array(items) => {
                items.iter().enumerate().flat_map(|(at, item)| inside(&at, item)).collect()
            }
            _ => vec![pointer],
        }
    }
    let old = Snapshot::read(format!("{FIXTURES}/{fixture}")).unwrap();
    let folder = Folder::empty();
    let text =
        |file: &str| std::fs::read_to_string(format!("{FIXTURES}/{fixture}/{file}")).unwrap();
    let files = ["catalogue.json", "catalogue/find_notes.json", "catalogue/schemas/Filter.json"];
    let files = [&files, more_files].concat();
    for file in &files {
        files.iter().for_each(|file| folder.write(file, &text(file)));
        assert_eq!(Diff::between(&old, &Snapshot::read(folder.path("")).unwrap()).changes(), []);

        let original: Value = text(file).parse().unwrap();
        for pointer in
            scalars(&original, String::new()).iter().filter(|pointer| *pointer != "/format")
        {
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
                    _ if pointer.ends_with("/in") => "cookie",
                    _ if pointer.contains("/shape/") || file.contains("/shapes/") => "integer",
                    "cursor" => "link",
                    "bearer" | "header" | "query" | "cookie" | "oauth2" => "basic",
                    "form" | "multipart" => "json",
                    "allow_reserved" => "verbatim",
                    "path book" | "field filter" => "header other",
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
        .gave(1, "it is in format 99, and this toolmill reads up to 2: update toolmill");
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
