//! What a model is shown for each way of writing a schema.

use serde_json::{Value, json};

use crate::{Case, THINGS, spec_with_schema, yaml};

const COMPONENTS: &str = "
Cat: {properties: {kind: {type: string}, lives: {type: integer}}}
Dog: {properties: {kind: {enum: [dog]}}, required: [kind]}
Size: {type: integer, minimum: 1, description: In cm.}
Named: {properties: {id: {type: string, readOnly: true}, name: {type: string}}, required: [id, name], additionalProperties: false}
";

fn shown(version: &str, written: &str) -> Value {
    let written = yaml(&written.replace("REF/", "#/components/schemas/"));
    let case = Case::new(&spec_with_schema(version, written, yaml(COMPONENTS)), THINGS);
    case.tool("add")["inputSchema"]["properties"]["it"].take()
}

#[track_caller]
fn check(version: &str, cases: &[(&str, &str)]) {
    for (written, expected) in cases {
        assert_eq!(shown(version, written), yaml(expected), "{written}");
    }
}

#[test]
fn older_dialects_become_2020_12() {
    check(
        "3.0.3",
        &[
            ("{type: string, nullable: true}", "{type: [string, 'null']}"),
            (
                "{type: string, nullable: true, enum: [a]}",
                "{type: [string, 'null'], enum: [a, null]}",
            ),
            ("{nullable: true}", "{}"),
            ("{anyOf: [{type: string}, {nullable: true}]}", "{type: [string, 'null']}"),
            (
                "{nullable: true, allOf: [{$ref: 'REF/Size'}]}",
                "{type: [integer, 'null'], minimum: 1, description: In cm.}",
            ),
            (
                "{nullable: true, oneOf: [{type: string}, {type: integer}]}",
                "{oneOf: [{type: string}, {type: integer}, {type: 'null'}]}",
            ),
            (
                "{type: number, maximum: 1, exclusiveMaximum: true}",
                "{type: number, exclusiveMaximum: 1}",
            ),
            (
                "{$ref: 'REF/Size', maximum: 5, description: Width.}",
                "{type: integer, minimum: 1, description: Width.}",
            ),
            (
                "{items: [{type: string}, {type: integer}]}",
                "{type: array, prefixItems: [{type: string}, {type: integer}], items: {}}",
            ),
        ],
    );
    check(
        "3.1.0",
        &[(
            "{$ref: 'REF/Size', maximum: 5}",
            "{type: integer, minimum: 1, maximum: 5, description: In cm.}",
        )],
    );
}

#[test]
fn sloppiness_with_one_reading_is_accepted() {
    check(
        "3.0.3",
        &[
            ("{type: string, enum: [1, true, a, a]}", "{type: string, enum: ['1', 'true', a]}"),
            (
                "{type: integer, enum: ['1'], minimum: '0'}",
                "{type: integer, enum: [1], minimum: 0}",
            ),
            (
                "{type: array, enum: [a], items: {type: string}}",
                "{type: array, items: {type: string, enum: [a]}}",
            ),
            (
                "{type: integer, maximum: 9.0, default: '3'}",
                "{type: integer, maximum: 9, default: 3}",
            ),
            ("{type: array}", "{type: array, items: {}}"),
            (
                "{properties: {a: {type: Long, required: true}}}",
                "{type: object, properties: {a: {type: integer}}, required: [a]}",
            ),
            (
                "{type: object, allOf: [{$ref: 'REF/Size'}]}",
                "{type: integer, minimum: 1, description: In cm.}",
            ),
            ("{type: integer, minimum: 1, default: 0}", "{type: integer, minimum: 1}"),
            ("{type: integer, minimum: 1, default: 3}", "{type: integer, minimum: 1, default: 3}"),
            (
                "{type: string, title: It, example: a, x-go-name: It, xml: {name: it}}",
                "{type: string}",
            ),
        ],
    );
}

#[test]
fn all_of_is_merged_without_losing_a_constraint() {
    check(
        "3.1.0",
        &[
            (
                "{allOf: [{$ref: 'REF/Named'}, {properties: {name: {maxLength: 3}, age: {type: integer}}, required: [age]}]}",
                "{type: object, additionalProperties: false, required: [age, name],
              properties: {age: {type: integer}, name: {type: string, maxLength: 3}}}",
            ),
            (
                "{allOf: [{type: number, minimum: 1, maximum: 9}, {type: integer, minimum: 3, maximum: 20}]}",
                "{type: integer, minimum: 3, maximum: 9}",
            ),
            ("{allOf: [{enum: [a, b]}, {enum: [b, c]}]}", "{type: string, enum: [b]}"),
            (
                "{allOf: [{type: string, pattern: a}, {pattern: b}]}",
                "{type: string, pattern: a, allOf: [{pattern: b}]}",
            ),
        ],
    );
}

#[test]
fn one_of_stays_only_where_its_branches_can_be_told_apart() {
    let keyword = |branches: &str| {
        let shown = shown("3.1.0", &format!("{{oneOf: [{branches}]}}"));
        ["oneOf", "anyOf"].into_iter().find(|keyword| shown.get(keyword).is_some()).unwrap()
    };
    assert_eq!(keyword("{type: string}, {type: integer}"), "oneOf");
    assert_eq!(keyword("{const: a}, {enum: [b, c]}"), "oneOf");
    assert_eq!(keyword("{$ref: 'REF/Dog'}, {properties: {kind: {const: cat}}}"), "oneOf");
    assert_eq!(keyword("{required: [a]}, {required: [b]}"), "oneOf");
    assert_eq!(keyword("{type: number}, {type: integer}"), "anyOf");
    assert_eq!(keyword("{$ref: 'REF/Dog'}, {$ref: 'REF/Cat'}"), "anyOf");
    assert_eq!(keyword("{required: [a]}, {required: [b], properties: {a: {}}}"), "anyOf");
    assert_eq!(keyword("{type: object, required: [a]}, {type: object}"), "anyOf");
}

