use serde_json::{Value, json};

use super::*;

fn shape(stored: Value) -> Shape {
    serde_json::from_value(stored).unwrap()
}

fn names() -> NamedShapes {
    NamedShapes::from_stored(&[
        ("User", r##"{"id": "integer", "email?": "string | null", "boss?": "#User"}"##),
        ("Loop", r##""#Loop | #Loop[] | null""##),
    ])
}

fn page() -> Shape {
    shape(json!({
        "items": [{"id": "integer", "state": "'open' | 'shut'", "owner": "#User | null"}],
        "labels?": {"*": "string"},
        "teams?": {"*": "#User"},
        "@odata.next?": "string",
    }))
}

#[test]
fn any_name_and_value_is_stored_and_read_back() {
    let awkward =
        ["*", "|", "why?", "'", "'a'", "a | b", "x[]", "#User", "", "null", "\"\\\n", " a "];
    let literals = awkward.map(|text| Shape::Literal(text.into()));
    let values = [Shape::Literal(json!(-1.5)), Shape::Literal(json!(true)), Shape::union([])];
    let unions = [literals.len(), 3].map(|count| Shape::union(literals[..count].to_vec()));
    let inner = literals.into_iter().chain(values).chain(unions).chain([page().nullable()]);
    for inner in inner.flat_map(|inner| [Shape::array(inner.clone()).nullable(), inner]) {
        for optional in [false, true] {
            let field = Field { shape: inner.clone(), optional };
            let fields = awkward.iter().map(|name| (name.to_string(), field.clone())).collect();
            let whole = Shape::Object(Object { fields, rest: Some(Box::new(inner.clone())) });
            assert_eq!(shape(json!(whole)), whole);
        }
    }
}

#[test]
fn the_top_fields_are_read_through_an_array_and_a_name() {
    let named = [("User", r#"{"id": "integer", "boss?": {"email": "string"}}"#)];
    assert_eq!(top_field_names(r##""#User[]""##, &named), ["boss?", "id"]);
    assert_eq!(top_field_names(r#"[ {"a": "string"} ]"#, &named), ["a"]);
    assert!(top_field_names(r#""string""#, &named).is_empty());
}

#[test]
fn the_brief_notation_keeps_the_types_that_are_not_strings() {
    let issue = shape(
        json!([{"id": "integer", "body?": "string | null", "comments": "integer", "user": "#User"}]),
    );
    assert_eq!(
        issue.render_brief(&names(), 200),
        "{id,body,comments:int,user:{id,boss:{…},email}}[]"
    );
    assert_eq!(issue.render_brief(&names(), 35), "{id,body,…}[]");
}

#[test]
fn a_shape_that_fits_is_rendered_whole_but_for_its_cycles() {
    assert_eq!(
        page().render(&names(), DEFAULT_TOKENS),
        "{'@odata.next'?: string, items: {id: integer, state: 'open'|'shut', owner: {id: integer, \
         boss?: {…}, email?: string|null}|null}[], labels?: {[key: string]: string}, \
         teams?: {[key: string]: {id: integer, boss?: {…}, email?: string|null}}}"
    );
    assert!(shape(json!("#Loop")).render(&names(), DEFAULT_TOKENS).starts_with("((("));
}

#[test]
fn a_wide_shape_is_folded_to_its_budget_and_keeps_its_key_fields() {
    let mut wide = Value::from_iter((0..200).map(|n| (format!("field_{n}"), "#User")));
    wide["status"] = "string".into();
    wide["a_url"] = "string".into();
    let text = shape(json!([wide])).render(&names(), 20);
    assert_eq!(text, "{status: string, field_0: {…}, field_1: {…}, …199 more}[]");
}

#[test]
fn a_fold_opens_by_its_path() {
    let open = |path: &str| Some(page().at(&path.into(), &names())?.render(&names(), 100));
    assert_eq!(open("items[].owner.boss.boss.email").unwrap(), "string|null");
    assert_eq!(open("teams.red.id").unwrap(), "integer");
    assert_eq!(open("@odata.next").unwrap(), "string");
    assert_eq!(open("items.owner.name"), None);
}

#[test]
fn a_path_is_found_missing_or_undecidable() {
    use Lookup::{Found, Missing, Open};
    for (path, expected) in [
        ("items.owner.boss.email", Found),
        ("items[*].state", Found),
        ("**.email", Found),
        ("teams.*.email", Found),
        ("teams.red.email", Found),
        ("@odata.next", Found),
        ("labels.app.example/tier", Open),
        ("**.emial", Open),
        ("items.**.emial", Missing),
        ("items.owner.emial", Missing),
        ("items.id.more", Missing),
        ("email", Missing),
    ] {
        assert_eq!(page().lookup(&path.into(), &names()), expected, "{path}");
    }
    assert_eq!(shape(json!("#Loop")).lookup(&"**.a".into(), &names()), Missing);
    assert_eq!(shape(json!({"a": "#Unknown"})).lookup(&"a.b".into(), &names()), Open);
}

#[test]
fn a_shape_is_inferred_from_all_sampled_items() {
    let text = r#"{"list": [{"a": 1, "b": null, "c": []}, {"a": 2.5, "b": "x", "d": [1]}],
                   "days": {"2024-01-01": 3, "2024-01-02": 4}}"#;
    assert_eq!(
        Shape::infer(text).render(&NamedShapes::default(), DEFAULT_TOKENS),
        "{days: {[key: string]: integer}, list: {a: number, b: string|null, c?: [], d?: integer[]}[]}"
    );
    assert_eq!(Shape::infer("<html>"), Shape::Any);
}

#[test]
fn what_follows_a_large_or_deep_value_is_still_inferred() {
    let rows = vec![vec![json!({"a": 1}); 150]; 150];
    let deep = "[".repeat(1000) + &"]".repeat(1000);
    let inferred =
        Shape::infer(&format!(r#"{{"rows": {}, "deep": {deep}, "next": "x"}}"#, json!(rows)));
    let at = |path: &str| inferred.at(&path.into(), &NamedShapes::default());
    assert_eq!(at("rows.a"), Some(Shape::Integer));
    assert_eq!(at("next"), Some(Shape::String));
}

#[test]
fn an_output_schema_names_the_fields_and_accepts_every_object() {
    let schema = Value::from(page().output_schema(&names(), 1000));
    let owner = &schema["properties"]["items"]["items"]["properties"]["owner"];
    assert_eq!(owner["properties"]["email"], json!({"description": "string|null"}));
    for reply in [json!({}), json!({"items": [{"id": "[toolmill:redacted]"}, 3], "labels": null})] {
        assert!(jsonschema::is_valid(&schema, &reply));
    }
    let list = Value::from(shape(json!("#User[]")).output_schema(&names(), 1000));
    assert_eq!(list["type"], "object");
    assert_eq!(list["properties"][RESULT_KEY]["description"], "array");
}
