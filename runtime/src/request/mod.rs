//! What a handler returns, and how it becomes an HTTP request.
//!
//! Every value is escaped for the place that it goes to, so that no argument can leave the path
//! template, or add a header or a cookie.

mod body;
mod encoding;
mod multipart;
mod style;
#[doc(hidden)]
pub mod xml;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, COOKIE, HeaderName, HeaderValue};
use serde_json::Value;

pub use body::Body;
#[cfg(feature = "client")]
pub(crate) use body::FileInfo;
pub use encoding::{BodyFormat, Encoding, Escape, Layout, Location, Style};
pub use xml::XmlError;

use crate::path::Path;
use crate::typed::{Argument, Mismatch};

/// An HTTP request whose values are not yet encoded.
///
/// Its methods take `dyn` values and are not generic, which keeps handlers cheap to compile.
#[derive(Debug)]
#[must_use]
pub struct Request(Box<Parts>);

#[derive(Debug)]
struct Parts {
    method: &'static str,
    template: &'static str,
    parameters: Vec<Parameter>,
    body: Option<Body>,
    /// The first value that JSON can't hold.
    mismatch: Option<Mismatch>,
}

#[derive(Debug)]
struct Parameter {
    location: Location,
    name: &'static str,
    style: Style,
    value: Value,
}

