//! Declares the constants and statuses of a C library that is loaded at run time.

use crate::LoadError;
use ur_conform_expectations::ResultCode;

impl From<ur_conform_bindings::Error> for LoadError {
    fn from(error: ur_conform_bindings::Error) -> Self {
        Self::Absent(error.to_string())
    }
}

/// Constants, and a list of them for the test against the header.
macro_rules! constants {
    ($($type:ty { $($name:ident = $value:expr,)* })*) => {
        $($(
            #[allow(non_upper_case_globals, reason = "each is named as in C")]
            pub const $name: $type = $value;
        )*)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, i64)] = &[$($((stringify!($name), $name as i64),)*)*];
    };
}

/// A result code as an integer newtype, which displays as its name where it has one.
macro_rules! status {
    ($(#[$doc:meta])* $status:ident { $($name:ident = $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        #[must_use]
        pub struct $status(pub i32);

        $(pub const $name: $status = $status($value);)*

        pub(super) const STATUSES: &[(&str, $status)] = &[$((stringify!($name), $name)),*];

        impl $status {
            /// Success is 0 in each of these libraries.
            pub(super) fn ok(self) -> Result<(), Self> {
                if self.0 == 0 { Ok(()) } else { Err(self) }
            }
        }

        impl std::fmt::Display for $status {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match STATUSES.iter().find(|(_, status)| status == self) {
                    Some((name, _)) => f.pad(name),
                    None => self.0.fmt(f),
                }
            }
        }
    };
}

pub(crate) use ur_conform_bindings::functions;
pub(crate) use {constants, status};

/// The text in a driver's buffer: up to the first NUL, or all of it if there is none.
pub(crate) fn text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

/// The flags in `pairs` whose condition holds.
pub(crate) fn flags(pairs: impl IntoIterator<Item = (bool, u32)>) -> u32 {
    pairs.into_iter().filter(|(holds, _)| *holds).fold(0, |all, (_, flag)| all | flag)
}

/// The text that `call` writes into a buffer of the size given. The buffer is really larger, so
/// that a driver which writes too much corrupts nothing.
pub(crate) fn read_text<E>(
    call: impl FnOnce(*mut u8, u16) -> Result<(), E>,
) -> Result<String, ResultCode>
where
    ResultCode: From<E>,
{
    const SIZE: u16 = 256;
    let mut buffer = [0; 4 * SIZE as usize];
    call(buffer.as_mut_ptr(), SIZE)?;
    Ok(text(&buffer[..SIZE.into()]))
}
