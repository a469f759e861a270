//! One exemption, and what it selects.

use super::read::Mistake;
use super::scope::Scope;
use crate::model::{Citation, Finding, size_token};
use std::ops::Range as Span;
use toml::value::Date;
use ur_conform_expectations::{Check, Severity};

/// One `[[backend]]` table.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Folded.
    pub backend: String,
    /// Tests by their key. None stands for `"*"`.
    pub queries: Option<Vec<String>>,
    /// Empty only in an entry that skips.
    pub checks: Vec<Check>,
    /// As [`token`] gives it.
    pub got: Option<String>,
    /// The calls that it is for. Empty for any.
    pub calls: Vec<String>,
    pub severity: Option<Severity>,
    pub scope: Scope,
    pub expires: Option<Date>,
    pub skip: bool,
    pub citation: Citation,
    /// Where it is in its file's text, from its header to the end of its last value.
    pub span: Span<usize>,
    /// Values that are valid and can hardly be meant.
    pub slips: Vec<Mistake>,
}

impl Entry {
    /// Whether `finding` is the failure that this entry lists, in a test that it selects.
    pub fn lists(&self, finding: &Finding) -> bool {
        self.is_for(finding.check, finding.severity, &finding.got, &finding.call)
    }

    /// The same, for a finding with these parts.
    pub fn is_for(&self, check: Check, severity: Severity, got: &str, call: &str) -> bool {
        self.checks.contains(&check)
            && self.severity.is_none_or(|own| own == severity)
            && self.got.as_ref().is_none_or(|own| *own == token(got))
            && self.has_call(call)
    }

    /// Whether it is for what `call` does.
    pub fn has_call(&self, call: &str) -> bool {
        self.calls.is_empty() || self.calls.iter().any(|own| own.eq_ignore_ascii_case(call.trim()))
    }

    /// Whether a run would fail for `finding` without this entry, or the entry is meant for the
    /// warnings of a stricter run.
    pub fn is_needed_for(&self, finding: &Finding, strict: bool) -> bool {
        self.lists(finding) && (finding.fails(strict) || self.severity.is_some())
    }

    /// Whether the listed failure has to be there.
    pub fn must_fail(&self) -> bool {
        !self.citation.flaky && !self.skip
    }
}

/// The tables that hold entries for a device of `backend`: its own, and for a UR adapter `[[ur]]`.
pub(super) fn tables(backend: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::once(backend).chain(backend.starts_with("ur_").then_some("ur"))
}

/// What all spellings of one wrong answer have in common: `UR_RESULT_ERROR_INVALID_VALUE` and
/// `invalid-value`, `0x10` and `16`, or `UNWRITTEN` and the number that an unwritten size holds.
pub(crate) fn token(got: &str) -> String {
    let got = got.trim();
    let is_name = got.starts_with(|c: char| c.is_ascii_alphabetic())
        && got.bytes().all(|it| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'-'));
    if is_name {
        let name = got.to_ascii_uppercase().replace('-', "_");
        let bare = name.strip_prefix("UR_RESULT_ERROR_").or(name.strip_prefix("UR_RESULT_"));
        return bare.unwrap_or(&name).to_owned();
    }
    let number =
        hexadecimal(got).or_else(|| got.parse().ok().filter(|_| !got.starts_with(['0', '+'])));
    number.map_or_else(|| got.to_owned(), |number| size_token(number as usize))
}

/// The number in `0xff20`.
pub(super) fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x").or(text.strip_prefix("0X"))?, 16).ok()
}
