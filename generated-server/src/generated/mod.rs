// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

pub mod files;
pub mod jobs;
pub mod pastes;
pub mod schemas;
pub mod text;

use toolmill_runtime::catalogue::{Api, assert_generated_by};

const _: () = assert_generated_by("0.1.0");

/// The API's tools and settings, from which the runtime makes a server.
pub static API: Api = Api {
    catalogue: include_str!("catalogue.json"),
    modules: &[files::TOOLS, jobs::TOOLS, pastes::TOOLS, text::TOOLS],
    schemas: &[],
    shapes: &[],
};
