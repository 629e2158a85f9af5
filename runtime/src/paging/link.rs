//! The `Link` header (RFC 8288).

use http::HeaderMap;
use http::header::LINK;

struct Link<'a> {
    target: &'a str,
    parameters: &'a str,
}

/// Returns the URL of the next page.
pub fn next_link(headers: &HeaderMap) -> Option<&str> {
    // Some APIs link to a next page from the last one too, and say that it has no results.
    let leads_on =
        |link: &Link<'_>| link.has_relation("next") && link.parameter("results") != Some("false");
    links(headers).find(leads_on).map(|link| link.target)
}

/// Returns whether any link leads to another page of the same list.
pub fn is_about_pages(headers: &HeaderMap) -> bool {
    const RELATIONS: [&str; 5] = ["next", "prev", "previous", "first", "last"];
    links(headers).any(|link| RELATIONS.iter().any(|relation| link.has_relation(relation)))
}

fn links(headers: &HeaderMap) -> impl Iterator<Item = Link<'_>> {
    let values = headers.get_all(LINK).iter().filter_map(|value| value.to_str().ok());
    // A URL may hold commas, but never `<`.
    let links = values.flat_map(|links| links.split('<')).filter_map(|link| link.split_once('>'));
    links.map(|(target, parameters)| Link { target, parameters })
}

impl Link<'_> {
    fn parameter(&self, wanted: &str) -> Option<&str> {
        let mut pairs = self.parameters.split([';', ',']).filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches('"'))
    }

    fn has_relation(&self, wanted: &str) -> bool {
        let mut relations = self.parameter("rel").unwrap_or_default().split(' ');
        relations.any(|relation| relation.eq_ignore_ascii_case(wanted))
    }
}