#[test]
fn a_discriminator_becomes_constants_in_titled_branches() {
    check("3.1.0", &[(
        "{oneOf: [{$ref: 'REF/Cat'}, {$ref: 'REF/Dog'}], discriminator: {propertyName: kind, mapping: {cat: Cat, lion: 'REF/Cat'}}}",
        "{oneOf: [
           {title: Cat, type: object, required: [kind], properties: {kind: {type: string, enum: [cat, lion]}, lives: {type: integer}}},
           {title: Dog, type: object, required: [kind], properties: {kind: {type: string, enum: [dog]}}}]}",
    )]);
}

#[test]
fn patterns_are_respelt_for_every_engine_and_keep_their_meaning() {
    let cases = [
        (r"^[\w-\.]+$", r"^[\w\-\.]+$", "a-b.c", "a b"),
        (r"^a\_b\:\-$", "^a_b:-$", "a_b:-", "ab"),
        ("^[^]$", r"^[\s\S]$", "\n", "ab"),
        ("^a{,2}$", "^a{0,2}$", "aa", "aaa"),
        ("^{id}$", r"^\{id\}$", "{id}", "id"),
        (r"\A\p{Alnum}[[:digit:]_]\z", "^[0-9A-Za-z][0-9_]$", "a1", "é1"),
        (r"^[^\000-\037]$", r"^[^\x00-\x1F]$", "a", "\n"),
        ("/^a+$/", "^a+$", "aa", "/aa/"),
        (r"^(?!x)[\u0020-\uD7FF\uD800-\uDBFF]$", r"^(?!x)[\u0020-\uD7FF\uD800-\uDBFF]$", "a", "x"),
    ];
    for (written, respelt, taken, refused) in cases {
        let schema = shown("3.1.0", &json!({"pattern": written}).to_string());
        assert_eq!(schema["pattern"], respelt);
        assert!(
            jsonschema::is_valid(&schema, &json!(taken))
                && !jsonschema::is_valid(&schema, &json!(refused)),
            "{written}"
        );
    }
}

#[test]
fn descriptions_lose_their_markup_and_keep_their_words() {
    let cases = [
        ("See [the **docs**](https://x.example/a) ![logo](l.png).", "See the docs logo."),
        (
            "<p>One &amp; <a href=\"x\">two</a></p><ul><li>three</li></ul><!-- hidden -->",
            "One & two\nthree",
        ),
        (
            "> [!NOTE]\n> As `<owner>/<repo>` or <owner>/<repo>.",
            "As `<owner>/<repo>` or <owner>/<repo>.",
        ),
        ("Globs a*b*c, */* and */5, or __init__.", "Globs a*b*c, */* and */5, or __init__."),
        ("Max 9. For more information, see \"[Paging](https://x.example).\" Slow.", "Max 9. Slow."),
        (
            "For more than 9, use [batches](https://x.example) of 9.",
            "For more than 9, use batches of 9.",
        ),
        ("Kinds:\n\n* a\n* b", "Kinds:\n- a\n- b"),
        ("Safe\u{202e}\u{e0041}\u{1b} text", "Safe text"),
    ];
    for (written, plain) in cases {
        let case = Case::new(
            &spec_with_schema("3.1.0", json!({"description": written}), json!({})),
            THINGS,
        );
        assert_eq!(case.tool("add")["inputSchema"]["properties"]["it"]["description"], plain);
    }
}

#[test]
fn a_schema_that_would_explode_is_shared() {
    let level = |n: usize| json!({"$ref": format!("#/components/schemas/L{n}")});
    let mut components = json!({"L60": {"type": "string"}});
    for n in 0..60 {
        components[format!("L{n}")] =
            json!({"properties": {"left": level(n + 1), "right": level(n + 1)}});
    }
    let files = Case::new(&spec_with_schema("3.1.0", level(0), components), THINGS).files();
    assert!(files.keys().any(|file| file.starts_with("catalogue/schemas/")));
    assert!(files.values().map(String::len).sum::<usize>() < 2 << 20);
}

#[test]
fn merging_that_would_explode_is_refused() {
    let level = |side: &str, n: usize| json!({"$ref": format!("#/components/schemas/{side}{n}")});
    let mut components = json!({"A40": {"minLength": 1}, "B40": {"maxLength": 2}});
    for (side, n) in (0..40).flat_map(|n| [("A", n), ("B", n)]) {
        let padding = "x".repeat(20_000 * usize::from(n == 39));
        components[format!("{side}{n}")] = json!({"description": padding, "properties": {"l": level(side, n + 1), "r": level(side, n + 1)}});
    }
    let case = Case::new(
        &spec_with_schema("3.1.0", json!({"allOf": [level("A", 0), level("B", 0)]}), components),
        THINGS,
    );
    assert!(
        case.refusal().starts_with("error[invalid-spec]: the schemas are too large once merged")
    );
}
