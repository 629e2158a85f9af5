//! `Next:` lines and `reply_items` give every item of a list exactly once.

use std::collections::BTreeMap;

use toolmill_runtime::prelude::*;
use toolmill_runtime::{Builder, Expose, Server};

use crate::support::*;

const TOTAL: usize = 23;
/// The most items on a page, whatever was asked for.
const CAP: usize = 5;

/// Each style's `paging`, for a reply in which `items` are the page and `end` is the next position.
fn styles() -> Vec<Value> {
    let paged = |paging| {
        overlaid(json!({"argument": "at", "items": "data", "size": "limit", "maxSize": 50}), paging)
    };
    vec![
        paged(json!({"style": "cursor", "next": "meta.cursor"})),
        paged(json!({"style": "cursor", "next": "meta.url"})),
        paged(json!({"style": "header", "header": "X-Position"})),
        paged(json!({"style": "link"})),
        paged(json!({"style": "item", "field": "after", "hasMore": "more"})),
        paged(json!({"style": "item", "field": "after"})),
        paged(json!({"style": "offset", "total": "total"})),
        paged(json!({"style": "offset"})),
        paged(json!({"style": "page", "first": 0})),
        Value::Null,
    ]
}

/// Returns an API whose one list is paged in this style, with items of about `item_bytes`.
fn list_api(paging: &Value, item_bytes: usize) -> (StandIn, Builder) {
    let counts_pages = paging["style"] == "page";
    let has_link = paging["style"] == "link" || paging.is_null();
    let stand_in = StandIn::by_request(move |_, arguments| {
        let at = arguments["at"].as_u64().unwrap_or(0) as usize;
        let start = if counts_pages { at * CAP } else { at }.min(TOTAL);
        let end = (start + CAP).min(TOTAL);
        let item = |id| json!({"id": id, "after": id + 1, "words": vec!["word"; item_bytes / 7]});
        let next = (end < TOTAL).then_some(end);
        let url = next.map(|end| format!("https://api.invalid/things?at={end}&other=1"));
        let link = url
            .iter()
            .filter(|_| has_link)
            .map(|url| format!("<{url}>; rel=\"next\""))
            .collect::<String>();
        let position = next.map(|end| end.to_string()).unwrap_or_default();
        let meta = json!({"cursor": next, "url": url});
        let body = json!({"data": Value::from_iter((start..end).map(item)), "meta": meta, "more": next.is_some(), "total": TOTAL});
        response(200, &[("link", &link), ("x-position", &position)], body.to_string())
    });
    let integer = json!({"type": "integer"});
    let tool = json!({
        "name": "list", "effect": "read", "paging": paging,
        "request": {"method": "POST", "path": "/echo", "arguments": {"at": {"in": "query"}}},
        "inputSchema": {"type": "object", "properties": {"at": integer, "limit": integer, "kind": {}}},
    });
    let builder = stand_in.behind(api_of([tool], &[])).reply_budget(2_500);
    (stand_in, builder)
}

/// Follows the `Next:` lines, and returns the ids in the order in which they came.
async fn follow(server: &Server, tool: &str, first: Value) -> Vec<u64> {
    let mut ids = Vec::new();
    let mut next = Some(first);
    for _ in 0..2 * TOTAL {
        let Some(arguments) = next else { return ids };
        let said = call(server, tool, arguments).await;
        assert!(said.size() <= 2_500, "{} bytes", said.size());
        let reply = said.json();
        let items = reply.get("data").unwrap_or(&reply).as_array().unwrap();
        ids.extend(items.iter().filter_map(|item| item["id"].as_u64()));
        next = said.next();
    }
    panic!("the list never ended: {ids:?}");
}

