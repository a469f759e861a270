//! What each binding says of itself: its C spelling, its members and its defined values.

use crate::{extension, primitives, ze, ze_ext, ze_objects, zes};

/// A type that crosses the API.
///
/// # Safety
///
/// Every pattern of initialised bytes is a valid value, and [`KIND`](Self::KIND) tells the truth
/// about the type's members.
pub unsafe trait CType: Copy + 'static {
    /// What it is made of.
    const KIND: Kind = Kind::Plain;

    /// The `stype` of a structure that has one.
    const STYPE: u32 = 0;

    /// As C spells it.
    fn spelling() -> String;

    /// A value to hand to the driver: zeros, but for the `stype` of a structure that has one.
    fn empty() -> Self {
        // SAFETY: the trait promises that any bytes are valid.
        unsafe { std::mem::zeroed() }
    }
}

/// A structure that starts with `stype` and `pNext`.
pub trait Properties: CType {
    /// Asks the driver to fill `next` as well, which must stay in place until the call returns.
    fn chain<T: Properties>(&mut self, next: *mut T);
}

/// The shape of a [`CType`].
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A number, a handle or an array of numbers: any value is defined.
    Plain,
    /// `stype`, `pNext` or another pointer, which the caller sets.
    Input,
    /// `ze_bool_t`.
    Bool,
    /// A `char` array that holds a name.
    Text,
    /// One of these values.
    Enum(&'static [Constant]),
    /// Any of these bits.
    Flags(&'static [Constant]),
    /// A structure.
    Record(&'static [Field]),
}

/// A named value of an enum or flag type.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// As C spells it.
    pub name: &'static str,
    /// Its value.
    pub value: u32,
}

/// A member of a structure.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As C spells it.
    pub name: &'static str,
    /// Bytes from the structure's start.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Its shape.
    pub kind: Kind,
    /// Its type, as C spells it.
    pub spelling: fn() -> String,
}

/// One thing that the bindings take from the headers.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Item {
    /// A type.
    Type { name: String, size: usize, align: usize, kind: Kind },
    /// A value that belongs to no bound type.
    Constant(Constant),
    /// A macro that names an extension.
    Extension { name: &'static str, text: &'static str },
}

impl Item {
    pub(crate) fn of<T: CType>() -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self::Type { name: T::spelling(), size, align, kind: T::KIND }
    }
}

/// Everything that the bindings take from the headers, but for the functions.
pub fn items() -> Vec<Item> {
    let modules = [
        primitives::items,
        ze::items,
        ze_ext::items,
        ze_objects::items,
        zes::items,
        extension::items,
    ];
    modules.iter().flat_map(|items| items()).collect()
}

macro_rules! plain {
    ($($rust:ty = $c:literal,)*) => {$(
        // SAFETY: any bytes make a number.
        unsafe impl CType for $rust {
            fn spelling() -> String {
                $c.into()
            }
        }
    )*};
}
plain! {
    u8 = "uint8_t",
    u32 = "uint32_t",
    i32 = "int32_t",
    u64 = "uint64_t",
    i64 = "int64_t",
    usize = "size_t",
    f64 = "double",
}

// SAFETY: any bytes make a valid element.
unsafe impl<T: CType, const N: usize> CType for [T; N] {
    fn spelling() -> String {
        format!("{}[{N}]", T::spelling())
    }
}
