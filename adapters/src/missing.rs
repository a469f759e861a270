//! Why a test lacks what it needs.

use crate::CallError;
use serde::{Deserialize, Serialize};

/// Why there is no object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The device says that it lacks such objects, in the words given.
    Unsupported(String),
    /// The device may have them, and the suite cannot try, for the reason given.
    Untried(String),
    /// It should exist, and this call failed.
    Failed(CallError),
    /// A query that tells whether or how to make it gave an error or a malformed answer.
    Blocked {
        /// The query's canonical name.
        query: String,
        /// What asking it gave.
        error: CallError,
    },
}
