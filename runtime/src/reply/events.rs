//! Splitting a stream into events: server-sent events, JSON values, or lines of text.

use std::collections::VecDeque;
use std::mem;

use super::Content;
use crate::json;

/// One event of a stream.
#[derive(Debug, Default)]
pub struct Event {
    /// The type and the id of a server-sent event, if it has them.
    pub name: Option<String>,
    pub id: Option<String>,
    /// JSON, or else text.
    pub data: Content,
}

/// How a stream separates its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    ServerSent,
    /// One JSON value after another. A value may span lines, and a line may be no JSON.
    Json,
    Lines,
}

/// Takes a stream's bytes as they come, and gives its events.
pub struct EventParser {
    framing: Framing,
    /// The bytes of the line or the value that is not complete yet.
    partial: Vec<u8>,
    nesting: Nesting,
    after_carriage_return: bool,
    /// The server-sent event that is not complete yet, and its lines of data.
    fields: Event,
    data: Option<String>,
    complete: VecDeque<Event>,
}

/// Where a scan of JSON stands.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Event {
    /// Returns the event as JSON: its data, or an object around that if it has a type or an id.
    pub fn to_json(&self) -> String {
        let data = match &self.data {
            Content::Json(json) => json.clone(),
            Content::Text(text) => json::quoted(text),
            Content::Empty | Content::Binary { .. } => "null".to_owned(),
        };
        let labels = [("\"event\"", &self.name), ("\"id\"", &self.id)];
        let labels = labels
            .into_iter()
            .filter_map(|(key, value)| Some((key, json::quoted(value.as_ref()?))));
        let fields: Vec<_> = labels.collect();
        if fields.is_empty() {
            data
        } else {
            json::object(fields.into_iter().chain([("\"data\"", data)]))
        }
    }
}

impl EventParser {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            partial: Vec::new(),
            nesting: Nesting::default(),
            after_carriage_return: false,
            fields: Event::default(),
            data: None,
            complete: VecDeque::new(),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if mem::replace(&mut self.after_carriage_return, byte == b'\r') && byte == b'\n' {
                continue;
            }
            let ends_line = matches!(byte, b'\r' | b'\n');
            let is_in_value = self.nesting.depth > 0 && !(ends_line && self.nesting.is_in_string);
            if ends_line && !is_in_value {
                self.end_line();
                continue;
            }
            // RFC 7464 puts a record separator before each value.
            if self.framing == Framing::Json
                && self.partial.is_empty()
                && matches!(byte, b' ' | 0x1e)
            {
                continue;
            }
            self.partial.push(byte);
            let is_value = self.framing == Framing::Json && matches!(self.partial[0], b'{' | b'[');
            if is_value
                && self.nesting.closes(byte)
                && json::compact(&String::from_utf8_lossy(&self.partial)).is_some()
            {
                self.end_line();
            }
        }
    }

    /// Completes the last event of a stream that has ended.
    pub fn finish(&mut self) {
        if !self.partial.is_empty() {
            self.end_line();
        }
        self.dispatch();
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.complete.pop_front()
    }

    /// Returns the size of the event that is not complete yet.
    pub fn partial_bytes(&self) -> usize {
        self.partial.len() + self.data.as_ref().map_or(0, String::len)
    }

    fn end_line(&mut self) {
        self.nesting = Nesting::default();
        let bytes = mem::take(&mut self.partial);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}');
        let data = match self.framing {
            Framing::ServerSent => return self.take_field(line),
            Framing::Json if line.trim().is_empty() => return,
            Framing::Json => json_or_text(line),
            Framing::Lines => Content::Text(line.to_owned()),
        };
        self.complete.push_back(Event { data, ..Event::default() });
    }

    fn take_field(&mut self, line: &str) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (field, &mut self.data) {
            _ if line.is_empty() => self.dispatch(),
            ("event", _) => {
                self.fields.name = Some(value.to_owned()).filter(|name| name != "message")
            }
            ("id", _) => self.fields.id = Some(value.to_owned()),
            ("data", Some(data)) => data.extend(["\n", value]),
            ("data", None) => self.data = Some(value.to_owned()),
            _ => {}
        }
    }

    fn dispatch(&mut self) {
        let fields = mem::take(&mut self.fields);
        if let Some(data) = self.data.take() {
            self.complete.push_back(Event { data: json_or_text(&data), ..fields });
        }
    }
}

impl Nesting {
    /// Takes the next byte, and returns whether it closes the outermost array or object.
    fn closes(&mut self, byte: u8) -> bool {
        match byte {
            _ if mem::take(&mut self.is_escaped) => {}
            b'\\' if self.is_in_string => self.is_escaped = true,
            b'"' => self.is_in_string ^= true,
            _ if self.is_in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth > 0 => {
                self.depth -= 1;
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}

fn json_or_text(text: &str) -> Content {
    json::compact(text).map_or_else(|| Content::Text(text.to_owned()), Content::Json)
}
