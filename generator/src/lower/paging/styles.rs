//! The ways to get from one page to the next, and how a spec shows each.

use toolmill_runtime::catalogue::PagingStyle;
use toolmill_runtime::path::Path;

use super::arguments::{Candidate, Role};
use super::reply::{Field, Metadata};
use crate::lower::phrase::Phrase;
use crate::schema::{Resolved, Type};

/// The names of an object that describes the next page.
const NEXT: &[&str] = &["next", "next page"];

/// What is known about an operation that returns a list.
pub struct List<'l, 'a> {
    pub arguments: &'l [Candidate<'a>],
    pub item: Resolved<'a>,
    pub metadata: Metadata<'l, 'a>,
    pub headers: &'l [String],
}

type Found<'l, 'a> = Option<(&'l Candidate<'a>, PagingStyle)>;

impl<'l, 'a> List<'l, 'a> {
    /// Returns the argument that selects a page and its style. The first style that fits decides.
    pub fn style(&self) -> Found<'l, 'a> {
        let styles = [
            Self::offset_beside_token,
            Self::next_value,
            Self::next_url_or_token,
            Self::echoed_token,
            Self::link_header,
            Self::counter,
            Self::token_header,
            Self::item_cursor,
            Self::last_id,
        ];
        styles.iter().find_map(|style| style(self))
    }

    /// Where an API offers both, it tends to send a token only once a call has opted in to them.
    fn offset_beside_token(&self) -> Found<'l, 'a> {
        let has_url = self.next_field().is_some_and(is_url);
        let offers_both = self.argument(Role::Token).is_some() && self.metadata.total().is_some();
        let offset = self.argument(Role::Offset).filter(|_| offers_both && !has_url)?;
        (offset.is_numeric() && !offset.value.is_deprecated()).then(|| counting(offset, 0))
    }

    /// A field named after an argument: `next_marker` or `next.marker` for `marker`.
    fn next_value(&self) -> Found<'l, 'a> {
        let with_next = |argument: &'l Candidate<'a>| {
            let own = argument.name.words();
            let next = self.metadata.value(|field| match field.name.words() {
                [first, rest @ ..] if first == "next" && rest == own => !is_url(field),
                [first, page, rest @ ..] if first == "next" && page == "page" && rest == own => {
                    true
                }
                [rest @ .., last] if last == "next" && rest == own => true,
                words => {
                    words == own
                        && (argument.name.starts_with(&["next"]) || field.parent().is(NEXT))
                }
            });
            Some((argument, cursor(next?)))
        };
        // `next_page` beside both `page` and `page_token` may be for either.
        let has_token = self.argument(Role::Token).is_some();
        let is_possible = |argument: &&Candidate| match argument.role {
            Role::Page => !has_token,
            role => role != Role::Size,
        };
        let mut found = self.arguments.iter().filter(is_possible).filter_map(with_next);
        // Several that have no known role, such as the ends of a range, may have to move together.
        found.next().filter(|(argument, _)| argument.role != Role::Other || found.next().is_none())
    }

    /// A field such as `next` or `end_cursor`, whose value is for the most dependable argument.
    fn next_url_or_token(&self) -> Found<'l, 'a> {
        let next = self.next_field()?;
        let is_number = next.value.may_be(Type::Integer);
        let is_token = next.name.ends_with(&["cursor", "key", "marker", "token"]);
        let fits = |argument: &&Candidate| match argument.role {
            Role::Token | Role::After => !is_number || argument.value.may_be(Type::Integer),
            Role::Page | Role::Offset if is_token => !argument.is_numeric(),
            Role::Page => true,
            Role::Offset => !is_number || !next.name.contains(&["page"]),
            Role::Size | Role::Other => false,
        };
        Some((self.arguments.iter().find(fits)?, cursor(next)))
    }

    /// A field with the very name of an opaque argument, such as `continue`.
    fn echoed_token(&self) -> Found<'l, 'a> {
        let is_opaque = |argument: &&Candidate| match argument.role {
            Role::Token | Role::After => true,
            Role::Offset => !argument.is_numeric() && self.metadata.total().is_none(),
            _ => false,
        };
        self.arguments.iter().filter(is_opaque).find_map(|argument| {
            let is_same = |field: &Field| {
                argument.name.words().ends_with(field.name.words())
                    && !field.name.is(&["id", "key"])
            };
            Some((argument, cursor(self.metadata.value(is_same)?)))
        })
    }

