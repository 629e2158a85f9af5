//! The macros that let generated code state each field once.

/// Declares a struct for a JSON object, with a constructor for its `#[required]` fields, a setter
/// for each of the others, and its conversions.
///
/// `#[name = "..."]` gives a field's name in JSON where it differs. A last field, after
/// `#[undeclared]`, keeps what an open object holds besides.
///
/// ```
/// use toolmill_runtime::prelude::*;
///
/// object! {
///     /// A note.
///     pub struct Note {
///         #[required]
///         pub text: String,
///         #[name = "dueDate"]
///         pub due_date: Option<Nullable<String>>,
///         #[undeclared]
///         pub extra: Map<Value>,
///     }
/// }
///
/// let note = Note::new("Water the ferns").due_date(Nullable::Null);
/// assert_eq!(json!(note), json!({"text": "Water the ferns", "dueDate": null}));
/// ```
#[macro_export]
macro_rules! object {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $(
                $(#[doc = $field_doc:literal])*
                $(#[name = $key:literal])?
                $(#[required] pub $required:ident: $($required_path:ident)::+ $(<$required_item:ty $(,)?>)?)?
                $(pub $optional:ident: Option<$optional_type:ty $(,)?>)?
                $(#[undeclared] pub $undeclared:ident: Map<$undeclared_type:ty $(,)?>)?,
            )*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $field_doc])*
                $(pub $required: $($required_path)::+ $(<$required_item>)?)?
                $(pub $optional: Option<$optional_type>)?
                $(pub $undeclared: $crate::typed::Map<$undeclared_type>)?,
            )*
        }

        #[allow(clippy::all)]
        impl $name {
            /// Takes the required fields, and leaves the others absent.
            #[inline]
            pub fn new($($(
                $required: impl ::core::convert::Into<$($required_path)::+ $(<$required_item>)?>,
            )?)*) -> Self {
                Self {
                    $(
                        $($required: $required.into())?
                        $($optional: ::core::option::Option::None)?
                        $($undeclared: $crate::typed::Map::new())?,
                    )*
                }
            }

            $($(
                /// Sets the field of this name.
                #[must_use]
                pub fn $optional(mut self, value: impl ::core::convert::Into<$optional_type>) -> Self {
                    self.$optional = ::core::option::Option::Some(value.into());
                    self
                }
            )?)*
        }

        impl $crate::typed::FromJson for $name {
            fn from_json(
                value: &$crate::typed::Value,
            ) -> ::core::result::Result<Self, $crate::typed::Mismatch> {
                use ::core::{option::Option::*, result::Result::*};
                let reader = &mut $crate::typed::Reader::new(value);
                let read = Self {
                    $(
                        $($required)? $($optional)? $($undeclared)?: $crate::__read_field!(
                            reader [$($key)?] $(required $required)? $(optional $optional)?
                            $(undeclared $undeclared)?
                        ),
                    )*
                };
                match reader.finish() {
                    None => Ok(read),
                    Some(mismatch) => Err(mismatch),
                }
            }
        }

        impl $crate::typed::ToJson for $name {
            fn to_json(&self) -> $crate::typed::Value {
                $crate::typed::write_object(
                    &[$($crate::__key!($($key)? $($required)? $($optional)?)),*],
                    &[$(&self.$($required)? $($optional)? $($undeclared)?),*],
                )
            }
        }

        $crate::__serde!($name);
    };
}

/// Declares an enum for a closed set of strings.
///
/// ```
/// toolmill_runtime::choice! {
///     pub enum Vote {
///         Plus1 = "+1",
///         Minus1 = "-1",
///     }
/// }
///
/// assert_eq!(Vote::Plus1.as_str(), "+1");
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $($variant:ident = $text:literal,)+ }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::all)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            /// The string that the API knows this value by.
            #[inline]
            pub const fn as_str(self) -> &'static str {
                let names: &[&str] = &[$($text),+];
                names[self as usize]
            }
        }

        impl $crate::typed::FromJson for $name {
            fn from_json(
                value: &$crate::typed::Value,
            ) -> ::core::result::Result<Self, $crate::typed::Mismatch> {
                $crate::typed::choose(value, &[$($text),+], &[$(Self::$variant),+])
            }
        }

        impl $crate::typed::ToJson for $name {
            fn to_json(&self) -> $crate::typed::Value {
                $crate::typed::ToJson::to_json(&self.as_str())
            }
        }

        $crate::__serde!($name);
    };
}

/// Declares an enum for a union. A value becomes the first variant that holds all of it.
///
/// ```
/// use toolmill_runtime::prelude::*;
///
/// one_of! {
///     pub enum Id {
///         Integer(i64),
///         String(String),
///     }
/// }
///
/// assert_eq!(serde_json::from_str::<Id>("7").unwrap(), Id::Integer(7));
/// ```
#[macro_export]
macro_rules! one_of {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $($(#[doc = $variant_doc:literal])* $variant:ident($type:ty $(,)?),)+ }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::all)]
        pub enum $name {
            $($(#[doc = $variant_doc])* $variant($type),)+
        }

        impl $crate::typed::FromJson for $name {
            fn from_json(
                value: &$crate::typed::Value,
            ) -> ::core::result::Result<Self, $crate::typed::Mismatch> {
                use ::core::result::Result::*;
                $(
                    if let Ok(branch) = $crate::typed::FromJson::from_json(value) {
                        return Ok(Self::$variant(branch));
                    }
                )+
                Err($crate::typed::no_branch(&[$(::core::stringify!($variant)),+]))
            }
        }

        impl $crate::typed::ToJson for $name {
            fn to_json(&self) -> $crate::typed::Value {
                match self {
                    $(Self::$variant(branch) => $crate::typed::ToJson::to_json(branch),)+
                }
            }
        }

        $crate::__serde!($name);
    };
}

/// A field's name in JSON: the one that is given, or else its name in Rust. Undeclared fields have
/// none.
#[doc(hidden)]
#[macro_export]
macro_rules! __key {
    ($key:literal $field:ident) => {
        ::core::option::Option::Some($key)
    };
    ($field:ident) => {
        ::core::option::Option::Some(::core::stringify!($field))
    };
    () => {
        ::core::option::Option::None
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __read_field {
    ($reader:ident [] undeclared $field:ident) => {
        $reader.undeclared()
    };
    ($reader:ident [] $kind:ident $field:ident) => {
        $crate::__read_field!($reader [::core::stringify!($field)] $kind $field)
    };
    ($reader:ident [$key:expr] optional $field:ident) => {
        $reader.optional($key)
    };
    ($reader:ident [$key:expr] required $field:ident) => {
        match $reader.optional($key) {
            Some(value) => value,
            None => return Err($reader.missing($key)),
        }
    };
}

/// `Serialize` and `Deserialize` over the conversions. Being generic, they cost little until used.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($name:ident) => {
        impl $crate::serde::Serialize for $name {
            fn serialize<__S: $crate::serde::Serializer>(
                &self,
                to: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::typed::serialize(self, to)
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::serde::Deserializer<'de>>(
                from: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::typed::deserialize(from)
            }
        }
    };
}
