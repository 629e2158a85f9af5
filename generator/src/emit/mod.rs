//! From the model to files: a Rust module for each toolset, and the catalogue beside them.
//!
//! Nothing here can fail, and what it writes is types and data. Behaviour belongs in the runtime.

mod catalogue;
mod declarations;
mod docs;
mod handlers;
mod print;
mod replies;

use std::collections::BTreeMap;

use quote::quote;

use crate::model::Model;
use crate::schema::Direction;
use crate::types::{Family, Toolset, Types, idents};
use declarations::Renderer;

/// The first line of every generated Rust file, by which a later run knows it.
pub const BANNER: &str =
    "// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.\n";
const PRELUDE: &str = "use toolmill_runtime::prelude::*;\n";
const ALLOW_DEPRECATED: &str = "#![allow(deprecated)]\n\n";

/// Returns each file's path inside the generated folder, and its text.
pub fn emit(model: &Model, types: &Types) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let catalogue = catalogue::emit(model, &mut files);
    for toolset in &types.toolsets {
        let text = toolset_module(model, toolset, &catalogue.tools);
        files.insert(format!("{}.rs", toolset.module), text);
    }
    if !types.schemas.is_empty() {
        let about = "The schemas that the spec gives a name, which tools share.";
        files.insert(
            "schemas.rs".to_owned(),
            schemas_module(&types.schemas, Direction::Request, about),
        );
    }
    replies::emit(types, &mut files);
    files.insert("mod.rs".to_owned(), root_module(types, &catalogue));
    files
}

/// `definitions` has the path of each tool's file in the catalogue.
fn toolset_module(model: &Model, toolset: &Toolset, definitions: &[String]) -> String {
    let mut renderer = Renderer::new(&toolset.module, Direction::Request);
    let mut items = Vec::new();
    for tool in &toolset.tools {
        let (arguments, nested) = renderer.family(&tool.arguments);
        let definition = &definitions[tool.index];
        items.push(arguments);
        items.push(handlers::operation(&model.tools[tool.index], &tool.arguments, definition));
        items.extend(nested);
    }
    let names = toolset.tools.iter().map(|tool| &tool.arguments.own.name);
    items.push(print::item(quote!(pub(super) const TOOLS: &[Tool] = &[#(#names::TOOL),*];)));

    let description = &model.catalogue.toolsets[&toolset.name];
    let about = docs::of_module(&format!("The `{}` toolset.\n{description}", toolset.name));
    let imports = if renderer.imports.schemas { "\nuse super::schemas;\n" } else { "" };
    let allowance = renderer.imports.allowance();
    format!("{BANNER}\n{about}\n{allowance}{PRELUDE}{imports}\n{}", items.join("\n"))
}

fn schemas_module(families: &[Family], direction: Direction, about: &str) -> String {
    let mut renderer = Renderer::new("schemas", direction);
    let mut items = Vec::new();
    for family in families {
        let (own, nested) = renderer.family(family);
        items.push(own);
        items.extend(nested);
    }
    let about = docs::of_module(about);
    let prelude = if renderer.imports.prelude { format!("{PRELUDE}\n") } else { String::new() };
    let allowance = renderer.imports.allowance();
    format!("{BANNER}\n{about}\n{allowance}{prelude}{}", items.join("\n"))
}

fn root_module(types: &Types, paths: &catalogue::Paths) -> String {
    let mut modules = Vec::from_iter(types.toolsets.iter().map(|toolset| toolset.module.as_str()));
    if !types.schemas.is_empty() {
        modules.push("schemas");
    }
    modules.push(&types.replies_module);
    modules.sort_unstable();
    let modules: String = modules.iter().map(|module| format!("pub mod {module};\n")).collect();
    let toolsets = types.toolsets.iter().map(|toolset| idents::ident(&toolset.module));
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
