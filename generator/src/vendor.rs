//! The copy of the runtime that lets a stand-alone crate build with no checkout of ours.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, table, value};

use crate::files::Files;
use crate::files::origin::Origin;

const NOTICE: &str =
    "# A copy that `toolmill codegen` keeps current. Edits here are overwritten.\n";

pub fn add_runtime(files: &mut Files, folder: &Path) {
    let (manifest, sources) = &toolmill_runtime::SOURCES;
    let mut copies = vec![
        ("Cargo.toml".to_owned(), library_only(manifest)),
        ("rustfmt.toml".to_owned(), "disable_all_formatting = true\n".to_owned()),
    ];
    let mut folders = vec![sources];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        copies.extend(folder.files().map(|file| {
            let text = String::from_utf8_lossy(file.contents()).into_owned();
            (format!("src/{}", file.path().display()), text)
        }));
    }
    files.own_folder(folder.to_owned(), origins, copies);
}

/// A copy is known by its manifest, and consists of that, `rustfmt.toml` and `src`.
fn origins(folder: &Path, present: &[PathBuf]) -> Vec<Origin> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let parts = ["Cargo.toml", "rustfmt.toml", "src"].map(|part| folder.join(part));
    let is_copy = |path: &PathBuf| {
        manifest.starts_with(NOTICE.trim()) && parts.iter().any(|part| path.starts_with(part))
    };
    present
        .iter()
        .map(|path| if is_copy(path) { Origin::Generator } else { Origin::Foreign })
        .collect()
}

/// The manifest without the tests and what they need, which the copy leaves behind.
fn library_only(manifest: &str) -> String {
    let mut manifest: DocumentMut = manifest.parse().expect("cargo has read this manifest");
    manifest.retain(|key, _| !matches!(key, "dev-dependencies" | "test" | "bench" | "example"));
    if let Some(package) = manifest["package"].as_table_mut() {
        package.decor_mut().clear();
        package.remove("readme");
    }
    manifest["lib"] = table();
    for target in ["test", "doctest", "bench"] {
        manifest["lib"][target] = value(false);
    }
    format!("{NOTICE}{manifest}")
}
