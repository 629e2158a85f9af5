//! One operation to one tool, in two steps: its schemas can be simplified only once every named
//! schema is read.

use serde_json::{Value, json};
use toolmill_runtime::catalogue::{Definition, Wire};

use super::arguments::{self, Matched, Settings};
use super::parameters::{self, Input};
use super::security::Security;
use super::select::Selected;
use super::{body, describe, effect, template};
use crate::config::ConfigFile;
use crate::load::Node;
use crate::model::{Layout, Location, Slot, Tool};
use crate::refusal::{Code, Refusal};
use crate::schema::{self, Reader, Simplifier};

pub struct Draft<'a, 's> {
    pub selected: &'a Selected<'a, 's>,
    pub definition: Definition,
    template: String,
    parameters: Vec<Input>,
    body: Option<body::Draft>,
    /// Whether part of it couldn't be read, so that the config may name what isn't here.
    is_partial: bool,
}

impl<'a, 's> Draft<'a, 's> {
    pub fn read(
        selected: &'a Selected<'a, 's>,
        config: &ConfigFile,
        reader: &mut Reader<'s>,
        security: &mut Security,
        refusals: &mut Vec<Refusal>,
    ) -> Self {
        let Selected { operation, settings: given } = *selected;
        let settings = Settings { config, tool: given, id: &operation.id };
        let mut faults = Vec::from_iter(operation.fault.clone());
        let is_body = |node: &Node| node.value["in"] == "body" || node.value["in"] == "formData";
        let (in_body, nodes): (Vec<_>, Vec<_>) =
            parameters::declared(operation, &mut faults).into_iter().partition(is_body);

        let mut credentials =
            security.of(operation).map_err(|fault| faults.push(fault)).unwrap_or_default();
        let (mut inputs, mut implied) = (Vec::new(), Vec::new());
        for node in nodes {
            let located = parameters::locate(&node, &operation.id.path);
            let Ok(mut input) = located.map_err(|fault| faults.push(fault)) else { continue };
            let own = settings.of(&input.slot);
            let is_reserved = parameters::is_reserved_header(&input.slot);
            let is_authorization =
                is_reserved && input.slot.name.eq_ignore_ascii_case("authorization");
            if credentials.is_empty() && (is_authorization || own.credential == Some(true)) {
                implied.extend(security.add_for(&input.slot));
            }
            let is_fixed_header = input.slot.location == Location::Header
                && config.headers.keys().any(|name| name.eq_ignore_ascii_case(&input.slot.name));
            if is_reserved || is_fixed_header || security.fills(&credentials, &input.slot) {
                continue;
            }
            if settings.shows(&input.slot) || own.fixed.is_some() {
                input.schema = parameters::schema(&node, reader, config.brief, &mut faults);
            }
            inputs.push(input);
        }
        credentials.extend((!implied.is_empty()).then_some(implied));
        let template = template::template(operation, &inputs, &mut faults);
        let chosen = given.media_type.as_deref();
        let body =
            body::Context { operation, config, chosen, reader, faults: &mut faults }.read(&in_body);
        let body = body.map_err(|fault| faults.push(fault)).unwrap_or_default();

        let effect = given.effect.unwrap_or_else(|| effect::effect(operation));
        let (method, path) = (operation.id.method.clone(), operation.id.path.clone());
        let definition = Definition {
            name: describe::name(operation, given, config),
            title: describe::title(operation, given),
            description: describe::description(operation, given, config.brief),
            keywords: given.keywords.clone(),
            effect,
            pinned: given.pinned,
            deprecated: operation.node.is("deprecated"),
            annotations: effect::annotations(effect, &method, given.annotations),
            request: Wire { method, path, credentials, ..Wire::default() },
            redact: given.redact.clone(),
            ..Definition::default()
        };
        let is_partial = !faults.is_empty();
        refusals.extend(faults.into_iter().map(|fault| fault.stopping(&operation.id)));
        Self { selected, definition, template, parameters: inputs, body, is_partial }
    }

    /// The schemas as they were read.
    pub fn schemas(&self) -> impl Iterator<Item = &Value> {
        self.parameters
            .iter()
            .chain(self.body.as_ref().map(|body| &body.content))
            .map(|input| &input.schema)
    }

