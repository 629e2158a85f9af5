//! `init` and `codegen`, as a user runs them.

use std::process::Command;

use crate::{Case, OPENAPI_31};

const PATHS: &str =
    "paths:\n  /things: {get: {operationId: list, summary: List things}, post: {}}\n";

/// The exit status and stderr of `toolmill ARGUMENTS`, run in `folder`.
fn toolmill(case: &Case, folder: &str, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolmill"));
    let output =
        command.current_dir(case.path(folder)).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn initialized(spec: &str, flags: &str) -> (Case, String) {
    let case = Case::new(spec, "");
    let (status, said) =
        toolmill(&case, "", format!("init spec/openapi.yaml --out acme-mcp {flags}").trim());
    assert_eq!(status, 0, "{said}");
    (case, said)
}

#[test]
fn a_new_tag_stops_codegen_and_leaves_the_last_good_output() {
    let (case, _) = initialized(&format!("{OPENAPI_31}{PATHS}"), "");
    assert_eq!(toolmill(&case, "acme-mcp/src", "codegen --check").0, 0);
    let before = case.read("acme-mcp/src/generated/mod.rs");

    let case = case
        .with("acme-mcp/spec/openapi.yaml", &format!("{OPENAPI_31}{PATHS}  /bills: {{get: {{}}}}"));
    let (status, said) = toolmill(&case, "acme-mcp", "codegen");
    assert!(status == 1 && said.contains("error[unknown-tag]") && !said.contains('\x1b'), "{said}");
    assert_eq!(case.read("acme-mcp/src/generated/mod.rs"), before);

    let (status, said) = toolmill(&case, "acme-mcp", "codegen --fix");
    assert!(status == 0 && said.contains("Decided toolsets.bills.tags += \"bills\""), "{said}");
    assert!(case.read("acme-mcp/src/generated/mod.rs").contains("pub mod bills;"));
}

#[test]
fn check_names_what_is_stale_in_the_vendored_runtime_too_and_writes_nothing() {
    let (case, _) = initialized(&format!("{OPENAPI_31}{PATHS}"), "");
    let case = case.with("acme-mcp/vendor/toolmill-runtime/src/lib.rs", "// older");
    let (status, said) = toolmill(&case, "acme-mcp", "codegen --check");
    assert!(status == 1 && said.contains("Stale vendor/toolmill-runtime/src/lib.rs"), "{said}");
    assert_eq!(case.read("acme-mcp/vendor/toolmill-runtime/src/lib.rs"), "// older");
    assert_eq!(toolmill(&case, "acme-mcp", "codegen --check --fix").0, 2);
}

#[test]
fn init_overwrites_nothing() {
    let (case, _) = initialized(&format!("{OPENAPI_31}{PATHS}"), "");
    let case = case.with("mine/src/main.rs", "// mine");
    for out in ["acme-mcp", "mine"] {
        let (status, said) = toolmill(&case, "", &format!("init spec/openapi.yaml --out {out}"));
        assert!(status == 1 && said.contains("overwrites nothing"), "{said}");
    }
    assert_eq!(case.read("mine/src/main.rs"), "// mine");
    assert!(!case.path("mine/Cargo.toml").exists());
}

#[test]
fn fix_says_what_it_excludes_and_writes_down_why() {
    let (case, said) = initialized(
        &format!("{OPENAPI_31}{PATHS}  /things/{{id}}: {{get: {{operationId: one}}}}"),
        "--fix",
    );
    assert!(said.contains("Excluded tools.one.exclude = \"path-parameter: "), "{said}");
    assert!(
        case.read("acme-mcp/spec/toolmill.toml")
            .contains("[tools.one]\nexclude = \"path-parameter: ")
    );
}

#[test]
fn a_listed_selection_is_picked_by_uncommenting() {
    let (case, said) =
        initialized(&format!("{OPENAPI_31}{PATHS}"), "--select listed --auth header:X-Key");
    assert!(said.contains("with 0 tools"), "{said}");
    let config = case.read("acme-mcp/spec/toolmill.toml");
    insta::assert_snapshot!(config);
    let case =
        case.with("acme-mcp/spec/toolmill.toml", &config.replace("# [tools.list]", "[tools.list]"));
    assert!(toolmill(&case, "acme-mcp", "codegen").1.contains("Generated 1 tool "));
    assert!(case.read("acme-mcp/src/generated/catalogue.json").contains("\"ACME_API_KEY\""));
}

#[test]
fn init_writes_down_what_the_spec_makes_plain() {
    let reply = "{200: {content: {application/json: {schema: {properties: {ok: {type: boolean}, data: {}}}}}}}";
    let path = |n| {
        format!(
            "  /things/n{n}: {{get: {{parameters: [{{name: token, in: query}}], responses: {reply}}}}}\n"
        )
    };
    let (case, said) =
        initialized(&format!("{OPENAPI_31}paths:\n{}", String::from_iter((0..81).map(path))), "");
    let config = case.read("acme-mcp/spec/toolmill.toml");
    for line in [
        "expose = \"code\"",
        "[arguments.token]\ncredential = true",
        "success = \"ok\"\ndata = \"data\"",
    ] {
        assert!(config.contains(line), "{config}");
    }
    assert_eq!(said.matches("Note").count(), 4, "{said}");
}

#[test]
fn init_copies_the_files_that_a_spec_refers_to() {
    let case = Case::new("", "")
        .with("vendor/api.yaml", &format!("{OPENAPI_31}paths: {{/things: {{$ref: paths/things.yaml}}}}\nx-id: {{name: id, in: query}}"))
        .with("vendor/paths/things.yaml", "get: {parameters: [{$ref: '../api.yaml#/x-id'}]}")
        .with("vendor/unrelated.yaml", "{}");
    assert_eq!(toolmill(&case, "", "init vendor/api.yaml --out acme").0, 0);
    assert!(
        case.path("acme/spec/api.yaml").exists() && !case.path("acme/spec/unrelated.yaml").exists()
    );
}

#[test]
fn crates_join_a_workspace_whose_xtask_generates_them_all() {
    let manifest = "# Ours.\n[workspace]\nmembers = [\"crates/*\"]\n";
    let case = Case::new(&format!("{OPENAPI_31}{PATHS}"), "")
        .with("team/Cargo.toml", manifest)
        .with("team/.cargo/config.toml", "[alias]\nb = \"build\"\n");
    for out in ["crates/one", "two"] {
        let init =
            format!("init ../spec/openapi.yaml --out {out} --from https://git.example/toolmill");
        assert_eq!(toolmill(&case, "team", &init).0, 0);
    }
    insta::assert_snapshot!(
        case.read("team/Cargo.toml") + "\n" + &case.read("team/.cargo/config.toml")
    );
    assert!(
        !case.path("team/two/vendor").exists()
            && !case.read("team/two/Cargo.toml").contains("[workspace]")
    );
    assert_eq!(toolmill(&case, "team", "codegen --check").1.matches("Fresh").count(), 2);
}

#[test]
fn a_second_copy_of_the_runtime_in_one_workspace_is_refused() {
    let case = Case::new(&format!("{OPENAPI_31}{PATHS}"), "").with("Cargo.toml", "[workspace]\n");
    assert_eq!(toolmill(&case, "", "init spec/openapi.yaml --out one").0, 0);
    let (status, said) = toolmill(&case, "", "init spec/openapi.yaml --out two");
    assert!(status == 1 && said.contains("--from") && !case.path("two").exists(), "{said}");
}
