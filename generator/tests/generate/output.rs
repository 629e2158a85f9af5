//! The output is made for review, and only the output's own folder is ever replaced.

use std::fs;

use serde_json::{Value, json};
use toolmill::ChangeKind;

use crate::{Case, yaml};

const SPEC: &str = include_str!("../wire/openapi.yaml");

pub fn observatory(spec: &str) -> Case {
    Case::new(spec, &include_str!("../wire/toolmill.toml").replace("output = \"generated\"", ""))
}

fn shuffled(value: &Value, rng: &mut fastrand::Rng) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|it| shuffled(it, rng)).collect::<Vec<_>>().join(","))
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries
                .iter()
                .map(|(key, it)| format!("{}:{}", json!(key), shuffled(it, rng)))
                .collect();
            rng.shuffle(&mut entries);
            format!("{{{}}}", entries.join(","))
        }
        scalar => scalar.to_string(),
    }
}

#[test]
fn the_order_of_keys_and_of_parameters_changes_no_byte() {
    let (expected, mut spec) = (observatory(SPEC).files(), yaml(SPEC));
    let rng = &mut fastrand::Rng::with_seed(3);
    for _ in 0..3 {
        rng.shuffle(
            spec["paths"]["/styles/{plain}/{dots}/{pairs}/{file}"]["get"]["parameters"]
                .as_array_mut()
                .unwrap(),
        );
        assert_eq!(observatory(&shuffled(&spec, rng)).files(), expected);
    }
}

#[test]
fn a_new_optional_parameter_adds_a_few_lines_and_changes_none() {
    let added = "operationId: book\n      parameters: [{name: checkOnly, in: query, description: Only check., schema: {type: boolean}}]";
    let (before, after) =
        (observatory(SPEC).files(), observatory(&SPEC.replace("operationId: book", added)).files());
    let changed: Vec<&String> =
        after.keys().filter(|file| before.get(*file) != after.get(*file)).collect();
    assert_eq!(changed, ["catalogue/book.json", "request.rs"]);
    let only_in = |one: &str, other: &str| {
        one.lines().filter(|line| !other.lines().any(|it| it == *line)).count()
    };
    let count = |one: &std::collections::BTreeMap<_, String>,
                 other: &std::collections::BTreeMap<_, String>| {
        changed.iter().map(|file| only_in(&one[*file], &other[*file])).sum::<usize>()
    };
    assert_eq!((count(&after, &before), count(&before, &after)), (6, 1));
}

#[test]
fn stale_missing_and_leftover_files_are_named_and_then_fixed() {
    let case = observatory(SPEC);
    case.generate().unwrap().write().unwrap();
    fs::remove_file(case.path("src/generated/catalogue/book.json")).unwrap();
    let with_crlf = case.read("src/generated/mod.rs").replace('\n', "\r\n");
    let case = case
        .with("src/generated/schemas.rs", "")
        .with("src/generated/old/old.rs", with_crlf.lines().next().unwrap())
        .with("src/generated/mod.rs", &with_crlf);

    let changes = case.generate().unwrap().write().unwrap();
    let named: Vec<_> = changes
        .iter()
        .map(|it| (it.path.file_name().unwrap().to_str().unwrap(), it.kind))
        .collect();
    assert_eq!(
        named,
        [
            ("old.rs", ChangeKind::Leftover),
            ("book.json", ChangeKind::Missing),
            ("schemas.rs", ChangeKind::Stale)
        ]
    );
    assert_eq!(case.generate().unwrap().changes().unwrap(), []);
    assert!(!case.path("src/generated/old").exists());
}

#[test]
fn a_folder_of_someone_elses_files_is_never_replaced() {
    let case = Case::things("paths: {/things: {get: {}}}", "output = '../src'")
        .with("src/main.rs", "fn main() {}");
    let error = case.generate().unwrap().write().unwrap_err().to_string();
    assert!(error.contains("holds files that toolmill didn't write"), "{error}");
    assert_eq!(case.read("src/main.rs"), "fn main() {}");
}

