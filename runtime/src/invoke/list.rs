//! `reply_items`: a list from as many pages as it takes.

use web_time::{Duration, Instant};

use super::continuation::{PageSpan, is_excluded};
use super::note::Note;
use super::{Audience, Call, Consent, Context, Outcome, Pager, View, shorten};
use crate::catalogue::Effect;
use crate::error::{ArgumentErrors, CallError, PagingProblem};
use crate::json;
use crate::path::Path;
use crate::reply::{Content, Selector};

/// No page is begun after this long, so that the model gets what there is before its client gives
/// up on the call.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// The same for the bytes of the items so far, which are held in memory.
const MAX_BYTES: usize = 32 << 20;

/// Returns the array of up to `reply_items` items, with the call that continues after them.
pub async fn gather(call: &Call<'_>) -> Result<Outcome, CallError> {
    let tool = call.entry.name();
    let (Some(view), Some(arguments), Effect::Read) = (&call.view, &call.given, call.effect())
    else {
        let message = format!("`{}` is only for tools that read.", View::ITEMS);
        return Err(ArgumentErrors::single(tool, &message).into());
    };
    if call.destination.is_some() {
        let message = format!(
            "`{}` saves one reply whole, and so excludes `{}`.",
            super::Destination::ARGUMENT,
            View::ITEMS
        );
        return Err(ArgumentErrors::single(tool, &message).into());
    }
    // Any consent that the call needed covers its later pages, as long as those only read.
    let context = Context {
        audience: Audience::Tool,
        consent: Consent::Granted,
        ceiling: Effect::Read,
        ..call.context.clone()
    };
    let mut pager = Pager::new(call.invoker, tool, arguments.clone(), &context)?.bounded();
    let mut gathered = Outcome::default();
    let mut view = view.clone();
    let mut spans = Vec::new();
    let mut items = Vec::new();
    let mut shown = 0;
    let mut shown_bytes = 0;
    let mut bytes = 0;
    let started = Instant::now();
    let wanted = view.items.unwrap_or(usize::MAX);
    while let Some(crate::paging::NextPage::Arguments(arguments)) = pager.upcoming().cloned()
        && shown < wanted
        && shown_bytes < call.entry.backend.budget
        && bytes < MAX_BYTES
        && started.elapsed() < TIME_LIMIT
    {
        let page = match pager.next(call.invoker, &context).await {
            Ok(Some(page)) => page,
            Ok(None) => break,
            Err(error) if spans.is_empty() => return Err(error),
            Err(error @ CallError::Paging { problem: PagingProblem::Repeated(_), .. }) => {
                gathered.notes.push(Note::PageFailed(error.to_string()));
                return Ok(finish(gathered, call, &view, &items, &spans));
            }
            Err(error) => {
                gathered.notes.push(Note::PageFailed(error.to_string()));
                break;
            }
        };
        let Some((path, list)) = page.list() else { break };
        if spans.is_empty() {
            view.fields = view.fields.relative_to(&path);
        }
        let start = items.len();
        for item in json::items(list) {
            if !is_excluded(&view.fields, items.len()) {
                shown += 1;
                shown_bytes += selected_size(&view.fields, item);
            }
            items.push(item.to_owned());
        }
        bytes += list.len();
        spans.push(PageSpan { arguments, items: start..items.len() });
        if gathered.notes.is_empty() && page.notes.iter().any(|note| matches!(note, Note::Sealed)) {
            gathered.notes.push(Note::Sealed);
        }
        context.report(&format!("{} items", items.len())).await;
    }
    gathered.next = pager.upcoming().cloned();
    Ok(finish(gathered, call, &view, &items, &spans))
}

fn finish(
    mut outcome: Outcome,
    call: &Call<'_>,
    view: &View,
    items: &[String],
    spans: &[PageSpan],
) -> Outcome {
    // The items past those that were asked for are left for the next call, and need no mark.
    let mut shown = (0..items.len()).filter(|&position| !is_excluded(&view.fields, position));
    let end = view.items.and_then(|wanted| shown.nth(wanted)).unwrap_or(items.len());
    outcome.content = Content::Json(json::array(&items[..end]));
    outcome.items = Some(Path::default());
    shorten::with_pages(outcome, call, view, spans)
}

fn selected_size(selector: &Selector, item: &str) -> usize {
    if selector.is_empty() { item.len() } else { selector.select(item).json.len() }
}
