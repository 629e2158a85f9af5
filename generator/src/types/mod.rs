//! Chooses the Rust types for a model's schemas, and their names. The result is plain data.

mod declaration;
mod forms;
pub mod idents;
mod typer;

use std::collections::BTreeMap;

pub use declaration::{Container, Declaration, Family, Field, Kind, Scalar, Ty, Variant};

use crate::model::Model;
use crate::naming::{self, Spelling};
use typer::Typer;

/// The Rust types of one API.
pub struct Types {
    pub toolsets: Vec<Toolset>,
    /// The named schemas that arguments refer to, sorted by type name.
    pub schemas: Vec<Family>,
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
}

pub fn choose(model: &Model) -> Types {
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, tool) in model.tools.iter().enumerate() {
        members.entry(&tool.definition.toolsets[0]).or_default().push(index);
    }
    let modules = naming::distinct(members.keys().copied(), idents::module, naming::letters_only);

    let mut typer = Typer::new(&model.schemas);
    let mut toolsets = Vec::new();
    for ((name, indices), module) in members.into_iter().zip(modules) {
        let unprefixed = indices.iter().map(|index| {
            let name = model.tools[*index].definition.name.as_str();
            Spelling::from(name.strip_prefix(&model.prefix).unwrap_or(name))
        });
        let owners = idents::owners(unprefixed, idents::ARGS_SUFFIX);
        let tools = indices.into_iter().zip(owners).map(|(index, owner)| ToolTypes {
            index,
            arguments: typer.arguments(&model.tools[index], owner),
        });
        toolsets.push(Toolset { name: name.to_owned(), module, tools: tools.collect() });
    }
    Types { toolsets, schemas: typer.finish() }
}