#[tokio::test]
async fn next_lines_give_every_item_once_however_a_page_is_shown() {
    let views = [
        json!({}),
        json!({"reply_fields": ["data.id"]}),
        json!({"reply_fields": ["data[1:3].id"]}),
        json!({"reply_fields": ["data[0]", "data[-1]"]}),
        json!({"reply_items": 7}),
        json!({"reply_items": 12, "reply_fields": ["[6:8].id"]}),
        json!({"reply_items": 100, "reply_fields": ["data.id"]}),
    ];
    for paging in styles() {
        for item_bytes in [10, 600, 4_000] {
            let (stand_in, builder) = list_api(&paging, item_bytes);
            let server = builder.build().unwrap();
            for view in &views {
                let mut ids =
                    follow(&server, "list", overlaid(json!({"kind": "kept"}), view.clone())).await;
                ids.sort_unstable();
                assert_eq!(ids, Vec::from_iter(0..TOTAL as u64), "{paging} {view} {item_bytes}");
                assert_eq!(stand_in.last_body().unwrap()["kind"], "kept");
            }
        }
    }
}

#[tokio::test]
async fn reply_items_takes_as_few_pages_as_it_needs() {
    let (stand_in, builder) = list_api(&styles()[0], 10);
    let said =
        call(&builder.build().unwrap(), "list", json!({"reply_items": 7, "reply_fields": ["id"]}))
            .await;
    assert_eq!(said.json(), Value::from_iter((0..7).map(|id| json!({"id": id}))));
    let next = json!({"at": 5, "limit": 50, "reply_items": 7, "reply_fields": ["id", "![:2]"]});
    assert_eq!((said.next(), stand_in.requests().len()), (Some(next), 2));
}

#[tokio::test]
async fn through_call_read_tool_the_next_line_is_a_call_of_that() {
    let server = list_api(&styles()[0], 600).1.expose(Expose::Search).build().unwrap();
    let ids = follow(&server, "call_read_tool", json!({"name": "list", "reply_items": 4})).await;
    assert_eq!(ids, Vec::from_iter(0..TOTAL as u64));
}

fn paged_by_number(stand_in: &StandIn) -> Server {
    let paging = json!({"argument": "page", "items": ".", "style": "page", "first": 1});
    let tools = [("list", "read"), ("drain", "write")]
        .map(|(name, effect)| json!({"name": name, "effect": effect, "paging": paging}));
    stand_in.behind(api_of(tools, &[])).build().unwrap()
}

#[tokio::test]
async fn a_page_that_fails_or_repeats_loses_no_earlier_one() {
    let failing =
        StandIn::scripted(|turn| if turn == 0 { ok("[1,2]") } else { response(503, &[], "") });
    let said = call(&paged_by_number(&failing), "list", json!({"reply_items": 9})).await;
    assert_eq!((said.text(), said.next()), ("[1,2]", Some(json!({"page": 2, "reply_items": 9}))));
    assert_holds(said.notes(), "503");

    let stuck = StandIn::answering(ok("[1,2]"));
    let said = call(&paged_by_number(&stuck), "list", json!({"reply_items": 9})).await;
    assert_eq!(said.blocks, ["[1,2]", "The list stops early. The pages of `list` repeat after 1."]);
}

#[tokio::test]
async fn headers_can_end_a_list_and_a_write_is_never_repeated_for_its_rest() {
    let mut next = BTreeMap::new();
    for header in [
        ("x-total-count", "2"),
        ("link", "</x?page=1>; rel=\"prev\""),
        ("link", "</x?page=2>; rel=\"next\"; results=\"false\""),
        ("x-total-count", "3"),
    ] {
        let server = paged_by_number(&StandIn::answering(response(200, &[header], "[1,2]")));
        next.insert(header.1, call(&server, "list", json!({})).await.next());
    }
    assert_eq!(next.remove("3").unwrap(), Some(json!({"page": 2})));
    assert!(next.values().all(Option::is_none), "{next:?}");

    let server = paged_by_number(&StandIn::answering(ok(json!(vec![1_000_000; 9_000]))));
    assert_eq!(call(&server, "drain", json!({})).await.next(), None);
    assert_holds(
        call(&server, "drain", json!({"reply_items": 5})).await.error(),
        "only for tools that read",
    );
}
