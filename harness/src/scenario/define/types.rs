//! Declares a type together with the keys that it is read from.

/// A struct gets `keys()`, which reads its fields in order. An enum gets `variants()`, for `one_of`.
/// `impl` gives `keys()` to a struct that is declared elsewhere.
macro_rules! define {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])* $field:ident: $type:ty = $keys:expr,)*
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        define! { impl $name { $($(#[doc = $doc])* $field: $type = $keys,)* } $($rest)* }
    };
    (impl $name:ident {
        $($(#[doc = $doc:literal])* $field:ident: $type:ty = $keys:expr,)*
    } $($rest:tt)*) => {
        impl $name {
            pub(in crate::scenario) fn keys() -> Keys<Self> {
                $(let $field: Keys<$type> = $keys.describe(concat!($($doc),*));)*
                Keys::new(
                    [$($field.list),*].concat(),
                    move |map, context| Ok(Self { $($field: ($field.read)(map, context)?,)* }),
                    move |value, map| { $(($field.write)(&value.$field, map);)* },
                )
            }
        }

        define! { $($rest)* }
    };
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[doc = $doc:literal])* $variant:ident($type:ty) = $keys:expr,)*
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub enum $name {
            $($(#[doc = $doc])* $variant($type),)*
        }

        impl $name {
            pub(in crate::scenario) fn variants() -> Vec<Keys<Self>> {
                vec![$($keys.describe(concat!($($doc),*)).convert(
                    |value, _, _| Ok(Self::$variant(value)),
                    |value| if let Self::$variant(value) = value { Some(value.clone()) } else { None },
                ),)*]
            }
        }

        define! { $($rest)* }
    };
    () => {};
}

pub(in crate::scenario) use define;
