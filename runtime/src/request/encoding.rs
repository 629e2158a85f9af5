//! Where in a request a value goes, and how it is encoded there.
//!
//! The generator's model, the catalogue and the handlers all use these types.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The part of a request that a value goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// A `{name}` in the path.
    Path,
    /// A query parameter.
    Query,
    /// The whole query.
    QueryString,
    /// A header.
    Header,
    /// A cookie.
    Cookie,
    /// One field of the body.
    Field,
    /// The name of the file in one field of the body.
    Filename,
    /// The names of the files in one field of the body, by position.
    Filenames,
    /// The whole body.
    Body,
}

impl Location {
    /// Its name in the catalogue, in the config and in messages.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Field => "field",
            Self::Filename => "filename",
            Self::Filenames => "filenames",
            Self::Body => "body",
        }
    }

    /// Whether it is the body or a part of the body.
    pub fn is_in_body(self) -> bool {
        matches!(self, Self::Field | Self::Filename | Self::Filenames | Self::Body)
    }
}

/// How a value is encoded outside a JSON body. The styles are those of RFC 6570, and a few more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Style {
    /// How the items of an array, or the entries of an object, are put together.
    #[serde(rename = "style")]
    pub layout: Layout,
    /// Whether each item or entry is written by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exploded: bool,
    /// Which characters are percent-encoded.
    #[serde(default, skip_serializing_if = "Escape::is_all")]
    pub escape: Escape,
}

/// How the items of an array, or the entries of an object, are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// `a,b`, in a path or a header.
    Simple,
    /// `name=a,b`; exploded, `name=a&name=b`.
    Form,
    /// `.a,b`; exploded, `.a.b`.
    Label,
    /// `;name=a,b`; exploded, `;name=a;name=b`.
    Matrix,
    /// `a%20b`.
    Spaces,
    /// `a%09b`.
    Tabs,
    /// `a%7Cb`.
    Pipes,
    /// `name[key][0]=a`, to any depth.
    Brackets,
    /// The value as JSON text.
    Json,
}

/// Which characters are percent-encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Escape {
    /// All but letters, digits and `-._~`.
    #[default]
    All,
    /// Reserved characters and existing escapes are kept, but for those that would end the value
    /// or change its meaning: `#`, `&`, `+`, `[` and `]`.
    AllowReserved,
    /// Slashes are kept, for a path value of several segments.
    MultiSegment,
    /// None, for a cookie or a header.
    Verbatim,
}

impl Escape {
    fn is_all(&self) -> bool {
        *self == Self::All
    }
}

impl Style {
    /// [`Layout::Simple`].
    pub const SIMPLE: Self = Self::new(Layout::Simple, false);
    /// [`Layout::Form`].
    pub const FORM: Self = Self::new(Layout::Form, false);
    /// [`Layout::Label`].
    pub const LABEL: Self = Self::new(Layout::Label, false);
    /// [`Layout::Matrix`].
    pub const MATRIX: Self = Self::new(Layout::Matrix, false);
    /// [`Layout::Spaces`].
    pub const SPACES: Self = Self::new(Layout::Spaces, false);
    /// [`Layout::Tabs`].
    pub const TABS: Self = Self::new(Layout::Tabs, false);
    /// [`Layout::Pipes`].
    pub const PIPES: Self = Self::new(Layout::Pipes, false);
    /// [`Layout::Brackets`].
    pub const BRACKETS: Self = Self::new(Layout::Brackets, false);
    /// [`Layout::Json`].
    pub const JSON: Self = Self::new(Layout::Json, false);

    /// A style with [`Escape::All`].
    pub const fn new(layout: Layout, exploded: bool) -> Self {
        Self { layout, exploded, escape: Escape::All }
    }

    /// The style of a value at `location` for which none is stated.
    pub const fn default_at(location: Location) -> Self {
        match location {
            Location::Path | Location::Header => Self::SIMPLE,
            _ => Self::FORM.exploded(),
        }
    }

    /// This style, with each item or entry written by itself.
    pub const fn exploded(self) -> Self {
        Self { exploded: true, ..self }
    }

    /// This style with [`Escape::AllowReserved`].
    pub const fn allow_reserved(self) -> Self {
        Self { escape: Escape::AllowReserved, ..self }
    }

    /// This style with [`Escape::MultiSegment`].
    pub const fn multi_segment(self) -> Self {
        Self { escape: Escape::MultiSegment, ..self }
    }

    /// This style with [`Escape::Verbatim`].
    pub const fn verbatim(self) -> Self {
        Self { escape: Escape::Verbatim, ..self }
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = match self.layout {
            Layout::Simple => "simple",
            Layout::Form => "form",
            Layout::Label => "label",
            Layout::Matrix => "matrix",
            Layout::Spaces => "spaces",
            Layout::Tabs => "tabs",
            Layout::Pipes => "pipes",
            Layout::Brackets => "brackets",
            Layout::Json => "json",
        };
        let exploded = if self.exploded { ", exploded" } else { "" };
        let escape = match self.escape {
            Escape::All => "",
            Escape::AllowReserved => ", allow_reserved",
            Escape::MultiSegment => ", multi_segment",
            Escape::Verbatim => ", verbatim",
        };
        write!(f, "{layout}{exploded}{escape}")
    }
}

/// How a body's content becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyFormat {
    /// JSON.
    Json,
    /// JSON with one item of an array on each line.
    JsonLines,
    /// A URL-encoded form.
    Form,
    /// A part for each field.
    Multipart,
    /// Text, unchanged.
    Text,
    /// Bytes.
    Binary,
    /// XML, by a layout.
    Xml,
}

/// How one field of a form or of a multipart body is sent. `S` is a string type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding<S = String> {
    /// As a part with this media type.
    Part(S),
    /// As a file, or as several, with one of these media types.
    File(S),
    /// In a style.
    #[serde(untagged)]
    Styled(Style),
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Part(media_type) => f.write_str(media_type),
            Self::File(media_types) => write!(f, "file, {media_types}"),
            Self::Styled(style) => style.fmt(f),
        }
    }
}
