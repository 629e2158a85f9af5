//! From the model to files: a Rust module for each toolset, and the catalogue beside them.
//!
//! Nothing here can fail, and what it writes is types and data. Behaviour belongs in the runtime.

mod catalogue;
mod declarations;
mod docs;
mod forms;
mod handlers;
mod idents;
mod print;
mod typer;
mod types;

use std::collections::BTreeMap;

use quote::quote;

use crate::model::{Model, ToolModel};
use crate::naming::{self, Spelling};
use declarations::Renderer;
#[cfg(feature = "cli")]
pub use idents::file_stem;
use typer::Typer;

/// The first line of every generated Rust file, by which a later run knows it.
pub const BANNER: &str =
    "// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.\n";
const PRELUDE: &str = "use toolmill_runtime::prelude::*;\n";

/// Each file's path inside the generated folder, and its text.
pub fn emit(api: &Model) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let catalogue = catalogue::emit(api, &mut files);
    let mut typer = Typer::new(&api.schemas);
    let schema_names = idents::owners(
        api.schemas.iter().map(|it| Spelling::from(it.key.as_str())),
        idents::SCHEMA_SUFFIX,
    );

    let mut toolsets: BTreeMap<&str, Vec<(&ToolModel, &str)>> = BTreeMap::new();
    for (tool, file) in api.tools.iter().zip(&catalogue.tools) {
        toolsets.entry(&tool.definition.toolsets[0]).or_default().push((tool, file));
    }
    let modules = naming::distinct(toolsets.keys().copied(), idents::module, naming::letters_only);
    for ((toolset, tools), module) in toolsets.iter().zip(&modules) {
        let text = toolset_module(api, toolset, module, tools, &mut typer, &schema_names);
        files.insert(format!("{module}.rs"), text);
    }
    let schemas = schemas_module(&mut typer, &schema_names);
    files.insert("mod.rs".to_owned(), root_module(&modules, schemas.is_some(), &catalogue));
    files.extend(schemas.map(|text| ("schemas.rs".to_owned(), text)));
    files
}

fn toolset_module(
    api: &Model,
    toolset: &str,
    module: &str,
    tools: &[(&ToolModel, &str)],
    typer: &mut Typer,
    schema_names: &[idents::Owner],
) -> String {
    let unprefixed = tools.iter().map(|(tool, _)| {
        let name = tool.definition.name.as_str();
        Spelling::from(name.strip_prefix(&api.prefix).unwrap_or(name))
    });
    let owners = idents::owners(unprefixed, idents::ARGS_SUFFIX);
    let mut renderer = Renderer::new(module, schema_names);
    let mut items = Vec::new();
    for ((tool, file), owner) in tools.iter().zip(&owners) {
        let family = typer.arguments(tool);
        let (arguments, nested) = renderer.family(&family, owner);
        items.extend([arguments, handlers::operation(tool, owner, family.fields(), file)]);
        items.extend(nested);
    }
    let types = owners.iter().map(|owner| &owner.ty);
    items.push(print::item(quote!(pub(super) const TOOLS: &[Tool] = &[#(#types::TOOL),*];)));

    let description = &api.catalogue.toolsets[toolset];
    let about = format!("The `{toolset}` toolset.\n{description}");
    let imports = if renderer.uses_schemas() { "\nuse super::schemas;\n" } else { "" };
    format!("{BANNER}\n{}\n{PRELUDE}{imports}\n{}", docs::of_module(&about), items.join("\n"))
}

fn schemas_module(typer: &mut Typer, schema_names: &[idents::Owner]) -> Option<String> {
    let mut families = typer.shared();
    families.sort_by_key(|(index, _)| &schema_names[*index].ty);
    let mut renderer = Renderer::new("schemas", schema_names);
    let mut items = Vec::new();
    for (index, family) in &families {
        let (own, nested) = renderer.family(family, &schema_names[*index]);
        items.extend([own].into_iter().chain(nested));
    }
    let about = docs::of_module("The schemas that the spec gives a name, which tools share.");
    let prelude = if renderer.uses_prelude() { format!("{PRELUDE}\n") } else { String::new() };
    (!items.is_empty()).then(|| format!("{BANNER}\n{about}\n{prelude}{}", items.join("\n")))
}

fn root_module(toolsets: &[String], has_schemas: bool, paths: &catalogue::Paths) -> String {
    let mut modules: Vec<&str> =
        toolsets.iter().map(String::as_str).chain(has_schemas.then_some("schemas")).collect();
    modules.sort_unstable();
    let modules: String = modules.iter().map(|module| format!("pub mod {module};\n")).collect();
    let toolsets = toolsets.iter().map(|module| idents::ident(module));
    let [shared, shapes] = [&paths.schemas, &paths.shapes]
        .map(|files| files.iter().map(|(key, file)| quote!((#key, include_str!(#file)))));
    let version = env!("CARGO_PKG_VERSION");
    let items = [
        "use toolmill_runtime::catalogue::{Api, assert_generated_by};\n".to_owned(),
        print::item(quote!(const _: () = assert_generated_by(#version);)),
        print::item(quote! {
            /// The API's tools and settings, from which the runtime makes a server.
            pub static API: Api = Api {
                catalogue: include_str!("catalogue.json"),
                modules: &[#(#toolsets::TOOLS),*],
                schemas: &[#(#shared),*],
                shapes: &[#(#shapes),*],
            };
        }),
    ];
    format!("{BANNER}\n{modules}\n{}", items.join("\n"))
}
