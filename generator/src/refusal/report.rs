//! Refusals as a person reads them, in the manner of rustc.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Code, Details, Place, Refusal};
use crate::config::Decision;

/// How many operations a refusal names before it counts the rest.
const NAMED_OPERATIONS: usize = 5;
/// How much of a long line, as in minified JSON, is shown on each side of the place.
const CONTEXT_BYTES: usize = 160;

/// Everything that one run refused, in the order of the files.
#[derive(Debug, thiserror::Error)]
pub struct Refusals {
    refusals: Vec<Details>,
    excerpts: BTreeMap<Place, Excerpt>,
    config: String,
}

/// The line that a place is on.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    line: usize,
    text: String,
    span: Range<usize>,
}

impl Excerpt {
    /// The line of `text` that each span starts on.
    pub fn all(text: &str, spans: &[Range<usize>]) -> Vec<Self> {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let on_boundary = |offset: usize| {
            (0..=offset.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)
        };
        let excerpt = |span: &Range<usize>| {
            let at = on_boundary(span.start);
            let line = breaks.partition_point(|offset| *offset < at);
            let start = line.checked_sub(1).map_or(0, |previous| breaks[previous] + 1);
            let start = start.max(on_boundary(at.saturating_sub(CONTEXT_BYTES)));
            let end = breaks.get(line).map_or(text.len(), |end| *end);
            let end = end.min(on_boundary(at + CONTEXT_BYTES));
            let shown = text[start..end].trim_end_matches('\r');
            let within = |offset: usize| (on_boundary(offset).max(at) - start).min(shown.len());
            Self { line: line + 1, text: shown.to_owned(), span: within(at)..within(span.end) }
        };
        spans.iter().map(excerpt).collect()
    }
}

impl Refusals {
    /// Merges refusals that differ only in their operations, and finds their lines with `locate`.
    pub(crate) fn new(
        refusals: Vec<Refusal>,
        config: &Path,
        locate: impl Fn(&Path, &[&str]) -> Vec<Excerpt>,
    ) -> Self {
        let mut merged: BTreeMap<_, Details> = BTreeMap::new();
        for Refusal(refusal) in refusals {
            let key = (
                (!refusal.once).then(|| refusal.place.clone()),
                refusal.code,
                refusal.message.clone(),
            );
            if let Some(first) = merged.get_mut(&key) {
                first.operations.extend(refusal.operations);
                first.decisions.extend(refusal.decisions);
            } else {
                merged.insert(key, *refusal);
            }
        }
        let mut refusals: Vec<Details> = merged.into_values().collect();

        let mut by_file: BTreeMap<&Path, Vec<&Place>> = BTreeMap::new();
        for refusal in &refusals {
            for place in refusal.related.iter().map(|(place, _)| place).chain([&refusal.place]) {
                by_file.entry(&place.file).or_default().push(place);
            }
        }
        let mut excerpts = BTreeMap::new();
        for (file, places) in by_file {
            let pointers: Vec<&str> = places.iter().map(|place| place.pointer.as_str()).collect();
            excerpts.extend(places.iter().copied().cloned().zip(locate(file, &pointers)));
        }

        for refusal in &mut refusals {
            refusal.operations.dedup();
            refusal.decisions.dedup();
        }
        let line = |place| excerpts.get(place).map(|excerpt: &Excerpt| excerpt.line);
        let mut keyed: Vec<_> =
            refusals.iter().map(|it| (&it.place.file, line(&it.place), it)).collect();
        keyed.sort_by_key(|(file, line, _)| (*file, *line));
        let refusals = keyed.into_iter().map(|(_, _, refusal)| refusal.clone()).collect();
        Self { refusals, excerpts, config: config.display().to_string() }
    }

    /// One refusal of a file that can't be read as a whole, at `span` of its `text`.
    pub(crate) fn at(refusal: Refusal, text: &str, span: Range<usize>) -> Self {
        let excerpts = Excerpt::all(text, &[span]);
        Self::new(vec![refusal], Path::new(""), |_, _| excerpts.clone())
    }

    /// The first refusal and its line, in a few words.
    pub(crate) fn first_message(&self) -> String {
        let first = &self.refusals[0];
        let line = self.excerpts.get(&first.place).map_or(1, |excerpt| excerpt.line);
        format!("{} (line {line})", first.message)
    }

    /// The code of each refusal.
    pub fn codes(&self) -> impl Iterator<Item = Code> {
        self.refusals.iter().map(|refusal| refusal.code)
    }

    /// How many of them `codegen --fix` settles.
    pub fn fixable(&self) -> usize {
        self.refusals.iter().filter(|refusal| !refusal.decisions.is_empty()).count()
    }

    /// The report, with a terminal's colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let each = self.refusals.iter().map(|refusal| renderer.render(&self.groups(refusal)));
        each.collect::<Vec<_>>().join("\n\n")
    }

    fn groups<'a>(&'a self, refusal: &'a Details) -> Vec<Group<'a>> {
        let title = Level::ERROR.primary_title(&refusal.message).id(refusal.code.to_string());
        let related = refusal.related.iter().map(|(place, label)| (place, Some(label.as_str())));
        let snippets =
            [(&refusal.place, None)].into_iter().chain(related).filter_map(|(place, label)| {
                let excerpt = self.excerpts.get(place)?;
                let kind =
                    if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
                let snippet = Snippet::source(&excerpt.text).line_start(excerpt.line);
                let annotation = kind.span(excerpt.span.clone()).label(label);
                Some(snippet.path(place.file.display().to_string()).annotation(annotation))
            });
        let notes = [
            operations(&refusal.operations).map(|text| Level::NOTE.message(inert(&text))),
            self.help(refusal).map(|text| Level::HELP.message(inert(&text))),
        ];
        vec![Group::with_title(title).elements(snippets).elements(notes.into_iter().flatten())]
    }

    fn help(&self, refusal: &Details) -> Option<String> {
        let shown = &refusal.decisions[..refusal.decisions.len().min(NAMED_OPERATIONS)];
        let lines: Vec<String> = shown.iter().map(Decision::config_lines).collect();
        match (&refusal.help, lines.is_empty()) {
            (help, true) => help.clone(),
            (Some(help), false) => {
                Some(format!("{help}, in {}:\n{}", self.config, lines.join("\n")))
            }
            (None, false) => Some(format!("in {}:\n{}", self.config, lines.join("\n"))),
        }
    }
}

fn operations(operations: &[String]) -> Option<String> {
    let (named, rest) = operations.split_at(operations.len().min(NAMED_OPERATIONS));
    let more = if rest.is_empty() { String::new() } else { format!("\nand {} more", rest.len()) };
    (!named.is_empty()).then(|| format!("in {}{more}", named.join("\nin ")))
}

/// The renderer passes notes through as they are, and a spec's text must not steer a terminal.
fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

impl fmt::Display for Refusals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}
