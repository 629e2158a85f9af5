//! Valid arguments reach the wire unchanged, although they pass through the typed structs.

use serde_json::{Value, json};
use toolmill_runtime::prelude::*;

use crate::generated::{API, request, schemas};
use crate::sample::Sampler;
use crate::{accepts, tool};

#[test]
fn valid_arguments_are_the_json_body() {
    for name in ["request", "save_values"] {
        let schema = API.definition(tool(name)).enforced_schema();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let mut sampler = Sampler { root: &schema, rng: fastrand::Rng::with_seed(7) };
        let samples = (0..3000).map(|_| sampler.sample(&schema, 0));
        let valid: Vec<Value> = samples.filter(|it| validator.is_valid(it)).collect();
        assert!(valid.len() > 1500, "{name}: only {} samples are valid", valid.len());
        for arguments in valid {
            let sent = tool(name).request(&arguments).unwrap().encode().unwrap();
            assert_eq!(String::from_utf8_lossy(sent.body()), arguments.to_string());
        }
    }
}

#[test]
fn a_constructor_takes_the_required_fields_and_setters_the_rest() {
    let arguments = request::SaveValues::new(Nullable::Null)
        .note("dim")
        .flux(5)
        .filter(schemas::Filter::new().not(schemas::Filter::new().band(schemas::filter::Band::V)));
    let expected =
        json!({"seen": null, "note": "dim", "flux": 5, "filter": {"not": {"band": "V"}}});
    assert_eq!(json!(arguments), expected);
    assert_eq!(serde_json::from_value::<request::SaveValues>(expected).unwrap(), arguments);
}

#[test]
fn a_discriminator_picks_the_branch_and_its_variant() {
    let with = |target| json!({"seen": null, "target": target});
    assert!(accepts("save_values", &with(json!({"kind": "star", "magnitude": 2}))));
    assert!(!accepts("save_values", &with(json!({"kind": "star", "period": 76}))));
    assert!(!accepts("save_values", &with(json!({"kind": "planet"}))));
    let comet = serde_json::from_value(json!({"kind": "Comet", "magnitude": 2})).unwrap();
    assert!(matches!(comet, schemas::Target::Comet(_)));
}

#[test]
fn a_value_that_its_type_cannot_hold_is_an_error_and_never_rounded() {
    let error = tool("save_values").request(&json!({"seen": null, "count": 1e300})).unwrap_err();
    assert!(
        error.to_string().starts_with("`count`: expected an integer of at most 64 bits"),
        "{error}"
    );
}
