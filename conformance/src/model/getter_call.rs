//! The ways in which a query is called.

use serde::{Deserialize, Serialize};
use ur_conform_expectations::{Getter, ResultCode};

/// One way to call a getter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GetterCall {
    /// No buffer: only the size is asked for.
    Size,
    Read,
    ReadLarger,
    ReadNoSize,
    ReadLargerNoSize,
    /// A buffer that is one byte short.
    Short,
    /// A buffer of one element, or of half the answer.
    ShortNoSize,
    /// After every other query, in reverse order.
    Again,
    Threaded,
    Retained,
    Released,
    NullHandle,
    UnknownQuery,
    ZeroSize,
    NoBuffer,
    NoOutput,
    /// A read of a Level Zero structure to which one of an unknown type is chained.
    Chained,
}

impl GetterCall {
    /// What a larger buffer has to spare.
    pub const SPARE: usize = 64;
    /// The number of an unknown query. UR reserves it in every enum.
    pub const NO_QUERY: u32 = 0x7fff_ffff;
    /// The reads that must all give the answer.
    pub const READS: [Self; 4] =
        [Self::Read, Self::ReadLarger, Self::ReadNoSize, Self::ReadLargerNoSize];
    /// The reads that must be refused.
    pub const SHORT: [Self; 2] = [Self::Short, Self::ShortNoSize];
    /// The bad arguments, each with the result that UR specifies for it.
    pub const MISUSES: [(Self, ResultCode); 5] = [
        (Self::NullHandle, ResultCode::INVALID_NULL_HANDLE),
        (Self::UnknownQuery, ResultCode::INVALID_ENUMERATION),
        (Self::ZeroSize, ResultCode::INVALID_SIZE),
        (Self::NoBuffer, ResultCode::INVALID_NULL_POINTER),
        (Self::NoOutput, ResultCode::INVALID_NULL_POINTER),
    ];

    /// The error that this misuse of `getter` has to give, if the specification names one.
    pub fn specified(self, getter: Getter) -> Option<ResultCode> {
        let usual = Self::MISUSES.iter().find(|(call, _)| *call == self)?.1;
        match self {
            Self::NullHandle | Self::UnknownQuery => Some(usual),
            Self::ZeroSize if getter == Getter::Profiling => Some(ResultCode::INVALID_VALUE),
            _ => getter.checks_outputs().then_some(usual),
        }
    }

    /// A finding's `call`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Read => "read",
            Self::ReadLarger => "read_larger",
            Self::ReadNoSize => "read_no_size_pointer",
            Self::ReadLargerNoSize => "read_larger_no_size_pointer",
            Self::Short => "read_short",
            Self::ShortNoSize => "read_short_no_size_pointer",
            Self::Again => "read_again",
            Self::Threaded => "read_threaded",
            Self::Retained => "read_after_retain",
            Self::Released => "read_after_release",
            Self::NullHandle => "null_handle",
            Self::UnknownQuery => "unknown_query",
            Self::ZeroSize => "zero_size",
            Self::NoBuffer => "no_buffer",
            Self::NoOutput => "no_output",
            Self::Chained => "read_chained",
        }
    }

    /// What the buffer holds before the call. The two fills differ in every bit, and each kind
    /// of buffer meets both, so that no written byte can pass for an unwritten one.
    #[inline]
    pub fn fill(self) -> u8 {
        match self {
            Self::ReadLarger
            | Self::ReadNoSize
            | Self::ShortNoSize
            | Self::Again
            | Self::Threaded => 0x5a,
            _ => 0xa5,
        }
    }

    /// The size of its buffer for an answer of `size` bytes, in elements of `stride`. There is
    /// none if the answer is too small for such a call.
    pub fn room(self, size: usize, stride: usize) -> Option<usize> {
        match self {
            Self::Short => size.checked_sub(1),
            Self::ShortNoSize => {
                (size > 1).then_some(if size > stride { stride } else { size / 2 })
            }
            Self::ReadLarger | Self::ReadLargerNoSize => Some(size.max(1) + Self::SPARE),
            Self::ZeroSize => Some(0),
            // One byte is the buffer that an answer which is not really empty overruns soonest.
            _ => Some(size.max(1)),
        }
    }

    pub fn has_buffer(self) -> bool {
        !matches!(self, Self::Size | Self::NoBuffer | Self::NoOutput)
    }

    pub fn has_size_pointer(self) -> bool {
        !matches!(
            self,
            Self::ReadNoSize | Self::ReadLargerNoSize | Self::ShortNoSize | Self::NoOutput
        )
    }
}