    fn link_header(&self) -> Found<'l, 'a> {
        let is_declared = self.headers.iter().any(|name| name.eq_ignore_ascii_case("link"));
        let argument = self.arguments.iter().find(|argument| argument.role < Role::Size)?;
        (is_declared || argument.says(&["link header", "link * response header"]))
            .then_some((argument, PagingStyle::Link))
    }

    fn token_header(&self) -> Found<'l, 'a> {
        const ENDINGS: &[&str] =
            &["continuation", "continuation token", "next cursor", "next page token", "next token"];
        let argument = self.argument(Role::Token)?;
        let header = self.headers.iter().find(|header| {
            let name = Phrase::of_name(header);
            name.ends_with(ENDINGS) || name.words().ends_with(argument.name.words())
        })?;
        Some((argument, PagingStyle::Header { header: header.clone() }))
    }

    fn item_cursor(&self) -> Found<'l, 'a> {
        let argument = self.argument(Role::Token).or_else(|| self.argument(Role::After))?;
        let is_cursor = |name: &&str| Phrase::of_name(name).is(&["cursor", "paging token"]);
        let field = Path::from_keys([self.item.field_names().find(is_cursor)?]);
        Some((argument, PagingStyle::Item { field }))
    }

    fn counter(&self) -> Found<'l, 'a> {
        let is_counted = self.metadata.total().or(self.metadata.total_pages()).is_some();
        let counts = |argument: &&Candidate| {
            matches!(argument.role, Role::Page | Role::Offset)
                && (argument.is_numeric() || is_counted)
        };
        let argument = self.arguments.iter().find(counts)?;
        // A widespread framework numbers its pages from 0, and is known by this field.
        let is_from_zero =
            self.metadata.total().is_some_and(|total| total.as_str().ends_with("totalElements"));
        Some(counting(argument, u64::from(argument.role == Role::Page && !is_from_zero)))
    }

    fn last_id(&self) -> Found<'l, 'a> {
        let argument = self.argument(Role::After)?;
        let has_end = self.metadata.has_more().is_some();
        if let Some(last) =
            self.metadata.value(|field| field.name.is(&["last id"])).filter(|_| has_end)
        {
            return Some((argument, cursor(last)));
        }
        // With a bound on each side, "after" may mean "newer than" in a list that starts with the
        // newest, where the last item doesn't lead on.
        let is_range =
            self.arguments.iter().any(|other| other.name.is(&["before", "before id", "max id"]));
        let takes_id = argument.name.contains(&["id", "starting"])
            || argument.says(&["id"])
            || !argument.says(&["cursor", "token"]);
        let has_id = self.item.field_names().any(|name| name == "id");
        (takes_id && has_id && (has_end || !is_range))
            .then(|| (argument, PagingStyle::Item { field: "id".into() }))
    }

    fn argument(&self, role: Role) -> Option<&'l Candidate<'a>> {
        self.arguments.iter().find(|argument| argument.role == role)
    }

    /// Returns the field that leads to the next page, by a name that suits any argument.
    fn next_field(&self) -> Option<&'l Field<'a>> {
        #[rustfmt::skip]
        const NAMES: &[&str] = &[
            "continuation token", "continuation", "cursor next", "end cursor", "last evaluated key",
            "next * cursor", "next * href", "next * link", "next * marker", "next * token",
            "next * uri", "next * url", "next key", "next page key", "next page", "next",
            "odata next link",
        ];
        self.metadata.value(|field| {
            field.name.is(NAMES) && !field.name.contains(&["sync"])
                || (field.parent().is(NEXT) && field.name.is(&["href", "link", "uri", "url"]))
        })
    }
}

fn cursor(field: &Field) -> PagingStyle {
    PagingStyle::Cursor { next: field.path() }
}

fn counting<'l, 'a>(argument: &'l Candidate<'a>, usual: u64) -> (&'l Candidate<'a>, PagingStyle) {
    let first = argument.first().unwrap_or(usual);
    match argument.role {
        Role::Page => (argument, PagingStyle::Page { first }),
        _ => (argument, PagingStyle::Offset { first }),
    }
}

fn is_url(field: &Field) -> bool {
    field.value.has_format(&["uri", "url"]) || field.name.ends_with(&["href", "link", "uri", "url"])
}
