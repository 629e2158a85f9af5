//! Each file in refusals/ is a spec, and after a line `--- config` its config. Each has a snapshot.

use std::fs;

use crate::{Case, OPENAPI_31, THINGS};

fn cases() -> Vec<(String, Case)> {
    let files = fs::read_dir("tests/generate/refusals").unwrap().map(|entry| entry.unwrap().path());
    let case = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let (spec, config) = text.split_once("--- config\n").unwrap_or((&text, THINGS));
        let head = if spec.starts_with("paths:") { OPENAPI_31 } else { "" };
        (
            path.file_stem().unwrap().to_string_lossy().into_owned(),
            Case::new(&format!("{head}{spec}"), config),
        )
    };
    files.filter(|path| path.extension().is_some_and(|it| it == "yaml")).map(case).collect()
}

#[test]
fn each_refusal_reads_as_its_snapshot() {
    for (name, case) in cases() {
        let refusal = case.refusal();
        let code = name.split('.').next().unwrap();
        assert!(
            code == "several" || refusal.contains(&format!("error[{code}]")),
            "{name}: {refusal}"
        );
        insta::with_settings!({snapshot_path => "refusals", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, refusal);
        });
    }
}

#[test]
fn fix_settles_all_that_proposes_a_decision_and_else_writes_nothing() {
    for (name, case) in cases() {
        let Err(toolmill::Error::Refused(refusals)) = case.generate() else { panic!("{name}") };
        let config = case.read("spec/toolmill.toml");
        if refusals.fixable() == refusals.codes().count() {
            assert!(!case.fix().unwrap().decisions().is_empty(), "{name}");
            assert_eq!(case.generate().unwrap().changes().unwrap(), [], "{name}");
        } else {
            assert!(case.fix().is_err(), "{name}");
            assert_eq!(case.read("spec/toolmill.toml"), config, "{name}");
            assert!(!case.path("src").exists(), "{name}");
        }
    }
}

#[test]
fn fix_keeps_comments_and_what_it_retires() {
    let config = "# Ours.\nrecursive = [\n  \"Gone\", # was a tree\n]\n\n# The main one.\n[toolsets.things]\ntags = [\"things\"] # all\n\n\
                  # Took a week to word.\n[tools.removed]\nusage = \"Use it well.\"\n";
    let case = Case::new(
        &format!("{OPENAPI_31}paths: {{/things: {{get: {{}}}}, /other: {{get: {{}}}}}}"),
        config,
    );
    case.fix().unwrap();
    insta::assert_snapshot!(case.read("spec/toolmill.toml"));
}

#[test]
fn a_new_operation_never_takes_the_name_of_a_committed_tool() {
    let old = "/things/old/all: {get: {operationId: list_things}}";
    let case = Case::things(&format!("paths: {{{old}}}"), "");
    case.fix().unwrap();
    let spec =
        format!("{OPENAPI_31}paths: {{{old}, /things: {{get: {{operationId: listThings}}}}}}");
    let case = case.with("spec/openapi.yaml", &spec);
    case.fix().unwrap();
    assert_eq!(case.tool("list_things")["request"]["path"], "/things/old/all");
    assert_eq!(case.tool_names(), ["list_things", "list_things_get"]);
}

#[test]
fn only_what_reaches_a_selected_input_counts() {
    let case = Case::things(
        r##"
        paths:
          /things:
            get:
              parameters: [{name: debug, in: query, schema: {$ref: "#/nowhere"}}]
              responses: {200: {$ref: "#/nowhere"}, 404: {description: a, description: b}}
            post:
              requestBody:
                content:
                  application/json:
                    schema: {properties: {parent: {readOnly: true, $ref: "#/components/schemas/Loop"}}}
          /things/{id}: {get: {operationId: broken, tags: [unmapped]}}
        components:
          schemas:
            Loop: {properties: {next: {$ref: "#/components/schemas/Loop"}}, type: 1, type: 2}
        "##,
        "tools.broken.exclude = 'undeclared id'\narguments.debug.hide = true",
    );
    assert_eq!(case.tool_names(), ["get_things", "post_things"]);
}

#[test]
fn an_exclusion_that_fix_wrote_goes_when_its_cause_does() {
    let spec = |broken: &[&str]| {
        let mut text = format!("{}paths:\n", crate::OPENAPI_31);
        for name in ["one", "two", "three"] {
            let id = if broken.contains(&name) { "/{id}" } else { "" };
            text += &format!("  /things/{name}{id}: {{get: {{operationId: {name}}}}}\n");
        }
        text
    };
    let mine =
        format!("{}\n[tools.three]\nexclude = 'unsupported: not on our plan'\n", crate::THINGS);
    let case = Case::new(&spec(&["one", "two"]), &mine);
    assert_eq!(case.fix().unwrap().tool_count(), 0);
    assert_eq!(case.fix().unwrap().decisions(), []);

    let case = case.with("spec/openapi.yaml", &spec(&["two"]));
    let decisions = Vec::from_iter(case.fix().unwrap().decisions().iter().map(ToString::to_string));
    assert_eq!(decisions, ["remove tools.one.exclude, whose cause is gone"]);
    assert_eq!(case.tool_names(), ["one"]);

    let case = case.with("spec/openapi.yaml", &spec(&[]));
    case.fix().unwrap();
    assert_eq!(case.read("spec/toolmill.toml"), mine);

    let listed =
        format!("select = 'listed'\ntools.one.exclude = 'invalid-spec: once'\n{}", crate::THINGS);
    let case = case.with("spec/toolmill.toml", &listed);
    case.fix().unwrap();
    assert_eq!(case.tool_names(), ["one"]);
}
