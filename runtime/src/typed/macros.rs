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

        $crate::__object_conversions!($name {$(
            [$($key)?]
            $(Required $required: $($required_path)::+ $(<$required_item>)?)?
            $(Optional $optional: $optional_type)?
            $(Undeclared $undeclared: $undeclared_type)?,
        )*});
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

        const _: () = {
            use $crate::typed::support as __;

            const NAMES: &[&str] = &[$($text),+];

            impl $name {
                /// Returns the string that the API knows this value by.
                #[inline]
                pub const fn as_str(self) -> &'static str {
                    NAMES[self as usize]
                }
            }

            impl __::FromJson for $name {
                #[inline]
                fn read(value: &__::Value, _: &mut __::Branches) -> __::Result<Self> {
                    __::choose(value, NAMES, &[$(Self::$variant),+])
                }

                #[inline]
                fn fit(value: &__::Value, _: &mut __::Branches) -> __::Fit {
                    __::fit_choice(value, NAMES)
                }
            }

            impl __::ToJson for $name {
                #[inline]
                fn to_json(&self) -> __::Result<__::Value> {
                    __::ToJson::to_json(&self.as_str())
                }
            }
        };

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

        $crate::__union_conversions!($name { $($variant($type),)+ });
    };
}
