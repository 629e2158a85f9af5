//! `init` from a URL, and the workflows that it writes.

use serde_json::json;

use crate::support::{Folder, Site, edited, shop, yaml};

#[test]
fn a_url_is_recorded_and_a_relative_server_starts_from_it() {
    let site = Site::start();
    for (relative, resolved) in [("/v1", "/v1"), ("/", ""), ("../api", "/api"), (".", "/docs")] {
        let folder = Folder::empty();
        site.serve("/docs/spec", edited(shop(), "/servers/0/url", Some(json!(relative))));
        folder
            .run(&format!("init {}/docs/spec --out . --name shop --fix", site.url))
            .gave(0, "6 tools");
        let catalogue = yaml(&folder.read("src/generated/catalogue.json"));
        assert_eq!(catalogue["server"], format!("{}{resolved}", site.url));
        folder.run("sync --check").gave(0, "Fresh");
        assert!(yaml(&folder.read(".github/workflows/shop-sync.yml"))["on"]["schedule"].is_array());
    }
}

#[test]
fn a_url_that_fails_or_holds_a_login_makes_nothing() {
    let site = Site::start();
    let folder = Folder::empty();
    folder.run(&format!("init {}/spec --out shop", site.url)).gave(1, "answered 404");
    let ran = folder.run(&format!("init {}/spec --out shop", site.url.replace("//", "//me:hush@")));
    ran.gave(1, "comes with a login");
    assert!(!ran.stderr.contains("hush") && folder.contents().is_empty());
}

#[test]
fn workflows_go_to_the_workspace_and_replace_none() {
    let folder = Folder::empty();
    folder.write("shop.yaml", include_str!("shop.yaml"));
    folder.write("Cargo.toml", "[workspace]\n");
    folder.write(".github/workflows/shop-tools.yml", "Theirs.");
    folder
        .run("init shop.yaml --out crates/shop --fix --from https://git.example/toolmill")
        .gave(0, "6 tools");
    assert_eq!(folder.read(".github/workflows/shop-tools.yml"), "Theirs.");

    let workflow = yaml(&folder.read(".github/workflows/shop-sync.yml"));
    assert_eq!(
        workflow["on"],
        json!({"workflow_dispatch": null}),
        "it has no source to follow yet"
    );
    assert_eq!(workflow["jobs"]["sync"]["env"]["CONFIG"], "crates/shop/spec/toolmill.toml");
    assert!(
        workflow["jobs"]["sync"]["steps"][1]["run"]
            .as_str()
            .unwrap()
            .starts_with("cargo xtask sync")
    );
}

#[test]
fn a_lookup_by_post_becomes_a_read_in_the_config() {
    let site = Site::start();
    site.serve("/spec", shop());
    let folder = Folder::empty();
    let ran = folder.run(&format!("init {}/spec --out . --name shop --fix", site.url));
    ran.gave(0, "1 lookup by POST");
    ran.gave(0, "4 read, 1 write, 1 destroy");
    let tool = yaml(&folder.read("src/generated/catalogue/search_orders.json"));
    assert_eq!([&tool["effect"], &tool["effectRule"]], ["read", "config"]);
}
