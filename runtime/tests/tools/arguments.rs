//! What is converted, what is refused, and in which words.

use toolmill_runtime::prelude::*;

use crate::generated::API;
use crate::generated::request::{Draw, SaveValues};
use crate::support::*;

/// Calls `draw`, and returns the body that was sent or the errors in the arguments.
async fn draw(api: &'static Api, arguments: Value) -> Result<Value, String> {
    let stand_in = StandIn::new();
    let server = stand_in.behind(api).variable("TEAM", "7").build().unwrap();
    let said = call(&server, "draw", arguments).await;
    stand_in.last_body().ok_or_else(|| {
        said.error()
            .strip_prefix("Wrong arguments for `draw`; nothing was sent.\n- ")
            .unwrap()
            .into()
    })
}

/// For a definition that the generator wouldn't write. Its arguments have no types.
async fn check(definition: Value, arguments: Value) -> Result<Value, String> {
    draw(api_of([overlaid(definition, json!({"name": "draw"}))], &[]), arguments).await
}

async fn sent(arguments: Value) -> Result<Value, String> {
    draw(&API, arguments).await
}

#[tokio::test]
async fn what_plainly_stands_for_a_value_is_converted() {
    let circle = json!({"kind": "circle", "radius": 2});
    for (given, meant) in [
        (json!({"count": "9007199254740993"}), json!({"count": 9007199254740993_u64})),
        (json!({"ratio": "0.5", "dryRun": "false"}), json!({"ratio": 0.5, "dryRun": false})),
        (json!({"grade": "2", "size": "5"}), json!({"grade": 2, "size": 5})),
        (json!({"name": null, "note": null, "size": null}), json!({"note": null})),
        (json!({"count": "null", "limit": "null"}), json!({"limit": null})),
        (json!({"street": null}), json!({})),
        (json!({"shapes": [circle.to_string()]}), json!({"shapes": [circle]})),
        (json!({"shapes": json!([circle.to_string()]).to_string()}), json!({"shapes": [circle]})),
        (
            json!({"shapes": [{"kind": "circle", "radius": "2", "label": null}]}),
            json!({"shapes": [circle]}),
        ),
        (
            json!({"contact": r#"{"number": "5", "urgent": "true"}"#}),
            json!({"contact": {"number": "5", "urgent": true}}),
        ),
        (
            json!({"tree": {"size": 1, "left": {"size": "2", "left": null}}}),
            json!({"tree": {"size": 1, "left": {"size": 2}}}),
        ),
    ] {
        assert_eq!(sent(given).await, Ok(meant));
    }
}

#[tokio::test]
async fn a_valid_string_stays_one_beside_a_conversion() {
    let valid = json!({"name": "{}", "note": "null", "id": "5", "anything": "[1]"});
    let arguments = overlaid(valid.clone(), json!({"count": "3"}));
    assert_eq!(sent(arguments).await, Ok(overlaid(valid, json!({"count": 3}))));
}

#[tokio::test]
async fn each_bound_is_explained_in_words() {
    for (schema, value, expected) in [
        (json!({"maximum": 2}), json!(3), "must be at most 2, not 3"),
        (json!({"exclusiveMinimum": 2}), json!(2), "must be more than 2, not 2"),
        (json!({"exclusiveMaximum": 2}), json!(2), "must be less than 2, not 2"),
        (json!({"multipleOf": 0.5}), json!(0.7), "must be a multiple of 0.5, not 0.7"),
        (json!({"maxLength": 1}), json!("éé"), "must have at most 1 character, not 2"),
        (json!({"minItems": 2}), json!([1]), "must have at least 2 items, not 1"),
        (json!({"maxItems": 0}), json!([1]), "must have at most 0 items, not 1"),
        (json!({"minProperties": 1}), json!({}), "must have at least 1 field, not 0"),
        (json!({"maxProperties": 0}), json!({"a": 1}), "must have at most 0 fields, not 1"),
        (json!({"uniqueItems": true}), json!([1, 1]), "must not hold an item twice"),
        (json!({"not": {"const": 1}}), json!(1), r#"must not match {"const":1}"#),
        (json!({"type": "string"}), json!([1]), "must be a string, not an array"),
        (json!(false), json!(1), "is not allowed here"),
        (
            json!({"propertyNames": {"pattern": "^a"}}),
            json!({"b": 1}),
            r#"has a key that must match the pattern `^a`, unlike "b""#,
        ),
        (
            json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!({"a": 1, "b": 1}),
            "fits more than one of its forms, and must have the fields of only one",
        ),
    ] {
        let definition = json!({"inputSchema": {"type": "object", "properties": {"it": schema}}});
        let said = check(definition, json!({"it": value})).await.unwrap_err();
        assert_eq!(said.lines().next().unwrap(), format!("`it` {expected}."));
    }
}

#[tokio::test]
async fn a_price_is_a_multiple_of_a_cent() {
    let definition =
        json!({"inputSchema": {"type": "object", "properties": {"it": {"multipleOf": 0.01}}}});
    for price in [0.07, 19.99, 1070468.14, -4.35] {
        assert_eq!(check(definition.clone(), json!({"it": price})).await, Ok(json!({"it": price})));
    }
}

#[tokio::test]
async fn a_refusal_says_where_and_what_would_do() {
    let mut report = String::new();
    for arguments in [
        json!({"count": "1.5", "dryRun": "yes", "name": "X", "note": []}),
        json!({"count": 0, "ratio": "123456789012345678901234"}),
        json!({"colour": "Red"}),
        json!({"dry_run": true, "cuont": 1}),
        json!({"zzz": 1}),
        json!({"labels": {"labels": null}, "shapes": [null]}),
        json!({"nothing": {"a": 1}}),
        json!({"street": "Elm"}),
        json!({"size": "big", "limit": "many"}),
        json!({"shapes": [{"kind": "square", "radius": 1}]}),
        json!({"shapes": [{"kind": "oval", "side": 1}]}),
        json!({"shapes": [{"side": 1}]}),
        json!({"contact": {}}),
        json!({"contact": {"number": 5.5}}),
        json!({"tree": {"size": 1, "left": {"sise": 2}}}),
        json!({"note": "Dear [toolmill:cut 9 more characters]"}),
    ] {
        report += &format!("{arguments}\n- {}\n\n", sent(arguments.clone()).await.unwrap_err());
    }
    insta::assert_snapshot!(report);
}

#[tokio::test]
async fn a_rule_ties_a_branch_to_its_sibling() {
    let rule = json!({
        "if": {"required": ["colour"], "properties": {"colour": {"const": "red"}}},
        "then": {"properties": {"contact": {"$ref": "#/properties/contact/anyOf/1"}}},
    });
    let definition =
        json!({"inputSchema": API.definition(&Draw::TOOL).input_schema, "rules": [rule]});
    let refusal = check(definition, json!({"colour": "red", "contact": {"address": "a"}})).await;
    assert_holds(&refusal.unwrap_err(), "`contact.number` is required: a string.");
}

#[tokio::test]
async fn a_refusal_stays_short_whatever_was_sent() {
    let arguments =
        json!({"shapes": vec![1; 20_000], "dryRun": "é".repeat(100_000), "x".repeat(9_000): 1});
    let refusal = sent(arguments).await.unwrap_err();
    assert!(refusal.len() < 6_100, "{}", refusal.len());
    assert_holds(&refusal, " more");
}

#[tokio::test]
async fn a_variable_fills_in_what_is_left_out() {
    let definition = |env: &str| {
        json!({
            "defaults": {"team": {"env": env, "required": true}, "teams": {"env": env}},
            "inputSchema": {"type": "object", "properties": {
                "team": {"type": "integer"},
                "teams": {"type": "array", "items": {"type": "string"}},
            }},
        })
    };
    let filled = check(definition("TEAM"), json!({"team": null})).await;
    assert_eq!(filled, Ok(json!({"team": 7, "teams": ["7"]})));
    let given = json!({"team": 1, "teams": []});
    assert_eq!(check(definition("TEAM"), given.clone()).await, Ok(given));

    let unset = check(definition("TOOLMILL_UNSET"), json!({})).await;
    assert_eq!(unset.unwrap_err(), "`team` is required, since TOOLMILL_UNSET is not set.");
    let from_process = check(definition("CARGO_PKG_NAME"), json!({"team": 1})).await;
    assert_eq!(from_process.unwrap()["teams"], json!([env!("CARGO_PKG_NAME")]));
}

#[tokio::test]
async fn a_fault_deep_in_a_recursive_union_is_refused_without_trying_every_path() {
    let branch = |tag| {
        let children = json!({"type": "array", "items": {"$ref": "#/$defs/Block"}});
        json!({"type": "object", "properties": {"kind": {"const": tag}, "children": children}})
    };
    let block = json!({"oneOf": Value::from_iter((0..6).map(branch))});
    let schema = json!({"type": "object", "properties": {"block": {"$ref": "#/$defs/Block"}}});
    let api = api_of([json!({"name": "write", "inputSchema": schema})], &[("Block", block)]);
    let server = StandIn::new().behind(api).build().unwrap();
    let nested = |depth, leaf| {
        let nest = |inner, _| json!({"kind": 5, "children": [inner]});
        json!({"block": (0..depth).fold(json!({"kind": leaf}), nest)})
    };
    let shallow = call(&server, "write", nested(2, 9)).await;
    assert_holds(shallow.error(), "`block.children[0].children[0].kind` must be one of 0, 1,");
    assert_holds(call(&server, "write", nested(40, 9)).await.error(), "too deeply nested");
    assert!(!call(&server, "write", nested(40, 1)).await.is_error);
}

#[tokio::test]
async fn what_clients_add_or_fill_in_is_undone_and_no_digit_is_lost() {
    let properties = json!({
        "id": {"type": "string"}, "flag": {"enum": ["true", "false"]}, "note": {"type": "string"},
        "page": {"type": "integer"}, "sort": {"enum": ["new"]}, "weight": {"type": "number"},
        "list": {"type": "array"}, "toolCallId": {"type": "string"},
    });
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    let checked = |arguments| check(json!({"inputSchema": schema}), arguments);
    let given = json!({"id": 42, "flag": true, "note": "", "page": "", "sort": "", "weight": "0.10", "wait_for_previous": true, "toolCallId": "t"});
    let meant = json!({"id": "42", "flag": "true", "note": "", "weight": 0.1, "toolCallId": "t"});
    assert_eq!(checked(given).await, Ok(meant));
    for inexact in [
        json!({"weight": "1234567890123456.78"}),
        json!({"list": "[0.12345678901234567891]"}),
        json!({"page": "18446744073709551616"}),
    ] {
        assert_holds(&checked(inexact).await.unwrap_err(), "would be rounded");
    }
    assert_holds(&checked(json!({"id": 1.10})).await.unwrap_err(), "must be a string");
}

#[tokio::test]
async fn a_valid_call_deep_in_a_recursive_union_passes_through_its_generated_types() {
    let stand_in = StandIn::new();
    let server = stand_in.behind(&API).build().unwrap();
    let nest = |inner, _| json!({"kind": "column", "children": [inner]});
    let arguments = json!({"block": (0..40).fold(json!({"kind": "row"}), nest)});
    call(&server, "stack", arguments.clone()).await.text();
    assert_eq!(stand_in.last_body(), Some(arguments));
}

#[tokio::test]
async fn the_typed_client_refuses_a_number_that_json_cannot_hold() {
    let stand_in = StandIn::new();
    let client = stand_in.behind(&API).build().unwrap().client();
    let arguments = SaveValues::new().seen(Nullable::Null).flux(f64::NAN);
    let error = client.call::<Value>(&arguments).await.unwrap_err();
    assert_holds(&error.to_string(), "`flux`: expected a finite number");
    assert!(stand_in.requests().is_empty());
}
