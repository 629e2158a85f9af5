//! The arguments that may select a page, or set its size.

use toolmill_runtime::path::Path;
use toolmill_runtime::request::Location;

use crate::lower::phrase::Phrase;
use crate::model::ToolModel;
use crate::schema::{Bound, NamedSchema, Resolved, Type};

/// The largest page that is asked for, however large a page the API allows.
const LARGEST_PAGE: u64 = 1000;

/// What an argument's name and type say that it does, from the most to the least dependable way to
/// page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Takes an opaque value that the API hands out.
    Token,
    Page,
    Offset,
    /// Takes an item's id or a token, and lists what follows it.
    After,
    Size,
    Other,
}

pub struct Candidate<'a> {
    pub path: Path,
    /// The words of the name that the API knows it by.
    pub name: Phrase,
    pub role: Role,
    pub value: Resolved<'a>,
}

/// Returns the arguments, and the fields of those that may group the ones for paging.
pub fn candidates<'a>(tool: &'a ToolModel, named: &'a [NamedSchema]) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for argument in
        tool.arguments.iter().filter(|argument| argument.slot.location != Location::Path)
    {
        let value = Resolved::new([&argument.schema], named);
        let name =
            if argument.slot.location == Location::Body { "body" } else { &argument.slot.name };
        collect(&[&argument.name], name, value, &mut found);
    }
    found.sort_by_key(|candidate| (candidate.value.is_deprecated(), candidate.role));
    found
}

fn collect<'a>(keys: &[&str], name: &str, value: Resolved<'a>, found: &mut Vec<Candidate<'a>>) {
    const GROUPS: &[&str] = &["body", "option", "page", "pagination", "paging", "param", "query"];
    let name = Phrase::of_name(name);
    if !value.has_fields() {
        let role = role(&name, &value);
        found.push(Candidate { path: Path::from_keys(keys.iter().copied()), name, role, value });
    } else if name.contains(GROUPS) && keys.len() < 3 {
        for (key, field) in value.fields() {
            collect(&[keys, &[key]].concat(), key, field, found);
        }
    }
}

fn role(name: &Phrase, value: &Resolved) -> Role {
    #[rustfmt::skip]
    const TOKENS: &[&str] = &[
        "bookmark", "continuation key", "continuation token", "continuation", "continue",
        "cursor mark", "cursor", "exclusive start key", "iterator", "marker", "next key",
        "next marker", "next page", "next token", "next", "offset token", "page id token",
        "page info", "page key", "page token", "pagetoken", "pagination key", "pagination token",
        "paging token", "scroll id", "skip token", "skiptoken", "start key", "start token",
        "starting token",
    ];
    #[rustfmt::skip]
    const PAGES: &[&str] = &[
        "current page", "number", "p", "page index", "page no", "page nr", "page num",
        "page number", "page", "pageindex", "pageno", "pagenum", "pagenumber", "pg", "start page",
    ];
    #[rustfmt::skip]
    const OFFSETS: &[&str] = &[
        "first result", "offset", "result offset", "row offset", "skip count", "skip", "start at",
        "start index", "start offset", "start position", "start record", "start row", "startindex",
    ];
    #[rustfmt::skip]
    const AFTERS: &[&str] = &[
        "after id", "after", "from id", "last id", "since id", "start after", "starting after",
    ];
    #[rustfmt::skip]
    const SIZES: &[&str] = &[
        "* per page", "count", "first", "length", "limit", "max count", "max item", "max page size",
        "max record", "max result", "max", "maxresult", "pagelen", "pagesize", "perpage", "row",
        "size", "take", "top",
    ];
    const POSITIONS: &[&str] =
        &["first * result", "index", "offset", "pagination", "paging", "position", "skip"];
    const TIMES: &[&str] = &["date", "time", "timestamp", "timezone", "utc", "second", "byte"];
    // `page[offset]` and `pagination.cursor` are named by their last words.
    let is_group = |word: &&String| ["page", "pagination", "paging", "x"].contains(&word.as_str());
    let short: Phrase = name.words().iter().skip_while(is_group).cloned().collect();
    let is = |patterns| name.is(patterns) || short.is(patterns);
    let says = |patterns| Phrase::of_text(value.description()).contains(patterns);
    let is_integer = value.may_be(Type::Integer);
    let is_time = || {
        value.has_format(&["date", "date-time"])
            || Phrase::sentences(value.description())
                .first()
                .is_some_and(|first| first.contains(TIMES))
    };
    let says_token = || says(&["cursor", "token", "opaque"]);
    let is_token = || {
        let is_forward = !name.contains(&["before", "end", "prev", "previous"]);
        let is_ambiguous = is(&["from", "offset", "page", "start", "token"]) && !is_integer;
        is(TOKENS)
            || (name.ends_with(&["cursor", "page token"]) && is_forward)
            || (is_ambiguous && says_token() && says(&["next", "page", "pagination", "result"]))
    };
    let is_page = || is(PAGES) && !name.is(&["number"]) && (!name.is(&["p"]) || says(&["page"]));
    let is_offset = || {
        let is_position = is(&["from", "start"]) && is_integer && says(POSITIONS);
        let takes_id = || says(&["id of the first", "identifier of the first"]);
        (is(OFFSETS) || is_position) && !is_time() && !takes_id()
    };
    let is_after = || {
        (is(AFTERS) && (says_token() || !is_time()))
            || (name.is(&["since"]) && is_integer && says(&["id"]))
    };
    if value.may_be(Type::Boolean) || value.items().is_some() {
        Role::Other
    } else if is_token() {
        Role::Token
    } else if is_page() {
        Role::Page
    } else if is_offset() {
        Role::Offset
    } else if is_after() {
        Role::After
    } else if is(SIZES) {
        Role::Size
    } else {
        Role::Other
    }
}

