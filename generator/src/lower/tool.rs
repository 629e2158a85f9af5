//! One operation to one tool, in two steps: its schemas can be simplified only once every named
//! schema is read.

use toolmill_runtime::catalogue::{Definition, Fixed, Wire};
use toolmill_runtime::request::{Layout, Location};

use super::arguments::{Matched, Settings};
use super::parameters::{self, Input};
use super::security::Security;
use super::select::Selected;
use super::{body, describe, flatten, replies, template, withheld};
use crate::config::ConfigFile;
use crate::load::Node;
use crate::model::{Argument, ReplyModel, ToolModel};
use crate::refusal::{Code, Collect, Refusal};
use crate::schema::{Reader, Schema, Simplifier};

pub struct Draft<'a, 's> {
    pub selected: &'a Selected<'a, 's>,
    pub definition: Definition,
    config: &'a ConfigFile,
    template: String,
    parameters: Vec<Input>,
    body: Option<body::Draft>,
    pub reply: ReplyModel,
    /// What couldn't be read. The config may then name arguments that aren't here.
    faults: Vec<Refusal>,
}

impl<'a, 's> Draft<'a, 's> {
    pub fn read(
        selected: &'a Selected<'a, 's>,
        config: &'a ConfigFile,
        reader: &mut Reader<'s>,
        security: &mut Security,
    ) -> Self {
        let operation = selected.operation;
        let mut definition = definition(selected, config);
        let reply = replies::read(operation, reader, &mut definition.reply);
        let mut draft = Self {
            selected,
            definition,
            reply,
            config,
            template: String::new(),
            parameters: Vec::new(),
            body: None,
            faults: Vec::from_iter(operation.fault.clone()),
        };
        let in_body = |node: &Node| node.value["in"] == "body" || node.value["in"] == "formData";
        let declared = parameters::declared(operation, &mut draft.faults);
        let (in_body, others): (Vec<_>, Vec<_>) = declared.into_iter().partition(in_body);
        draft.read_parameters(&others, reader, security);
        draft.template = template::template(operation, &draft.parameters, &mut draft.faults);
        let body = body::read(selected, &in_body, config, reader, &mut draft.faults);
        draft.body = body.collect_into(&mut draft.faults).flatten();
        draft
    }

