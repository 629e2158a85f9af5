//! A spec that a command prints from the service's code.

use serde_json::{Value, json};

use crate::support::{Folder, edited, shop, yaml};

const CONFIG: &str = "--config mcp/spec/toolmill.toml";

fn initialized(spec: &Value) -> Folder {
    let folder = Folder::empty();
    folder.write("exported.json", &spec.to_string());
    // `run` splits at spaces, and the command at tabs too.
    folder.run("init --command cat\t'exported.json' --out mcp --fix").gave(0, "Created");
    folder
}

fn with_extension(spec: Value, operation: &str, value: Value) -> Value {
    edited(spec, &format!("/paths/{operation}/x-toolmill"), Some(value))
}

fn with_new_operation() -> Value {
    let get = json!({"operationId": "getStock", "tags": ["Orders"]});
    edited(shop(), "/paths/~1stock", Some(json!({"get": get})))
}

#[test]
fn the_pull_request_workflow_fails_on_a_stale_spec() {
    let folder = initialized(&shop());
    let workflow = yaml(&folder.read("mcp/.github/workflows/mcp-tools.yml"));
    let steps = workflow["jobs"]["check"]["steps"].as_array().unwrap();
    let step = steps.iter().find_map(|step| step["run"].as_str()?.strip_prefix("toolmill sync"));
    let check = format!("sync{}", step.unwrap().replace("--config \"$CONFIG\"", CONFIG));
    folder.run(&check).gave(0, "Fresh");
    folder.write("exported.json", &with_new_operation().to_string());
    folder.run(&check).gave(1, "out of date: run `sync`");

    let by_url = Folder::generated("source.urls = ['not fetched']");
    by_url.run("sync --check --command-only").gave(0, "Skipping");
}

#[test]
fn a_file_is_stored_as_sync_would_store_it() {
    let folder = Folder::empty();
    folder.write("exported.json", &shop().to_string());
    folder.run("init exported.json --out mcp --fix").gave(0, "Created");
    let stored = "mcp/spec/openapi.json";
    assert_eq!(folder.read(stored), initialized(&shop()).read(stored));
}

#[test]
fn sync_settles_a_merge_conflict() {
    let folder = initialized(&shop());
    folder.commit_all();
    for file in ["mcp/spec/openapi.json", "mcp/src/generated/catalogue/get_order.json"] {
        let ours = folder.read(file);
        folder.write(file, &format!("<<<<<<< HEAD\n{ours}=======\n>>>>>>> theirs\n"));
    }
    folder.write("exported.json", &with_new_operation().to_string());
    folder.run(&format!("sync {CONFIG}")).gave(0, "`get_stock`: new");
    folder.run(&format!("sync --check {CONFIG}")).gave(0, "Fresh");
}

#[test]
fn a_failing_command_says_how_to_go_on() {
    Folder::generated("source.command = ['false']").run("sync").gave(1, "run `codegen`");
}

#[test]
fn a_handler_sets_its_effect_or_excludes_itself() {
    let spec = with_extension(shop(), "~1search/post", json!({"effect": "destroy"}));
    let folder =
        initialized(&with_extension(spec.clone(), "~1totals/get", json!({"exclude": true})));
    let search = yaml(&folder.read("mcp/src/generated/catalogue/search_orders.json"));
    assert_eq!([&search["effect"], &search["effectRule"]], ["destroy", "x-toolmill"]);
    assert!(!folder.path("mcp/src/generated/catalogue/get_totals.json").exists());

    let configured = Folder::with(&spec, "tools.searchOrders.effect = 'read'");
    configured.run("codegen").gave(0, "");
    assert_eq!(
        yaml(&configured.read("src/generated/catalogue/search_orders.json"))["effect"],
        "read"
    );

    let misspelt = with_extension(shop(), "~1totals/get", json!({"exlude": true}));
    Folder::with(&misspelt, "").run("codegen").gave(1, "unknown field `exlude`");
}

#[test]
fn a_checkout_outside_the_repository_is_pointed_out() {
    let folder = Folder::empty();
    folder.write("exported.json", &shop().to_string());
    folder.write("toolmill/runtime/Cargo.toml", "");
    let ran = folder.run("init exported.json --out mcp --fix --from toolmill");
    ran.gave(0, "need ../toolmill, which is outside the repository");
}
