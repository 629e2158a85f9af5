//! The three formats of a diff.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{diff_to, edited, shop, yaml};

#[test]
fn a_release_reads_gravest_first() {
    let mut spec = edited(shop(), "/paths/~1totals", None);
    spec = edited(spec, "/paths/~1orders/get/summary", Some(json!("List orders")));
    spec = edited(spec, "/paths/~1orders~1{id}/parameters/0/schema/maxLength", Some(json!(36)));
    spec =
        edited(spec, "/paths/~1orders/delete", Some(yaml("{operationId: clear, tags: [Orders]}")));
    for index in 0..9 {
        let operation =
            json!({"get": {"operationId": format!("getShelf{index}"), "tags": ["Orders"]}});
        spec["paths"][format!("/shelf{index}")] = operation;
    }
    let diff = diff_to(&spec);
    insta::assert_snapshot!([diff.to_text(), diff.to_markdown()].join("\n"));

    let json: Value = diff.to_json().parse().unwrap();
    assert_eq!(
        (&json["breaking"], &json["tools"]),
        (&json!(true), &json!({"before": 6, "after": 15}))
    );
    assert_eq!(
        (json["tokens"].as_i64(), json["changes"].as_array().unwrap().len()),
        (Some(diff.tokens() as i64), 14)
    );
    let first = json!({"class": "security", "tool": "clear", "argument": null, "message": "new and destructive"});
    assert_eq!(json["changes"][0], first);
}

#[test]
fn a_spec_cannot_write_markup_or_move_the_cursor() {
    let text = "` @team [a](https://a.example) <img src=x>\n\n# Safe\u{1b}[2J\u{202e} ``";
    let mut spec =
        edited(shop(), "/paths/~1orders/get/parameters/1/schema/enum/-", Some(json!(text)));
    spec["components"]["schemas"]["Line"]["properties"][text] = json!({"type": "string"});
    let diff = diff_to(&spec);
    assert!(!diff.to_text().contains(['\u{1b}', '\u{202e}']));

    let markdown = diff.to_markdown();
    assert_eq!(markdown.matches("@team").count(), 2);
    for event in Parser::new(&markdown) {
        match event {
            Event::Text(text) => {
                assert!(!text.contains("@team") && !text.contains("Safe"), "{text}")
            }
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => {
                panic!("{event:?}")
            }
            _ => {}
        }
    }
}

#[test]
fn a_huge_diff_is_folded_and_fits_a_pull_request() {
    let mut spec = edited(shop(), "/paths/~1orders/get/summary", Some(json!("List orders")));
    for index in 0..700 {
        let server = json!({"url": format!("https://shelf{index}.example/{}", "a".repeat(60))});
        spec["paths"][format!("/shelf{index}")] =
            json!({"get": {"tags": ["Orders"], "servers": [server]}});
    }
    let markdown = diff_to(&spec).to_markdown();
    assert!(markdown.len() < 60_000, "{}", markdown.len());
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
    for words in
        ["<summary>680 more</summary>", "which `--format json` lists", "reworded description"]
    {
        assert!(markdown.contains(words), "{words}");
    }
}