    pub fn finish(
        self,
        config: &ConfigFile,
        simplifier: &mut Simplifier,
        matched: &mut Matched,
        refusals: &mut Vec<Refusal>,
    ) -> Tool {
        let Selected { operation, settings } = *self.selected;
        let settings = Settings { config, tool: settings, id: &operation.id };
        let mut tool = Tool {
            id: operation.id.clone(),
            place: operation.node.get("operationId").unwrap_or(operation.node.clone()).place,
            definition: self.definition,
            template: self.template,
            arguments: Vec::new(),
            fixed: Vec::new(),
            body: None,
        };
        let mut inputs = self.parameters;
        for input in &mut inputs {
            input.schema = simplifier.simplify(input.schema.take());
            if input.slot.style.is_none_or(|style| style.layout != Layout::Json) {
                input.schema = schema::without_null(input.schema.take());
            }
        }
        let (mut dependent, mut required_once_sent) = (json!({}), Vec::new());
        if let Some(mut draft) = self.body {
            draft.simplify(simplifier);
            let shown = inputs.iter().filter(|input| settings.shows(&input.slot));
            let taken: Vec<String> = shown.map(|input| settings.name(&input.slot)).collect();
            match arguments::flatten(&draft.content, &draft.body, settings, &taken, simplifier) {
                Some(mut flat) => {
                    let is_filled = |field: &Input| settings.of(&field.slot).fixed.is_some();
                    draft.body.always_sent =
                        draft.content.required || flat.fields.iter().any(is_filled);
                    for field in
                        flat.fields.iter_mut().filter(|it| it.required && !draft.body.always_sent)
                    {
                        field.required = false;
                        required_once_sent.push(field.slot.name.clone());
                    }
                    dependent = flat.dependent;
                    inputs.extend(flat.fields);
                }
                None => inputs.push(draft.content),
            }
            tool.body = Some(draft.body);
        }

        let slots: Vec<Slot> = inputs.iter().map(|input| input.slot.clone()).collect();
        let slots: Vec<&Slot> = slots.iter().collect();
        let mut stale = Vec::new();
        settings.check_keys(&slots, matched, &mut stale);
        refusals.extend(stale.into_iter().filter(|_| !self.is_partial));
        for input in inputs {
            if settings.of(&input.slot).credential == Some(true)
                && tool.definition.request.credentials.is_empty()
            {
                let message = format!("a credential can't be sent as the {}", input.slot);
                refusals.push(
                    Refusal::new(Code::Unsupported, &input.place, message).stopping(&tool.id),
                );
            }
            settings.add(input, &slots, &mut tool, refusals);
        }
        // Path values keep the order of the path. The rest is sorted, so no spec's order shows.
        let position = |slot: &Slot| {
            tool.template
                .find(&format!("{{{}}}", slot.name))
                .filter(|_| slot.location == Location::Path)
        };
        tool.arguments
            .sort_by_cached_key(|it| (it.slot.location, position(&it.slot), it.slot.name.clone()));
        tool.fixed.sort_by_cached_key(|(it, _)| it.slot.to_string());
        let rules = arguments::dependent_arguments(&tool, &dependent, &required_once_sent);
        tool.definition
            .input_schema
            .extend(rules.map(|rules| ("dependentRequired".to_owned(), rules)));
        restate_handler(&mut tool);
        tool
    }
}

/// Puts into the catalogue what the handler does, so that `diff` sees a change of encoding.
fn restate_handler(tool: &mut Tool) {
    let encoding = |slot: &Slot| {
        let encodings = &tool.body.as_ref().filter(|_| slot.location == Location::Field)?.encodings;
        encodings
            .iter()
            .find(|(field, _)| *field == slot.name)
            .map(|(_, encoding)| format!(" ({encoding})"))
    };
    let destination = |slot: &Slot| format!("{slot}{}", encoding(slot).unwrap_or_default());
    let wire = &mut tool.definition.request;
    wire.arguments =
        tool.arguments.iter().map(|it| (it.name.clone(), destination(&it.slot))).collect();
    wire.fixed =
        tool.fixed.iter().map(|(it, value)| (destination(&it.slot), value.clone())).collect();
    wire.body = tool.body.as_ref().map(|body| {
        let is_whole = tool.arguments.iter().any(|it| it.slot.location == Location::Body);
        let encodings = body
            .encodings
            .iter()
            .filter(|_| is_whole)
            .map(|(field, it)| format!("; {field} ({it})"));
        body.media_type.clone() + &encodings.collect::<String>()
    });
}
