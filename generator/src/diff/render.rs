//! A diff as text, as Markdown and as JSON.
//!
//! All that comes from a spec is inside code spans by now, so one line serves both kinds of prose.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::json;

use super::{Change, Class, Diff};
use crate::words::{code, count, grouped, some_of};

const CLASSES: [(Class, &str); 4] = [
    (Class::Security, "Security"),
    (Class::Breaking, "Breaking"),
    (Class::Additive, "Additive"),
    (Class::Wording, "Wording"),
];
/// GitHub takes 65,536 characters in a pull request's description, which may say more than this.
const MARKDOWN_BYTES: usize = 55_000;
/// How many tools a line names before the rest is folded or counted.
const NAMED_TOOLS: usize = 6;
/// How many arguments or fields a line names before the rest is counted.
const NAMED_PLACES: usize = 12;

/// What a change is in, in the order of the lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope<'a> {
    Server,
    Tool,
    Argument,
    Reply,
    Shape(&'a str),
}

/// The changes of one class that are alike in several tools, or that one tool has alone.
struct Line {
    what: String,
    tools: Vec<String>,
    /// A shape may be in hundreds of replies, so few of these tools are named.
    is_about_replies: bool,
}

impl Diff {
    /// One line that counts the changes of each class.
    pub fn summary(&self) -> String {
        let counted = |(class, name): (Class, &str)| {
            let number = self.changes.iter().filter(|change| change.class == class).count();
            (number > 0).then(|| format!("{} {}", grouped(number), name.to_lowercase()))
        };
        match Vec::from_iter(CLASSES.into_iter().filter_map(counted)).join(", ") {
            counts if counts.is_empty() => "no change to the tools".to_owned(),
            counts => format!("{counts} change{}", if self.changes.len() == 1 { "" } else { "s" }),
        }
    }

    /// For a terminal. It has a line for each breaking change, and for the first of the others.
    pub fn to_text(&self) -> String {
        let mut text = format!("{}: {}\n{}", self.server, self.summary(), self.size());
        for (class, heading, lines) in self.sections() {
            let is_grave = class <= Class::Breaking;
            let most_lines = if is_grave { usize::MAX } else { 20 };
            text += &format!("\n{heading}\n");
            for line in lines.iter().take(most_lines) {
                let most_tools = if is_grave && !line.is_about_replies {
                    usize::MAX
                } else {
                    line.named_tools()
                };
                text += &format!("  {}\n", line.naming(&some_of(&line.tools, most_tools)));
            }
            if lines.len() > most_lines {
                text += &format!("  {}\n", left_out(lines.len() - most_lines));
            }
        }
        text
    }

    /// For a pull request: the gravest first, long lists folded, and within GitHub's limit.
    pub fn to_markdown(&self) -> String {
        let mut text = format!("## {}: {}\n\n{}", code(&self.server), self.summary(), self.size());
        for (class, heading, lines) in self.sections() {
            let unfolded = match class {
                Class::Security | Class::Breaking => 20,
                Class::Additive => 8,
                Class::Wording => 3,
            };
            text += &format!("\n### {heading}\n\n");
            // Each section leaves some room for those after it.
            let room = text.len() + MARKDOWN_BYTES.saturating_sub(text.len()) * 3 / 4;
            let mut is_folded = false;
            for (index, line) in lines.iter().enumerate() {
                let item = line.list_item(room.saturating_sub(text.len()) / 2);
                if text.len() + item.len() > room {
                    text += &format!("- {}\n", left_out(lines.len() - index));
                    break;
                }
                if index == unfolded && lines.len() > unfolded + 2 {
                    text += &format!(
                        "\n<details><summary>{} more</summary>\n\n",
                        grouped(lines.len() - index)
                    );
                    is_folded = true;
                }
                text += &item;
            }
            if is_folded {
                text += "\n</details>\n";
            }
        }
        text
    }

    /// For a program: one object on one line, with every change.
    pub fn to_json(&self) -> String {
        let [before, after] = self.tools;
        let mut json = json!({
            "server": self.server,
            "breaking": self.is_breaking(),
            "tools": {"before": before, "after": after},
            "tokens": self.tokens(),
            "changes": self.changes,
        });
        if !self.shapes.is_empty() {
            json["shapes"] = json!(self.shapes);
        }
        format!("{json}\n")
    }

