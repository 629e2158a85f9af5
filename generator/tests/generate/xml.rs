//! XML bodies: from a spec's text, through the catalogue, to what an independent parser reads.

use serde_json::{Value, json};
use toolmill_runtime::request::{Body, Request};

use crate::{Case, THINGS};

/// A spec whose operation `add` takes `schema` as XML. Both it and `components` are flow YAML.
fn spec(version: &str, schema: &str, components: &str) -> String {
    format!(
        "openapi: {version}\ncomponents: {{schemas: {{{}}}}}\npaths:\n  /things:\n    post:\n      \
         operationId: add\n      requestBody: {{content: {{application/xml: {{schema: {}}}}}}}\n",
        components.replace('\n', " "),
        schema.replace('\n', " "),
    )
    .replace("@@", "$ref: '#/components/schemas/")
}

fn case(version: &str, schema: &str, components: &str) -> Case {
    let case = Case::new(&spec(version, schema, components), THINGS);
    case.fix().unwrap();
    case
}

/// A case whose root element, `doc`, has these properties.
fn doc(properties: &str) -> Case {
    case("3.0.3", &format!("{{xml: {{name: doc}}, properties: {{{properties}}}}}"), "")
}

fn send(case: &Case, value: Value) -> Result<String, String> {
    let definition = case.files().remove("catalogue/add.json").unwrap().leak();
    let body = Body::xml("application/xml", definition).content(&value);
    let request = Request::new("POST", "/").body(body).encode().map_err(|why| why.to_string())?;
    Ok(String::from_utf8(request.body().to_vec()).unwrap())
}

/// What the parser reads, as `{namespace}name[attribute="value"](children)`.
fn read(case: &Case, value: Value) -> String {
    fn name(namespace: Option<&str>, local: &str) -> String {
        namespace.map_or(local.to_owned(), |namespace| format!("{{{namespace}}}{local}"))
    }
    fn outline(node: roxmltree::Node) -> String {
        if node.is_text() {
            return format!("{:?}", node.text().unwrap());
        }
        let mut text = name(node.tag_name().namespace(), node.tag_name().name());
        for attribute in node.attributes() {
            let name = name(attribute.namespace(), attribute.name());
            text += &format!("[{name}={:?}]", attribute.value());
        }
        format!("{text}({})", Vec::from_iter(node.children().map(outline)).join(" "))
    }
    let sent = send(case, value).unwrap();
    let parsed = roxmltree::Document::parse(&sent).unwrap_or_else(|why| panic!("{why}: {sent}"));
    outline(parsed.root_element()).replace("{http://www.w3.org/2001/XMLSchema-instance}", "xsi:")
}

