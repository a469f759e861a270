//! The small types that structures are made of, and the result code.

use crate::{CType, Kind};
use std::borrow::Cow;
use std::fmt;

/// The `stype` of a structure, core or Sysman.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct StructureType(pub u32);

/// The `pNext` of a structure: an address, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Next(pub usize);

/// A member that points to something: an address, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub usize);

/// `ze_bool_t`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct ze_bool_t(pub u8);

/// `ze_api_version_t`, or a SPIR-V version, which is packed alike. It displays as `1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ze_api_version_t(pub u32);

/// `char[N]`, which should end in a NUL.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Text<const N: usize>(pub [u8; N]);

macro_rules! described {
    ($($name:ident: $kind:ident, $c:literal;)*) => {$(
        // SAFETY: it is an integer.
        unsafe impl CType for $name {
            const KIND: Kind = Kind::$kind;

            fn spelling() -> String {
                $c.into()
            }
        }
    )*};
}
described! {
    StructureType: Input, "ze_structure_type_t";
    Next: Input, "void*";
    Address: Input, "void*";
    ze_bool_t: Bool, "ze_bool_t";
    ze_api_version_t: Plain, "ze_api_version_t";
}

// SAFETY: it is an array of bytes.
unsafe impl<const N: usize> CType for Text<N> {
    const KIND: Kind = Kind::Text;

    fn spelling() -> String {
        format!("char[{N}]")
    }
}

impl<const N: usize> Text<N> {
    /// The text up to its first NUL, or all of it if there is none.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.0.split(|byte| *byte == 0).next().unwrap_or_default())
    }
}

impl ze_api_version_t {
    /// The version whose enums and flags these bindings know in full.
    pub const BOUND: Self = Self::new(1, 17);

    /// `ZE_MAKE_VERSION`
    pub const fn new(major: u16, minor: u16) -> Self {
        Self((major as u32) << 16 | minor as u32)
    }
}

impl fmt::Display for ze_api_version_t {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 >> 16, self.0 & 0xffff)
    }
}

bindings! {
    enumeration ze_result_t: "ZE_RESULT_" {
        SUCCESS = 0,
        NOT_READY = 1,
        ERROR_DEVICE_LOST = 0x7000_0001,
        ERROR_OUT_OF_HOST_MEMORY = 0x7000_0002,
        ERROR_OUT_OF_DEVICE_MEMORY = 0x7000_0003,
        ERROR_MODULE_BUILD_FAILURE = 0x7000_0004,
        ERROR_MODULE_LINK_FAILURE = 0x7000_0005,
        ERROR_DEVICE_REQUIRES_RESET = 0x7000_0006,
        ERROR_DEVICE_IN_LOW_POWER_STATE = 0x7000_0007,
        ERROR_INSUFFICIENT_PERMISSIONS = 0x7001_0000,
        ERROR_NOT_AVAILABLE = 0x7001_0001,
        ERROR_DEPENDENCY_UNAVAILABLE = 0x7002_0000,
        ERROR_UNINITIALIZED = 0x7800_0001,
        ERROR_UNSUPPORTED_VERSION = 0x7800_0002,
        ERROR_UNSUPPORTED_FEATURE = 0x7800_0003,
        ERROR_INVALID_ARGUMENT = 0x7800_0004,
        ERROR_INVALID_NULL_HANDLE = 0x7800_0005,
        ERROR_INVALID_NULL_POINTER = 0x7800_0007,
        ERROR_INVALID_SIZE = 0x7800_0008,
        ERROR_UNSUPPORTED_SIZE = 0x7800_0009,
        ERROR_UNSUPPORTED_ALIGNMENT = 0x7800_000a,
        ERROR_INVALID_SYNCHRONIZATION_OBJECT = 0x7800_000b,
        ERROR_INVALID_ENUMERATION = 0x7800_000c,
        ERROR_UNSUPPORTED_ENUMERATION = 0x7800_000d,
        ERROR_UNSUPPORTED_IMAGE_FORMAT = 0x7800_000e,
        ERROR_INVALID_NATIVE_BINARY = 0x7800_000f,
        ERROR_INVALID_GLOBAL_NAME = 0x7800_0010,
        ERROR_INVALID_KERNEL_NAME = 0x7800_0011,
        ERROR_INVALID_GROUP_SIZE_DIMENSION = 0x7800_0013,
        ERROR_INVALID_GLOBAL_WIDTH_DIMENSION = 0x7800_0014,
        ERROR_INVALID_KERNEL_ARGUMENT_INDEX = 0x7800_0015,
        ERROR_INVALID_KERNEL_ARGUMENT_SIZE = 0x7800_0016,
        ERROR_INVALID_MODULE_UNLINKED = 0x7800_0018,
        ERROR_OVERLAPPING_REGIONS = 0x7800_001a,
        ERROR_UNKNOWN = 0x7fff_fffe,
    }
}

impl ze_result_t {
    /// The code as an error, unless it is `SUCCESS`.
    pub fn ok(self) -> Result<(), Self> {
        if self == Self::SUCCESS { Ok(()) } else { Err(self) }
    }
}

/// The name without `ZE_RESULT_` or `ZE_RESULT_ERROR_`, or else the number in decimal.
impl fmt::Display for ze_result_t {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Kind::Enum(codes) = Self::KIND else { unreachable!("it is declared as an enum") };
        match codes.iter().find(|code| code.value == self.0) {
            Some(code) => {
                f.pad(code.name.trim_start_matches("ZE_RESULT_").trim_start_matches("ERROR_"))
            }
            None => self.0.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_shows_as_its_name_or_its_number() {
        assert_eq!(ze_result_t(0x7800_0001).to_string(), "UNINITIALIZED");
        assert_eq!(ze_result_t::SUCCESS.to_string(), "SUCCESS");
        assert_eq!(ze_result_t(77).to_string(), "77");
    }

    #[test]
    fn text_ends_at_its_nul_or_at_its_end() {
        assert_eq!(Text(*b"ab\0c").text(), "ab");
        assert_eq!(Text(*b"ab\xff").text(), "ab\u{fffd}");
    }
}
