//! Single edits to a spec or a config, and the class that each gets.

use serde_json::Value;
use toolmill::diff::{Change, Diff};

use crate::support::{diff_to, edited, shop, snapshot, yaml};

/// Asserts that `expected` is one of the changes of the gravest class.
fn check(edit: &str, diff: &Diff, expected: &str) -> Result<(), String> {
    let line = |Change { class, tool, argument, field, message, .. }: &Change| {
        let place: String =
            [tool, argument, field].into_iter().flatten().map(|part| format!(" {part}")).collect();
        format!("{class:?}{place}: {message}")
    };
    let changes = diff.changes();
    let gravest =
        Vec::from_iter(changes.iter().filter(|change| change.class == changes[0].class).map(line));
    let is_breaking = expected.starts_with("Breaking") || expected.starts_with("Security");
    let is_found =
        gravest.iter().any(|line| line == expected) || (gravest.is_empty() && expected == "none");
    match is_found && diff.is_breaking() == is_breaking {
        true => Ok(()),
        false => Err(format!("{edit}\n  wanted {expected}\n  got {gravest:#?}")),
    }
}

#[track_caller]
fn assert_all(results: impl Iterator<Item = Result<(), String>>) {
    let faults = Vec::from_iter(results.filter_map(Result::err));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_edit_to_the_spec_gets_its_class() {
    let before = snapshot(&shop(), "");
    let rows =
        include_str!("edits.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
    assert_all(rows.map(|row| {
        let [pointer, value, expected] = Vec::from_iter(row.split('|').map(str::trim))[..] else {
            panic!("{row}")
        };
        let pointer = pointer
            .replace("LIST", "/paths/~1orders/get")
            .replace("ORDER", "SCHEMAS/Order")
            .replace("SCHEMAS", "/components/schemas");
        let spec = edited(shop(), &pointer, (!value.is_empty()).then(|| yaml(value)));
        check(row, &Diff::between(&before, &snapshot(&spec, "")), expected)
    }));
}

#[test]
fn each_edit_to_the_config_gets_its_class_either_way() {
    const TIE: &str =
        "tools.createOrder.unions.payment = { by = 'sku', branches = { A = 'Card' } }";
    // The edit, what making it gives, and what taking it back gives.
    let rows = [
        (
            "tools.searchOrders.effect = 'read'",
            "Security search_orders: the effect was `write`, is `read`",
            "Breaking search_orders: the effect was `read`, is `write`",
        ),
        (
            "tools.createOrder.annotations.destructive = false",
            "Security create_order: `destructiveHint` is now `false`",
            "Breaking create_order: `destructiveHint` is no longer `false`",
        ),
        (
            "replies.structured = true",
            "Additive: `replies.structured` was `false`, is `true`",
            "Breaking: `replies.structured` was `true`, is `false`",
        ),
        (
            "destructive = 'allow'",
            "Security: `destructive` was `confirm`, is `allow`",
            "Breaking: `destructive` was `allow`, is `confirm`",
        ),
        (
            "replies.redact = ['card']",
            "Breaking: `card` in replies is now redacted",
            "Security: `card` in replies is no longer redacted",
        ),
        (
            "tools.getOrder.redact = ['card']",
            "Breaking get_order: `card` in replies is now redacted",
            "Security get_order: `card` in replies is no longer redacted",
        ),
        (
            "credentials.key.env = 'TOKEN'",
            "Security: the credential `key` was `SHOP_API_KEY` as a bearer token, is `TOKEN` as a bearer token",
            "Security: the credential `key` was `TOKEN` as a bearer token, is `SHOP_API_KEY` as a bearer token",
        ),
        (
            "expose = 'search'",
            "Breaking: `expose` was `list`, is `search`",
            "Breaking: `expose` was `search`, is `list`",
        ),
        (
            "headers.X-Version = 'b'",
            "Breaking: the header `X-Version` is now `b`",
            "Breaking: the header `X-Version` is no longer `b`",
        ),
        (
            "replies.budget = 9000",
            "Breaking: the replies' budget is now `9000`",
            "Breaking: the replies' budget is no longer `9000`",
        ),
        (
            "replies.envelope.success = 'ok'",
            r#"Breaking: the replies' envelope is now `{"success":"ok"}`"#,
            r#"Breaking: the replies' envelope is no longer `{"success":"ok"}`"#,
        ),
        (
            "arguments.limit.name = 'most'",
            "Breaking list_orders limit: renamed to `most`",
            "Breaking list_orders most: renamed to `limit`",
        ),
        (
            "arguments.limit.fixed = 5",
            "Breaking list_orders: the fixed `query limit` is now `5`",
            "Breaking list_orders: the fixed `query limit` is no longer `5`",
        ),
        (
            "arguments.sku.env = 'SKU'",
            "Additive create_order sku: the variable for its default is now `SKU`",
            "Breaking create_order sku: the variable for its default is no longer `SKU`",
        ),
        (
            "arguments.limit.env = 'LIMIT'",
            "Breaking list_orders limit: the variable for its default is now `LIMIT`",
            "Breaking list_orders limit: the variable for its default is no longer `LIMIT`",
        ),
        (
            TIE,
            "Breaking create_order payment.kind: no longer takes `cash`",
            "Additive create_order payment.kind: now takes `cash`",
        ),
        (
            "tools.getOrder.pinned = true",
            "Additive get_order: now pinned",
            "Breaking get_order: no longer pinned",
        ),
        (
            "tools.getOrder.keywords = ['receipt']",
            "Wording get_order: reworded keywords",
            "Wording get_order: reworded keywords",
        ),
        (
            "instructions = 'Be careful.'",
            "Wording: reworded instructions",
            "Wording: reworded instructions",
        ),
    ];
    let plain = snapshot(&shop(), "");
    assert_all(rows.into_iter().flat_map(|(edit, making, taking_back)| {
        let edited = snapshot(&shop(), edit);
        [
            check(edit, &Diff::between(&plain, &edited), making),
            check(edit, &Diff::between(&edited, &plain), taking_back),
        ]
    }));
}

#[test]
fn a_moved_operation_is_one_change() {
    let totals = shop()["paths"]["/totals"].clone();
    let diff =
        diff_to(&edited(edited(shop(), "/paths/~1totals", None), "/paths/~1sums", Some(totals)));
    check("", &diff, "Breaking get_totals: the request was `GET /totals`, is `GET /sums`").unwrap();
    assert_eq!(diff.changes().len(), 1);
}

#[test]
fn reversing_every_list_and_renaming_a_scheme_change_nothing() {
    fn reverse(value: &mut Value) {
        match value {
            Value::Array(items) => {
                items.reverse();
                items.iter_mut().for_each(reverse);
            }
            // The first tag picks a tool's module.
            Value::Object(entries) => {
                let others = entries.iter_mut().filter(|(key, _)| *key != "tags");
                others.for_each(|(_, entry)| reverse(entry));
            }
            _ => {}
        }
    }
    let mut spec = shop().to_string().replace("\"key\"", "\"token\"").parse().unwrap();
    reverse(&mut spec);
    assert_eq!(diff_to(&spec).changes(), []);
}

#[test]
fn a_new_scope_is_a_security_change() {
    let scheme =
        "{type: oauth2, flows: {clientCredentials: {tokenUrl: 'https://shop.example/token'}}}";
    let spec = edited(shop(), "/components/securitySchemes/login", Some(yaml(scheme)));
    let [old, new] = ["[{login: [read]}]", "[{login: [read, admin]}]"].map(|security| {
        snapshot(&edited(spec.clone(), "/paths/~1totals/get/security", Some(yaml(security))), "")
    });
    let expected = "Security get_totals: now asks `login_client` for the scope `admin`";
    check("", &Diff::between(&old, &new), expected).unwrap();
}
