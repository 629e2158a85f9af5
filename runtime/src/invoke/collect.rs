//! A bounded part of a stream, as one reply.

use std::collections::VecDeque;
use std::fmt;

use web_time::{Duration, Instant};

use super::{Call, Events, Note, Outcome, shorten};
use crate::catalogue::Effect;
use crate::path::Path;
use crate::reply::{Content, Event, Framing, Selector, fit};
use crate::{json, marks};

/// How long a read waits for another event, and how long it listens in all.
const READ_LIMITS: Limits =
    Limits { quiet: Duration::from_secs(3), total: Duration::from_secs(15) };
/// The same for a write, whose work the API may abandon when the connection closes.
const WRITE_LIMITS: Limits =
    Limits { quiet: Duration::from_secs(15), total: Duration::from_secs(45) };
/// The most that code gets at once. To get more, it reads the events one by one.
const MAX_BYTES_FOR_CODE: usize = 16 << 20;

struct Limits {
    quiet: Duration,
    total: Duration,
}

/// Why no more of a stream was read.
#[derive(Debug)]
pub enum StreamEnd {
    Ended,
    Quiet(Duration),
    TimeUp(Duration),
    BudgetFull,
    Failed(String),
}

/// The first events and the last, of which the last say how the work ended.
#[derive(Default)]
struct Ends {
    first: Vec<String>,
    last: VecDeque<String>,
    bytes: usize,
    dropped: usize,
}

/// Reads events until the stream ends, goes quiet or fills the budget, and says which.
/// `is_finite` says that the reply has a stated length, and so is read to its end.
pub async fn collect(
    call: &Call<'_>,
    mut events: Events,
    is_finite: bool,
    mut outcome: Outcome,
) -> Outcome {
    let is_read = call.effect() == Effect::Read;
    let limits = if is_read && !is_finite { READ_LIMITS } else { WRITE_LIMITS };
    let budget = if call.view.is_some() { call.entry.backend.budget } else { MAX_BYTES_FOR_CODE };
    let room = budget - budget / 4;
    let fields = call.view.as_ref().map(|view| &view.fields).filter(|fields| !fields.is_empty());
    let mut unmatched = None;
    let mut ends = Ends::default();
    let mut count = 0;
    let started = Instant::now();
    let end = loop {
        let Some(left) = limits.total.checked_sub(started.elapsed()) else {
            break StreamEnd::TimeUp(limits.total);
        };
        let next = match events.next_ready() {
            Some(event) => Some(Ok(Some(event))),
            None => call.invoker.clock().timeout(limits.quiet.min(left), events.next()).await,
        };
        let mut event = match next {
            Some(Ok(Some(event))) => event,
            Some(Ok(None)) => break StreamEnd::Ended,
            Some(Err(error)) => break StreamEnd::Failed(error.to_string()),
            None if left < limits.quiet => break StreamEnd::TimeUp(limits.total),
            None => break StreamEnd::Quiet(limits.quiet),
        };
        if let Some(fields) = fields {
            narrow(&mut event, fields, budget, &mut unmatched);
        }
        let json = fit(&event.to_json(), room / 3).json;
        if is_read && !is_finite && ends.bytes + json.len() > room {
            break StreamEnd::BudgetFull;
        }
        ends.push(json, room);
        count += 1;
    };
    outcome.content = ends.into_content(events.framing);
    outcome.items = Some(Path::default());
    outcome.is_shortened = true;
    outcome.notes.extend(events.sealed_note());
    outcome.notes.extend(
        unmatched.filter(|note| !matches!(note, Note::Unmatched { paths, .. } if paths.is_empty())),
    );
    outcome.notes.insert(0, Note::Stream { events: count, end, is_write: !is_read });
    outcome
}

/// Applies `reply_fields` to an event's data, and notes the paths that no event so far has.
fn narrow(event: &mut Event, fields: &Selector, budget: usize, unmatched: &mut Option<Note>) {
    let Content::Json(data) = &event.data else { return };
    // A model that has seen `{"event": …, "data": …}` starts its paths there.
    let is_wrapped = event.name.is_some() || event.id.is_some();
    let relative = fields.clone().relative_to(&Path::from("data"));
    let selected = fields.select(data);
    let inside = (is_wrapped && !selected.unmatched.is_empty()).then(|| relative.select(data));
    let best = inside
        .filter(|inside| inside.unmatched.len() < selected.unmatched.len())
        .unwrap_or(selected);
    match unmatched {
        Some(Note::Unmatched { paths, .. }) => paths.retain(|path| best.unmatched.contains(&path)),
        _ => {
            let paths = best.unmatched.into_iter().cloned().collect();
            *unmatched = Some(Note::Unmatched { paths, shape: shorten::shape_of(data, budget) });
        }
    }
    event.data = Content::Json(best.json);
}

impl Ends {
    fn push(&mut self, json: String, room: usize) {
        self.bytes += json.len() + 1;
        if self.last.is_empty() && self.bytes <= room - room / 3 {
            return self.first.push(json);
        }
        self.last.push_back(json);
        while self.bytes > room
            && self.last.len() > 1
            && let Some(dropped) = self.last.pop_front()
        {
            self.bytes -= dropped.len() + 1;
            self.dropped += 1;
        }
    }

    fn into_content(self, framing: Framing) -> Content {
        let mark =
            (self.dropped > 0).then(|| json::quoted(&marks::cut(self.dropped, "more items")));
        let all = self.first.into_iter().chain(mark).chain(self.last);
        match framing {
            Framing::Lines => {
                Content::Text(all.map(|line| format!("{}\n", json::name(&line))).collect())
            }
            Framing::Json | Framing::ServerSent => Content::Json(json::array(all)),
        }
    }
}

impl fmt::Display for StreamEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended => f.write_str("ended."),
            Self::Quiet(time) => write!(f, "went quiet for {time:?}, and was closed."),
            Self::TimeUp(time) => write!(f, "was still going after {time:?}, and was closed."),
            Self::BudgetFull => f.write_str("filled the budget, and was closed."),
            Self::Failed(error) => write!(f, "failed: {error}"),
        }
    }
}
