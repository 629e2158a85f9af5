//! The macros that implement the conversions, for the macros that declare types.
//!
//! A spec may call a type `Result`, `Some` or `Value`, so nothing here relies on what is in scope.
//! Every function is `#[inline]`, so that it is compiled to machine code only if it is used.

/// `$docs` are the doc comments of the struct and of its fields, for its `JsonSchema`.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_conversions {
    (
        $name:ident { $([$($key:literal)?] $presence:ident $field:ident: $type:ty,)* }
        $($docs:tt)*
    ) => {
        const _: () = {
            use $crate::typed::support as __;

            const FIELDS: &[__::Presence] = &[$($crate::__presence!($presence $($key)? $field)),*];

            impl __::FromJson for $name {
                #[inline]
                fn read(value: &__::Value, branches: &mut __::Branches) -> __::Result<Self> {
                    use ::core::{option::Option::*, result::Result::*};
                    let reader = &mut __::Reader::new(value, branches);
                    let read = Self {
                        $($field: $crate::__read_field!(reader $presence $($key)? $field),)*
                    };
                    match reader.finish() {
                        None => Ok(read),
                        Some(mismatch) => Err(mismatch),
                    }
                }

                #[inline]
                fn fit(value: &__::Value, branches: &mut __::Branches) -> __::Fit {
                    __::fit_object(value, branches, FIELDS, &[$(<$type as __::FromJson>::fit),*])
                }
            }

            impl __::ToJson for $name {
                #[inline]
                fn to_json(&self) -> __::Result<__::Value> {
                    __::write_object(FIELDS, &[$(&self.$field),*])
                }
            }

            $crate::__object_schema!($name FIELDS [$($type),*] $($docs)*);
        };

        $crate::__serde!($name);
    };
}

/// A field's name in JSON is the one that is given, or else its name in Rust.
#[doc(hidden)]
#[macro_export]
macro_rules! __presence {
    (Undeclared $field:ident) => {
        $crate::typed::support::Presence::Undeclared
    };
    ($presence:ident $key:literal $field:ident) => {
        $crate::typed::support::Presence::$presence($key)
    };
    ($presence:ident $field:ident) => {
        $crate::typed::support::Presence::$presence(::core::stringify!($field))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __read_field {
    ($reader:ident Undeclared $field:ident) => {
        $reader.undeclared()
    };
    ($reader:ident $presence:ident $field:ident) => {
        $crate::__read_field!($reader $presence(::core::stringify!($field)))
    };
    ($reader:ident $presence:ident $key:literal $field:ident) => {
        $crate::__read_field!($reader $presence($key))
    };
    ($reader:ident Optional($key:expr)) => {
        $reader.optional($key)
    };
    ($reader:ident Nullable($key:expr)) => {
        $reader.nullable($key)
    };
    ($reader:ident Required($key:expr)) => {
        match $reader.optional($key) {
            Some(value) => value,
            None => return Err($reader.missing($key)),
        }
    };
    ($reader:ident Expected($key:expr)) => {
        match $reader.expected($key) {
            Some(value) => value,
            None => return Err($reader.missing($key)),
        }
    };
}

/// `$other` is the variant that an open union has for any other value.
#[doc(hidden)]
#[macro_export]
macro_rules! __union_conversions {
    ($name:ident { $($variant:ident($type:ty),)+ } $($other:ident)?) => {
        const _: () = {
            use $crate::typed::support as __;

            static UNION: __::Union = __::Union {
                variants: &[$(<$type as __::FromJson>::fit),+],
                is_open: !::core::stringify!($($other)?).is_empty(),
            };

            impl __::FromJson for $name {
                #[allow(unreachable_code)]
                #[inline]
                fn read(value: &__::Value, branches: &mut __::Branches) -> __::Result<Self> {
                    use ::core::result::Result::*;
                    let picked = branches.pick(&UNION, value);
                    let mut number = 0;
                    $(
                        number += 1;
                        if picked == number {
                            return match __::FromJson::read(value, branches) {
                                Ok(variant) => Ok(Self::$variant(variant)),
                                Err(mismatch) => Err(mismatch),
                            };
                        }
                    )+
                    $(return Ok(Self::$other(value.clone()));)?
                    Err(__::no_variant(&[$(::core::stringify!($variant)),+]))
                }

                #[inline]
                fn fit(value: &__::Value, branches: &mut __::Branches) -> __::Fit {
                    branches.fit(&UNION, value)
                }
            }

            impl __::ToJson for $name {
                #[inline]
                fn to_json(&self) -> __::Result<__::Value> {
                    match self {
                        $(Self::$variant(variant) => __::ToJson::to_json(variant),)+
                        $(Self::$other(other) => __::ToJson::to_json(other),)?
                    }
                }
            }
        };

        $crate::__serde!($name);
    };
}

/// Implements `JsonSchema` for a struct that comes with its docs, which a reply's doesn't.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_schema {
    ($name:ident $fields:ident $types:tt) => {};
    ($name:ident $fields:ident [$($type:ty),*] [$($doc:literal)*] [$([$($field_doc:literal)*])*]) => {
        $crate::__json_schema!($name, |generator| __::object_schema(
            generator,
            &[$($doc),*],
            $fields,
            &[$((&[$($field_doc),*], __::schema_of::<$type>)),*],
        ));
    };
}

#[cfg(feature = "json-schema")]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident, |$generator:pat_param| $schema:expr) => {
        impl $crate::schemars::JsonSchema for $name {
            #[inline]
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                // With its module, since schemars takes two types of one name for the same.
                $crate::typed::support::schema_name::<Self>()
            }

            #[inline]
            fn json_schema(
                $generator: &mut $crate::schemars::SchemaGenerator,
            ) -> $crate::schemars::Schema {
                $schema
            }
        }
    };
}

#[cfg(not(feature = "json-schema"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($($unused:tt)*) => {};
}

/// Implements `Serialize` and `Deserialize`. Being generic, they cost little until they are used.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($name:ident) => {
        impl $crate::serde::Serialize for $name {
            fn serialize<__S: $crate::serde::Serializer>(
                &self,
                to: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::typed::support::serialize(self, to)
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::serde::Deserializer<'de>>(
                from: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::typed::support::deserialize(from)
            }
        }
    };
}
