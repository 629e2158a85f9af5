//! What a model reads of a response that fits.

use serde_json::{Value, json};
use toolmill_runtime::upstream::Caller;

use crate::support::*;

async fn shaped(replies: Value, response: Response, arguments: Value) -> Said {
    let api = notes_with(json!({"replies": replies}));
    call(&StandIn::answering(response).behind(api).build().unwrap(), "list_notes", arguments).await
}

async fn read(response: Response) -> Said {
    shaped(json!({}), response, json!({})).await
}

async fn selected(body: &Value, fields: Value) -> Said {
    shaped(json!({}), ok(body), json!({"reply_fields": fields})).await
}

#[tokio::test]
async fn json_loses_its_whitespace_and_nothing_else() {
    let body =
        "\u{feff}{ \"z\": 1.10,\n \"a\": [ 123456789012345678901234567890, 1e999, \"a \\\" b\" ] }";
    let said = read(ok(body)).await;
    assert_eq!(said.blocks, [r#"{"z":1.10,"a":[123456789012345678901234567890,1e999,"a \" b"]}"#]);
}

#[tokio::test]
async fn other_bodies_are_text_or_described() {
    let typed =
        |media_type, body: &'static [u8]| response(200, &[("content-type", media_type)], body);
    for (response, expected) in [
        (typed("text/csv", b"a,b\n\"1\",2\n"), "a,b\n\"1\",2\n"),
        (typed("text/plain", b"{\n  \"a\": 1\n}\n"), "{\n  \"a\": 1\n}\n"),
        (typed("text/plain", b"caf\xe9"), "caf\u{fffd}"),
        (typed("text/plain; charset=ISO-8859-1", b"caf\xe9"), "café"),
        (typed("application/json; charset=utf-16le", b"[\x001\0]\0"), "[1]"),
        (typed("application/json", b"OK"), "OK"),
        (
            typed("application/x-thing", b"\0\x01"),
            "Binary content (application/x-thing, 2 bytes), attached.",
        ),
        (response(204, &[], ""), "204 No Content, with no content."),
    ] {
        assert_eq!(read(response).await.text(), expected);
    }
}

#[tokio::test]
async fn an_image_is_image_content_whatever_its_label() {
    let png =
        response(200, &[("content-type", "application/octet-stream")], &b"\x89PNG\r\n\x1a\n"[..]);
    let server = StandIn::answering(png).behind(&NOTES).build().unwrap();
    let result = server.call_tool("list_notes", object(json!({})), &Caller::default()).await;
    let image = result.content[0].as_image().unwrap();
    assert_eq!((&*image.mime_type, &*image.data), ("image/png", "iVBORw0KGgo="));
}

#[tokio::test]
async fn an_error_has_the_status_the_apis_words_and_a_hint() {
    assert_eq!(
        read(response(409, &[], r#"{"reason": "locked"}"#)).await.error(),
        "The API answered 409 Conflict.\n{\"reason\":\"locked\"}\n\
         This conflicts with the present state. Read that before you try again."
    );
    assert_holds(
        read(response(429, &[("retry-after", "600")], "")).await.error(),
        "Retry-After: 600",
    );
    assert!(read(response(500, &[], "<p>".repeat(100_000))).await.error().len() < 8_200);
}

#[tokio::test]
async fn the_next_page_and_the_location_are_passed_on() {
    let link =
        r#"<https://a.example/n?p=1,2>; rel="prev", <https://a.example/n?p=3,4>; rel="next last""#;
    let said =
        read(response(201, &[("link", link), ("location", "/n/7"), ("server", "x")], "[]")).await;
    assert_eq!(said.blocks, ["[]", "Location: /n/7\nNext page: https://a.example/n?p=3,4"]);
}

#[tokio::test]
async fn reply_fields_keep_the_named_paths_through_arrays() {
    let body = json!({"a.b": 1, "total": 3, "text": "héllo", "items": [
        {"id": 1, "owner": {"name": "x", "age": 2}}, {"id": 2, "owner": null}, {"id": 3},
    ]});
    for (fields, expected) in [
        (
            json!(["items.owner.name"]),
            json!({"items": [{"owner": {"name": "x"}}, {"owner": null}, {}]}),
        ),
        (json!(["a.b", "total"]), json!({"a.b": 1, "total": 3})),
        (json!(r#"["total"]"#), json!({"total": 3})),
        (
            json!("total, items[0].id"),
            json!({"total": 3, "items": [{"id": 1}, "[toolmill:cut 2 more items]"]}),
        ),
        (
            json!(["items[-2:].id"]),
            json!({"items": ["[toolmill:cut 1 earlier items]", {"id": 2}, {"id": 3}]}),
        ),
        (
            json!(["items[0].id", "items[-1].id"]),
            json!({"items": [{"id": 1}, "[toolmill:cut 1 earlier items]", {"id": 3}]}),
        ),
        (
            json!(["text[:1]", "text[-1:]"]),
            json!({"text": "h[toolmill:cut 3 earlier characters]o"}),
        ),
        (json!(["**.age"]), json!({"items": [{"owner": {"age": 2}}, {}, {}]})),
        (json!(["items", "!items.owner"]), json!({"items": [{"id": 1}, {"id": 2}, {"id": 3}]})),
        (json!(["items[*].id", "items"]), json!({"items": body["items"]})),
        (json!(["text[-3:]"]), json!({"text": "[toolmill:cut 2 earlier characters]llo"})),
        (json!(null), body.clone()),
    ] {
        let said = selected(&body, fields).await;
        assert_eq!((said.json(), said.notes()), (expected, ""));
    }
    assert_holds(selected(&body, json!(5)).await.error(), "`reply_fields` must be an array");
}

#[tokio::test]
async fn a_path_that_leads_nowhere_gets_the_shape() {
    let body = json!([{"id": 1, "owner": {"login": "x"}, "closed": null}]);
    let shape = "The reply's shape: {id: integer, closed: null, owner: {login: string}}[]";
    for path in ["owner.name", "*.number"] {
        let said = selected(&body, json!([path])).await;
        assert_eq!(said.blocks, [format!("reply_fields found nothing at `{path}`. {shape}")]);
    }
    let partly = selected(&body, json!(["id", "name"])).await;
    assert_eq!(partly.json(), json!([{"id": 1}]));
    assert_holds(partly.notes(), "nothing at `name`");
}

#[tokio::test]
async fn a_tools_own_reply_fields_wins() {
    let schema = json!({"type": "object", "properties": {"reply_fields": {"type": "integer"}}});
    let stand_in = StandIn::new();
    let api = api_of([json!({"name": "ask", "effect": "read", "inputSchema": schema})], &[]);
    let server = stand_in.behind(api).build().unwrap();
    assert_eq!(listed(&server).await[0]["inputSchema"], schema);
    call(&server, "ask", json!({"reply_fields": 3})).await;
    assert_eq!(stand_in.last_body(), Some(json!({"reply_fields": 3})));
}

#[tokio::test]
async fn secrets_are_redacted_by_every_road() {
    let replies = json!({"redact": ["vars[].value", "**.password", "keys.*"]});
    let body = r#"{"vars":[{"key":"A","v\u0061lue":"hush"}],"a":{"b":[{"password":"hush"}]},"keys":{"k":["hush"]}}"#;
    let said = shaped(replies.clone(), ok(body), json!({})).await;
    assert_eq!(said.json()["vars"], json!([{"key": "A", "value": "[toolmill:redacted]"}]));

    let pretty = response(200, &[("content-type", "text/plain")], body.replace(',', ",\n"));
    for (response, arguments) in [
        (ok(body), json!({})),
        (ok(body), json!({"reply_fields": ["vars.value[-4:]"]})),
        (ok(format!("{body}\n{body}")), json!({})),
        (ok(format!("{}{body}{}", "[".repeat(500), "]".repeat(500))), json!({})),
        (pretty, json!({})),
        (response(400, &[], body), json!({})),
    ] {
        let said = shaped(replies.clone(), response, arguments).await.blocks.concat();
        assert!(said.contains("[toolmill:") && !said.contains("hush"), "{said}");
    }
}

#[tokio::test]
async fn an_envelope_is_unwrapped_and_its_failure_is_an_error() {
    let replies = json!({"envelope": {"success": "ok", "data": "data"}, "redact": ["token"]});
    let wrapped = |body: Value| shaped(replies.clone(), ok(body), json!({}));

    let said =
        wrapped(json!({"ok": true, "data": [{"token": "t"}], "errors": [], "next": "c2"})).await;
    assert_eq!(
        said.blocks,
        [
            r#"[{"token":"[toolmill:redacted]"}]"#,
            "Beside the data: {\"next\":\"c2\"}\nNext page: `next`: \"c2\""
        ]
    );
    assert_eq!(
        wrapped(json!({"error": "not_found", "ok": false})).await.error(),
        "The API answered 200 OK, but reports a failure.\n{\"error\":\"not_found\",\"ok\":false}"
    );
    assert_eq!(wrapped(json!({"data": 1})).await.json(), json!({"data": 1}));
}

#[tokio::test]
async fn a_page_or_half_a_reply_is_an_error_in_plain_words() {
    let page = "<!DOCTYPE html><style>p { color: red }</style><h1>Bad&nbsp;gateway</h1><script>a<b</script><p>Try later";
    let gateway = read(response(502, &[("content-type", "text/html")], page)).await;
    assert!(
        gateway.error().starts_with("The API answered 502 Bad Gateway.\nBad gateway Try later\n")
    );
    assert_holds(read(ok(r#"{"items": [1, 2"#)).await.error(), "its JSON ends early");

    let login = StandIn::answering(response(200, &[("content-type", "text/html")], page));
    let declaring = |name, media_type| json!({"name": name, "reply": {"mediaTypes": [media_type]}});
    let api =
        api_of([declaring("save", "application/json"), declaring("render", "text/html")], &[]);
    let server = login.behind(api).build().unwrap();
    let saved = call(&server, "save", json!({})).await;
    assert_holds(saved.error(), "an HTML page in place of JSON");
    assert_holds(saved.error(), "The outcome is unknown");
    assert_eq!(call(&server, "render", json!({})).await.text(), page);
}

#[tokio::test]
async fn useful_and_declared_headers_are_notes() {
    let headers = [
        ("etag", "\"v7\""),
        ("retry-after", "5"),
        ("x-quota", "9"),
        ("x-auth-token", "hush"),
        ("server", "x"),
    ];
    let api =
        api_of([json!({"name": "start", "reply": {"headers": ["X-Quota", "X-Auth-Token"]}})], &[]);
    let server = StandIn::answering(response(202, &headers, "")).behind(api).build().unwrap();
    let said = call(&server, "start", json!({})).await;
    assert!(
        said.notes().starts_with(
            "ETag: \"v7\"\nRetry-After: 5\nX-Quota: 9\nX-Auth-Token: [toolmill:secret:"
        ),
        "{said:?}"
    );
}

#[tokio::test]
async fn narrowing_hides_no_error_and_a_slice_cant_be_written_back() {
    let body = json!({"data": [1, 2, 3], "errors": [{"message": "partial"}], "warnings": []});
    let said = selected(&body, json!(["data"])).await;
    assert_eq!(
        said.notes(),
        r#"Outside reply_fields, the reply reports: {"errors":[{"message":"partial"}]}"#
    );

    let sliced = selected(&body, json!(["data[:2]"])).await.json();
    let server = StandIn::answering(ok(&body))
        .behind(api_of([json!({"name": "save"})], &[]))
        .build()
        .unwrap();
    assert_holds(call(&server, "save", sliced).await.error(), "would lose that data");
    assert_eq!(call(&server, "save", json!({"reply_fields": ["typo"]})).await.json(), body);
}
