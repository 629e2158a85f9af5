//! The macros that declare the types of replies. An API may send more than its spec says, so each
//! type has a place for what it doesn't know.

/// Declares a struct for an object in a reply.
///
/// A field that may be absent or null is an `Option`. The last field keeps every entry that the
/// others don't hold: undeclared fields, explicit nulls, and the marks of hidden values.
///
/// ```
/// use toolmill_runtime::prelude::*;
///
/// reply_object! {
///     pub struct Note {
///         #[required]
///         pub text: String,
///         #[name = "dueDate"]
///         pub due_date: Option<String>,
///         #[undeclared]
///         pub extra: Map<Value>,
///     }
/// }
///
/// let sent = json!({"text": "Water the ferns", "dueDate": null, "colour": "green"});
/// let note: Note = serde_json::from_value(sent.clone()).unwrap();
/// assert_eq!((&note.due_date, &note.extra["colour"]), (&None, &json!("green")));
/// assert_eq!(json!(note), sent);
/// ```
#[macro_export]
macro_rules! reply_object {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $(
                $(#[doc = $field_doc:literal])*
                $(#[deprecated = $field_note:literal])?
                $(#[name = $key:literal])?
                $(#[required] pub $required:ident: $($required_path:ident)::+ $(<$required_item:ty $(,)?>)?)?
                $(pub $optional:ident: Option<$optional_type:ty $(,)?>)?
                $(#[undeclared] pub $undeclared:ident: Map<Value>)?,
            )*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::all)]
        pub struct $name {
            $(
                $(#[doc = $field_doc])*
                $(#[deprecated = $field_note])?
                $(pub $required: $($required_path)::+ $(<$required_item>)?)?
                $(pub $optional: Option<$optional_type>)?
                $(
                    /// Undeclared fields, explicit nulls, and the marks of hidden values.
                    pub $undeclared: $crate::typed::Map<$crate::typed::Value>
                )?,
            )*
        }

        $crate::__default_reply!($name [$($($required)?)*] {$(
            $($optional: ::core::option::Option::None,)?
            $($undeclared: $crate::typed::Map::new(),)?
        )*});

        $crate::__object_conversions!($name {$(
            [$($key)?]
            $(Expected $required: $($required_path)::+ $(<$required_item>)?)?
            $(Nullable $optional: $optional_type)?
            $(Undeclared $undeclared: $crate::typed::Value)?,
        )*});
    };
}

/// Declares an enum for a set of strings in a reply. Any other string is `Unrecognized`.
///
/// ```
/// toolmill_runtime::reply_choice! {
///     pub enum State {
///         Open = "open",
///         Closed = "closed",
///     }
/// }
///
/// let state: State = serde_json::from_str(r#""merged""#).unwrap();
/// assert_eq!(state, State::Unrecognized("merged".into()));
/// assert_eq!(state.as_str(), "merged");
/// ```
#[macro_export]
macro_rules! reply_choice {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $($variant:ident = $text:literal,)+ }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::all)]
        pub enum $name {
            $($variant,)+
            /// A string that the spec doesn't list.
            Unrecognized(String),
        }

        const _: () = {
            use $crate::typed::support as __;

            impl $name {
                /// Returns the string that the API knows this value by.
                #[inline]
                pub fn as_str(&self) -> &str {
                    match self {
                        $(Self::$variant => $text,)+
                        Self::Unrecognized(text) => text,
                    }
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
                    use ::core::result::Result::*;
                    match __::text(value) {
                        $(Ok($text) => Ok(Self::$variant),)+
                        Ok(other) => Ok(Self::Unrecognized(other.to_owned())),
                        Err(mismatch) => Err(mismatch),
                    }
                }

                #[inline]
                fn fit(value: &__::Value, _: &mut __::Branches) -> __::Fit {
                    __::fit_open_choice(value, &[$($text),+])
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

/// Declares an enum for a union in a reply. A value becomes the variant that declares most of it,
/// or `Unrecognized` if none holds it.
///
/// ```
/// use toolmill_runtime::prelude::*;
///
/// reply_one_of! {
///     pub enum Id {
///         Integer(i64),
///         String(String),
///     }
/// }
///
/// assert_eq!(serde_json::from_str::<Id>("7").unwrap(), Id::Integer(7));
/// assert_eq!(serde_json::from_str::<Id>("[7]").unwrap(), Id::Unrecognized(json!([7])));
/// ```
#[macro_export]
macro_rules! reply_one_of {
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
            /// A value that no other variant holds.
            Unrecognized($crate::typed::Value),
        }

        $crate::__union_conversions!($name { $($variant($type),)+ } Unrecognized);
    };
}
