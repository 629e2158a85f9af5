//! Making an outcome fit a model: `reply_fields`, the budget, and the way to the rest.

use super::continuation::{self, PageSpan};
use super::note::{Cut, Note};
use super::{Call, Outcome, View, example, headers};
use crate::catalogue::Effect;
use crate::catalogue::shape::{NamedShapes, Shape};
use crate::paging::{NextPage, pointers_to_next_page};
use crate::path::Path;
use crate::reply::{Content, Selected, Selector, fit, fit_text};
use crate::{json, marks};

/// Room for what a cut adds to the `Next:` line.
const CONTINUATION_BYTES: usize = 100;
/// The top-level fields in which a successful reply may report a partial failure.
const ERROR_FIELDS: &[&str] = &["error", "errors", "failed", "failures", "warning", "warnings"];

/// Returns the outcome as the call's audience should get it.
pub fn for_audience(outcome: Outcome, call: &Call<'_>) -> Outcome {
    match &call.view {
        Some(view) if call.shortens => with_pages(outcome, call, view, &[]),
        _ => outcome,
    }
}

/// Does the same for a reply that was put together from these pages.
pub fn with_pages(
    mut outcome: Outcome,
    call: &Call<'_>,
    view: &View,
    pages: &[PageSpan],
) -> Outcome {
    let budget = call.entry.backend.budget;
    for note in &mut outcome.notes {
        if let Note::Envelope(others) = note {
            *others = fit(others, budget / 8).json;
        }
    }
    outcome.next_view = view.clone();
    let size = match &outcome.content {
        Content::Json(text) | Content::Text(text) => text.len(),
        Content::Empty | Content::Binary { .. } => return outcome,
    };
    if view.fields.is_empty() && pages.is_empty() && size <= room(&outcome, budget) {
        return outcome;
    }
    // JSON that is labelled as text keeps its layout only as long as it is shown whole.
    let names_fields = view.fields.include.iter().any(|path| path.keys().next().is_some());
    if let Content::Text(text) = &outcome.content
        && let Some(json) = names_fields.then(|| json::compact(text)).flatten()
    {
        outcome.content = Content::Json(json);
    }
    match &outcome.content {
        Content::Text(text) => {
            let text = text.clone();
            shorten_text(outcome, text, call, &view.fields)
        }
        _ => shorten_json(outcome, call, &view.fields, pages),
    }
}

fn shorten_text(
    mut outcome: Outcome,
    mut text: String,
    call: &Call<'_>,
    fields: &Selector,
) -> Outcome {
    if !fields.is_empty() {
        let Selected { json, unmatched } = fields.select(&json::quoted(&text));
        text = json::name(&json).into_owned();
        if !unmatched.is_empty() {
            let paths = unmatched.into_iter().cloned().collect();
            outcome.notes.push(Note::Unmatched { paths, shape: "text".to_owned() });
        }
    }
    let budget = call.entry.backend.budget;
    if text.len() > room(&outcome, budget) {
        let middle = text.chars().count() / 2;
        let example = vec![format!("[{middle}:{}]", middle + budget / 4)];
        let example = (call.effect() == Effect::Read).then_some(example);
        outcome.notes.insert(
            0,
            Note::Cut(Cut { bytes: text.len(), dropped_items: false, shape: None, example }),
        );
        text = fit_text(&text, room(&outcome, budget));
    }
    outcome.content = Content::Text(text);
    outcome
}

