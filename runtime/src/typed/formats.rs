//! Strings of a format that other crates have types for.
//!
//! Each keeps the text that it was given, so that a value goes back to the API as it came, and a
//! reply with one malformed date still reads. Only a conversion to another crate's type can fail.

use std::fmt;
use std::ops::Deref;

use super::support::{Branches, Fit};
use super::{FromJson, Mismatch, Nullable, ToJson, Value};

macro_rules! formatted_string {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self)
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, text: &&str) -> bool {
                self.0 == *text
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.0
            }
        }

        impl From<&$name> for String {
            fn from(value: &$name) -> Self {
                value.0.clone()
            }
        }

        convert!($name: String, &String, &str, &$name => |text| text.to_string());

        impl FromJson for $name {
            fn read(value: &Value, branches: &mut Branches) -> Result<Self, Mismatch> {
                String::read(value, branches).map(Self)
            }

            fn fit(value: &Value, branches: &mut Branches) -> Fit {
                String::fit(value, branches)
            }
        }

        impl ToJson for $name {
            fn to_json(&self) -> Result<Value, Mismatch> {
                self.0.to_json()
            }
        }

        crate::__serde!($name);
    };
}

/// Lets a setter take each `$source`, whether or not its field is nullable.
macro_rules! convert {
    ($name:ident: $($source:ty),+ => |$value:ident| $text:expr) => {$(
        impl From<$source> for $name {
            fn from($value: $source) -> Self {
                Self($text)
            }
        }

        impl From<$source> for Nullable<$name> {
            fn from(value: $source) -> Self {
                Self::Value(value.into())
            }
        }
    )+};
}

/// Converts both ways between a string and another crate's type, if `$feature` is on.
macro_rules! interoperate {
    ($feature:literal, $name:ident, $other:ty, |$value:ident| $text:expr) => {
        #[cfg(feature = $feature)]
        convert!($name: $other => |$value| $text);

        #[cfg(feature = $feature)]
        impl TryFrom<&$name> for $other {
            type Error = <Self as std::str::FromStr>::Err;

            fn try_from(text: &$name) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    };
}

formatted_string! {
    /// A string of the format `uuid`. The feature `uuid` converts it to and from that crate's type.
    Uuid
}
formatted_string! {
    /// A string of the format `date`, such as `2030-01-31`. The features `chrono` and `jiff`
    /// convert it to and from `NaiveDate` and `civil::Date`.
    Date
}
formatted_string! {
    /// A string of the format `date-time`, such as `2030-01-31T09:30:00Z`. The features `chrono`
    /// and `jiff` convert it to and from `DateTime` and `Timestamp`.
    DateTime
}

interoperate!("uuid", Uuid, uuid::Uuid, |id| id.to_string());
interoperate!("jiff", Date, jiff::civil::Date, |date| date.to_string());
interoperate!("jiff", DateTime, jiff::Timestamp, |time| time.to_string());
interoperate!("chrono", Date, chrono::NaiveDate, |date| date.to_string());
interoperate!("chrono", DateTime, chrono::DateTime<chrono::FixedOffset>, |time| time.to_rfc3339());
interoperate!("chrono", DateTime, chrono::DateTime<chrono::Utc>, |time| {
    time.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true)
});
