//! A broken check, and the exemption that lists it.

#[cfg(test)]
use super::report::tests as schema;
use serde::{Deserialize, Serialize};
use ur_conform_expectations::Got;
use ur_conform_expectations::{Check, Severity, Violation, native};

/// What a finding expects where a call may fail, but only with a result that its header lists.
pub(crate) const DOCUMENTED: &str = "a documented result";

/// A broken check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Finding {
    /// What was broken.
    #[cfg_attr(test, schemars(with = "schema::Check"))]
    pub check: Check,
    /// How badly.
    #[cfg_attr(test, schemars(with = "schema::Severity"))]
    pub severity: Severity,
    /// The call that showed it.
    pub call: String,
    /// What would have been right.
    pub expected: String,
    /// What was there, as a token that an exemption can pin.
    pub got: String,
    /// The values involved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The clause or the contradiction that it rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    /// The stack of a crash or a hang, innermost frame first, or the stacks that a sanitizer gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<String>,
    /// Under `--repeat`, the rounds in which it showed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrences: Option<u32>,
    /// The calls that led to it, as C with their results. The offending one is the last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<String>,
    /// The entry that lists it.
    pub exemption: Option<Citation>,
}

/// An entry in a file of exemptions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Citation {
    /// The file, as it was named.
    pub file: String,
    /// The line of the entry's header, from 1.
    pub line: usize,
    /// The entry's reason.
    #[serde(default)]
    pub reason: String,
    /// The entry's ticket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// Whose fault the entry says that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<String>,
    /// The entry says that the failure comes and goes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
}

impl From<Violation> for Finding {
    fn from(violation: Violation) -> Self {
        let Violation { check, severity, call, expected, got, detail, clause } = violation;
        Self {
            check,
            severity,
            call,
            expected,
            got,
            detail,
            clause,
            backtrace: Vec::new(),
            occurrences: None,
            calls: Vec::new(),
            exemption: None,
        }
    }
}

impl Finding {
    /// Whether it shows only in a run that has its device under a second API too.
    pub fn needs_other_api(&self) -> bool {
        self.call == native::OTHER_API
    }

    /// Whether it is of bytes that a command left in memory, and not of what a call gave.
    pub fn is_of_data(&self) -> bool {
        Got::is_of_memory(&self.got)
    }

    /// Whether it fails a run unless it is exempted.
    pub fn fails(&self, strict: bool) -> bool {
        strict || self.severity == Severity::Error
    }
}