fn shorten_json(
    mut outcome: Outcome,
    call: &Call<'_>,
    fields: &Selector,
    pages: &[PageSpan],
) -> Outcome {
    let budget = call.entry.backend.budget;
    let is_read = call.effect() == Effect::Read;
    if outcome.items.is_none() {
        outcome.items = continuation::continued_list(fields);
    }
    let is_known_list = outcome.items.is_some() || outcome.next.is_some();
    let list = outcome.list().map(|(path, items)| (path, json::items(items).count()));
    let length = list.as_ref().map_or(0, |(_, length)| *length);
    let this_page = Vec::from_iter(
        call.given.clone().map(|arguments| PageSpan { arguments, items: 0..length }),
    );
    let pages = if pages.is_empty() { &this_page } else { pages };
    let Content::Json(whole) = std::mem::take(&mut outcome.content) else { return outcome };

    let mut shown = match narrow(&whole, fields, budget, &mut outcome.notes) {
        Some(narrowed) => narrowed,
        // A write can't be repeated with better paths.
        None if !is_read => whole.clone(),
        None => {
            outcome.content =
                Content::Text(outcome.notes.pop().map(|note| note.to_string()).unwrap_or_default());
            if let Some((path, items)) =
                list.and_then(|(path, _)| Some((path.clone(), json::get(&whole, path.steps())?)))
            {
                outcome.next_view.fields = continuation::after(pages, fields, &path, items).fields;
            }
            return outcome;
        }
    };
    let mut dropped_items = false;
    if shown.len() > room(&outcome, budget) {
        let shape = Some(shape_of(&whole, budget));
        let example =
            is_read.then(|| example::fields_for(&whole, list.as_ref().map(|(path, _)| path)));
        // Sized for the longer of the two wordings.
        outcome
            .notes
            .insert(0, Note::Cut(Cut { bytes: shown.len(), dropped_items: true, shape, example }));
        let arguments =
            call.given.as_ref().map_or(0, |given| serde_json::json!(given).to_string().len());
        let for_next = CONTINUATION_BYTES
            + if outcome.next.is_some() {
                0
            } else {
                arguments + fields.to_strings().concat().len()
            };
        let room = room(&outcome, budget).saturating_sub(for_next).max(budget / 3);
        let mut fitted = fit(&shown, room);
        if fitted.lost_items {
            fitted = fit(&withhold_pointers(&shown, call), room);
        }
        dropped_items = fitted.lost_items;
        shown = fitted.json;
        if let Note::Cut(cut) = &mut outcome.notes[0] {
            cut.dropped_items = dropped_items;
        }
    }
    if let Some((path, _)) =
        list.filter(|(path, _)| is_known_list || dropped_items || path.is_root())
    {
        continue_list(&mut outcome, call, pages, &path, &shown);
    }
    outcome.content = Content::Json(shown);
    outcome
}

/// Returns what `fields` keep of a reply, or `None` if none of them led anywhere. The last note
/// then says so.
fn narrow(whole: &str, fields: &Selector, budget: usize, notes: &mut Vec<Note>) -> Option<String> {
    if fields.is_empty() {
        return Some(whole.to_owned());
    }
    let Selected { json: kept, unmatched } = fields.select(whole);
    let found_nothing = !unmatched.is_empty() && unmatched.len() == fields.include.len();
    let is_left_out = |&(key, value): &(&str, &str)| {
        ERROR_FIELDS.contains(&&*json::name(key))
            && !json::is_blank(value)
            && !matches!(value, "false" | "0")
            && json::fields(&kept).all(|(kept_key, _)| kept_key != key)
    };
    let errors = json::object(json::fields(whole).filter(is_left_out));
    if errors != "{}" {
        notes.push(Note::ErrorsLeftOut(fit(&errors, budget / 8).json));
    }
    if !unmatched.is_empty() {
        let paths = unmatched.into_iter().cloned().collect();
        notes.push(Note::Unmatched { paths, shape: shape_of(whole, budget) });
    }
    (!found_nothing).then_some(kept)
}

/// Points the outcome's next call at the first item that the model hasn't seen.
fn continue_list(
    outcome: &mut Outcome,
    call: &Call<'_>,
    pages: &[PageSpan],
    path: &Path,
    shown: &str,
) {
    // Fields that leave the whole list out ask for no items, so none is owed.
    let Some(items) = json::get(shown, path.steps()) else { return };
    let rest = continuation::after(pages, &outcome.next_view.fields, path, items);
    outcome.next_view.fields = rest.fields;
    let Some(page) = rest.page else { return };
    let can_go_on = call.effect() == Effect::Read && items.starts_with('[');
    outcome.next = can_go_on.then(|| NextPage::Arguments(page.arguments.clone()));
    outcome.notes.retain(|note| !headers::points_to_next_page(note, call.definition()));
    for note in &mut outcome.notes {
        if let Note::Envelope(others) = note {
            *others = withhold_pointers(others, call);
        }
    }
}

/// Replaces what points to the next page: following it would skip the items that were dropped.
fn withhold_pointers(json: &str, call: &Call<'_>) -> String {
    let mark = json::quoted(&format!("{}cut: it would skip items]", marks::PREFIX));
    let pointers = pointers_to_next_page(call.definition(), json).into_iter();
    json::replace_all(json, pointers.map(|pointer| (pointer, Some(mark.clone()))))
        .unwrap_or_else(|| json.to_owned())
}

/// Returns the bytes that the notes leave for the content.
fn room(outcome: &Outcome, budget: usize) -> usize {
    budget.saturating_sub(outcome.notes_text(budget / 2).len()).max(budget / 3)
}

pub fn shape_of(json: &str, budget: usize) -> String {
    Shape::infer(json).render(&NamedShapes::default(), (budget / 40).min(200))
}
