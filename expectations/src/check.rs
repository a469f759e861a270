//! The checks, and what it means to break one.

use serde::{Deserialize, Serialize};
use std::fmt;

/// One property that a test holds an answer to. `docs/checks.md` states each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// Asking for the size succeeds, or fails as the query's marks allow.
    Supported,
    /// The size is the table's.
    Size,
    /// Reading gives the result and size that asking did.
    Read,
    /// No byte outside the buffer changes.
    Bounds,
    /// Every byte of the answer is written.
    Written,
    /// Text ends in a NUL.
    String,
    /// Booleans, enums and flags hold defined values.
    Domain,
    /// Too small a buffer is refused and left alone.
    ShortBuffer,
    /// Bad arguments give the specified errors.
    Arguments,
    /// A returned handle is the right object.
    Handle,
    /// Asking again gives the same answer.
    Stable,
    /// The value agrees with the specifications' limits and with the other queries.
    Rule,
    /// The value agrees with the native API.
    Native,
    /// What the device says that it can do, it does.
    Claim,
    /// Commands do what the model of memory and order says.
    Command,
    /// The process survives the call.
    Crash,
    /// The call returns in time.
    Timeout,
    /// No sanitizer reports an error.
    Sanitizer,
    /// No two commands beneath UR touch the same bytes in no order, with one of them writing.
    Hazard,
    /// The adapter keeps Level Zero's rules for its callers, and leaks none of its objects.
    Usage,
}

impl Check {
    /// Every check, in the order in which findings are shown.
    pub const ALL: &[Self] = &[
        Self::Supported,
        Self::Size,
        Self::Read,
        Self::Bounds,
        Self::Written,
        Self::String,
        Self::Domain,
        Self::ShortBuffer,
        Self::Arguments,
        Self::Handle,
        Self::Stable,
        Self::Rule,
        Self::Native,
        Self::Claim,
        Self::Command,
        Self::Crash,
        Self::Timeout,
        Self::Sanitizer,
        Self::Hazard,
        Self::Usage,
    ];

    /// The name that reports and exemptions use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::Size => "size",
            Self::Read => "read",
            Self::Bounds => "bounds",
            Self::Written => "written",
            Self::String => "string",
            Self::Domain => "domain",
            Self::ShortBuffer => "short_buffer",
            Self::Arguments => "arguments",
            Self::Handle => "handle",
            Self::Stable => "stable",
            Self::Rule => "rule",
            Self::Native => "native",
            Self::Claim => "claim",
            Self::Command => "command",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Sanitizer => "sanitizer",
            Self::Hazard => "hazard",
            Self::Usage => "usage",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Whether a finding fails a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Only implausible, or against a limit that UR does not repeat. Fails under `--strict`.
    Warning,
    /// Against UR's specification or types, the device's other answers, or its native API.
    Error,
}

/// A broken check, before any exemption is looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// What was broken.
    pub check: Check,
    /// How badly.
    pub severity: Severity,
    /// The call that showed it: `read`, `urQueueCreate`.
    pub call: String,
    /// What would have been right, for people.
    pub expected: String,
    /// A token that is the same in every run: a decimal number, a signal's or a result's name.
    pub got: String,
    /// Every value involved and where it came from, for people.
    pub detail: Option<String>,
    /// The clause or the contradiction that it rests on, with its source first: "UR: ...".
    pub clause: Option<String>,
}

impl Violation {
    /// An error with no detail.
    pub fn error(
        check: Check,
        call: impl Into<String>,
        expected: impl ToString,
        got: impl ToString,
    ) -> Self {
        Self {
            check,
            severity: Severity::Error,
            call: call.into(),
            expected: expected.to_string(),
            got: got.to_string(),
            detail: None,
            clause: None,
        }
    }

    /// The same violation with another severity.
    #[must_use]
    pub fn at(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// The same violation with the values behind it.
    #[must_use]
    pub fn because(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// The same violation with the clause or the contradiction that it rests on.
    #[must_use]
    pub fn citing(self, clause: impl Into<String>) -> Self {
        Self { clause: Some(clause.into()), ..self }
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}