/// Why arguments that meet their schema still can't be sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsendable {
    /// A path value would name another resource.
    #[error("`{0}` goes into the URL's path, where it can't be empty, `.` or `..`")]
    PathValue(&'static str),
    /// A header value would end the header.
    #[error("`{0}` goes into a header, where it can't hold a line break or a control character")]
    HeaderValue(&'static str),
    /// An unescaped cookie value would end the cookie.
    #[error("`{0}` goes into a cookie, where it can't hold `;`")]
    CookieValue(&'static str),
    /// A number that JSON can't hold, such as NaN.
    #[error(transparent)]
    Number(Mismatch),
    /// A value of an XML body can't be written as XML.
    #[error("`{field}` can't be sent: {cause}")]
    Xml {
        /// Where in the body the value stands.
        field: Path,
        /// What is wrong with it.
        cause: XmlError,
    },
    /// The request as a whole is no valid HTTP, as when its URL is over 64 kB.
    #[error("the request can't be sent: {0}")]
    Malformed(String),
}

impl Request {
    /// A request for `template`, a path with `{name}` where each path value goes.
    pub fn new(method: &'static str, template: &'static str) -> Self {
        Self(Box::new(Parts {
            method,
            template,
            parameters: Vec::new(),
            body: None,
            mismatch: None,
        }))
    }

    /// Fills `{name}` in the path.
    pub fn path(self, name: &'static str, value: &dyn Argument) -> Self {
        self.path_as(name, value, Style::default_at(Location::Path))
    }

    /// Fills `{name}` in the path, in another style.
    pub fn path_as(self, name: &'static str, value: &dyn Argument, style: Style) -> Self {
        self.with(Location::Path, name, value, style)
    }

    /// Adds a query parameter.
    pub fn query(self, name: &'static str, value: &dyn Argument) -> Self {
        self.query_as(name, value, Style::default_at(Location::Query))
    }

    /// Adds a query parameter, in another style.
    pub fn query_as(self, name: &'static str, value: &dyn Argument, style: Style) -> Self {
        self.with(Location::Query, name, value, style)
    }

    /// Adds a value that is the whole query, with no name before it.
    pub fn query_string_as(self, name: &'static str, value: &dyn Argument, style: Style) -> Self {
        self.with(Location::QueryString, name, value, style)
    }

    /// Adds a header.
    pub fn header(self, name: &'static str, value: &dyn Argument) -> Self {
        self.header_as(name, value, Style::default_at(Location::Header))
    }

    /// Adds a header, in another style.
    pub fn header_as(self, name: &'static str, value: &dyn Argument, style: Style) -> Self {
        self.with(Location::Header, name, value, style)
    }

    /// Adds a cookie.
    pub fn cookie(self, name: &'static str, value: &dyn Argument) -> Self {
        self.cookie_as(name, value, Style::default_at(Location::Cookie))
    }

    /// Adds a cookie, in another style.
    pub fn cookie_as(self, name: &'static str, value: &dyn Argument, style: Style) -> Self {
        self.with(Location::Cookie, name, value, style)
    }

    /// Sets the body.
    pub fn body(mut self, body: Body) -> Self {
        self.0.body = Some(body);
        self
    }

    /// Gives the names and the types of the files whose placeholders the body holds.
    #[cfg(feature = "client")]
    pub(crate) fn with_files(mut self, files: Vec<FileInfo>) -> Self {
        self.0.body = self.0.body.take().map(|body| body.with_files(files));
        self
    }

    fn with(
        mut self,
        location: Location,
        name: &'static str,
        value: &dyn Argument,
        style: Style,
    ) -> Self {
        // Outside a body only JSON text can say null; elsewhere it means absent.
        if let Some(value) = given(name, value, &mut self.0.mismatch)
            && (!value.is_null() || style.is_json())
        {
            self.0.parameters.push(Parameter { location, name, style, value });
        }
        self
    }

    /// The HTTP request. Its URI is a path and a query, to be appended to the base URL.
    pub fn encode(self) -> Result<http::Request<Bytes>, Unsendable> {
        let Parts { method, template, parameters, mut body, mismatch } = *self.0;
        if let Some(mismatch) = mismatch.or_else(|| body.as_mut()?.take_mismatch()) {
            return Err(Unsendable::Number(mismatch));
        }
        let mut target = fill_template(template, &parameters)?;
        let mut request = http::Request::builder().method(method);
        let mut query = Vec::new();
        let mut cookies = Vec::new();
        for Parameter { location, name, style, value } in &parameters {
            match location {
                Location::Path
                | Location::Field
                | Location::Filename
                | Location::Filenames
                | Location::Body => {}
                Location::Query => style.pairs(name, value, &mut query),
                Location::QueryString if style.is_json() || value.is_string() => {
                    query.push(style.text(name, value));
                }
                Location::QueryString => style.pairs(name, value, &mut query),
                Location::Header => {
                    let text = style.verbatim().text(name, value);
                    if name.eq_ignore_ascii_case(COOKIE.as_str()) {
                        header_value(name, &text)?;
                        cookies.push(text);
                    } else {
                        request = request.header(header_name(name)?, header_value(name, &text)?);
                    }
                }
                Location::Cookie => {
                    let first = cookies.len();
                    style.pairs(name, value, &mut cookies);
                    if cookies[first..].iter().any(|cookie| cookie.contains(';')) {
                        return Err(Unsendable::CookieValue(name));
                    }
                }
            }
        }
        if !query.is_empty() {
            target.push(if target.contains('?') { '&' } else { '?' });
            target.push_str(&query.join("&"));
        }
        if !cookies.is_empty() {
            request = request.header(COOKIE, header_value("Cookie", &cookies.join("; "))?);
        }
        let mut bytes = Vec::new();
        if let Some((media_type, content)) = body.map(Body::encode).transpose()?.flatten() {
            request = request.header(CONTENT_TYPE, media_type);
            bytes = content;
        }
        request.uri(target).body(bytes.into()).map_err(malformed)
    }
}

/// Returns the value called `name` as JSON, unless it is absent or sets `mismatch`.
fn given(name: &str, value: &dyn Argument, mismatch: &mut Option<Mismatch>) -> Option<Value> {
    match value.given()? {
        Ok(value) => Some(value),
        Err(error) => {
            mismatch.get_or_insert(error.inside(name));
            None
        }
    }
}

fn fill_template(template: &'static str, parameters: &[Parameter]) -> Result<String, Unsendable> {
    let mut target = String::with_capacity(2 * template.len());
    let mut rest = template;
    while let Some((literal, opened)) = rest.split_once('{')
        && let Some((name, after)) = opened.split_once('}')
    {
        let is_named = |given: &&Parameter| given.location == Location::Path && given.name == name;
        let text = match parameters.iter().find(is_named) {
            Some(Parameter { style, value, .. }) if value != "" => style.text(name, value),
            _ => String::new(),
        };
        if text.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
            return Err(Unsendable::PathValue(name));
        }
        target.push_str(literal);
        target.push_str(&text);
        rest = after;
    }
    target.push_str(rest);
    Ok(target)
}

fn header_name(name: &str) -> Result<HeaderName, Unsendable> {
    name.parse().map_err(malformed)
}

fn header_value(name: &'static str, text: &str) -> Result<HeaderValue, Unsendable> {
    HeaderValue::from_bytes(text.as_bytes()).map_err(|_| Unsendable::HeaderValue(name))
}

fn malformed(error: impl ToString) -> Unsendable {
    Unsendable::Malformed(error.to_string())
}

/// `text` with all but letters, digits and `-._~` percent-encoded, as for a query's value.
#[cfg(feature = "client")]
pub(crate) fn escape(text: &str) -> String {
    style::percent_encode(text, Escape::All)
}
