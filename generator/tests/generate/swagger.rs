//! What Swagger 2.0 spells in its own way gives the same files as its equal in OpenAPI 3.

use crate::{Case, OPENAPI_31, SWAGGER, THINGS};

fn post(head: &str, operation: &str) -> Case {
    Case::new(&format!("{head}paths: {{/things: {{post: {{{operation}}}}}}}"), THINGS)
}

#[test]
fn a_collection_format_is_a_style() {
    let swagger = |format: &str| {
        let words = format!("type: array, items: {{type: string}}, collectionFormat: {format}");
        post(SWAGGER, &format!("parameters: [{{name: tags, in: query, {words}}}]"))
    };
    for (format, style) in [
        ("csv", "explode: false"),
        ("multi", "explode: true"),
        ("ssv", "style: spaceDelimited"),
        ("pipes", "style: pipeDelimited"),
    ] {
        let schema = "schema: {items: {type: string}}";
        let equal = format!("parameters: [{{name: tags, in: query, {style}, {schema}}}]");
        assert_eq!(swagger(format).files(), post(OPENAPI_31, &equal).files(), "{format}");
    }
    assert!(swagger("tsv").files()["things.rs"].contains("Style::TABS"));
    assert!(swagger("commas").refusal().contains("`commas` is no `collectionFormat`"));
}

#[test]
fn form_parameters_are_a_form() {
    let swagger = "parameters: [
        {name: size, in: formData, type: integer, required: true},
        {name: tags, in: formData, type: array, items: {type: string}}]";
    let equal = "requestBody: {required: true, content: {application/x-www-form-urlencoded: {
        schema: {required: [size], properties: {size: {type: integer}, tags: {items: {type: string}}}},
        encoding: {tags: {explode: false}}}}}";
    assert_eq!(post(SWAGGER, swagger).files(), post(OPENAPI_31, equal).files());
}

#[test]
fn a_file_makes_them_multipart_whatever_is_consumed() {
    let equal = "requestBody: {content: {multipart/form-data: {schema: {properties: {
        note: {type: string}, scan: {type: string, format: binary}}}}}}";
    for consumes in ["", "multipart/form-data", "application/json"] {
        let swagger = format!(
            "consumes: [{consumes}], parameters: [
                {{name: note, in: formData, type: string}}, {{name: scan, in: formData, type: file}}]"
        );
        assert_eq!(post(SWAGGER, &swagger).files(), post(OPENAPI_31, equal).files(), "{consumes}");
    }
}

#[test]
fn security_definitions_are_security_schemes() {
    let token_url = "tokenUrl: 'https://things.example/token'";
    for (swagger, equal) in [
        ("type: basic".to_owned(), "type: http, scheme: basic".to_owned()),
        (
            format!("type: oauth2, flow: application, {token_url}"),
            format!("type: oauth2, flows: {{clientCredentials: {{{token_url}}}}}"),
        ),
    ] {
        let swagger = format!("{SWAGGER}securityDefinitions: {{it: {{{swagger}}}}}\n");
        let equal = format!("{OPENAPI_31}components: {{securitySchemes: {{it: {{{equal}}}}}}}\n");
        let files = post(&swagger, "security: [{it: []}]").files();
        assert!(files["catalogue.json"].contains("THINGS_API_KEY"));
        assert_eq!(files, post(&equal, "security: [{it: []}]").files());
    }
}
