//! Which of the files in the output folder an earlier run of `codegen` wrote.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::emit::BANNER;

/// Who wrote a file that is in a folder of the generator's.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The generator, which may replace or remove it.
    Generator,
    /// It may be a generated file that was damaged, as in a merge. It is replaced but never removed.
    Unknown,
    /// Someone else. It is neither replaced nor removed.
    Foreign,
}

/// Returns the origin of each of the `present` files in the output folder.
///
/// Generated Rust opens with a banner, and includes each file of the catalogue by name.
pub fn in_output(folder: &Path, present: &[PathBuf]) -> Vec<Origin> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let is_rust = |path: &Path| path.extension().is_some_and(|extension| extension == "rs");
    let root = folder.join("mod.rs");
    let mut written = BTreeSet::new();
    let mut declared = BTreeSet::new();
    for path in present.iter().filter(|path| is_rust(path)) {
        let text = read(path);
        if !text.starts_with(BANNER.trim()) {
            continue;
        }
        written.insert(path.clone());
        let included =
            text.split("include_str!(").skip(1).filter_map(|rest| rest.split('"').nth(1));
        written.extend(
            included.filter(|file| file.starts_with("catalogue")).map(|file| folder.join(file)),
        );
        let modules =
            text.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
        declared.extend(modules.map(|module| folder.join(format!("{module}.rs"))));
    }
    let index = folder.join("catalogue.json");
    let settings: Value = read(&index).parse().unwrap_or_default();
    if settings["format"].is_u64() && settings["toolsets"].is_object() {
        written.insert(index);
    }
    let origin = |path: &PathBuf| match path {
        _ if written.contains(path) => Origin::Generator,
        _ if is_rust(path) && *path != root && !declared.contains(path) => Origin::Foreign,
        _ => Origin::Unknown,
    };
    present.iter().map(origin).collect()
}
