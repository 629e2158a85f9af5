// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

pub mod replies;
pub mod request;
pub mod schemas;

use toolmill_runtime::catalogue::{Api, assert_generated_by};

const _: () = assert_generated_by("0.1.0");

/// The API's tools and settings, from which the runtime makes a server.
pub static API: Api = Api {
    catalogue: include_str!("catalogue.json"),
    modules: &[request::TOOLS],
    schemas: &[
        ("Block", include_str!("catalogue/schemas/Block.json")),
        ("Filter", include_str!("catalogue/schemas/Filter.json")),
        ("Nest", include_str!("catalogue/schemas/Nest.json")),
        ("Tree", include_str!("catalogue/schemas/Tree.json")),
    ],
    shapes: &[],
};
