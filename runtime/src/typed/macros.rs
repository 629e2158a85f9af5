//! The macros that let generated code state each field once.

/// Declares a struct for a JSON object, with its constructor, setters and conversions.
///
/// | Field | Gets its value from |
/// |---|---|
/// | `#[path]` | A parameter of `new` |
/// | `#[required]` | Its setter. These follow `new` in order, and the last returns the struct |
/// | `#[constant]` | `new`, since its type has only one value |
/// | An `Option` | Its setter, on the struct |
/// | `#[undeclared]` | What an open object holds besides. It comes last |
///
/// `#[name = "..."]` gives a field's name in JSON where it differs.
///
/// ```
/// use toolmill_runtime::prelude::*;
///
/// object! {
///     /// A note.
///     pub struct Note {
///         #[path]
///         pub folder: i64,
///         #[required]
///         pub text: String,
///         #[name = "dueDate"]
///         pub due_date: Option<Nullable<String>>,
///         #[undeclared]
///         pub extra: Map<Value>,
///     }
/// }
///
/// let note = Note::new(7).text("Water the ferns").due_date(Nullable::Null);
/// assert_eq!(json!(note), json!({"folder": 7, "text": "Water the ferns", "dueDate": null}));
/// ```
///
/// There is no struct until every required field is set:
///
/// ```compile_fail,E0308
/// # use toolmill_runtime::prelude::*;
/// object! { pub struct Merge { #[required] pub keep: i64, #[required] pub remove: i64, } }
///
/// let merge: Merge = Merge::new().keep(1);
/// ```
#[macro_export]
macro_rules! object {
    (
        $(#[doc = $doc:literal])*
        $(#[deprecated = $note:literal])?
        pub struct $name:ident {
            $(
                $(#[doc = $field_doc:literal])*
                $(#[deprecated = $field_note:literal])?
                $(#[name = $key:literal])?
                $(#[path] pub $path:ident: $($path_type:ident)::+ $(<$path_item:ty $(,)?>)?)?
                $(#[required] pub $required:ident: $($required_type:ident)::+ $(<$required_item:ty $(,)?>)?)?
                $(#[constant] pub $constant:ident: $($constant_type:ident)::+)?
                $(pub $optional:ident: Option<$optional_type:ty $(,)?>)?
                $(#[undeclared] pub $undeclared:ident: Map<$undeclared_type:ty $(,)?>)?,
            )*
        }
    ) => {
        $(#[doc = $doc])*
        $(#[deprecated = $note])?
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $field_doc])*
                $(#[deprecated = $field_note])?
                $(pub $path: $($path_type)::+ $(<$path_item>)?)?
                $(pub $required: $($required_type)::+ $(<$required_item>)?)?
                $(pub $constant: $($constant_type)::+)?
                $(pub $optional: Option<$optional_type>)?
                $(pub $undeclared: $crate::typed::Map<$undeclared_type>)?,
            )*
        }

        #[allow(missing_docs, clippy::all)]
        impl $name {
            $(
                $(#[doc = $field_doc])*
                $(#[deprecated = $field_note])?
                $(
                    #[must_use]
                    pub fn $optional(mut self, value: impl ::core::convert::Into<$optional_type>) -> Self {
                        self.$optional = ::core::option::Option::Some(value.into());
                        self
                    }
                )?
                // The attributes of any other field need an item too.
                $(#[cfg(any())] fn $path();)?
                $(#[cfg(any())] fn $required();)?
                $(#[cfg(any())] fn $constant();)?
                $(#[cfg(any())] fn $undeclared();)?
            )*
        }

        $crate::__constructor!(
            $name
            ($($($path: $($path_type)::+ $(<$path_item>)?,)?)*)
            {$(
                $($constant: ::core::default::Default::default(),)?
                $($optional: ::core::option::Option::None,)?
                $($undeclared: $crate::typed::Map::new(),)?
            )*}
            $([$($field_doc)*] $($required: $($required_type)::+ $(<$required_item>)?)?;)*
        );

        $crate::__object_conversions!(
            $name {$(
                [$($key)?]
                $(Required $path: $($path_type)::+ $(<$path_item>)?)?
                $(Required $required: $($required_type)::+ $(<$required_item>)?)?
                $(Required $constant: $($constant_type)::+)?
                $(Optional $optional: $optional_type)?
                $(Undeclared $undeclared: $undeclared_type)?,
            )*}
            [$($doc)*] [$([$($field_doc)*])*]
        );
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
/// assert_eq!(Vote::Plus1.to_string(), "+1");
/// assert_eq!("-1".parse(), Ok(Vote::Minus1));
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $($variant:ident = $text:literal,)+ }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

            impl ::core::fmt::Display for $name {
                #[inline]
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl ::core::str::FromStr for $name {
                type Err = $crate::typed::Mismatch;

                #[inline]
                fn from_str(text: &str) -> __::Result<Self> {
                    __::parse(text)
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

            $crate::__json_schema!($name, |_| __::choice_schema(&[$($doc),*], NAMES));
        };

        $crate::__default_variant!($name $($variant)+);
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
        $crate::__json_schema!($name, |generator| $crate::typed::support::union_schema(
            generator,
            &[$($doc),*],
            &[$((&[$($variant_doc),*], $crate::typed::support::schema_of::<$type>)),+],
        ));
    };
}
