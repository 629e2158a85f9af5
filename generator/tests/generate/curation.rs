//! What toolmill.toml can decide.

use serde_json::{Value, json};
use toolmill_runtime::catalogue::Definition;

use crate::{Case, yaml};

const SPEC: &str = "
paths:
  /things:
    get:
      operationId: list
      summary: List things
      description: Lists them all, e.g. for a report. Slowly.
      parameters:
        - {name: owner, in: query, required: true, schema: {type: string}}
        - {name: token, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, description: How many. At most 50., schema: {type: integer}}
        - {name: debug, in: query, schema: {type: boolean}}
        - {name: X-Version, in: header, required: true, schema: {type: string}}
    post:
      operationId: add
      tags: [things, beta]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {properties: {owner: {type: string}}}}
          application/json:
            schema:
              properties:
                owner: {type: string}
                kind: {enum: [cron, web]}
                details: {oneOf: [{title: Web, type: object}, {title: Cron, type: object, required: [schedule]}]}
  /things/{id}/old:
    parameters: [{name: id, in: path, required: true}]
    delete: {operationId: prune, deprecated: true}
";

fn case(config: &str) -> Case {
    Case::things(
        SPEC,
        &format!("name = 'acme'\nignored_tags = ['beta']\n{}", textwrap::dedent(config)),
    )
}

#[test]
fn operations_are_selected_by_list_or_by_rule() {
    let cases = [
        ("", &["add", "list", "prune"][..]),
        ("select = 'listed'\n[tools.list]\n[tools.'POST /things']", &["add", "list"]),
        ("tools.add.exclude = 'not yet'", &["list", "prune"]),
        ("exclude.tags = ['beta']", &["list", "prune"]),
        ("exclude.methods = ['post', 'DELETE']", &["list"]),
        ("exclude.paths = ['/things/{id}/*']", &["add", "list"]),
        ("exclude.paths = ['/*']", &["prune"]),
        ("exclude.deprecated = true", &["add", "list"]),
        (
            "prefix = 'acme_'\ntools.add.name = 'create'",
            &["acme_create", "acme_list", "acme_prune"],
        ),
    ];
    for (config, names) in cases {
        assert_eq!(case(config).tool_names(), names, "{config}");
    }
}

#[test]
fn a_tool_is_reworded_and_its_arguments_hidden_fixed_or_defaulted() {
    let case = case(
        "
        headers = {x-version = '2027-01-01'}
        arguments.owner.env = 'ACME_OWNER'
        arguments.token.credential = true
        [tools.list]
        title = 'Things'
        usage = 'Use it first.'
        examples = [{count = 5}]
        keywords = ['stuff']
        pinned = true
        effect = 'write'
        annotations = {destructive = false, open_world = true}
        arguments.limit = {name = 'count', required = true}
        arguments.debug.fixed = false
        ",
    );
    insta::assert_snapshot!(case.files()["catalogue/list.json"]);
    assert!(case.files()["things.rs"].contains(".query(\"debug\", &false)"));
    let credentials = yaml("token_query: {type: query, name: token, env: ACME_API_KEY}");
    assert_eq!(case.json("catalogue.json")["credentials"], credentials);
    assert_eq!(case.tool("add")["defaults"], json!({"owner": {"env": "ACME_OWNER"}}));
}

#[test]
fn a_required_argument_cannot_just_be_hidden() {
    assert!(
        case("arguments.token.hide = true")
            .refusal()
            .contains("`token` is required, so it can't be hidden")
    );
}

#[test]
fn brief_keeps_first_sentences() {
    let tool = case("brief = true").tool("list");
    assert_eq!(tool["description"], "List things\nLists them all, e.g. for a report.");
    assert_eq!(tool["inputSchema"]["properties"]["limit"]["description"], "How many.");
}

