//! A tool's HTTP request, as the catalogue describes it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::format::is_default;
use crate::request::xml::XmlLayout;
use crate::request::{BodyFormat, Encoding, Location, Style};

/// A tool's HTTP request. The generator writes the handler from the same values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wire {
    /// The method, in upper case.
    pub method: String,
    /// The path template, as the spec writes it.
    pub path: String,
    /// The operation's own base URL, in place of [`Catalogue::server`](super::Catalogue::server).
    /// One that isn't absolute is resolved against that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// Alternatives in order of preference, each naming the
    /// [`Catalogue::credentials`](super::Catalogue::credentials) that are sent together. With none,
    /// the operation takes no credential.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<Vec<String>>,
    /// The scopes that it needs of each of those credentials that is an OAuth client.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scopes: BTreeMap<String, Vec<String>>,
    /// Whether a write may be sent again after it may have arrived.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Repeat,
    /// How the body is encoded, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<WireBody>,
    /// Where each argument goes, by the argument's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", with = "implied_names")]
    pub arguments: BTreeMap<String, Slot>,
    /// The values that no caller can change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Fixed>,
}

impl Wire {
    /// The slots of the arguments and of the fixed values.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.arguments.values().chain(self.fixed.iter().map(|fixed| &fixed.slot))
    }
}

/// Whether a write may be sent again after it may have arrived.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Repeat {
    /// It may not.
    #[default]
    Never,
    /// It may, since the config says that it is idempotent.
    Always,
    /// It may if it carries this header, which the spec declares as an idempotency key.
    WithKey(String),
}

/// Where in a request a value goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// The part of the request.
    #[serde(rename = "in")]
    pub location: Location,
    /// The name that the API knows it by, or `body` for the whole body.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Its style, unless that is [`Style::default_at`] the location.
    #[serde(flatten)]
    pub style: Option<Style>,
}

impl Slot {
    /// The name that the config and, by default, the model know it by.
    pub fn key(&self) -> String {
        match self.location {
            Location::Filename | Location::Filenames => {
                format!("{}_{}", self.name, self.location.as_str())
            }
            _ => self.name.clone(),
        }
    }

    /// Whether it is the header `name`, in any case.
    pub fn is_header(&self, name: &str) -> bool {
        self.location == Location::Header && self.name.eq_ignore_ascii_case(name)
    }

    /// Whether it is the body's field `name`.
    pub fn is_field(&self, name: &str) -> bool {
        self.location == Location::Field && self.name == name
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.location.as_str())?;
        if self.location != Location::Body {
            write!(f, " {}", self.name)?;
        }
        self.style.map_or(Ok(()), |style| write!(f, " ({style})"))
    }
}

/// A value that the config fixes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixed {
    /// Where it goes.
    #[serde(flatten)]
    pub slot: Slot,
    /// What is sent.
    pub value: Value,
}

/// How a request's body is encoded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireBody {
    /// How its content becomes bytes.
    pub format: BodyFormat,
    /// Its `Content-Type`. For bytes, a list that may hold wildcards.
    pub media_type: String,
    /// Whether an object is sent even when a call gives none of its fields.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always_sent: bool,
    /// The fields of a form or of a multipart body that aren't sent in the default way.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub encodings: BTreeMap<String, Encoding>,
    /// The layout of an XML body. The handler reads it from here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xml: Option<XmlLayout>,
}

/// In a file, a slot's name is left out where it is the argument's name.
mod implied_names {
    use super::{BTreeMap, Deserialize, Slot};

    pub fn serialize<S: serde::Serializer>(
        slots: &BTreeMap<String, Slot>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_map(slots.iter().map(|(argument, slot)| {
            let name = if slot.name == *argument { String::new() } else { slot.name.clone() };
            (argument, Slot { name, ..*slot })
        }))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<String, Slot>, D::Error> {
        let mut slots = BTreeMap::<String, Slot>::deserialize(deserializer)?;
        for (argument, slot) in slots.iter_mut().filter(|(_, slot)| slot.name.is_empty()) {
            slot.name.clone_from(argument);
        }
        Ok(slots)
    }
}