    fn size(&self) -> String {
        if self.changes.is_empty() {
            return String::new();
        }
        let [before, after] = self.tools;
        let were = if before == after {
            "as before".to_owned()
        } else {
            format!("from {}", grouped(before))
        };
        let tokens = match self.tokens() {
            0 => "as many tokens as before".to_owned(),
            more @ 1.. => format!("{} more", count(more.unsigned_abs(), "token")),
            fewer => format!("{} less", count(fewer.unsigned_abs(), "token")),
        };
        format!("{}, {were}. Their definitions take {tokens}.\n", count(after, "tool"))
    }

    fn sections(&self) -> impl Iterator<Item = (Class, &str, Vec<Line>)> {
        let section = |(class, heading)| {
            (class, heading, self.lines(self.changes.iter().filter(|change| change.class == class)))
        };
        CLASSES.into_iter().map(section).filter(|(.., lines)| !lines.is_empty())
    }

    /// Says each change once for all of its tools, and for all the places that it has in those.
    fn lines<'a>(&'a self, changes: impl Iterator<Item = &'a Change>) -> Vec<Line> {
        let mut tools: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Change { tool, argument, shape, field, message, .. } in changes {
            let scope = match (tool, argument, shape, field) {
                (_, _, Some(shape), _) => Scope::Shape(shape),
                (.., Some(_)) => Scope::Reply,
                (_, Some(_), ..) => Scope::Argument,
                (Some(_), ..) => Scope::Tool,
                _ => Scope::Server,
            };
            let users = shape.iter().flat_map(|shape| &self.shapes[shape]);
            let place = argument.as_ref().or(field.as_ref());
            tools.entry((scope, message, place)).or_default().extend(tool.iter().chain(users));
        }
        let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((scope, message, place), tools) in tools {
            // Within each kind of scope, what reaches furthest comes first.
            let rank = (scope.min(Scope::Reply), Reverse(tools.len()));
            places.entry((rank, tools, scope, message)).or_default().extend(place);
        }
        let lines = places.into_iter().map(|((_, tools, scope, message), places)| Line {
            what: scope.subject(&places) + message,
            tools: tools.into_iter().map(code).collect(),
            is_about_replies: scope >= Scope::Reply,
        });
        lines.collect()
    }
}

impl Scope<'_> {
    /// Returns the words before a message about these arguments or fields.
    fn subject(self, places: &[&String]) -> String {
        let listed = some_of(&Vec::from_iter(places.iter().map(code)), NAMED_PLACES);
        match (self, places == ["."]) {
            (Self::Server | Self::Tool, _) => String::new(),
            (Self::Argument, _) => format!("{listed} "),
            (Self::Reply, true) => "the reply ".to_owned(),
            (Self::Reply, false) => format!("in the reply, {listed} "),
            (Self::Shape(name), true) => format!("{} in replies ", code(name)),
            (Self::Shape(name), false) => format!("in the replies' {}, {listed} ", code(name)),
        }
    }
}

impl Line {
    fn named_tools(&self) -> usize {
        if self.is_about_replies { NAMED_TOOLS / 3 } else { NAMED_TOOLS }
    }

    fn naming(&self, tools: &str) -> String {
        match self.tools.len() {
            0 => self.what.clone(),
            1 => format!("{tools}: {}", self.what),
            number => format!("{}: {} ({tools})", count(number, "tool"), self.what),
        }
    }

    /// Folds a long list of tools, or cuts it if it is over `room` bytes.
    fn list_item(&self, room: usize) -> String {
        let named = self.naming(&some_of(&self.tools, self.named_tools()));
        let all = self.tools.join(", ");
        match !self.is_about_replies && self.tools.len() > NAMED_TOOLS + 1 && all.len() < room {
            true => format!("- {named} <details><summary>All of them</summary>{all}</details>\n"),
            false => format!("- {named}\n"),
        }
    }
}

fn left_out(lines: usize) -> String {
    format!("and {} more, which `--format json` lists", grouped(lines))
}
