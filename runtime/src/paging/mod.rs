//! Working out the arguments of a list's next page, from the catalogue's `paging` and one reply.

mod link;
mod undeclared;
mod values;

use http::HeaderMap;
use serde_json::{Map, Value};

pub use link::next_link;
pub use undeclared::{find_list, pointers_to_next_page};
pub use values::with_largest_page;

use self::values::{from_url, integer_argument, with_argument};
use crate::catalogue::{Definition, Paging, PagingStyle};
use crate::json;
use crate::path::Path;

/// The headers that count the items of all pages.
const TOTAL_HEADERS: [&str; 2] = ["x-total-count", "x-total"];

/// What follows a page that isn't the last.
#[derive(Clone, Debug)]
pub enum NextPage {
    /// All the arguments of the call that gets it.
    Arguments(Map<String, Value>),
    /// This part of the reply points to it, but no known argument leads there.
    Unreachable(String),
}

/// A page of a list, and the call that returned it.
pub struct Page<'a> {
    pub definition: &'a Definition,
    pub arguments: &'a Map<String, Value>,
    pub headers: &'a HeaderMap,
    /// The whole reply, outside any envelope.
    pub json: &'a str,
}

impl Page<'_> {
    /// Returns what follows this page, or `None` if the list ends with it.
    pub fn next(&self) -> Option<NextPage> {
        let Some(paging) = &self.definition.paging else {
            return match next_link(self.headers) {
                Some(url) => Some(self.follow(url)),
                None => undeclared::sign_of_more(self.json).map(NextPage::Unreachable),
            };
        };
        let has_more = self.says_more(paging);
        if has_more == Some(false) {
            return None;
        }
        let by_link = || next_link(self.headers).map(|url| self.follow(url));
        let next = match &paging.style {
            PagingStyle::Cursor { next } => {
                self.with_token(paging, self.field(Some(next))).or_else(by_link)
            }
            PagingStyle::Header { header } => {
                let token = self.header(header).map(json::quoted);
                self.with_token(paging, token.as_deref()).or_else(by_link)
            }
            // A `Link` header that names other pages but no next one says that this is the last.
            _ if link::is_about_pages(self.headers) => match by_link() {
                Some(NextPage::Unreachable(url)) => {
                    self.count_on(paging).or(Some(NextPage::Unreachable(url)))
                }
                next => next,
            },
            _ => self.count_on(paging),
        };
        let flag = || paging.has_more.as_ref().or(paging.is_last.as_ref());
        next.or_else(|| {
            has_more
                .and(flag())
                .map(|flag| NextPage::Unreachable(format!("`{flag}` says that there is one")))
        })
    }

    /// Returns whether more pages follow, if a field of the reply says.
    fn says_more(&self, paging: &Paging) -> Option<bool> {
        let flag = |path: &Option<Path>| self.field(path.as_ref())?.parse::<bool>().ok();
        flag(&paging.has_more).or_else(|| flag(&paging.is_last).map(|is_last| !is_last))
    }

    /// Returns the next page of a list whose pages are found from the items of the one before.
    /// Only an empty page or a total ends it: a short page may just be the server's cap.
    fn count_on(&self, paging: &Paging) -> Option<NextPage> {
        let declared = self.field(Some(&paging.items)).filter(|items| items.starts_with('['));
        let items = declared.or_else(|| self.field(find_list(self.json).as_ref()))?;
        let (count, last) = (1_u64..).zip(json::items(items)).last()?;
        let current = integer_argument(self.arguments, &paging.argument);
        let total = self
            .number(paging.total.as_ref())
            .or_else(|| TOTAL_HEADERS.iter().find_map(|name| self.header(name)?.parse().ok()));
        let is_all = |items_so_far: u64| {
            self.says_more(paging).is_none() && total.is_some_and(|total| items_so_far >= total)
        };
        let number = match &paging.style {
            PagingStyle::Item { field } => {
                let is_first = !values::has_argument(self.arguments, &paging.argument);
                let token = json::get(last, field.steps()).filter(|token| !json::is_blank(token));
                return match token {
                    _ if is_first && is_all(count) => None,
                    Some(token) => self.with_token(paging, Some(token)),
                    None => Some(NextPage::Unreachable(format!("the last item's `{field}`"))),
                };
            }
            PagingStyle::Page { first } => {
                let page = current.unwrap_or(*first).max(*first);
                let pages_so_far = page - first + 1;
                let total_pages = self.number(paging.total_pages.as_ref());
                // No earlier page was shorter than this one.
                let is_last = total_pages.is_some_and(|total| pages_so_far >= total)
                    || is_all(pages_so_far.saturating_mul(count));
                page.checked_add(1).filter(|_| !is_last)?
            }
            PagingStyle::Offset { first } => {
                let offset = current.unwrap_or(*first).max(*first).checked_add(count)?;
                Some(offset).filter(|offset| !is_all(offset - first))?
            }
            _ => return None,
        };
        self.with_token(paging, Some(&number.to_string()))
    }

    /// Returns the page that a JSON value selects, which may be the page's URL.
    fn with_token(&self, paging: &Paging, token: Option<&str>) -> Option<NextPage> {
        let token = token.filter(|token| !json::is_blank(token) && *token != "false")?;
        let token: Value = serde_json::from_str(token).ok()?;
        let url = token.as_str().filter(|text| values::is_url(text));
        if let Some(arguments) = url.and_then(|url| from_url(self.definition, self.arguments, url))
        {
            return Some(NextPage::Arguments(arguments));
        }
        if let Some(url) = url.filter(|_| !matches!(paging.style, PagingStyle::Item { .. })) {
            return Some(NextPage::Unreachable(url.to_owned()));
        }
        // Some APIs end a list by returning the cursor that they were given.
        with_argument(self.definition, self.arguments, &paging.argument, token)
            .map(NextPage::Arguments)
    }

    fn follow(&self, url: &str) -> NextPage {
        match from_url(self.definition, self.arguments, url) {
            Some(arguments) => NextPage::Arguments(arguments),
            None => NextPage::Unreachable(url.to_owned()),
        }
    }

    fn field(&self, path: Option<&Path>) -> Option<&str> {
        json::get(self.json, path?.steps())
    }

    fn number(&self, path: Option<&Path>) -> Option<u64> {
        self.field(path)?.trim_matches('"').parse().ok()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}
