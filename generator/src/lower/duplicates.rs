//! A key that stands twice matters unless it is in a reply, an example, or what no tool reaches.

use super::select::Selected;
use crate::load::Spec;
use crate::refusal::{Code, Refusal};
use crate::schema::Target;

pub fn refuse(spec: &Spec, selected: &[Selected], targets: &[Target], refusals: &mut Vec<Refusal>) {
    for place in &spec.duplicates {
        let keys = place.keys();
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        let Some((key, parents)) = keys.split_last() else { continue };
        let is_data = |key: &&str| matches!(*key, "example" | "examples") || key.starts_with("x-");
        let matters = match keys[..] {
            _ if parents.iter().any(is_data) => false,
            _ if targets.iter().any(|target| target.place.contains(place)) => true,
            _ if parents.contains(&"responses") => false,
            ["definitions" | "info" | "tags" | "webhooks", _, ..] => false,
            ["components", "schemas", _, ..] => false,
            ["paths", _, method, _, ..] if method != "parameters" => {
                selected.iter().any(|chosen| chosen.operation.node.place.contains(place))
            }
            _ => true,
        };
        if matters {
            let message = format!("the key `{key}` stands twice, with different values");
            let refusal = Refusal::new(Code::InvalidSpec, place, message);
            refusals.push(refusal.help("merge the two, or remove one"));
        }
    }
}
