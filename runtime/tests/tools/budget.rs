//! Replies that don't fit.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

async fn within(budget: usize, response: Response, arguments: Value) -> Said {
    let server = StandIn::answering(response).behind(&NOTES).reply_budget(budget).build().unwrap();
    let said = call(&server, "list_notes", arguments).await;
    assert!(said.size() <= budget, "{} bytes", said.size());
    said
}

fn page(count: usize) -> Value {
    let item = |id| json!({"id": id, "text": "x".repeat(80)});
    json!({"items": Value::from_iter((0..count).map(item)), "meta": {"next_cursor": "c2"}, "total": count})
}

fn linked(body: &Value) -> Response {
    response(200, &[("link", "</notes?cursor=c2>; rel=next")], body.to_string())
}

#[tokio::test]
async fn five_megabytes_come_back_as_valid_json_within_the_default_budget() {
    let body = page(50_000);
    assert!(body.to_string().len() > 5_000_000);
    let server = StandIn::answering(linked(&body)).behind(&NOTES).build().unwrap();
    let said = call(&server, "list_notes", json!({})).await;
    assert!((30_000..=32_000).contains(&said.size()), "{}", said.size());

    let cut = said.json();
    let (mark, items) = cut["items"].as_array().unwrap().split_last().unwrap();
    assert_eq!(items, &body["items"].as_array().unwrap()[..items.len()]);
    assert_eq!(*mark, format!("[toolmill:cut {} more items]", 50_000 - items.len()));
    assert_eq!(cut["total"], 50_000);
    assert_holds(said.notes(), "items were dropped");
    assert_holds(said.notes(), r#"reply_fields, such as ["items.id","items.text"]"#);
    assert_holds(said.notes(), "items: {id: integer, text: string}[]");
    assert!(!said.blocks.concat().contains("c2"), "the next page is on offer");
}

#[tokio::test]
async fn long_strings_go_before_items_do() {
    let body =
        json!([{"text": "é".repeat(30_000)}, {"text": "short"}, {"text": "y".repeat(9_000)}]);
    let said = within(8_000, linked(&body), json!({})).await;
    assert_eq!(said.json()[1], body[1]);
    let cut = said.json()[0]["text"].take();
    let (kept, mark) = cut.as_str().unwrap().split_once('[').unwrap();
    assert_eq!(mark, format!("toolmill:cut {} more characters]", 30_000 - kept.chars().count()));
    assert_eq!(said.next(), Some(json!({"cursor": "c2"})));
}

#[tokio::test]
async fn the_last_of_a_writes_results_is_kept() {
    let lines = "{\"ok\":true,\"id\":1}\n".repeat(4_000) + "{\"ok\":false}\n";
    let reply = response(200, &[("content-type", "text/plain")], lines);
    let server = StandIn::answering(reply).behind(&NOTES).build().unwrap();
    let said = call(&server, "create_note", json!({"text": "x"})).await;
    assert!(said.text().ends_with("{\"ok\":false}\n") && said.size() <= 32_000);
    let broken = said.text().lines().filter(|line| serde_json::from_str::<Value>(line).is_err());
    assert_eq!(broken.count(), 1, "only the mark is no JSON");
    assert_holds(said.notes(), "may report failures");
}

#[tokio::test]
async fn a_cut_never_splits_an_escape() {
    for padding in 0..12 {
        let body = format!("[\"{}{}\"]", "x".repeat(padding), "\\ud83d\\ude00".repeat(1_000));
        assert_holds(
            within(2_000, ok(body), json!({})).await.json()[0].as_str().unwrap(),
            "😀[toolmill:cut",
        );
    }
}

#[tokio::test]
async fn lines_keep_both_ends_and_any_part_can_be_had() {
    let log = response(200, &[("content-type", "text/plain")], "line\n".repeat(9_000) + "the end");
    let said = within(4_000, log.clone(), json!({})).await;
    assert!(said.text().starts_with("line\nline\n") && said.text().ends_with("line\nthe end"));
    assert_holds(said.text(), " more characters]\nline\n");
    let end = within(4_000, log, json!({"reply_fields": ["[-7:]"]})).await;
    assert_eq!(end.text(), "[toolmill:cut 45000 earlier characters]the end");
}

#[tokio::test]
async fn awkward_shapes_fit_too() {
    let map = Value::from_iter((0..20_000).map(|key| (format!("key{key}"), json!({"n": key}))));
    let nested = format!("{}0{}", "[{\"a\":".repeat(20_000), "}]".repeat(20_000));
    let long_key = json!({"k".repeat(50_000): 1});
    for body in [map.to_string(), nested, long_key.to_string(), "9".repeat(50_000)] {
        assert_holds(&within(4_000, ok(body), json!({})).await.json().to_string(), "[toolmill:cut");
    }
}

#[tokio::test]
async fn what_was_cut_cant_be_written_back() {
    let stand_in = StandIn::answering(ok(json!({"text": "x".repeat(100_000)})));
    let server = stand_in.behind(&NOTES).build().unwrap();
    let created = call(&server, "create_note", json!({"text": "x"})).await;
    assert_holds(created.notes(), "don't repeat it");
    assert_holds(
        call(&server, "create_note", created.json()).await.error(),
        "would lose that data",
    );
    assert_eq!(stand_in.requests().len(), 1);
}

fn any_json() -> impl Strategy<Value = Value> {
    let text =
        || ("[a\"é\n\\\\:,😀]{0,6}", 0..300_usize).prop_map(|(text, times)| text.repeat(times));
    let leaf = prop_oneof![
        any::<i64>().prop_map(Value::from),
        text().prop_map(Value::from),
        Just(Value::Null)
    ];
    leaf.prop_recursive(4, 120, 20, |inner| {
        let fields = prop::collection::vec(("next|[a-z\"]{0,30}", inner.clone()), 0..20);
        prop_oneof![
            prop::collection::vec(inner, 0..20).prop_map(Value::from),
            fields.prop_map(Value::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_reply_comes_back_whole_or_marked(body in any_json(), budget in 2_000..9_000_usize) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let said = runtime.block_on(within(budget, linked(&body), json!({})));
        prop_assert!(said.json() == body || said.text().contains("[toolmill:cut"));
    }
}
