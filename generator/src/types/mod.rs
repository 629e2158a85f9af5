//! Chooses the Rust types for a model's schemas, and their names. The result is plain data.

mod declaration;
mod forms;
pub mod idents;
mod nested;
mod replies;
mod shared;
mod typer;

use std::collections::BTreeMap;

pub use declaration::{Container, Declaration, Family, Field, Kind, Role, Scalar, Ty, Variant};

use crate::model::Model;
use crate::naming::{self, Spelling};
use crate::schema::Direction;
use typer::Typer;

/// The Rust types of one API.
pub struct Types {
    pub toolsets: Vec<Toolset>,
    /// The named schemas that arguments refer to, sorted by type name.
    pub schemas: Vec<Family>,
    /// The named schemas that replies refer to, sorted by type name.
    pub reply_schemas: Vec<Family>,
    /// The name of the module of all reply types.
    pub replies_module: String,
}

/// The module of the tools that have the same first toolset.
pub struct Toolset {
    pub name: String,
    pub module: String,
    pub tools: Vec<ToolTypes>,
}

pub struct ToolTypes {
    /// The tool's position in the model.
    pub index: usize,
    pub arguments: Family,
    pub reply: ReplyType,
}

pub struct ReplyType {
    pub family: Family,
    /// Whether a call returns an `Option` of the type, for a reply that may be empty or null.
    pub is_optional: bool,
    /// The type of one item, if the reply is a page of a list.
    pub item: Option<Ty>,
}

pub fn choose(model: &Model) -> Types {
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, tool) in model.tools.iter().enumerate() {
        members.entry(&tool.definition.toolsets[0]).or_default().push(index);
    }
    let modules = naming::distinct(members.keys().copied(), idents::module, naming::letters_only);

    // A toolset keeps its module's name, whatever that is.
    let mut replies_module = "replies".to_owned();
    while modules.contains(&replies_module) {
        replies_module.push('_');
    }

    let envelope = model.catalogue.replies.envelope.as_ref();
    let data = envelope.and_then(|envelope| envelope.data.as_ref());
    let mut requests = Typer::new(Direction::Request, &model.schemas);
    let mut replies = Typer::new(Direction::Reply, &model.reply_schemas);
    let mut toolsets = Vec::new();
    for ((name, indices), module) in members.into_iter().zip(modules) {
        let unprefixed = indices.iter().map(|index| {
            let name = model.tools[*index].definition.name.as_str();
            Spelling::from(name.strip_prefix(&model.prefix).unwrap_or(name))
        });
        let owners = idents::owners(unprefixed, idents::ARGS_SUFFIX);
        let tools = indices.into_iter().zip(owners).map(|(index, owner)| {
            let arguments = requests.arguments(&model.tools[index], owner);
            let reply = replies.reply(&model.tools[index], &arguments, data);
            ToolTypes { index, arguments, reply }
        });
        toolsets.push(Toolset { name: name.to_owned(), module, tools: tools.collect() });
    }
    Types { toolsets, schemas: requests.finish(), reply_schemas: replies.finish(), replies_module }
}
