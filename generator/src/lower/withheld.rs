//! Keeps what the config hides or fixes out of reach where a larger value could carry it: a body
//! that is one argument, or an object whose entries are sent as parameters of their own.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use toolmill_runtime::catalogue::Slot;
use toolmill_runtime::request::{Encoding, Layout, Location, Style};

use super::arguments::Settings;
use super::parameters::Input;
use crate::model::{Argument, ToolModel};
use crate::refusal::Place;
use crate::schema::{self, Schema, Simplifier, Type};

/// Takes the withheld properties out of a `body` that isn't flattened, and returns them as fields.
pub fn take_fields(
    body: &mut Input,
    settings: Settings,
    simplifier: &mut Simplifier,
) -> Vec<Input> {
    let mut taker = Taker { settings, simplifier, place: &body.place, taken: BTreeMap::new() };
    if let Some(rest) = settings.withholds_any().then(|| taker.rest_of(&body.schema)).flatten() {
        body.schema = rest;
    }
    let fields = Vec::from_iter(taker.taken.into_values());
    body.required |= fields.iter().any(|field| settings.of(&field.slot).fixed.is_some());
    fields
}

struct Taker<'a> {
    settings: Settings<'a>,
    simplifier: &'a mut Simplifier,
    place: &'a Place,
    taken: BTreeMap<String, Input>,
}

impl Taker<'_> {
    /// `schema` without the withheld properties of it and of its branches, if it has any.
    fn rest_of(&mut self, schema: &Schema) -> Option<Schema> {
        let whole = self.simplifier.open(schema)?;
        let mut rest = whole.clone();
        for (name, _) in whole.fields() {
            let field = Input::field(&whole, self.place, name);
            if !self.settings.shows(&field.slot) {
                let required = field.required;
                self.taken.entry(name.clone()).or_insert(field).required |= required;
                rest.omit(name);
            }
        }
        let branches = whole.branches();
        let rests =
            branches.iter().map(|branch| self.rest_of(branch).unwrap_or_else(|| branch.clone()));
        let rests = Vec::from_iter(rests);
        if rests != branches {
            // What was taken out may be what told the branches apart.
            rest.one_of.clear();
            rest.any_of = rests;
        }
        (rest != whole).then_some(rest)
    }
}

/// The rules that refuse a `withheld` name, or one in the path's own query, as an argument's entry.
pub fn rules(tool: &ToolModel, withheld: &[Slot], simplifier: &mut Simplifier) -> Vec<Value> {
    let own_query =
        tool.template.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
    let own_query = own_query.filter_map(|pair| Some((Location::Query, pair.split('=').next()?)));
    let withheld = withheld.iter().map(|slot| (slot.location, slot.name.as_str()));
    let reserved = Vec::from_iter(withheld.chain(own_query));

    let rule = |argument: &Argument| {
        let location = home_of_entries(argument, tool)?;
        let names = reserved.iter().filter(|(at, _)| *at == location).map(|(_, name)| *name);
        let pattern = pattern_for(names)?;
        let types = simplifier.peek(&argument.schema).types;
        (types.is_empty() || types.contains(Type::Object)).then(
            || json!({"properties": {&argument.name: {"patternProperties": {pattern: false}}}}),
        )
    };
    tool.arguments.iter().filter_map(rule).collect()
}

/// Where the entries of an object in `argument` go, if they go under their own names.
fn home_of_entries(Argument { slot, .. }: &Argument, tool: &ToolModel) -> Option<Location> {
    let spreads = |style: Style| style.exploded && style.layout != Layout::Json;
    let is_spread = slot.style.is_none_or(spreads);
    let encoding = tool.body.as_ref().and_then(|body| body.encodings.get(&slot.name));
    let is_spread_field = matches!(encoding, Some(Encoding::Styled(style)) if spreads(*style));
    match slot.location {
        Location::Query | Location::QueryString if is_spread => Some(Location::Query),
        Location::Cookie if is_spread => Some(Location::Cookie),
        Location::Field if is_spread_field => Some(Location::Field),
        Location::Body => Some(Location::Field),
        _ => None,
    }
}

/// Many servers ignore a name's case, and read `name[]` as `name`.
fn pattern_for<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut names = Vec::from_iter(names.map(schema::literal_pattern));
    names.sort();
    (!names.is_empty()).then(|| format!(r"^(?i:{})(\[|$)", names.join("|")))
}
