// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

pub mod replies;
pub mod tickets;

use toolmill_runtime::catalogue::{Api, assert_generated_by};

const _: () = assert_generated_by("0.1.0");

/// The API's tools and settings, from which the runtime makes a server.
pub static API: Api = Api {
    catalogue: include_str!("catalogue.json"),
    modules: &[tickets::TOOLS],
    schemas: &[],
    shapes: &[("Ticket", include_str!("catalogue/shapes/Ticket.json"))],
};
