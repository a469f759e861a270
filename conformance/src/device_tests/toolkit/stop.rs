//! Why a test ends early, and how it explains that.

use crate::model::{Basis, Mismatch, Required};
use ur_conform_adapters::log::{self, Name, Step};
use ur_conform_adapters::{FailedCall, Missing};
use ur_conform_expectations::{Got, ResultCode};

/// What a test, or a step of one, gives.
pub type Result<T = (), E = Stop> = std::result::Result<T, E>;

/// Why a test, or one case of it, ended early.
#[derive(Debug)]
pub enum Stop {
    /// It does not apply to the device, or cannot be tried or judged there.
    Missing(Missing),
    /// The driver did not do what was required. A call that fails is one of these.
    Mismatch(Box<Mismatch>),
}

/// The test does not apply, since the device says `why`.
pub fn unsupported<T>(why: impl Into<String>) -> Result<T> {
    Err(Stop::Missing(Missing::Unsupported(why.into())))
}

/// The device may have what the test is about, but the suite cannot try it.
pub fn untried<T>(why: impl Into<String>) -> Result<T> {
    Err(Stop::Missing(Missing::Untried(why.into())))
}

/// Tells the log that no small program can show what the test does from here on.
pub fn unreproducible(why: &'static str) {
    log::record(|| Step::Unreproducible(why.into()));
}

impl Stop {
    /// `function` gave `got`, against the test's statement.
    pub fn mismatch(
        function: impl Into<String>,
        required: impl Into<Required>,
        got: impl Into<Got>,
    ) -> Result {
        Err(Self::Mismatch(Box::new(Mismatch::new(function, required, got))))
    }

    /// Whether a call returned one of `codes`, where it was to succeed.
    pub fn returned(&self, codes: &[ResultCode]) -> bool {
        self.refusal().is_some_and(|(_, code)| codes.contains(&code))
    }

    /// The function that turned a call down, and its result. A lost device is no refusal.
    pub fn refusal(&self) -> Option<(&str, ResultCode)> {
        let Self::Mismatch(mismatch) = self else { return None };
        match (&mismatch.required, &mismatch.got, &mismatch.basis) {
            (Required::Success, Got::Result(code), Basis::Statement) if !code.loses_device() => {
                Some((&mismatch.function, *code))
            }
            _ => None,
        }
    }
}

/// What a test can add to the mismatch in a result.
pub trait Explain<T>: Sized {
    /// The result, with `change` made to its mismatch.
    fn changing(self, change: impl FnOnce(&mut Mismatch)) -> Result<T>;

    /// With what was being tried, ahead of any detail that it has.
    fn trying(self, what: impl std::fmt::Display) -> Result<T> {
        self.changing(|mismatch| {
            let detail = mismatch.tried.take().map(|detail| format!(": {detail}"));
            mismatch.tried = Some(format!("{what}{}", detail.unwrap_or_default()));
        })
    }

    /// As a warning, since a correct driver could do so too.
    fn doubtful(self) -> Result<T> {
        self.changing(|mismatch| mismatch.rest_on(Basis::Plausibility))
    }

    /// As an error that rests on `clause`, which gives its source and then the rule.
    fn citing(self, clause: impl Into<Name>) -> Result<T> {
        self.changing(|mismatch| mismatch.rest_on(Basis::Clause(clause.into())))
    }
}

impl<T, E: Into<Stop>> Explain<T> for Result<T, E> {
    fn changing(self, change: impl FnOnce(&mut Mismatch)) -> Result<T> {
        let mut result = self.map_err(Into::into);
        if let Err(Stop::Mismatch(mismatch)) = &mut result {
            change(mismatch);
        }
        result
    }
}

impl From<Missing> for Stop {
    fn from(missing: Missing) -> Self {
        match missing {
            Missing::Failed(failure) => Self::Mismatch(Box::new(failure.into())),
            other => Self::Missing(other),
        }
    }
}

impl From<FailedCall> for Stop {
    fn from(failure: FailedCall) -> Self {
        Missing::from(failure).into()
    }
}
