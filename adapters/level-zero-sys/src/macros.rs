//! The macro from which a binding and its description both come, so that they cannot differ.

/// Declares a module's types, and a function `items` that lists them.
macro_rules! bindings {
    ($($form:ident $name:ident $(: $tag:tt $(= $stype:literal)?)? { $($body:tt)* })*) => {
        $(binding!($form $name $($tag $($stype)?)? { $($body)* });)*

        pub(crate) fn items() -> Vec<$crate::Item> {
            vec![$(
                $crate::Item::of::<$name>(),
                $($($crate::Item::Constant($crate::Constant { name: stringify!($tag), value: $stype }),)?)?
            )*]
        }
    };
}

macro_rules! binding {
    (handle $name:ident {}) => {
        #[doc = concat!("`", stringify!($name), "`")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub usize);

        binding!(@describe $name $crate::Kind::Plain, {});
    };
    (enumeration $name:ident $prefix:literal $values:tt) => {
        binding!(@integer $name Enum $prefix $values);
    };
    (flags $name:ident $prefix:literal { $($flag:ident = $bit:literal,)* }) => {
        binding!(@integer $name Flags $prefix { $($flag = 1 << $bit,)* });

        impl $name {
            /// Whether every bit of `flags` is set.
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }
        }
    };
    (record $name:ident { $($field:ident: $ty:ty,)* }) => {
        binding!(@struct $name { $($field: $ty,)* } {});
    };
    (properties $name:ident $tag:ident $stype:literal { $($field:ident: $ty:ty,)* }) => {
        binding!(@struct $name {
            stype: $crate::StructureType,
            pNext: $crate::Next,
            $($field: $ty,)*
        } {
            const STYPE: u32 = $stype;

            fn empty() -> Self {
                // SAFETY: any bytes are valid.
                Self { stype: $crate::StructureType($stype), ..unsafe { std::mem::zeroed() } }
            }
        });

        impl $crate::Properties for $name {
            fn chain<T: $crate::Properties>(&mut self, next: *mut T) {
                self.pNext = $crate::Next(next.expose_provenance());
            }
        }
    };
    (@integer $name:ident $kind:ident $prefix:literal { $($constant:ident = $value:expr,)* }) => {
        #[doc = concat!("`", stringify!($name), "`")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {$(
            #[doc = concat!("`", $prefix, stringify!($constant), "`")]
            pub const $constant: Self = Self($value);
        )*}

        binding!(@describe $name $crate::Kind::$kind(&[$(
            $crate::Constant { name: concat!($prefix, stringify!($constant)), value: $value },
        )*]), {});
    };
    (@struct $name:ident { $($field:ident: $ty:ty,)* } $methods:tt) => {
        #[doc = concat!("`", stringify!($name), "`")]
        #[allow(missing_docs, reason = "each member is named as in C")]
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        binding!(@describe $name $crate::Kind::Record(&[$($crate::Field {
            name: $crate::macros::unraw(stringify!($field)),
            offset: std::mem::offset_of!($name, $field),
            size: size_of::<$ty>(),
            kind: <$ty as $crate::CType>::KIND,
            spelling: <$ty as $crate::CType>::spelling,
        },)*]), $methods);
    };
    (@describe $name:ident $kind:expr, { $($methods:tt)* }) => {
        // SAFETY: it is an integer, or a structure whose members are all `CType`s.
        unsafe impl $crate::CType for $name {
            const KIND: $crate::Kind = $kind;

            fn spelling() -> String {
                stringify!($name).into()
            }

            $($methods)*
        }
    };
}

/// `type` for `r#type`.
pub(crate) const fn unraw(name: &str) -> &str {
    match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    }
}
