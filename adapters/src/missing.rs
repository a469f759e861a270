//! Why a call or a test lacks what it needs.

use crate::CallError;
use crate::log::Name;
use serde::{Deserialize, Serialize};
use std::fmt;
use ur_conform_expectations::{Got, ResultCode};

/// Why there is no object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The device says that it lacks such objects, in the words given.
    Unsupported(String),
    /// The device may have them, and the suite cannot try, for the reason given.
    Untried(String),
    /// It should exist, and this call failed.
    Failed(FailedCall),
    /// A query that tells whether or how to make it gave an error or a malformed answer.
    Blocked {
        /// The query's canonical name.
        query: String,
        /// What asking it gave.
        error: FailedCall,
    },
}

/// A call that could not be made, returned an error, or gave an output that cannot be right.
/// A [`CallError`] is the same in words, for reports and for a vendor's adapter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedCall {
    /// As the library exports it.
    pub function: Name,
    /// What came of it.
    pub got: Got,
}

impl FailedCall {
    /// `function` gave `got`.
    pub fn new(function: impl Into<Name>, got: impl Into<Got>) -> Self {
        Self { function: function.into(), got: got.into() }
    }

    /// Whether the function returned one of `codes`.
    pub fn returned(&self, codes: &[ResultCode]) -> bool {
        matches!(&self.got, Got::Result(code) if codes.contains(code))
    }

    /// Whether the driver turned the call down. A driver that has lost its device did not.
    pub fn is_refusal(&self) -> bool {
        matches!(self.got, Got::Result(code) if !code.loses_device())
    }
}

impl fmt::Display for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let function = &self.function;
        match &self.got {
            Got::NOT_EXPORTED => write!(f, "the library does not export {function}"),
            Got::UNKNOWN_SIGNATURE => {
                write!(f, "the library's {function} may take other parameters than the suite knows")
            }
            Got::Result(code) => write!(f, "{function} returned {code}"),
            got => write!(f, "{function} gave {got}"),
        }
    }
}

impl From<FailedCall> for Missing {
    fn from(failure: FailedCall) -> Self {
        match failure.got {
            Got::UNKNOWN_SIGNATURE => Self::Untried(failure.to_string()),
            _ => Self::Failed(failure),
        }
    }
}

impl From<FailedCall> for CallError {
    fn from(failure: FailedCall) -> Self {
        Self::new(failure.function, failure.got)
    }
}

impl From<CallError> for FailedCall {
    fn from(error: CallError) -> Self {
        Self::new(error.call, Got::Named(error.got))
    }
}
