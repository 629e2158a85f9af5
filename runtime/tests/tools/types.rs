//! Generated types as Rust code uses them. The macros' docs show what fails to compile.

#![allow(deprecated)]

use std::collections::HashSet;

use toolmill_runtime::HandWritten;
use toolmill_runtime::prelude::*;

use crate::generated::request::{MergeExposures, SaveValues};
use crate::generated::schemas::filter::Band;
use crate::generated::schemas::{Filter, Target, target};
use crate::support::*;

const ID: &str = "67e55044-10b1-426f-9247-bb680e5fe0c8";

#[test]
fn only_the_paths_values_are_positional_and_in_its_order() {
    let merge = MergeExposures::new("paranal", "2030-01-31").duplicate("d").keep("k").quietly(true);
    let sent = merge.request().encode().unwrap();
    assert_eq!(sent.uri(), "/nights/paranal/2030-01-31/merges");
    assert_eq!(sent.body(), r#"{"duplicate":"d","keep":"k","quietly":true}"#);
}

#[test]
fn a_branch_fills_in_its_own_tag() {
    let star = Target::Star(target::Star::new().magnitude(2));
    assert_eq!(json!(star), json!({"kind": "star", "magnitude": 2}));
}

#[test]
fn the_standard_traits_apply() {
    assert_eq!(json!(Filter::default()), json!({}));
    assert_eq!(Band::V.to_string(), "V");
    assert!(HashSet::from([Band::V]).contains(&"V".parse().unwrap()));
    assert_holds(&"X".parse::<Band>().unwrap_err().to_string(), "expected one of [");
}

#[test]
fn ids_and_dates_convert_both_ways() {
    let id: uuid::Uuid = ID.parse().unwrap();
    let night = jiff::civil::date(2030, 1, 31);
    let at: chrono::DateTime<chrono::Utc> = "2030-01-31T10:30:00+01:00".parse().unwrap();
    let merge = MergeExposures::new("paranal", night).duplicate(id).keep("no id").at(at);
    let expected = json!({
        "site": "paranal", "night": "2030-01-31", "duplicate": ID, "keep": "no id",
        "at": "2030-01-31T09:30:00Z",
    });
    assert_eq!(json!(merge), expected);
    assert_eq!(uuid::Uuid::try_from(&merge.duplicate), Ok(id));
    assert!(uuid::Uuid::try_from(&merge.keep).is_err());
    assert_eq!(chrono::NaiveDate::try_from(&merge.night), Ok(at.date_naive()));
    let sent_at = merge.at.unwrap().into_option().unwrap();
    assert_eq!(jiff::Timestamp::try_from(&sent_at).unwrap().as_second(), at.timestamp());
}

#[tokio::test]
async fn a_generated_type_can_be_a_hand_written_tools_argument() {
    let merge = async |_, merge: MergeExposures| Ok(merge);
    let save = async |_, values: SaveValues| Ok(values);
    let server = (StandIn::new().behind(&NOTES).toolsets(["sky"]))
        .tool(HandWritten::new("merge", "sky", Effect::Read, merge))
        .tool(HandWritten::new("save", "sky", Effect::Read, save))
        .build()
        .unwrap();

    let tools = listed(&server).await;
    let schema = &tools.iter().find(|tool| tool["name"] == "merge").unwrap()["inputSchema"];
    assert_eq!(schema["required"], json!(["site", "night", "duplicate", "keep"]));
    assert_eq!(
        schema["properties"]["keep"],
        json!({"type": "string", "format": "uuid", "description": "The exposure that stays."})
    );

    let recursive = json!({"not": {"not": {"band": "V"}}});
    let values = json!({"seen": null, "filter": recursive, "target": {"kind": "Comet"}});
    assert_eq!(call(&server, "save", values.clone()).await.json(), values);
    let wrong = json!({"seen": null, "filter": {"not": {"not": {"band": "X"}}}});
    assert_holds(call(&server, "save", wrong).await.error(), "filter.not.not.band");
}
