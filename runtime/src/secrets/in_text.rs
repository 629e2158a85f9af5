//! Hiding the secrets of a reply that is not one JSON value: XML, a form, YAML, events or lines.
//!
//! The spec's paths don't map onto these formats exactly, so a field is known by the last key of
//! its path, at any depth. A reply that names such a field where its value can't be told from the
//! rest is withheld.

use std::borrow::Cow;

use quick_xml::events::Event;
use quick_xml::{Reader, escape};

use super::{Hider, is_masked};
use crate::catalogue::is_secret_name;
use crate::media::Syntax;
use crate::path::Path;
use crate::text::folded;
use crate::{json, marks};

/// The largest reply that is sealed as a whole, since a model has to copy the mark.
const MAX_SEALED_REPLY_BYTES: usize = 8_000;

/// How far past blank lines the continuation of a value is looked for.
const MAX_BLANK_LINES: usize = 10;

/// What is done to a field, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Treatment {
    /// Sealed for its name alone, if its value is plain text.
    SealText,
    Seal,
    Redact,
}

impl Hider<'_> {
    /// Returns `text` with its secrets hidden, or a mark in the place of all of it.
    pub fn text<'t>(&mut self, text: &'t str, syntax: Syntax) -> Cow<'t, str> {
        if let Some(json) = json::compact(text) {
            return match self.json(&json) {
                Cow::Borrowed(_) => text.into(),
                Cow::Owned(hidden) => hidden.into(),
            };
        }
        let names_no_key = |paths: &[Path]| paths.iter().any(|path| path.keys().next().is_none());
        let hidden = match syntax {
            _ if names_no_key(&self.fields.redacted) => Err(Treatment::Redact),
            _ if self.fields.sealed.iter().any(Path::is_root) => Err(Treatment::Seal),
            Syntax::Xml => self.xml(text),
            Syntax::Form => Ok(self.form(text)),
            _ => self.lines(text, syntax),
        };
        match hidden {
            Ok(hidden) => hidden.into(),
            Err(treatment)
                if treatment < Treatment::Redact && text.len() <= MAX_SEALED_REPLY_BYTES =>
            {
                self.seal_text("reply", text).into()
            }
            Err(_) => {
                let why =
                    "the reply names a secret field, in a format that doesn't show where it ends";
                format!("{}redacted: {why}]", marks::PREFIX).into()
            }
        }
    }

    fn treatment(&self, name: &str, syntax: Syntax) -> Option<Treatment> {
        let ends_a_path = |paths: &[Path]| {
            let mut last_keys = paths.iter().filter_map(|path| path.keys().next_back());
            last_keys.any(|key| folded(key) == folded(name))
        };
        // In a source file or a log, `token = next()` is no credential.
        let has_fields = !matches!(syntax, Syntax::Other | Syntax::Html);
        if ends_a_path(&self.fields.redacted) {
            Some(Treatment::Redact)
        } else if ends_a_path(&self.fields.sealed) {
            Some(Treatment::Seal)
        } else if has_fields && is_secret_name(name) && !ends_a_path(&self.fields.not_secret) {
            Some(Treatment::SealText)
        } else {
            None
        }
    }

    /// Returns the mark for a value, or `None` if it needs none.
    fn mark(&mut self, treatment: Treatment, name: &str, value: &str) -> Option<String> {
        match treatment {
            _ if is_masked(value) => None,
            Treatment::Redact => Some(marks::REDACTED.to_owned()),
            Treatment::Seal | Treatment::SealText => Some(self.seal_text(name, value)),
        }
    }

    fn form(&mut self, text: &str) -> String {
        let pair = |pair: &str| {
            let hidden =
                url::form_urlencoded::parse(pair.as_bytes()).next().and_then(|(key, value)| {
                    let names = key.split(['[', ']', '.']);
                    let treatment =
                        names.filter_map(|name| self.treatment(name, Syntax::Form)).max();
                    match treatment {
                        Some(treatment) => self.mark(treatment, &key, &value),
                        None => self.embedded_json(&value),
                    }
                });
            match (hidden, pair.split_once('=')) {
                (Some(hidden), Some((key, _))) => format!("{key}={hidden}"),
                _ => pair.to_owned(),
            }
        };
        text.split('&').map(pair).collect::<Vec<_>>().join("&")
    }

    fn xml(&mut self, text: &str) -> Result<String, Treatment> {
        match self.xml_replacements(text) {
            Some(parts) => Ok(json::replace_all(text, parts).unwrap_or_else(|| text.to_owned())),
            None => self.lines(text, Syntax::Xml),
        }
    }

    /// Returns the parts of an XML document to replace, in order, or `None` if it is malformed.
    fn xml_replacements<'t>(&mut self, text: &'t str) -> Option<Vec<(&'t str, Option<String>)>> {
        let mut replacements = Vec::new();
        let mut reader = Reader::from_str(text);
        let within_text = |part: &str| &text[json::offset(text, part)..][..part.len()];
        loop {
            let (element, has_content) = match reader.read_event().ok()? {
                Event::Start(element) => (element, true),
                Event::Empty(element) => (element, false),
                Event::Eof => return Some(replacements),
                _ => continue,
            };
            for attribute in element.attributes() {
                let attribute = attribute.ok()?;
                let name = attribute.key.local_name().into_inner();
                let mark = self.xml_mark(name, &attribute.value);
                replacements.push((within_text(&attribute.value), mark));
            }
            if has_content {
                let mut ahead = reader.clone();
                let name = element.local_name().into_inner();
                let rest = &text[usize::try_from(reader.buffer_position()).ok()?..];
                let is_json =
                    rest.trim_start().trim_start_matches("<![CDATA[").starts_with(['{', '[']);
                if is_json || self.treatment(name, Syntax::Xml).is_some() {
                    let content = ahead.read_text(element.name()).ok()?.into_inner();
                    if let Some(mark) = self.xml_mark(name, &content) {
                        replacements.push((&rest[..content.len()], Some(mark)));
                        reader = ahead;
                    }
                }
            }
        }
    }

    /// Returns what replaces the raw content of an element or an attribute, if anything does.
    fn xml_mark(&mut self, name: &str, raw: &str) -> Option<String> {
        let cdata = raw.trim().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        let value = cdata.map_or_else(|| escape::unescape(raw).unwrap_or(raw.into()), Cow::from);
        match self.treatment(name, Syntax::Xml) {
            Some(Treatment::SealText) if cdata.is_none() && raw.contains('<') => None,
            Some(treatment) => self.mark(treatment, name, &value),
            None => Some(escape::escape(self.embedded_json(&value)?).into_owned()),
        }
    }

    /// Returns `text` with its secrets hidden, if it is JSON and has any.
    fn embedded_json(&mut self, text: &str) -> Option<String> {
        match self.json(&json::compact(text)?) {
            Cow::Borrowed(_) => None,
            Cow::Owned(hidden) => Some(hidden),
        }
    }

    fn lines(&mut self, text: &str, syntax: Syntax) -> Result<String, Treatment> {
        let mut hidden = String::with_capacity(text.len());
        let mut strictest = None;
        let mut lines = text.split_inclusive('\n');
        while let Some(line) = lines.next() {
            let data = line.strip_prefix("data:").unwrap_or(line).trim();
            let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
            let next = lines.clone().take(MAX_BLANK_LINES).find(|next| !next.trim().is_empty());
            let is_continued = next.is_some_and(|next| indent(next) > indent(line));
            let assigned = assignment(line).filter(|_| !is_continued);
            let treated = assigned
                .and_then(|(name, value)| Some((self.treatment(name, syntax)?, name, value)));
            let replacement = if data.starts_with(['{', '[']) && json::compact(data).is_some() {
                self.embedded_json(data).map(|json| (data, json))
            } else if let Some((treatment, name, value)) = treated {
                self.mark(treatment, name, value).map(|mark| (value, mark))
            } else {
                let is_header = syntax == Syntax::Table && hidden.is_empty();
                let names = field_names(line, is_header);
                let treatment = names.filter_map(|name| self.treatment(name, syntax)).max();
                // In YAML, `secret:` alone opens a map, whose own keys say what is secret.
                let opens_map =
                    treatment == Some(Treatment::SealText) && line.trim_end().ends_with(':');
                strictest = strictest.max(treatment.filter(|_| !opens_map));
                None
            };
            let replacement = replacement.map(|(part, replacement)| (part, Some(replacement)));
            hidden += json::replace_all(line, replacement).as_deref().unwrap_or(line);
        }
        strictest.map_or(Ok(hidden), Err)
    }
}

/// Returns the name and the value of a line such as `name: value` or `name = "value"`, if the whole
/// value is on it.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once([':', '='])?;
    let name = name.trim_start_matches([' ', '\t', '-']).trim_end();
    let value = value.trim();
    let value = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].strip_suffix(quote)?,
        '|' | '>' | '{' | '[' | '&' | '*' | '#' => return None,
        _ => value,
    };
    name.chars().all(is_name_character).then_some((name, value))
}

/// Returns the words of a line that are followed by what may introduce a value. In the header of a
/// table, that is every word.
fn field_names(line: &str, is_header: bool) -> impl Iterator<Item = &str> {
    let words = line.split(|c| !is_name_character(c)).filter(|word| !word.is_empty());
    words.filter(move |word| {
        let after = line[json::offset(line, word) + word.len()..].trim_start_matches([' ', '\\']);
        is_header || after.starts_with([':', '=', '>', '"', '\''])
    })
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}
