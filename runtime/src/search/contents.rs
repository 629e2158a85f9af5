//! Tables of contents: the one in `search_tools`' description, and the list of toolsets.

use std::collections::BTreeMap;

use serde_json::json;

use super::tokens;
use crate::invoke::{Entry, Registry, Toolset};
use crate::text::{first_sentence, joined};
use crate::upstream::Caller;

/// The most that a text may take.
#[derive(Clone, Copy)]
pub struct Room {
    pub tokens: usize,
    pub bytes: usize,
}

/// Returns the fullest account of the tools that are on which fits in `room`.
pub fn overview(registry: &Registry, caller: &Caller, room: Room) -> String {
    let mut toolsets = registry.toolsets(caller);
    toolsets.retain(|name, toolset| {
        toolset
            .entries
            .retain(|entry| entry.off().is_none() && entry.backend.policy.has_toolset(name));
        !toolset.entries.is_empty()
    });
    let fitting = |text: String| {
        let fits = text.len() <= room.bytes && tokens::of(&json!(text).to_string()) <= room.tokens;
        fits.then_some(text)
    };
    // No name takes less than a token or two, so a large API's names needn't even be read.
    let names_may_fit = 2 * registry.enabled_for(caller).count() <= room.tokens;
    let all_names = || {
        let names = || registry.enabled_for(caller).map(Entry::name);
        fitting(by_toolset(&toolsets, ""))
            .or_else(|| fitting(by_toolset(&toolsets, shared_prefix(names())?)))
    };
    let described = || {
        let line =
            |(name, toolset): (&&str, &Toolset)| match first_sentence(toolset.description, 100) {
                about if about.is_empty() => format!("\n{name} ({})", toolset.entries.len()),
                about => format!("\n{name} ({}): {about}", toolset.entries.len()),
            };
        fitting(toolsets.iter().map(line).fold("\nToolsets:".to_owned(), |text, line| text + &line))
    };
    // Each step of shortening keeps the largest toolsets.
    let largest = || {
        let mut names: Vec<_> = toolsets.keys().collect();
        names.sort_by_key(|name| std::cmp::Reverse(toolsets[*name].entries.len()));
        let mut lengths =
            std::iter::successors(Some(room.bytes), |bytes| (bytes * 9 / 10).checked_sub(1));
        lengths.find_map(|bytes| fitting(format!("\nToolsets: {}", joined(&names, " ", bytes))))
    };
    names_may_fit.then(all_names).flatten().or_else(described).or_else(largest).unwrap_or_default()
}

/// A line for each toolset. A tool that is in several is named in the first.
fn by_toolset(toolsets: &BTreeMap<&str, Toolset>, prefix: &str) -> String {
    let mut text = match prefix {
        "" => "\nAll tools, by toolset:".to_owned(),
        _ => format!("\nAll tools, by toolset. Put {prefix} before each name:"),
    };
    let mut named = std::collections::HashSet::new();
    for (name, toolset) in toolsets {
        let names =
            toolset.entries.iter().map(|entry| entry.name()).filter(|name| named.insert(*name));
        let names: Vec<_> = names.map(|name| &name[prefix.len()..]).collect();
        if !names.is_empty() {
            text += &format!("\n{name}: {}", names.join(" "));
        }
    }
    text
}

/// The words, up to an underscore, that open every name.
fn shared_prefix<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let up_to_underscore = |text: &'a str| Some(&text[..=text.rfind('_')?]);
    let first = up_to_underscore(names.next()?)?;
    names.try_fold(first, |mut prefix, name| {
        while !name.starts_with(prefix) {
            prefix = up_to_underscore(&prefix[..prefix.len() - 1])?;
        }
        Some(prefix)
    })
}

/// Every toolset, with how many of its tools are on and which setting turns the others off.
pub fn toolsets(registry: &Registry, caller: &Caller) -> String {
    let lines = |about_length| -> Vec<String> {
        let line = |(name, toolset): (&str, Toolset)| {
            let mut counts = BTreeMap::<_, usize>::new();
            for entry in &toolset.entries {
                *counts.entry(entry.off().map(|setting| setting.name())).or_default() += 1;
            }
            let counts = counts.into_iter().map(|(off, count)| match off {
                None => format!("{count} on"),
                Some(flag) => format!("{count} off by {flag}"),
            });
            let counts = joined(counts, ", ", usize::MAX);
            match first_sentence(toolset.description, about_length) {
                about if about_length == 0 || about.is_empty() => format!("{name} ({counts})"),
                about => format!("{name} ({counts}): {about}"),
            }
        };
        registry.toolsets(caller).into_iter().map(line).collect()
    };
    let budget = registry.main().budget;
    let described = Some(lines(200).join("\n")).filter(|text| text.len() <= budget);
    described.unwrap_or_else(|| joined(lines(0), "\n", budget - 30))
}
