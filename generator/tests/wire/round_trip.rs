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
        let valid: Vec<Value> = samples.filter(|sample| validator.is_valid(sample)).collect();
        assert!(valid.len() > 1500, "{name}: only {} samples are valid", valid.len());
        for arguments in valid {
            let sent = tool(name).request(&arguments).unwrap().encode().unwrap();
            assert_eq!(String::from_utf8_lossy(sent.body()), arguments.to_string());
        }
    }
}

#[test]
fn required_and_optional_fields_are_set_by_name() {
    let arguments =
        request::SaveValues::new().seen(Nullable::Null).note("dim").flux(5).filter(
            schemas::Filter::new().not(schemas::Filter::new().band(schemas::filter::Band::V)),
        );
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

/// Each level fits the first variant as far as `kind`, so trying them in turn takes 2^40 steps.
#[test]
fn a_recursive_union_converts_without_trying_every_path() {
    let nested = |leaf| {
        let nest = |inner, _| json!({"kind": "column", "children": [inner]});
        json!({"block": (0..40).fold(json!({"kind": leaf}), nest)})
    };
    let sent = tool("stack").request(&nested("row")).unwrap().encode().unwrap();
    assert_eq!(String::from_utf8_lossy(sent.body()), nested("row").to_string());
    let error = tool("stack").request(&nested("heap")).unwrap_err();
    assert_eq!(error.to_string(), "`block`: expected one of Row, Column");
}

#[test]
fn a_number_that_json_cannot_hold_is_an_error_and_never_null() {
    let values = || request::SaveValues::new().seen(Nullable::Null);
    let fluxes = Map::from([("V".to_owned(), Nullable::Value(f64::INFINITY.into()))]);
    for (arguments, expected) in [
        (values().flux(f64::NAN), "`flux`: expected a finite number"),
        (values().fluxes(fluxes), "`fluxes.V`: expected a finite number"),
        (values().count(Integer::MAX), "`count`: expected an integer of at most 64 bits"),
    ] {
        assert_eq!(arguments.request().encode().unwrap_err().to_string(), expected);
        assert_eq!(serde_json::to_value(&arguments).unwrap_err().to_string(), expected);
    }
}