#[test]
fn the_config_chooses_a_media_type_and_a_path_of_several_segments() {
    let case = case(
        "tools.add.media_type = 'application/x-www-form-urlencoded'\narguments.id.multi_segment = true",
    );
    assert_eq!(
        case.tool("add")["request"]["body"]["mediaType"],
        "application/x-www-form-urlencoded"
    );
    assert_eq!(
        case.tool("prune")["request"]["arguments"]["id"],
        json!({"in": "path", "style": "simple", "escape": "multi_segment"})
    );
}

#[test]
fn a_tied_union_is_checked_against_the_branch_that_its_sibling_picks() {
    let tied = |branches| {
        case(&format!("tools.add.unions.details = {{by = 'kind', branches = {branches}}}"))
    };
    let tool: Definition =
        serde_json::from_value(tied("{cron = 'Cron', web = 1}").tool("add")).unwrap();
    let accepts = |kind, details: Value| {
        jsonschema::is_valid(&tool.enforced_schema(), &json!({"kind": kind, "details": details}))
    };
    assert!(accepts("cron", json!({"schedule": "daily"})) && accepts("web", json!({})));
    assert!(!accepts("cron", json!({})));
    assert_eq!(
        tool.input_schema["properties"]["details"]["description"],
        "`kind` picks the branch. cron: Cron; web: Web."
    );
    assert!(tied("{cron = 'Corn'}").refusal().contains("has no branch \"Corn\""));
    assert!(tied("{corn = 'Cron'}").refusal().contains("`kind` is never `corn`"));
}

#[test]
fn a_tie_reaches_through_objects_and_arrays() {
    let spec = "
paths: {/things: {post: {requestBody: {content: {application/json: {schema: {properties: {plan: {properties: {steps: {items: {properties: {
  kind: {enum: [cron, web]},
  details: {anyOf: [{title: Cron, required: [schedule]}, {title: Web, type: object}]}}}}}}}}}}}}}}";
    let tied = |by: &str| {
        let tie = format!("{{by = '{by}', branches = {{cron = 'Cron', web = 'Web'}}}}");
        Case::things(spec, &format!("tools.'POST /things'.unions.'plan.steps.details' = {tie}"))
    };
    let tool: Definition = serde_json::from_value(tied("kind").tool("post_things")).unwrap();
    let accepts = |kind| {
        let arguments = json!({"plan": {"steps": [{"kind": kind, "details": {}}]}});
        jsonschema::is_valid(&tool.enforced_schema(), &arguments)
    };
    assert!(accepts("web") && !accepts("cron"));
    assert!(tied("sort").refusal().contains("there is no property `sort` beside `details`"));
}

#[test]
fn the_config_declares_an_oauth_client() {
    let client = |more: &str| case(&format!("credentials.it = {{type = 'oauth2', {more}}}"));
    let declared =
        client("token_url = 'https://acme.example/t', scopes = ['a'], client_id_env = 'ID'");
    let expected = "it: {type: oauth2, tokenUrl: 'https://acme.example/t', scopes: [a], clientIdEnv: ID, env: ACME_CLIENT_SECRET}";
    assert_eq!(declared.json("catalogue.json")["credentials"], yaml(expected));
    assert!(client("scopes = []").refusal().contains("needs a `token_url`"));
}

#[test]
fn the_config_declares_credentials_where_the_spec_has_none() {
    let own = "credentials.key = {type = 'header', name = 'Authorization', prefix = 'token '}\ncredentials.org = {type = 'cookie', name = 'o', env = 'ORG'}";
    assert_eq!(case(own).tool("add")["request"]["credentials"], json!([["key", "org"]]));
    let expected = "
key: {type: header, name: Authorization, prefix: 'token ', env: ACME_API_KEY}
org: {type: cookie, name: o, env: ORG}";
    assert_eq!(case(own).json("catalogue.json")["credentials"], yaml(expected));
    let alternatives = case(&format!("security = [['org'], ['key']]\n{own}"));
    assert_eq!(alternatives.tool("add")["request"]["credentials"], json!([["org"], ["key"]]));
    assert!(
        case("credentials.key = {type = 'bearer', prefix = 'x'}")
            .refusal()
            .contains("has a key that its type doesn't take")
    );
}
