//! The top-level modules form layers, so none can import another in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module may import only those before it.
const ORDER: &[&str] = &[
    "advice",
    "text",
    "marks",
    "media",
    "path",
    "json",
    "clock",
    "typed",
    "request",
    "catalogue",
    "consent",
    "upstream",
    "error",
    "by_name",
    "files",
    "secrets",
    "arguments",
    "reply",
    "paging",
    "invoke",
    "client",
    "hand_written",
    "search",
    "script",
    "mcp",
    "gate",
    "mount",
    "cli",
];

/// Returns the code under `path`, without comments and test modules.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") || path.ends_with("tests.rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Returns each path that `tree` names, such as `a::{B, C}` and `d` for `{a::{B, C}, d}`.
fn branches(tree: &str) -> Vec<&str> {
    let Some(inner) = tree.strip_prefix('{') else { return vec![tree] };
    let mut depth = 0;
    let ends_branch = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    inner.split(';').next().unwrap().split(ends_branch).collect()
}

/// Returns the modules that `code` names through `crate::`, itself or by a re-export.
fn imports(code: &str, reexports: &BTreeMap<&str, &str>) -> BTreeSet<String> {
    let trees = code.match_indices("crate::").filter(|(at, _)| !code[..*at].ends_with('$'));
    let paths = trees.flat_map(|(at, prefix)| branches(&code[at + prefix.len()..]));
    let names = paths.filter_map(|path| words(path).next());
    names.map(|name| reexports.get(name).copied().unwrap_or(name).to_owned()).collect()
}

#[test]
fn each_module_imports_only_from_the_layers_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code(&source.join("lib.rs"));
    let mut reexports = BTreeMap::new();
    for path in root.split("pub use self::").skip(1).flat_map(branches) {
        let mut names = words(path.split(';').next().unwrap());
        let module = names.next();
        reexports.extend(names.filter_map(|name| Some((name, module?))));
    }
    assert_eq!(reexports.get("Server"), Some(&"mcp"));

    for entry in fs::read_dir(&source).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" {
            continue;
        }
        let position = ORDER.iter().position(|known| *known == module);
        let later = &ORDER[position.unwrap_or_else(|| panic!("`{module}` is in no layer")) + 1..];
        let imported = imports(&code(&path), &reexports);
        let upward: Vec<_> = later.iter().filter(|later| imported.contains(**later)).collect();
        assert!(upward.is_empty(), "`{module}` imports {upward:?}, which come after it");
    }
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{a::{B, c}, Server};\nlet x = crate::d::e($crate::f);";
    let found = imports(code, &BTreeMap::from([("Server", "mcp")]));
    assert_eq!(Vec::from_iter(found), ["a", "d", "mcp"]);
}
