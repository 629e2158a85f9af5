//! The snippets in the README and docs/ stay true. `ci/docs` runs their commands.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::Case;

fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_skipped =
        |path: &PathBuf| [".git", "target", "node_modules"].iter().any(|it| path.ends_with(it));
    let inside = |path: PathBuf| match path.extension().and_then(|it| it.to_str()) {
        _ if path.is_dir() => files(&path, extensions),
        Some(extension) if extensions.contains(&extension) => vec![path],
        _ => Vec::new(),
    };
    paths.filter(|path| !is_skipped(path)).flat_map(inside).collect()
}

/// Each fenced block in `language`, with its page.
fn snippets(language: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for page in files("..".as_ref(), &["md"]) {
        let text = fs::read_to_string(&page).unwrap();
        let mut events = Parser::new(&text);
        while let Some(event) = events.next() {
            if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(it))) if *it == *language)
                && let Some(Event::Text(snippet)) = events.next()
            {
                found.push((page.clone(), snippet.to_string()));
            }
        }
    }
    assert!(!found.is_empty(), "no {language} snippets");
    found
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn rust_and_refusals_are_excerpts_of_what_is_compiled_and_tested() {
    let sources = files("..".as_ref(), &["rs", "snap"]);
    let sources: Vec<String> =
        sources.iter().map(|it| squeezed(&fs::read_to_string(it).unwrap())).collect();
    let refusals = snippets("text").into_iter().filter(|(_, it)| it.starts_with("error["));
    for (page, snippet) in snippets("rust").into_iter().chain(refusals) {
        let pieces: Vec<String> = snippet.split("// ...").map(squeezed).collect();
        let is_excerpt =
            sources.iter().any(|source| pieces.iter().all(|piece| source.contains(piece)));
        assert!(is_excerpt, "{} has a snippet that is in no source:\n{snippet}", page.display());
    }
}

/// A reader who pastes such a block runs its next line before the server listens.
#[test]
fn no_command_is_left_to_start_in_the_background() {
    for (page, commands) in snippets("sh") {
        let is_in_background = commands.split_whitespace().any(|word| word == "&");
        assert!(!is_in_background, "{} has `&` in:\n{commands}", page.display());
    }
}

#[test]
fn configs_use_keys_that_exist() {
    for (page, config) in snippets("toml") {
        let case = Case::new(include_str!("../../../spec/openapi.yaml"), &config)
            .with("spec/repairs.yaml", "{}");
        let project = toolmill::Project::open(case.path("spec/toolmill.toml")).unwrap();
        let said = project.generate().err().map(|error| error.to_string()).unwrap_or_default();
        assert!(!said.contains("unknown key"), "{}: {said}", page.display());
    }
}

#[test]
fn overlays_apply_to_the_toolbox() {
    for (_, overlay) in snippets("yaml") {
        let config =
            format!("overlays = ['repairs.yaml']\n{}", include_str!("../../../spec/toolmill.toml"));
        let case = Case::new(include_str!("../../../spec/openapi.yaml"), &config);
        assert_eq!(case.with("spec/repairs.yaml", &overlay).generate().unwrap().tool_count(), 18);
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    for page in files("..".as_ref(), &["md"]) {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else { continue };
            let (file, fragment) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && anchor(it) == fragment)
            };
            let leads =
                link.contains("://") || (target.exists() && (fragment.is_empty() || has_heading()));
            assert!(leads, "{} links to {link}", page.display());
        }
    }
}
