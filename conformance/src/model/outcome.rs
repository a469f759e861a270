//! How a test that uses a device went.

use serde::{Deserialize, Serialize};
use ur_conform_adapters::{CallError, Missing};

/// What a sequence got, where that decides how it is judged or shrunk.
pub(crate) const OVERRUN: &str = "OVERRUN";
pub(crate) const NEVER_CALLED: &str = "NEVER_CALLED";
pub(crate) const STILL_INCOMPLETE: &str = "STILL_INCOMPLETE";

/// All that one test found. It passed if there is nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// What kept it from its end, and what it was trying then.
    pub missing: Option<(Missing, Option<String>)>,
    pub mismatches: Vec<Mismatch>,
    pub failed_releases: Vec<CallError>,
}

impl Outcome {
    /// Whether it has something against the driver.
    pub fn finds_fault(&self) -> bool {
        matches!(self.missing, Some((Missing::Failed(_), _)))
            || !self.mismatches.is_empty()
            || !self.failed_releases.is_empty()
    }
}

/// What a test expected of a call, and what it saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mismatch {
    pub call: String,
    pub expected: String,
    pub got: String,
    /// What was being tried, with the values.
    pub tried: Option<String>,
    pub basis: Basis,
}

impl Mismatch {
    /// The `got` of memory that does not hold what it should.
    pub const WRONG_DATA: &str = "WRONG_DATA";
    /// The `got` of an output that is all as it was before.
    pub const NOTHING_WRITTEN: &str = "NOTHING_WRITTEN";

    /// Whether it is about what a command left in memory, and so shows only where commands run.
    pub fn is_of_data(&self) -> bool {
        [Self::WRONG_DATA, Self::NOTHING_WRITTEN].contains(&self.got.as_str())
    }
}

/// Why the test expected it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Basis {
    /// The test's own statement, which holds the device to its word.
    Statement,
    /// This clause of a specification.
    Clause(String),
    /// It is only what one would expect. A correct driver may differ.
    Plausibility,
}
