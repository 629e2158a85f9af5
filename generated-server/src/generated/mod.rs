// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

pub mod files;
pub mod jobs;
pub mod pastes;
pub mod replies;
pub mod schemas;
pub mod text;

use toolmill_runtime::catalogue::{Api, assert_generated_by};

const _: () = assert_generated_by("0.1.0");

/// The API's tools and settings, from which the runtime makes a server.
pub static API: Api = Api {
    catalogue: include_str!("catalogue.json"),
    modules: &[files::TOOLS, jobs::TOOLS, pastes::TOOLS, text::TOOLS],
    schemas: &[],
    shapes: &[
        ("Algorithm", include_str!("catalogue/shapes/Algorithm.json")),
        ("CountPrimes", include_str!("catalogue/shapes/CountPrimes.json")),
        ("Digest", include_str!("catalogue/shapes/Digest.json")),
        ("File", include_str!("catalogue/shapes/File.json")),
        ("HashFile", include_str!("catalogue/shapes/HashFile.json")),
        ("Job", include_str!("catalogue/shapes/Job.json")),
        ("JobStatus", include_str!("catalogue/shapes/JobStatus.json")),
        ("Labels", include_str!("catalogue/shapes/Labels.json")),
        ("Language", include_str!("catalogue/shapes/Language.json")),
        ("Paste", include_str!("catalogue/shapes/Paste.json")),
        ("Sleep", include_str!("catalogue/shapes/Sleep.json")),
        ("Task", include_str!("catalogue/shapes/Task.json")),
    ],
};
