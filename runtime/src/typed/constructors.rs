//! The macros that write `new` and `Default`, for the macros that declare types.
//!
//! Only the values of a path are positional. If other fields were, renaming one could reorder them,
//! and a call that still compiled would send each value to the wrong field.

/// Takes the path's fields, the initial values of the fields that aren't required, and each
/// field's docs, followed by its name and type if it is required.
#[doc(hidden)]
#[macro_export]
macro_rules! __constructor {
    ($name:ident $path:tt $others:tt $($docs:tt $($field:ident: $type:ty)?;)*) => {
        $crate::__constructor!(@new $name $path $others $($($docs $field: $type,)?)*);
    };

    (@new $name:ident () {$($others:tt)*}) => {
        #[allow(clippy::all)]
        impl $name {
            /// Returns a value with no optional field set.
            #[inline]
            pub fn new() -> Self {
                Self { $($others)* }
            }
        }

        impl ::core::default::Default for $name {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }
    };

    (@new $name:ident ($($path:ident: $path_type:ty,)+) {$($others:tt)*}) => {
        #[allow(clippy::all)]
        impl $name {
            /// Takes the path's values, in the path's order.
            #[inline]
            pub fn new($($path: impl ::core::convert::Into<$path_type>),+) -> Self {
                Self { $($path: $path.into(),)+ $($others)* }
            }
        }
    };

    // A staged builder: `MissingField<F>` has one method, the setter of `F`.
    (@new $name:ident ($($path:ident: $path_type:ty,)*) {$($others:tt)*} $($docs:tt $field:ident: $type:ty,)+) => {
        #[allow(missing_docs, non_camel_case_types, clippy::all)]
        const _: () = {
            mod __fields {
                $(pub enum $field {})+
            }

            struct __Given {
                $($path: $path_type,)*
                $($field: Option<$type>,)+
            }

            #[must_use]
            pub struct MissingField<F>(__Given, ::core::marker::PhantomData<F>);

            fn __next<F>(given: __Given) -> MissingField<F> {
                MissingField(given, ::core::marker::PhantomData)
            }

            #[inline]
            fn __finish(given: __Given) -> $name {
                // Each stage has set its field.
                $name { $($path: given.$path,)* $($field: given.$field.unwrap(),)+ $($others)* }
            }

            $crate::__constructor!(@first $name ($($path: $path_type,)*) [$($field)+] [$($docs $field: $type,)+]);
        };
    };

    (@first $name:ident ($($path:ident: $path_type:ty,)*) [$first:ident $($later:ident)*] $fields:tt) => {
        impl $name {
            /// Takes the path's values, if any, in the path's order. The setters of the required
            /// fields must follow:
            #[doc = ::core::concat!("`", ::core::stringify!(.$first(..) $(.$later(..))*), "`")]
            #[inline]
            pub fn new($($path: impl ::core::convert::Into<$path_type>),*) -> MissingField<__fields::$first> {
                __next(__Given {
                    $($path: $path.into(),)*
                    $first: ::core::option::Option::None,
                    $($later: ::core::option::Option::None,)*
                })
            }
        }

        $crate::__constructor!(@setters $fields [$(__next MissingField<__fields::$later>,)* __finish $name,]);
    };

    (@setters [$([$($doc:literal)*] $field:ident: $type:ty,)+] [$($advance:ident $next:ty,)+]) => {$(
        impl MissingField<__fields::$field> {
            $(#[doc = $doc])*
            pub fn $field(mut self, value: impl ::core::convert::Into<$type>) -> $next {
                self.0.$field = ::core::option::Option::Some(value.into());
                $advance(self.0)
            }
        }
    )+};
}

/// Implements `Default` for an enum of one variant, such as the tag of a union's branch.
#[doc(hidden)]
#[macro_export]
macro_rules! __default_variant {
    ($name:ident $only:ident) => {
        impl ::core::default::Default for $name {
            #[inline]
            fn default() -> Self {
                Self::$only
            }
        }
    };
    ($name:ident $($variant:ident)+) => {};
}

/// Implements `Default` for a reply's struct, unless some field is required.
#[doc(hidden)]
#[macro_export]
macro_rules! __default_reply {
    ($name:ident [] $fields:tt) => {
        impl ::core::default::Default for $name {
            #[inline]
            fn default() -> Self {
                Self $fields
            }
        }
    };
    ($name:ident $required:tt $fields:tt) => {};
}
