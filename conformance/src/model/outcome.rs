//! How a test that uses a device went.

use serde::{Deserialize, Serialize};
use std::fmt;
use ur_conform_adapters::log::Name;
use ur_conform_adapters::{FailedCall, Missing};
use ur_conform_expectations::{Got, ResultCode};

/// All that one test found. It passed if there is nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// What kept it from its end.
    pub missing: Option<Missing>,
    pub mismatches: Vec<Mismatch>,
    /// Whether a slow command was never seen to outlast the enqueueing of those behind it.
    pub unraced: bool,
}

impl Outcome {
    /// Whether it has something against the driver.
    pub fn finds_fault(&self) -> bool {
        matches!(self.missing, Some(Missing::Failed(_))) || !self.mismatches.is_empty()
    }

    /// Whether the test came to its end, and any mismatch is doubtful.
    pub fn only_warns(&self) -> bool {
        self.missing.is_none() && self.mismatches.iter().all(|it| it.basis == Basis::Plausibility)
    }
}

/// What a test required of a function, and what it saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mismatch {
    pub function: String,
    pub required: Required,
    pub got: Got,
    /// What was being tried, with the values.
    pub tried: Option<String>,
    pub basis: Basis,
}

/// What a function had to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Required {
    Success,
    /// Return one of these results, or any error if there are none.
    Refusal(Vec<ResultCode>),
    /// Give a number between these two, inclusive.
    Within([u64; 2]),
    /// Give what these words say.
    Described(String),
}

/// Why the test required it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Basis {
    /// The test's own statement, which holds the device to its word.
    Statement,
    /// This clause of a specification.
    Clause(Name),
    /// It is only what one would expect. A correct driver may differ.
    Plausibility,
}

impl Mismatch {
    /// One that rests on the test's statement.
    pub fn new(
        function: impl Into<String>,
        required: impl Into<Required>,
        got: impl Into<Got>,
    ) -> Self {
        let (function, required, got) = (function.into(), required.into(), got.into());
        Self { function, required, got, tried: None, basis: Basis::Statement }
    }

    /// Whether no test can go on after it, nor take it lightly.
    pub fn is_final(&self) -> bool {
        self.got == Got::NOT_EXPORTED || self.got.loses_device()
    }

    pub fn rest_on(&mut self, basis: Basis) {
        if !self.is_final() {
            self.basis = basis;
        }
    }
}

impl From<FailedCall> for Mismatch {
    fn from(failure: FailedCall) -> Self {
        Self::new(failure.function, Required::Success, failure.got)
    }
}

impl<T: Into<String>> From<T> for Required {
    fn from(words: T) -> Self {
        Self::Described(words.into())
    }
}

impl fmt::Display for Required {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => ResultCode::SUCCESS.fmt(f),
            Self::Refusal(codes) if codes.is_empty() => f.write_str("a refusal"),
            Self::Refusal(codes) => {
                Vec::from_iter(codes.iter().map(ToString::to_string)).join(" or ").fmt(f)
            }
            Self::Within([least, most]) if least == most => least.fmt(f),
            Self::Within([least, u64::MAX]) => write!(f, "at least {least}"),
            Self::Within([least, most]) => write!(f, "{least} to {most}"),
            Self::Described(words) => words.fmt(f),
        }
    }
}