#[test]
fn another_generators_folder_is_left_alone_though_it_has_a_catalogue() {
    let case = Case::things("paths: {/things: {get: {}}}", "")
        .with("src/generated/mod.rs", "pub mod other;")
        .with("src/generated/catalogue/parts.json", "{}");
    let error = case.generate().unwrap().write().unwrap_err().to_string();
    assert!(error.contains("parts.json is in a folder that holds files"), "{error}");
    assert_eq!(case.read("src/generated/mod.rs"), "pub mod other;");
}

#[test]
fn a_file_added_by_hand_is_kept_and_never_replaced() {
    let spec = |path: &str| format!("{}paths: {{/{path}: {{get: {{}}}}}}", crate::OPENAPI_31);
    let case = Case::new(&spec("things"), "");
    case.fix().unwrap();
    let mine = ["src/generated/catalogue/mine.json", "src/generated/helpers.rs"];
    let case = case
        .with(mine[0], "{}")
        .with(mine[1], "// Mine.")
        .with("spec/openapi.yaml", &spec("parts"));
    let generated = case.fix().unwrap();
    assert_eq!(generated.foreign_files().unwrap(), mine.map(|file| case.path(file)));
    assert_eq!(generated.changes().unwrap(), []);
    assert!(!case.path("src/generated/catalogue/get_things.json").exists());

    let case = case.with("spec/openapi.yaml", &spec("helpers"));
    let error = case.fix().err().unwrap().to_string();
    assert!(error.contains("helpers.rs wasn't written by toolmill"), "{error}");
    assert_eq!(case.read(mine[1]), "// Mine.");
}

#[test]
fn a_schema_is_renamed_by_case_alone_where_both_names_are_one_file() {
    let spec = |name: &str| {
        let reference = serde_json::json!({"$ref": format!("#/components/schemas/{name}")});
        let schemas = serde_json::json!({name: {"properties": {"next": reference}}});
        crate::spec_with_schema("3.1.0", reference, schemas)
    };
    let case = Case::new(&spec("NODE"), "");
    case.fix().unwrap();
    let [old, new] = ["NODE", "Node"]
        .map(|name| case.path(&format!("src/generated/catalogue/schemas/{name}.json")));
    // Where case matters, a link makes the new name open the old file, as it does elsewhere.
    if !new.exists() {
        fs::hard_link(&old, &new).unwrap();
    }
    let case = case.with("spec/openapi.yaml", &spec("Node"));
    let mut project = toolmill::Project::open(case.path("spec/toolmill.toml")).unwrap();
    let changes = project.generate_with_fixes().unwrap().write().unwrap();
    let kind = |path| changes.iter().find(|change| change.path == path).map(|change| change.kind);
    assert_eq!([old, new].map(kind), [Some(ChangeKind::Leftover), Some(ChangeKind::Missing)]);
    assert_eq!(case.generate().unwrap().changes().unwrap(), []);
}

#[test]
fn no_doc_comment_holds_code_a_link_or_html() {
    let pieces = [
        "```",
        "~~~",
        "    ",
        "\t",
        "\n",
        "\r",
        "\n\n",
        "- ",
        "1. ",
        "> ",
        "[a]",
        "<x>",
        "`",
        "\\",
        "*/",
        "word ",
        "&#96;",
        &"long ".repeat(17),
    ];
    let rng = &mut fastrand::Rng::with_seed(5);
    let properties: Value = (0..400)
        .map(|n| (format!("p{n}"), json!({"description": (0..12).map(|_| *rng.choice(&pieces).unwrap()).collect::<String>()})))
        .collect();
    let case = Case::new(
        &crate::spec_with_schema("3.1.0", json!({"properties": properties}), json!({})),
        crate::THINGS,
    );
    let source = &case.files()["things.rs"];
    let docs: Vec<&str> =
        source.lines().map(|line| line.trim_start().strip_prefix("///").unwrap_or("\0")).collect();
    for doc in docs.join("\n").split('\0').filter(|doc| !doc.contains("The types in")) {
        use pulldown_cmark::{Event, Parser, Tag};
        for event in Parser::new(&textwrap::dedent(doc)) {
            let is_markup = matches!(
                event,
                Event::Start(Tag::CodeBlock(_) | Tag::Link { .. })
                    | Event::Html(_)
                    | Event::InlineHtml(_)
            );
            assert!(!is_markup, "{event:?} in {doc}");
        }
    }
    assert!(!source.contains("#[doc"));
}