impl Candidate<'_> {
    pub fn says(&self, patterns: &[&str]) -> bool {
        Phrase::of_text(self.value.description()).contains(patterns)
    }

    /// Whether it takes a number, though perhaps as a string.
    pub fn is_numeric(&self) -> bool {
        let mut samples = self.value.default().into_iter().chain(self.value.examples());
        self.value.may_be(Type::Integer)
            || samples.any(|sample| as_integer(sample).is_some())
            || self.name.ends_with(&["index", "no", "num", "number", "skip"])
            || self.says(&["index", "integer", "number", "skip"])
    }

    /// Returns the value that selects the first page or item, if the spec tells.
    pub fn first(&self) -> Option<u64> {
        #[rustfmt::skip]
        const FROM_ZERO: &[&str] = &[
            "0 based", "0 indexed", "0 n", "begin at 0", "default * 0", "first * is 0",
            "start at 0", "start at zero", "start from 0", "start from zero", "start with 0",
            "starting at 0", "starting at zero", "starting from 0", "starting from zero",
            "starting with 0", "zero based", "zero indexed",
        ];
        #[rustfmt::skip]
        const FROM_ONE: &[&str] = &[
            "1 based", "1 indexed", "begin at 1", "default * 1", "first * is 1", "one based",
            "start at 1", "start from 1", "start with 1", "starting at 1", "starting from 1",
            "starting with 1",
        ];
        let described = match (self.says(FROM_ZERO), self.says(FROM_ONE)) {
            (true, false) => Some(0),
            (false, true) => Some(1),
            _ => None,
        };
        let minimum = self.value.bound(Bound::Minimum).map(|minimum| minimum as u64);
        let sources = [described, self.value.default().and_then(as_integer), minimum];
        sources.into_iter().flatten().find(|&first| first <= 1)
    }

    /// Returns the largest size that it is known to accept.
    pub fn largest(&self) -> Option<u64> {
        let described = || {
            let description = Phrase::of_text(self.value.description());
            let words = description.words();
            let is_maximum = |word: &String| ["max", "maximum"].contains(&word.as_str());
            let is_filler =
                |word: &&String| ["allowed", "is", "of", "value"].contains(&word.as_str());
            let starts = words.iter().enumerate().filter(|(_, word)| is_maximum(word));
            starts.into_iter().find_map(|(start, _)| {
                words[start + 1..].iter().find(|word| !is_filler(word))?.parse().ok()
            })
        };
        let maximum = self.value.bound(Bound::Maximum).map(|maximum| maximum as u64);
        // A described `1,000` reads as 1.
        let largest = maximum.or_else(|| described().filter(|&size| size >= 20))?;
        (self.value.may_be(Type::Integer) && largest > 0).then_some(largest.min(LARGEST_PAGE))
    }
}

fn as_integer(value: &serde_json::Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
