//! `toolmill sync` against a server on loopback.

use serde_json::{Value, json};

use crate::support::{Folder, Site, edited, shop, yaml};

/// Another spec, and the same tools.
fn with_new_version() -> Value {
    edited(shop(), "/info/version", Some(json!("2")))
}

fn following() -> (Site, Folder) {
    let site = Site::start();
    let folder = Folder::generated(&site.source());
    (site, folder)
}

#[test]
fn a_new_spec_is_stored_generated_and_reported() {
    let (site, folder) = following();
    let before = folder.contents();
    let spec = edited(shop(), "/paths/~1totals", None);
    site.serve("/spec", &spec);
    folder.run("sync --check").gave(3, "out of date: run `sync`");
    assert!(folder.contents() == before);

    folder.run("sync").gave(3, "`get_totals`: removed");
    assert_eq!(folder.read("spec/openapi.json"), format!("{spec:#}\n"));
    folder.run("codegen --check").gave(0, "5 tools");
    folder.run("sync --check").gave(0, "no change to the tools");
}

#[test]
fn the_first_sync_breaks_nobody() {
    let site = Site::start();
    site.serve("/spec", shop());
    let folder = Folder::with(&shop(), &site.source());
    folder.run("sync --check").gave(1, "out of date: run `sync`");
    folder.run("sync").gave(0, "`delete_order`: new and destructive");
}

#[test]
fn json_yaml_and_pages_are_stored_alike() {
    let spec = with_new_version();
    let site = Site::start();
    let quoted = spec.to_string().replace('&', "&amp;").replace('"', "&quot;");
    let stub = json!({"openapi": "3.0.0", "paths": {}});
    for body in [
        format!("\u{feff}{spec}\r\n"),
        serde_yaml::to_string(&spec).unwrap().replace('\n', "\r\n"),
        format!(
            "<!DOCTYPE html><style>a {{}}</style><script>if (a) {{ show({stub}, {{spec: {spec:#}}}) }}</script>"
        ),
        format!(
            "<html><script type=\"application/json\">{}</script>",
            json!({"props": [{"api": spec}]})
        ),
        format!("<html><script>{}</script>", json!({"text": spec.to_string()})),
        format!("<html><div data-props=\"{quoted}\"></div>"),
    ] {
        let folder = Folder::generated(&site.source());
        site.serve("/spec", &body);
        folder.run("sync").gave(0, "no change to the tools");
        assert_eq!(folder.read("spec/openapi.json"), format!("{spec:#}\n"), "{body}");
    }
}

#[test]
fn a_copy_that_says_the_same_keeps_its_layout_and_a_yaml_copy_stays_yaml() {
    let (site, folder) = following();
    let config = folder.read("spec/toolmill.toml").replace("openapi.json", "openapi.yaml");
    folder.write("spec/toolmill.toml", &config);
    folder.write("spec/openapi.yaml", include_str!("shop.yaml"));
    site.serve("/spec", shop());
    folder.run("sync").gave(0, "Fresh");
    assert_eq!(folder.read("spec/openapi.yaml"), include_str!("shop.yaml"));

    site.serve("/spec", with_new_version());
    folder.run("sync").gave(0, "1 file changed");
    assert!(folder.read("spec/openapi.yaml").starts_with("components:\n"));
    assert_eq!(yaml(&folder.read("spec/openapi.yaml")), with_new_version());
}

