//! The exact request for each style and each kind of body.

use serde_json::{Value, json};

use crate::{accepts, tool};

/// The request as text, or why it can't be sent.
fn send(name: &str, arguments: Value) -> String {
    assert!(accepts(name, &arguments), "{arguments} should be valid");
    let request = match tool(name).request(&arguments).unwrap().encode() {
        Ok(request) => request,
        Err(unsendable) => return unsendable.to_string(),
    };
    let mut text = format!("{} {}\n", request.method(), request.uri());
    for (name, value) in request.headers() {
        text += &format!("{name}: {}\n", String::from_utf8_lossy(value.as_bytes()));
    }
    text += &String::from_utf8_lossy(request.body());
    match text.split_once("boundary=").and_then(|(_, rest)| rest.lines().next()) {
        Some(boundary) => text.replace(boundary, "B").replace("\r\n", "¶\n"),
        None => text,
    }
}

fn styles(mut arguments: Value) -> String {
    let path = json!({"plain": "p", "dots": ["d"], "pairs": {"ra": 1}, "file": "f"});
    for (name, value) in path.as_object().unwrap() {
        arguments.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    send("styles", arguments)
}

#[test]
fn path_values_stay_in_their_segments() {
    let path = json!({"plain": "a/b?c#d%é", "dots": ["x", "y z"], "pairs": {"dec": -1.5, "ra": 2}, "file": "a b/c"});
    assert_eq!(
        styles(path),
        "GET /styles/a%2Fb%3Fc%23d%25%C3%A9/.x.y%20z/;dec=-1.5;ra=2/a%20b/c\n"
    );
    for (name, value) in
        [("plain", ""), ("plain", "."), ("plain", ".."), ("file", "a/../b"), ("file", "/a")]
    {
        assert!(
            styles(json!({name: value})).starts_with(&format!("`{name}` goes into the URL's path"))
        );
    }
    assert!(styles(json!({"dots": ["", ""]})).starts_with("`dots` goes into the URL's path"));
}

#[test]
fn query_values_follow_their_style() {
    let cases = [
        (json!({"each": ["a&b", "c"]}), "each=a%26b&each=c"),
        (json!({"commas": ["a,b", "c"]}), "commas=a%2Cb,c"),
        (json!({"pipes": ["a", "b"]}), "pipes=a%7Cb"),
        (json!({"spaces": ["a", "b"]}), "spaces=a%20b"),
        (json!({"point": {"dec": 1, "ra": 2}}), "point=dec,1,ra,2"),
        (json!({"deep": {"a": {"b": [1]}}}), "deep%5Ba%5D%5Bb%5D%5B0%5D=1"),
        (json!({"raw": "a/b:c&d#e%2F%"}), "raw=a/b:c%26d%23e%2F%25"),
        (json!({"page_size": 9007199254740993_i64}), "page%5Bsize%5D=9007199254740993"),
        (json!({"json": {"ra": 1}}), "json=%7B%22ra%22%3A1%7D"),
    ];
    for (arguments, query) in cases {
        assert_eq!(styles(arguments), format!("GET /styles/p/.d/;ra=1/f?{query}\n"));
    }
    assert_eq!(styles(json!({"each": [], "commas": []})), "GET /styles/p/.d/;ra=1/f\n");
}

#[test]
fn no_value_adds_a_header_or_a_cookie() {
    let sent = styles(json!({"X-Bands": ["U", "B"], "dome": "a; admin=1", "seat": "a%b"}));
    assert_eq!(
        sent,
        "GET /styles/p/.d/;ra=1/f\nx-bands: U,B\ncookie: dome=a%3B%20admin%3D1; seat=a%b\n"
    );
    assert!(
        styles(json!({"X-Bands": ["U\r\nX-Admin: 1"]})).starts_with("`X-Bands` goes into a header")
    );
    assert!(styles(json!({"seat": "a; admin=1"})).starts_with("`seat` goes into a cookie"));
    assert!(!accepts(
        "styles",
        &json!({"plain": "p", "dots": [], "pairs": {}, "file": "f", "Host": "x"})
    ));
}

#[test]
fn a_form_nests_as_its_encoding_says() {
    let arguments = json!({"night": "a b+c", "guests": [{"name": "Io"}], "centre": {"ra": 1}});
    let expected = "POST /bookings\ncontent-type: application/x-www-form-urlencoded\n\
                    centre=%7B%22ra%22%3A1%7D&guests%5B0%5D%5Bname%5D=Io&night=a%20b%2Bc";
    assert_eq!(send("book", arguments), expected);
}

#[test]
fn an_optional_body_is_left_out_or_complete() {
    assert_eq!(send("book", json!({})), "POST /bookings\n");
    assert!(!accepts("book", &json!({"guests": []})));
}

#[test]
fn multipart_is_chosen_for_a_file_and_keeps_its_name_text() {
    let arguments = json!({"image": "R0lGODlh", "image_filename": "m\"31\r\n.gif", "centre": {"ra": 1}, "labels": ["a", "b"]});
    insta::assert_snapshot!(send("upload_plate", arguments));
}

#[test]
fn bytes_go_as_the_media_type_that_they_show() {
    let sent = |body| send("replace_plate", json!({"body": body}));
    assert_eq!(sent("R0lGODlh"), "PUT /plates/raw\ncontent-type: image/gif\nGIF89a");
    assert!(sent("iVBORw0KGgo=").contains("content-type: image/png\n"));
}

#[test]
fn json_lines_have_a_line_for_each_item() {
    let sent = send("append_log", json!({"body": [{"ra": 1}, {}]}));
    assert_eq!(sent, "POST /log\ncontent-type: application/jsonl\n{\"ra\":1}\n{}\n");
}

#[test]
fn a_part_goes_as_its_encoding_says() {
    let arguments = json!({"centre": {"ra": 1}, "labels": ["a b", "c"], "notes": "*dim*", "scans": ["R0lGODlh", "AA=="]});
    let part = |head: &str, content: &str| {
        format!("--B¶\nContent-Disposition: form-data; name={head}¶\n¶\n{content}¶\n")
    };
    let expected = [
        "POST /plates/notes\ncontent-type: multipart/form-data; boundary=B\n".to_owned(),
        part("\"centre\"¶\nContent-Type: application/geo+json", "{\"ra\":1}"),
        part("\"labels\"", "a b,c"),
        part("\"notes\"¶\nContent-Type: text/markdown", "*dim*"),
        part("\"scans\"; filename=\"scans.gif\"¶\nContent-Type: image/gif", "GIF89a"),
        part("\"scans\"; filename=\"scans\"¶\nContent-Type: application/octet-stream", "\0"),
        "--B--¶\n".to_owned(),
    ];
    assert_eq!(send("annotate_plate", arguments), expected.concat());
}

#[test]
fn files_in_a_list_are_named_by_position() {
    let arguments =
        json!({"scans": ["AA==", "AA==", "R0lGODlh"], "scans_filenames": ["a.fits", "b"]});
    let sent = send("annotate_plate", arguments);
    let names = sent.split("filename=\"").skip(1).filter_map(|rest| rest.split('"').next());
    assert_eq!(Vec::from_iter(names), ["a.fits", "b", "scans.gif"]);
    assert!(!accepts("annotate_plate", &json!({"scans_filenames": ["a.fits"]})));
}

#[test]
fn xml_follows_the_layout_in_the_catalogue() {
    let head = "PUT /plates/index\ncontent-type: application/xml\n<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    let index =
        r#"<index xmlns="urn:sky"><plates><plate>7</plate><plate>8</plate></plates></index>"#;
    assert_eq!(send("index_plates", json!({"plates": [7, 8]})), format!("{head}{index}"));
    assert_eq!(send("index_plates", json!({})), "PUT /plates/index\n");
}

#[test]
fn text_goes_as_it_is() {
    let sent = send("replace_log", json!({"body": "\"é\",1\n"}));
    assert_eq!(sent, "PUT /log\ncontent-type: text/csv\n\"é\",1\n");
}

#[test]
fn a_whole_query_has_no_name_before_it() {
    assert_eq!(send("search_log", json!({"near": {"dec": 1, "ra": 2}})), "GET /log?dec=1&ra=2\n");
    assert_eq!(send("search_log", json!({"near": {}})), "GET /log\n");
}

#[test]
fn a_fixed_value_of_any_shape_is_sent_exactly() {
    let seal = r#"{"marks":[-1,2.5,9007199254740993,true],"say \"hi\"":"a\nb"}"#;
    let expected = format!("PATCH /log\ncontent-type: application/json\n{{\"seal\":{seal}}}");
    assert_eq!(send("sign_log", json!({})), expected);
}
