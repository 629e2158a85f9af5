//! What `diff` says of replies, and the paths in the config that no reply has.

use serde_json::{Value, json};
use toolmill::diff::Diff;

use crate::support::{Folder, edited, shop, snapshot, yaml};

const BUYER: &str = "/components/schemas/Buyer/properties";
const PAGE: &str = "/paths/~1orders/get/responses/200";

/// The shop, where three tools return a buyer.
fn with_replies() -> Value {
    let buyer = json!({"$ref": "#/components/schemas/Buyer"});
    let reply = |schema: Value| json!({"description": "", "content": {"application/json": {"schema": schema}}});
    let fields = "{id: {type: integer}, email: {type: string}, tier: {enum: [gold, iron]}}";
    let mut schema = json!({"required": ["id"], "properties": yaml(fields)});
    schema["properties"]["friend"] = buyer.clone();
    let page = json!({"properties": {"total": {"type": "integer"}, "buyers": {"items": buyer}}});
    let failure = reply(json!({"properties": {"trace": {"type": "string"}}}));
    let order = json!({"200": reply(json!({"properties": {"buyer": buyer}})), "500": failure});
    [
        ("/components/schemas/Buyer", schema),
        (PAGE, reply(page)),
        ("/paths/~1orders~1{id}/get/responses", order),
        ("/paths/~1totals/get/responses", json!({"200": reply(buyer)})),
    ]
    .into_iter()
    .fold(shop(), |spec, (pointer, value)| edited(spec, pointer, Some(value)))
}

fn with(pointer: &str, value: &str) -> Value {
    edited(with_replies(), pointer, (!value.is_empty()).then(|| yaml(value)))
}

fn renamed(spec: Value, from: &str, to: &str) -> Value {
    spec.to_string().replace(from, to).parse().unwrap()
}

/// The lines of the text, without the two that count.
fn said(old: &Value, new: &Value, config: &str) -> String {
    let text = Diff::between(&snapshot(old, config), &snapshot(new, config)).to_text();
    Vec::from_iter(text.lines().skip(2).map(str::trim).filter(|line| !line.is_empty())).join(" / ")
}

#[test]
fn a_change_in_a_named_shape_is_said_once() {
    for (field, value, class, what) in [
        ("email", "", "Breaking", "removed"),
        ("id", "{type: string}", "Breaking", "was `integer`, is `string`"),
        ("id", "{type: number}", "Breaking", "was `integer`, is `number`"),
        ("email", "{type: [string, 'null']}", "Breaking", "may now be `null`"),
        ("age", "{type: integer}", "Additive", "added"),
        ("tier", "{enum: [gold, iron, tin]}", "Additive", "may now be `tin`"),
        ("tier", "{enum: [gold]}", "Wording", "can no longer be `iron`"),
    ] {
        assert_eq!(
            said(&with_replies(), &with(&format!("{BUYER}/{field}"), value), ""),
            format!(
                "{class} / 3 tools: in the replies' `Buyer`, `{field}` {what} (`get_order`, `get_totals`, `list_orders`)"
            )
        );
    }
}

#[test]
fn a_change_in_one_reply_is_said_of_its_tool() {
    let schema = format!("{PAGE}/content/application~1json/schema");
    for (pointer, value, expected) in [
        (
            format!("{schema}/properties/total"),
            "",
            "Breaking / `list_orders`: in the reply, `total` removed",
        ),
        (
            schema.clone(),
            "{type: array}",
            "Breaking / `list_orders`: the reply was `object`, is `array`",
        ),
        (schema, "", "Breaking / `list_orders`: the reply is no longer described"),
        (
            format!("{PAGE}/headers"),
            "{X-Cost: {}}",
            "Additive / `list_orders`: the reply header `x-cost` added",
        ),
        (
            format!("{PAGE}/content/text~1csv"),
            "{}",
            "Additive / `list_orders`: may now reply in `text/csv`",
        ),
    ] {
        assert_eq!(said(&with_replies(), &with(&pointer, value), ""), expected);
    }
}

#[test]
fn a_renamed_schema_is_no_change_but_its_fields_are_still_compared() {
    assert_eq!(said(&with_replies(), &renamed(with_replies(), "Buyer", "Client"), ""), "");
    let both = renamed(with(&format!("{BUYER}/email"), ""), "Buyer", "Client");
    assert!(said(&with_replies(), &both, "").contains("in the reply, `buyers[].email` removed"));
}

#[test]
fn a_hidden_field_that_is_renamed_is_a_security_change() {
    // The free-form field leaves `**.email` able to match, so the config isn't refused.
    let old = with(&format!("{BUYER}/notes"), "{type: object}");
    let text =
        said(&old, &renamed(old.clone(), "email", "mailbox"), "replies.redact = ['**.email']");
    let expected = "Security / 3 tools: hidden `**.email` is gone from replies, and may now be shown as `mailbox`";
    assert!(text.starts_with(expected), "{text}");

    let removed = edited(old.clone(), &format!("{BUYER}/email"), None);
    assert!(said(&old, &removed, "replies.redact = ['**.email']").starts_with("Breaking"));
}

#[test]
fn a_secret_that_is_no_longer_sealed_is_a_security_change() {
    let old = with(&format!("{BUYER}/password"), "{type: string}");
    let text = said(&old, &renamed(old.clone(), "password", "phrase"), "");
    assert!(
        text.starts_with("Security") && text.contains("may now be shown as `phrase`"),
        "{text}"
    );
    let still_sealed = said(&old, &renamed(old.clone(), "password", "passphrase"), "");
    assert!(still_sealed.starts_with("Breaking"), "{still_sealed}");

    let listed = snapshot(&old, "tools.getOrder.secrets = ['buyer.email']");
    let diff = Diff::between(&listed, &snapshot(&old, ""));
    assert_eq!(diff.summary(), "1 security change");
    assert_eq!(diff.changes()[0].message, "`buyer.email` in replies is no longer sealed");
}

#[test]
fn a_path_that_no_reply_has_is_refused_and_fix_keeps_it() {
    for (config, words) in [
        ("tools.getOrder.redact = ['buyer.emial']", "the nearest is `buyer.email`; beside it are"),
        ("tools.getOrder.redact = ['email']", "the reply of `getOrder` has no `email`"),
        ("replies.redact = ['buyers[*].friend.mail']", "the nearest is `buyers[].friend.email`"),
        ("replies.redact = ['**.emial']", "the nearest is `**.email`"),
        ("replies.envelope.success = 'ok'", "no reply has `ok`"),
        ("replies.envelope = {success = 'total', data = 'buyrs'}", "the nearest is `buyers`"),
    ] {
        let folder = Folder::with(&with_replies(), config);
        let before = folder.contents();
        folder.run("codegen --fix").gave(1, words);
        assert!(folder.contents() == before);
    }
}

#[test]
fn a_path_that_a_reply_may_have_is_taken() {
    for config in [
        "replies.redact = ['buyer.friend.friend.email', '**.tier', 'email']",
        "tools.getOrder.redact = ['trace']",
        "tools.createOrder.redact = ['undescribed']",
        "replies.envelope = {success = 'total', data = 'buyers'}\ntools.listOrders.redact = ['email']",
    ] {
        Folder::with(&with_replies(), config).project().generate().unwrap();
    }
}
