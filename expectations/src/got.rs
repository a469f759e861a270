//! What a driver gave, where that was not what it had to.

use crate::ResultCode;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A finding's `got`. Exemptions pin its text, so that is the same in every run and release.
///
/// A variant in capitals is shown as it is spelt. `docs/device-tests.md` explains those that need it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, non_camel_case_types, reason = "each token is named by its text")]
pub enum Got {
    Result(ResultCode),
    Number(u64),
    /// A value by the name that its API has for it, such as an enumerator.
    Named(String),
    /// A wrong result of the arithmetic or atomic operation, or of the query, of this name.
    WrongOperation(String),

    // A call that was not made.
    NOT_EXPORTED,
    UNKNOWN_SIGNATURE,

    // The output of a call.
    NULL_HANDLE,
    NO_EVENT,
    NO_SUB_DEVICES,
    ABSURD_COUNT,
    ABSURD_SIZE,
    CHANGED_COUNT,
    OTHER_COUNT,
    OTHER_TYPE,
    MISALIGNED,
    MISSING_DEVICE,
    OTHER_DEVICES,
    OTHER_HANDLE,
    EMPTY_LOG,

    // An answer that breaks the query contract.
    WRONG_SIZE,
    REFUSED_READ,
    UNWRITTEN,
    NO_NUL,
    UNDEFINED_VALUE,

    // What commands left in memory.
    WRONG_DATA,
    NOTHING_WRITTEN,
    WRONG_BYTES,
    OVERRUN,
    STALE_HOST_MEMORY,
    SOURCE_CHANGED,

    // What a command was to bring about.
    NOT_CALLED,
    NEVER_CALLED,
    CALLED_AGAIN,
    NOT_PRINTED,
    STILL_INCOMPLETE,
    COMPLETE_EARLY,

    // Times.
    BACKWARDS,
    STOPPED,
    TOO_SLOW,
    TOO_FAST,
    ENDS_BEFORE_START,
    STALE_TIMES,

    // Resources.
    NO_FALL,
    SMALL_FALL,
    RELEASED,
    NOT_RELEASED,
    DESCRIPTORS,
    MEMORY,
    MAPPINGS,
    SMALL_BLOCKS,

    // A vendor's own test.
    PANIC,
}

impl Got {
    /// Those that are about what commands left in memory, and so show only where commands run.
    pub const OF_MEMORY: [Self; 5] = [
        Self::WRONG_DATA,
        Self::NOTHING_WRITTEN,
        Self::WRONG_BYTES,
        Self::OVERRUN,
        Self::STALE_HOST_MEMORY,
    ];

    /// Whether `text` is that of one of those.
    pub fn is_of_memory(text: &str) -> bool {
        Self::OF_MEMORY.iter().any(|got| got.to_string() == text)
    }

    /// Whether it is a result by which a driver says that the device is lost.
    pub fn loses_device(&self) -> bool {
        matches!(self, Self::Result(code) if code.loses_device())
    }
}

impl fmt::Display for Got {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result(code) => code.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Named(name) => name.fmt(f),
            Self::WrongOperation(name) => write!(f, "WRONG_{name}"),
            token => write!(f, "{token:?}"),
        }
    }
}

impl From<ResultCode> for Got {
    fn from(code: ResultCode) -> Self {
        Self::Result(code)
    }
}

impl From<u64> for Got {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}