    /// Reads the parameters, but for those that the transport or a credential fills.
    fn read_parameters(
        &mut self,
        nodes: &[Node<'s>],
        reader: &mut Reader<'s>,
        security: &mut Security,
    ) {
        let operation = self.selected.operation;
        let faults = &mut self.faults;
        let settings = Settings::new(self.selected, self.config);
        let mut credentials = security.of(operation).collect_into(faults).unwrap_or_default();
        let mut implied = Vec::new();
        for node in nodes {
            let located = parameters::locate(node, &operation.id.path);
            let Some(mut input) = located.collect_into(faults) else { continue };
            let slot = &input.slot;
            let own = settings.of(&input.slot);
            if credentials.is_empty()
                && (slot.is_header("authorization") || own.credential == Some(true))
            {
                implied.extend(security.add_for(slot));
            }
            let is_filled = parameters::is_reserved_header(slot)
                || self.config.headers.keys().any(|name| slot.is_header(name))
                || security.fills(&credentials, slot);
            if is_filled {
                continue;
            }
            if settings.shows(slot) || own.fixed.is_some() {
                input.schema = parameters::schema(node, reader, faults);
            }
            self.parameters.push(input);
        }
        if !implied.is_empty() {
            credentials.push(implied);
        }
        self.definition.request.scopes = security.scopes_of(operation, &credentials);
        self.definition.request.credentials = credentials;
    }

    /// Returns the schemas of the parameters and the body, not yet simplified.
    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        let body = self.body.as_ref().map(|body| &body.content);
        self.parameters.iter().chain(body).map(|input| &input.schema)
    }

    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let body = self.body.as_mut().map(|body| &mut body.content);
        self.parameters.iter_mut().chain(body).map(|input| &mut input.schema)
    }

    pub fn finish(
        self,
        simplifier: &mut Simplifier,
        matched: &mut Matched,
        refusals: &mut Vec<Refusal>,
    ) -> ToolModel {
        let Self {
            selected,
            definition,
            config,
            template,
            parameters: mut inputs,
            body,
            reply,
            mut faults,
        } = self;
        let operation = selected.operation;
        let settings = Settings::new(selected, config);
        let mut tool = ToolModel {
            id: operation.id.clone(),
            place: operation.node.get("operationId").unwrap_or(operation.node.clone()).place,
            definition,
            template,
            arguments: Vec::new(),
            fixed: Vec::new(),
            paging_doubt: None,
            entries: selected.entries.iter().map(|(key, _)| (*key).to_owned()).collect(),
            body: None,
            reply,
        };
        for input in &mut inputs {
            let simple = simplifier.simplify(std::mem::take(&mut input.schema));
            let can_say_null = input.slot.style.is_some_and(|style| style.layout == Layout::Json);
            input.schema = if can_say_null { simple } else { simple.without_null() };
        }
        let mut dependencies = flatten::Dependencies::default();
        if let Some(mut draft) = body {
            draft.simplify(simplifier);
            if let Some((fields, own)) = flatten::flatten(&mut draft, &inputs, settings, simplifier)
            {
                inputs.extend(fields);
                dependencies = own;
            } else {
                inputs.extend(withheld::take_fields(&mut draft.content, settings, simplifier));
                inputs.push(draft.content);
            }
            tool.body = Some(draft.body);
        }

        let stale = settings.check_keys(&inputs, matched);
        refusals.extend(stale.into_iter().filter(|_| faults.is_empty()));
        if tool.definition.request.credentials.is_empty() {
            for input in
                inputs.iter().filter(|input| settings.of(&input.slot).credential == Some(true))
            {
                let message = format!("a credential can't be sent as the {}", input.slot);
                faults.push(Refusal::new(Code::Unsupported, &input.place, message));
            }
        }
        refusals.extend(faults.into_iter().map(|fault| fault.stopping(&tool.id)));

        let slots = inputs.iter().map(|input| &input.slot);
        let withheld = Vec::from_iter(slots.filter(|slot| !settings.shows(slot)).cloned());
        settings.apply(inputs, &mut tool, refusals);
        sort_arguments(&mut tool);
        tool.definition.rules = withheld::rules(&tool, &withheld, simplifier);
        if let Some(rules) = dependencies.keyword(&tool.arguments) {
            tool.definition.input_schema.insert("dependentRequired".to_owned(), rules);
        }
        restate_handler(&mut tool);
        tool
    }
}

/// All of a definition that its arguments don't decide.
fn definition(Selected { operation, settings, .. }: &Selected, config: &ConfigFile) -> Definition {
    let method = operation.id.method.clone();
    let path = operation.id.path.clone();
    Definition {
        name: describe::name(operation, settings, config),
        title: describe::title(operation, settings),
        description: describe::description(operation, settings, config.brief),
        keywords: settings.keywords.clone(),
        pinned: settings.pinned.unwrap_or_default(),
        deprecated: operation.node.is("deprecated"),
        request: Wire { method, path, ..Wire::default() },
        redact: settings.redact.clone(),
        ..Definition::default()
    }
}

/// Path values keep the order of the path. The rest is sorted, so that no spec's order shows.
fn sort_arguments(tool: &mut ToolModel) {
    let order = |Argument { slot, .. }: &Argument| {
        let in_template = || tool.template.find(&format!("{{{}}}", slot.name));
        (slot.location, (slot.location == Location::Path).then(in_template), slot.name.clone())
    };
    tool.arguments.sort_by_cached_key(order);
    tool.fixed.sort_by_cached_key(|(argument, _)| order(argument));
}

/// Puts into the catalogue what the handler does, so that `diff` sees a change of encoding.
fn restate_handler(tool: &mut ToolModel) {
    let wire = &mut tool.definition.request;
    for argument in &tool.arguments {
        wire.arguments.insert(argument.name.clone(), argument.slot.clone());
    }
    for (argument, value) in &tool.fixed {
        wire.fixed.push(Fixed { slot: argument.slot.clone(), value: value.clone() });
    }
    wire.body = tool.body.clone();
}