#[test]
fn elements_come_in_the_order_of_the_spec_and_parents_first() {
    let components = "Base: {properties: &shared {z: {}, id: {readOnly: true}, m: {}}},
        Order: {allOf: [{@@Base'}, {properties: {y: {}, z: {}, a: {properties: {k: {}, <<: *shared, b: {}}}}}]}";
    let case = case("3.0.3", "{@@Order'}", components);
    let value =
        json!({"a": {"b": 1, "k": 2, "m": 3, "z": 4}, "m": true, "y": 1.5, "z": "", "free": 0});
    let expected = r#"Order(z() m("true") y("1.5") a(k("2") z("4") m("3") b("1")) free("0"))"#;
    assert_eq!(read(&case, value), expected);
}

#[test]
fn each_branch_of_a_union_keeps_its_order() {
    let case =
        doc("pay: {oneOf: [{properties: {iban: {}, sum: {}}}, {properties: {visa: {}, sum: {}}}]}");
    assert_eq!(
        read(&case, json!({"pay": {"sum": 1, "visa": 2}})),
        r#"doc(pay(visa("2") sum("1")))"#
    );
}

#[test]
fn attributes_and_namespaces_resolve() {
    let schema = "{xml: {name: book, namespace: 'urn:books'}, properties: {
        title: {xml: {name: Title, prefix: dc, namespace: 'urn:dc'}},
        id: {xml: {attribute: true}},
        lang: {xml: {attribute: true, name: 'xml:lang'}},
        kind: {xml: {attribute: true, name: 'xsi:type'}},
        shelf: {xml: {attribute: true, namespace: 'urn:shelves'}},
        tags: {type: array, items: {}, xml: {attribute: true}},
        by: {xml: {prefix: dc}},
        note: {xml: {namespace: 'urn:notes'}, properties: {line: {}}},
        pages: {}}}";
    let value = json!({"title": "T", "id": 7, "lang": "en", "kind": "novel", "shelf": "s",
        "tags": ["a", 2], "by": "B", "note": {"line": "L"}, "pages": 9});
    let expected = concat!(
        r#"{urn:books}book[id="7"][{http://www.w3.org/XML/1998/namespace}lang="en"]"#,
        r#"[xsi:type="novel"][{urn:shelves}shelf="s"][tags="a 2"]({urn:dc}Title("T") "#,
        r#"{urn:dc}by("B") {urn:notes}note({urn:notes}line("L")) {urn:books}pages("9"))"#,
    );
    assert_eq!(read(&case("3.1.0", schema, ""), value), expected);
}

#[test]
fn arrays_are_wrapped_and_named_as_their_keywords_say() {
    for (array, items, expected) in [
        ("", "", r#"a("1") a("2")"#),
        ("", "name: i", r#"i("1") i("2")"#),
        ("name: w", "name: i", r#"i("1") i("2")"#),
        ("name: w", "", r#"w("1") w("2")"#),
        ("wrapped: true", "", r#"a(a("1") a("2"))"#),
        ("wrapped: true", "name: i", r#"a(i("1") i("2"))"#),
        ("wrapped: true, name: w", "", r#"w(w("1") w("2"))"#),
        ("nodeType: element, name: w", "name: i", r#"w(i("1") i("2"))"#),
        ("nodeType: none", "", r#"a("1") a("2")"#),
    ] {
        let case = doc(&format!("a: {{xml: {{{array}}}, items: {{xml: {{{items}}}}}}}"));
        assert_eq!(read(&case, json!({"a": [1, 2]})), format!("doc({expected})"), "{array}");
    }
    let list = case(
        "3.0.3",
        "{@@Pets'}",
        "Pets: {type: array, items: {@@Pet'}}, Pet: {properties: {n: {}}}",
    );
    assert_eq!(read(&list, json!([{"n": 1}, {}])), r#"Pets(Pet(n("1")) Pet())"#);
}

#[test]
fn null_is_nil_or_nothing_and_empty_is_empty() {
    let case = doc(
        "at: {xml: {attribute: true}}, one: {}, bare: {items: {}}, all: {items: {}, xml: {wrapped: true}}",
    );
    let nulls = json!({"at": null, "one": null, "bare": null, "all": null});
    assert_eq!(read(&case, nulls), r#"doc(one[xsi:nil="true"]() all[xsi:nil="true"]())"#);
    assert_eq!(
        read(&case, json!({"at": "", "one": {}, "bare": [], "all": []})),
        r#"doc[at=""](one() all())"#
    );
    assert_eq!(read(&case, json!({})), "doc()");
}

#[test]
fn text_reads_back_unchanged_from_every_kind_of_node() {
    let case = doc("at: {xml: {attribute: true}}, el: {},
        data: {properties: {v: {xml: {nodeType: cdata}}}}, text: {properties: {v: {xml: {nodeType: text}}}}");
    for text in [
        "</doc><a b='c' d=\"e\">&amp;",
        " ]]> <!-- --> ]]]]>",
        "a\r\nb\tc\n\r",
        "é\u{85}\u{2028}😀",
    ] {
        let value = json!({"at": text, "el": text, "data": {"v": text}, "text": {"v": text}});
        assert_eq!(
            read(&case, value),
            format!("doc[at={text:?}](el({text:?}) data({text:?}) text({text:?}))")
        );
    }
    assert!(
        send(&case, json!({"data": {"v": "<b>"}}))
            .unwrap()
            .contains("<data><![CDATA[<b>]]></data>")
    );
}

#[test]
fn what_xml_cannot_hold_is_refused_with_its_place() {
    let case = doc("role: {xml: {name: Admin}}, at: {xml: {attribute: true}}, map: {type: object}");
    for (value, expected) in [
        (
            json!({"map": {"a": "\u{0}"}}),
            "`map.a` can't be sent: XML can't carry the character U+0000",
        ),
        (json!({"at": "\u{FFFF}"}), "`at` can't be sent: XML can't carry the character U+FFFF"),
        (json!({"map": {"a><b": 1}}), "`map.a><b` can't be sent: an XML name is"),
        (json!({"map": {"p:q": 1}}), "`map.p:q` can't be sent: an XML name is"),
        (json!({"1st": 1}), "`1st` can't be sent: an XML name is"),
        (json!({"Admin": true}), "`Admin` can't be sent: that is the XML name of `role`"),
        (json!({"at": ["a b"]}), "`at` can't be sent: it is sent as text"),
        (json!({"map": {"a": [[1], [2]]}}), "`map.a` can't be sent: XML has no form for a list"),
    ] {
        let error = send(&case, value).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_schema_may_contain_itself() {
    let components = "Dir: {properties: {name: {xml: {attribute: true}}, dirs: {items: {@@Dir'}}}}";
    let value = json!({"name": "a", "dirs": [{"name": "b", "dirs": [{"name": "c"}]}]});
    let expected = r#"Dir[name="a"](dirs[name="b"](dirs[name="c"]()))"#;
    assert_eq!(read(&case("3.0.3", "{@@Dir'}", components), value), expected);
}

#[test]
fn openapi_32_has_node_types_tuples_and_names_from_components() {
    let components = "Unit: {type: string}, Size: {properties: {
            unit: {@@Unit', xml: {nodeType: attribute}}, value: {xml: {nodeType: text}}}},
        Audit: {xml: {nodeType: none}, properties: {by: {xml: {nodeType: attribute}}, at: {}}},
        Item: {properties: {size: {@@Size'}, audit: {@@Audit'}, says: {xml: {nodeType: element},
            prefixItems: [{xml: {nodeType: text}}, {xml: {name: b}}, {xml: {nodeType: text}}]}}}";
    let value = json!({"size": {"unit": "m", "value": 4}, "audit": {"by": "me", "at": 5}, "says": ["a", "b", "c"]});
    let expected = r#"Item[by="me"](Size[unit="m"]("4") at("5") says("a" b("b") "c"))"#;
    assert_eq!(read(&case("3.2.0", "{@@Item'}", components), value), expected);

    let named_here = case("3.2.0", "{@@Audit', xml: {nodeType: element, name: log}}", components);
    assert_eq!(read(&named_here, json!({"at": 5})), r#"log(at("5"))"#);
}

#[test]
fn an_unnamed_body_may_hold_its_root() {
    let case = case("3.0.3", "{properties: {Config: {properties: {on: {}}}}}", "");
    assert_eq!(read(&case, json!({"Config": {"on": true}})), r#"Config(on("true"))"#);
    assert_eq!(send(&case, json!({})).unwrap(), "");
    assert!(
        send(&case, json!({"Config": {}, "More": {}})).unwrap_err().contains("one root element")
    );
}

#[test]
fn a_layout_that_the_spec_leaves_open_is_refused() {
    let components = "A: {xml: {name: a}, properties: {x: {}}}, B: {properties: {y: {}}}";
    for (schema, expected) in [
        ("{properties: {a: {}, b: {}}}", "it names no root element"),
        ("{oneOf: [{@@A'}, {@@B'}]}", "the branches of a union make different nodes"),
        ("{xml: {name: r}, properties: {'a b': {}}}", "`a b` is no XML name"),
        ("{xml: {name: r, prefix: p}, properties: {a: {}}}", "the prefix `p` has no namespace"),
    ] {
        let refusal = Case::new(&spec("3.0.3", schema, components), THINGS).refusal();
        assert!(refusal.contains(&format!("can't be sent as XML: {expected}")), "{refusal}");
    }
}

#[test]
fn json_is_preferred_and_the_config_may_choose_xml() {
    let spec = format!(
        "{}consumes: [application/xml, application/json]\ndefinitions: {{Pet: {{properties: {{n: {{}}}}}}}}\n\
         paths: {{/things: {{post: {{operationId: add, parameters: [{{name: b, in: body, schema: {{$ref: '#/definitions/Pet'}}}}]}}}}}}",
        crate::SWAGGER
    );
    assert_eq!(Case::new(&spec, THINGS).tool("add")["request"]["body"]["format"], "json");
    let chosen = Case::new(&spec, &format!("tools.add.media_type = 'application/xml'\n{THINGS}"));
    assert_eq!(read(&chosen, json!({"n": 1})), r#"Pet(n("1"))"#);
}

#[test]
fn fixing_lifts_an_older_exclusion_of_xml() {
    let excluded =
        "[tools.add]\nexclude = \"unsupported: this body can't be sent as `application/xml`\"\n";
    let spec = spec("3.0.3", "{xml: {name: r}, properties: {a: {}}}", "");
    let case = Case::new(&spec, &format!("{THINGS}{excluded}"));
    case.fix().unwrap();
    assert_eq!(case.tool_names(), ["add"]);
}
