//! The module of reply types, which is compiled only with the generated crate's feature `replies`.

use std::collections::BTreeMap;

use quote::{format_ident, quote};

use super::declarations::Renderer;
use super::{BANNER, PRELUDE, docs, print, schemas_module};
use crate::schema::Direction;
use crate::types::idents::ident;
use crate::types::{Toolset, Types};

const ABOUT: &str = "The types of the API's replies, which `Client::run` and `Client::items` \
                     return.\nThey are compiled only with this crate's feature `replies`.";

/// Adds the module's files to `files`.
pub fn emit(types: &Types, files: &mut BTreeMap<String, String>) {
    let folder = &types.replies_module;
    let mut modules = Vec::new();
    for toolset in &types.toolsets {
        files.insert(format!("{folder}/{}.rs", toolset.module), toolset_module(toolset));
        modules.push(toolset.module.as_str());
    }
    if !types.reply_schemas.is_empty() {
        let about = "The schemas that the spec gives a name, as replies have them.";
        let text = schemas_module(&types.reply_schemas, Direction::Reply, about);
        files.insert(format!("{folder}/schemas.rs"), text);
        modules.push("schemas");
    }
    modules.sort_unstable();
    let declare = |module| format!("#[cfg(feature = \"replies\")]\npub mod {module};\n");
    let modules: String = modules.into_iter().map(declare).collect();
    let about = docs::of_module(ABOUT);
    let allowance = "// A crate that doesn't use reply types needn't declare the feature.\n\
                     #![allow(unexpected_cfgs, clippy::module_inception)]\n";
    files.insert(format!("{folder}/mod.rs"), format!("{BANNER}\n{about}\n{allowance}\n{modules}"));
}

fn toolset_module(toolset: &Toolset) -> String {
    let mut renderer = Renderer::new(&toolset.module, Direction::Reply);
    let module = ident(&toolset.module);
    let mut alias = ident("arguments");
    while toolset.tools.iter().any(|tool| tool.reply.family.module == alias) {
        alias = format_ident!("{alias}_");
    }
    let mut items = Vec::new();
    for tool in &toolset.tools {
        let arguments = &tool.arguments.own.name;
        renderer.imports.deprecated |= tool.arguments.own.deprecated;
        let family = &tool.reply.family;
        let (own, nested) = renderer.family(family);
        let name = &family.own.name;
        let reply = if tool.reply.is_optional { quote!(Option<#name>) } else { quote!(#name) };
        items.push(own);
        items.push(print::item(
            quote!(impl Returns for #alias::#arguments { type Reply = #reply; }),
        ));
        if let Some(item) = &tool.reply.item {
            let item = renderer.ty(item, family);
            items.push(print::item(
                quote!(impl Paged for #alias::#arguments { type Item = #item; }),
            ));
        }
        items.extend(nested);
    }
    let about = docs::of_module(&format!("The replies of the `{}` toolset.", toolset.name));
    let schemas = if renderer.imports.schemas { "use super::schemas;\n" } else { "" };
    let imports = format!("use super::super::{module} as {alias};\n{schemas}");
    let allowance = renderer.imports.allowance();
    format!("{BANNER}\n{about}\n{allowance}{PRELUDE}\n{imports}\n{}", items.join("\n"))
}
