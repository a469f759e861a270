//! One run of a test on one device.

use super::delay::Delay;
use super::*;
use crate::model::{Outcome, Reply, Required};
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use ur_conform_adapters::ur::{Fixtures, ObjectScope};
use ur_conform_expectations::{Constant, Kind, Query};

/// What a test works with. What is made through it is released when it ends.
pub struct Trial<'a> {
    scope: ObjectScope<'a>,
    pub fixtures: &'a Fixtures<'a>,
    outcome: &'a Mutex<Outcome>,
    /// The queue that takes the place of the shared one.
    pub(super) own_queue: OnceLock<Handle>,
    pub(super) delay: Mutex<Delay>,
}

impl<'a> Trial<'a> {
    fn new(fixtures: &'a Fixtures<'a>, device: Handle, outcome: &'a Mutex<Outcome>) -> Self {
        let (own_queue, delay) = Default::default();
        Self { scope: fixtures.scope.nested(device), fixtures, outcome, own_queue, delay }
    }

    /// Runs the `body` of a test.
    pub(super) fn run(fixtures: &Fixtures<'_>, body: impl FnOnce(&Trial<'_>) -> Result) -> Reply {
        let outcome = Mutex::default();
        let trial = Trial::new(fixtures, fixtures.scope.device(), &outcome);
        let missing = match trial.scoped(body) {
            Ok(()) => None,
            Err(Stop::Missing(missing)) => Some(missing),
            Err(Stop::Mismatch(mismatch)) if mismatch.got == Got::NOT_EXPORTED => {
                Some(trial.session.missing(FailedCall::new(mismatch.function, mismatch.got).into()))
            }
            Err(Stop::Mismatch(mismatch)) => {
                trial.outcome().mismatches.push(*mismatch);
                None
            }
        };
        let outcome = Outcome { missing, ..std::mem::take(&mut trial.outcome()) };
        match outcome.missing.clone().filter(|_| !outcome.finds_fault()) {
            Some(missing) => Reply::Missing(missing),
            None => Reply::Tested(outcome),
        }
    }

    /// Does `body`, and releases what it made.
    pub fn scoped<T>(&self, body: impl FnOnce(&Trial<'_>) -> Result<T>) -> Result<T> {
        self.scoped_on(self.device(), body)
    }

    /// The same, where objects are made on `device`.
    pub fn scoped_on<T>(
        &self,
        device: Handle,
        body: impl FnOnce(&Trial<'_>) -> Result<T>,
    ) -> Result<T> {
        let inner = Trial::new(self.fixtures, device, self.outcome);
        let mut result = body(&inner).inspect_err(|_| inner.keep_host_memory());
        for failure in inner.release() {
            let failed = Err(failure).citing("UR: an object that is live can be released");
            match (result.is_ok(), failed) {
                (false, Err(Stop::Mismatch(mismatch))) => self.outcome().mismatches.push(*mismatch),
                (_, failed) => result = result.and(failed),
            }
        }
        result
    }

    /// Keeps a mismatch in `result` for the judge, so that the test can go on, and tells whether
    /// there was none. Nothing goes on without a function, or once the device is lost.
    pub fn go_on(&self, result: Result) -> Result<bool> {
        match result {
            Err(Stop::Mismatch(mismatch)) if !mismatch.is_final() => {
                if mismatch.required == Required::Success {
                    // The commands before the call that failed may still be running.
                    self.keep_host_memory();
                }
                self.outcome().mismatches.push(*mismatch);
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }

    /// Tries each of `cases`, and goes on after each.
    pub fn each<T>(
        &self,
        cases: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(T) -> Result,
    ) -> Result {
        cases.into_iter().try_for_each(|case| self.go_on(attempt(case)).map(drop))
    }

    /// The `result` of a function that an adapter may lack. `UNSUPPORTED_FEATURE` then makes the
    /// test unsupported, with a warning if the header does not list that result for the function.
    /// It stays an error where a query says that the function works.
    pub fn optional<T>(&self, result: Result<T, FailedCall>) -> Result<T> {
        const REFUSAL: ResultCode = ResultCode::UNSUPPORTED_FEATURE;
        let failure = match result {
            Err(failure) if failure.returned(&[REFUSAL]) => failure,
            other => return Ok(other?),
        };
        let function = &*failure.function;
        let of_context = |query| Ok::<_, Stop>(self.session.number(self.shared_context()?, query)?);
        let claim = match function {
            "urEnqueueUSMFill2D" => of_context(CONTEXT_INFO_USM_FILL2D_SUPPORT)?,
            "urEnqueueUSMMemcpy2D" => of_context(CONTEXT_INFO_USM_MEMCPY2D_SUPPORT)?,
            "urEnqueueMemImageRead" | "urEnqueueMemImageWrite" | "urEnqueueMemImageCopy" => {
                self.says(IMAGE_SUPPORT)?
            }
            _ => None,
        };
        if claim > Some(0) {
            return Err(failure.into());
        }
        if !self.is_listed(function, REFUSAL) {
            let unlisted =
                format!("{function} is refused with a result that the header does not list for it");
            self.go_on(Err(failure.clone()).doubtful().trying(unlisted))?;
        }
        unsupported(failure.to_string())
    }

    /// Whether this release's header lists `code` among the results of `function`.
    pub fn is_listed(&self, function: &str, code: ResultCode) -> bool {
        self.session.table.function(function).is_some_and(|own| own.results.contains(&code))
    }

    /// The enumerators or flags of the type `ty` in this release.
    pub fn constants(&self, ty: &str) -> Vec<Constant> {
        match self.session.table.ty(ty).as_ref().map(|ty| &*ty.kind) {
            Some(Kind::Enum(all) | Kind::Flags(all)) => all.clone(),
            _ => Vec::new(),
        }
    }

    /// This release's row for the query `name`.
    pub fn query(&self, name: QueryName) -> Result<&Query> {
        self.session
            .table
            .find(&name)
            .map_or_else(|| unsupported(format!("the release has no {name}")), Ok)
    }

    /// Notes that the test's race did not come about, so that its pass proves less.
    pub fn missed_the_race(&self) {
        self.outcome().unraced = true;
    }

    /// Whether the device is a processor.
    pub fn is_cpu(&self) -> Result<bool> {
        Ok(self.flags(TYPE)? == DEVICE_TYPE_CPU)
    }

    pub(super) fn outcome(&self) -> MutexGuard<'_, Outcome> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Deref for Trial<'a> {
    type Target = ObjectScope<'a>;

    fn deref(&self) -> &ObjectScope<'a> {
        &self.scope
    }
}