#[test]
fn every_failure_is_loud_and_leaves_all_as_it_was() {
    let (site, folder) = following();
    folder.write("spec/parts.json", r#"{"type": "string"}"#);
    let before = folder.contents();
    let fails = |command: &str, words: &str| {
        let ran = folder.run(command);
        ran.gave(1, words);
        assert_eq!(ran.stdout, "", "{words}");
        assert!(folder.contents() == before, "{words}");
    };
    fails("sync --fix", "/spec answered 404 Not Found");
    fails("sync --check", "/spec answered 404 Not Found");

    let text = shop().to_string();
    let in_yaml = include_str!("shop.yaml");
    let with = |pointer, value| edited(shop(), pointer, Some(yaml(value))).to_string();
    let other =
        json!({"openapi": "3.1.0", "info": {"title": "Zoo"}, "paths": {"/cats": {"get": {}}}});
    for (body, words) in [
        (
            "<html><title>Sign in</title><script>{\"a\": 1}</script>",
            "the page, `Sign in`, holds no whole one",
        ),
        (&format!("<html><script>{}", &text[..text.len() - 9]), "the page holds no whole one"),
        ("", "it is empty"),
        (
            r#"{"message": "Bad credentials"}"#,
            "there is no `openapi` field in `{\"message\": \"Bad credentials\"}`",
        ),
        (&in_yaml.replace("\n  /orders:", "\n\t/orders:"), "indented with a tab"),
        (&format!("// Our API.\n{:#}", shop()), "opens with a comment"),
        (&text[..900], "it is cut off, or no JSON or YAML"),
        (&in_yaml[..in_yaml.find("  schemas:").unwrap()], "looks cut off"),
        (&other.to_string(), "describes another API: `Zoo`, not `Shop`"),
        (&with("/paths", "{/totals: {get: {}}}"), "lacks 5 of the stored spec's 6 operations"),
        (&with("/components/schemas/Line", "{$ref: parts.json}"), "refers to `parts.json`"),
        (&with("/openapi", "4.0.0"), "version `4.0.0` is not one of"),
    ] {
        site.serve("/spec", body);
        fails("sync --fix", words);
    }
    for (body, code) in [
        (with("/paths/~1totals/get/tags", "[New]"), "`sync --fix` takes the decisions above"),
        (text.replace("\"maxLength\":12", "\"maxLength\":12,\"maxLength\":13"), "stands twice"),
    ] {
        site.serve("/spec", body);
        fails("sync", code);
    }
    site.reply("/spec", &format!("200 OK\r\nContent-Length: 99999\r\n\r\n{in_yaml}"));
    fails("sync", "was cut off");
    site.reply("/spec", &format!("206 Partial Content\r\n\r\n{in_yaml}"));
    fails("sync", "answered 206");
    site.redirect("/spec", "/spec");
    fails("sync", "redirects more than 10 times");
}

#[test]
fn yaml_that_is_cut_off_is_refused_even_with_fix() {
    let (site, folder) = following();
    let before = folder.contents();
    // With sorted keys the paths come last, so a cut breaks no reference.
    let sorted = serde_yaml::to_string(&edited(shop(), "/servers", None)).unwrap();
    let inside_last_path = sorted.rfind("      tags:").unwrap();
    let text = include_str!("shop.yaml");
    for (body, sign) in [
        (&text[..text.find("    Filter:").unwrap()], "it lacks the target of 1 reference"),
        (&sorted[..inside_last_path], "it ends inside `paths./totals.get"),
    ] {
        site.serve("/spec", body);
        folder.run("sync --fix").gave(1, &format!("looks cut off: {sign}"));
        assert!(folder.contents() == before);
    }
    let release = edited(shop(), "/paths/~1totals", None);
    site.serve("/spec", serde_yaml::to_string(&release).unwrap());
    folder.run("sync --fix").gave(3, "`get_totals`: removed");
}

#[test]
fn force_takes_a_spec_that_lost_much() {
    let (site, folder) = following();
    site.serve("/spec", edited(edited(shop(), "/paths/~1orders", None), "/paths/~1totals", None));
    folder.run("sync").gave(1, "pass `--force`");
    folder.run("sync --force").gave(3, "3 tools: removed");
}

#[test]
fn urls_are_tried_in_order_until_one_gives_the_spec() {
    let site = Site::start();
    let urls =
        ["gone?key=hush", "login", "moved", "unasked"].map(|path| format!("{}/{path}", site.url));
    let folder = Folder::generated(&format!("source.urls = {}", json!(urls)));
    site.serve("/login", "<html>Sign in");
    site.redirect("/moved", "v2/../spec");
    site.serve("/spec", with_new_version());
    let ran = folder.run("sync");
    ran.gave(0, "/gone answered 404");
    assert!(!ran.stderr.contains("hush"));
    let paths = Vec::from_iter(
        site.requests().iter().map(|head| head.split(' ').nth(1).unwrap().to_owned()),
    );
    assert_eq!(paths, ["/gone?key=hush", "/login", "/moved", "/spec"]);
}

#[test]
fn headers_come_from_the_environment_and_stay_with_their_origin() {
    let site = Site::start();
    let mirror = Site::start();
    let header = "source.headers.X-Key = { env = 'SPEC_KEY', prefix = 'key ' }";
    let folder = Folder::generated(&(site.source() + header));
    site.redirect("/spec", "/here");
    site.redirect("/here", &format!("{}/spec", mirror.url));
    mirror.serve("/spec", shop());

    folder.run_with("sync", &[("SPEC_KEY", "")]).gave(1, "needs `SPEC_KEY`, which isn't set");
    folder.run_with("sync", &[("SPEC_KEY", "hush")]).gave(0, "Fresh");
    let has_key = |site: Site| {
        Vec::from_iter(site.requests().iter().map(|head| head.contains("x-key: key hush")))
    };
    assert_eq!((has_key(site), has_key(mirror)), (vec![true, true], vec![false]));
}

#[cfg(unix)]
#[test]
fn a_command_can_print_the_spec() {
    let folder = Folder::generated("source.command = ['cat', 'exported; json']");
    folder.run("sync").gave(1, "`cat exported; json` failed");
    folder.write("spec/exported; json", &shop().to_string());
    folder.run("sync --check").gave(0, "Fresh");
    folder.write("spec/exported; json", &with_new_version().to_string());
    folder.run("sync --check").gave(1, "1 file out of date");
}

#[test]
fn a_source_must_be_one_thing() {
    Folder::with(&shop(), "").run("sync").gave(1, "set `urls` or `command`");
    Folder::with(&shop(), "source = { urls = ['a'], command = ['b'] }")
        .run("sync")
        .gave(1, "keep one");
    Folder::with(&shop(), "source.urls = ['openapi.json']")
        .run("sync")
        .gave(1, "is no valid http or https URL");
}

#[test]
fn the_order_of_xml_elements_is_stored_and_its_change_is_breaking() {
    let with_properties = |properties: &str| {
        let schema = format!(r#"{{"xml": {{"name": "note"}}, "properties": {{{properties}}}}}"#);
        let body = json!({"content": {"application/xml": {"schema": "SCHEMA"}}});
        let post = json!({"operationId": "addNote", "tags": ["Orders"], "requestBody": body});
        let spec = edited(shop(), "/paths/~1notes", Some(json!({"post": post})));
        spec.to_string().replace("\"SCHEMA\"", &schema)
    };
    let (site, folder) = following();
    site.serve("/spec", with_properties(r#""to": {}, "from": {}"#));
    folder.run("sync").gave(0, "`add_note`");
    let tool = yaml(&folder.read("src/generated/catalogue/add_note.json"));
    let properties = &tool["request"]["body"]["xml"]["contents"]["body"]["properties"];
    assert_eq!(*properties, json!([{"property": "to"}, {"property": "from"}]));
    folder.run("sync --check").gave(0, "no change to the tools");

    site.serve("/spec", with_properties(r#""from": {}, "to": {}"#));
    folder.run("sync").gave(3, "the XML nodes in `body` come in another order");
    site.serve("/spec", with_properties(r#""from": {}, "to": {"xml": {"attribute": true}}"#));
    folder.run("sync").gave(3, "the XML node of `body.to` was");
    site.serve(
        "/spec",
        with_properties(r#""cc": {}, "from": {}, "to": {"xml": {"attribute": true}}"#),
    );
    folder.run("sync").gave(0, "`cc`");
}
