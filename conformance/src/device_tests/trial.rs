//! One run of a test on one device, and the ways in which it compares what it sees.
//!
//! Each `expect_*` method logs its comparison, and so a reproducer can make it too.

use crate::model::{Basis, Mismatch, Outcome, Reply};
use std::ops::{Deref, RangeInclusive};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use ur_conform_adapters::log::{self, Data, Expectation, Step};
use ur_conform_adapters::ur::{Fixtures, ObjectScope, UrError, Usm, objects};
use ur_conform_adapters::{Handle, Missing};
use ur_conform_expectations::ResultCode;

/// Why a test ended early.
#[derive(Debug)]
pub(super) enum Stop {
    /// It does not apply or cannot be tried, or a call failed. The text says what was being tried.
    Missing(Missing, Option<String>),
    Mismatch(Box<Mismatch>),
}

/// What a test works with. What is made through it is released when the test ends.
pub(super) struct Trial<'a> {
    scope: ObjectScope<'a>,
    pub fixtures: &'a Fixtures<'a>,
    pub inputs: &'static [&'static str],
    noted: Mutex<Vec<Mismatch>>,
}

impl<'a> Trial<'a> {
    /// Runs `body`, and releases what it made.
    pub fn run(
        fixtures: &'a Fixtures<'a>,
        inputs: &'static [&'static str],
        body: impl FnOnce(&Self) -> Result<(), Stop>,
    ) -> Reply {
        let scope = fixtures.scope.nested(fixtures.scope.device());
        let trial = Self { scope, fixtures, inputs, noted: Mutex::default() };
        let mut outcome = Outcome::default();
        if let Err(stop) = body(&trial) {
            trial.keep_host_memory();
            match stop {
                Stop::Missing(missing, tried) => {
                    outcome.missing = Some((trial.session.missing(missing), tried))
                }
                Stop::Mismatch(_) => trial.note(stop),
            }
        }
        outcome.failed_releases = trial.release();
        outcome.mismatches =
            std::mem::take(&mut trial.noted.lock().unwrap_or_else(PoisonError::into_inner));
        match outcome.missing.clone().filter(|_| !outcome.finds_fault()) {
            Some((missing, _)) => Reply::Missing(missing),
            None => Reply::Tested(outcome),
        }
    }

    /// Keeps the mismatch in `stop` for the judge, where the test can go on after it.
    pub fn note(&self, stop: Stop) {
        let Stop::Mismatch(mismatch) = stop else { panic!("a test cannot go on after {stop:?}") };
        self.noted.lock().unwrap_or_else(PoisonError::into_inner).push(*mismatch);
    }

    /// The device's context, if its answer to the first input is a "yes".
    pub fn claimed(&self) -> Result<Handle, Stop> {
        self.require(self.inputs[0])?;
        self.shared_context()
    }

    /// The flags that the device answers the first input with, if they have `flag`, named `name`.
    pub fn claims_flag(&self, flag: u32, name: &str) -> Result<u32, Stop> {
        match self.flags(self.inputs[0])? {
            flags if flags & flag != 0 => Ok(flags),
            _ => Err(Stop::unsupported(format!("the device's {} lacks {name}", self.inputs[0]))),
        }
    }

    /// The context that the device's fixtures are in.
    pub fn shared_context(&self) -> Result<Handle, Stop> {
        Ok(self.fixtures.get(&objects::CONTEXT)?)
    }

    /// The shared context, if the device has USM of `kind`.
    pub fn with_usm(&self, kind: Usm) -> Result<Handle, Stop> {
        match self.has_usm(kind)? {
            true => self.shared_context(),
            false => Err(Stop::unsupported(format!("the device's {} lacks ACCESS", kind.query()))),
        }
    }

    /// Holds the host's memory at `address`, which `function` was to write, to `expected`.
    pub fn expect_memory(
        &self,
        function: &str,
        address: Handle,
        expected: &Data,
    ) -> Result<(), Stop> {
        let (right, seen) = (expected.bytes(), self.load(address, expected.size()));
        log::record(|| Step::Expect(Expectation::Memory(address, expected.clone()), right == seen));
        if right == seen {
            return Ok(());
        }
        let mut wrong = (0..right.len()).filter(|at| right[*at] != seen[*at]);
        let (first, count) = (wrong.next().unwrap_or_default() / 4 * 4, 1 + wrong.count());
        let word = |bytes: &[u8]| {
            bytes[first..].iter().take(4).rfold(0, |word, byte| word << 8 | u32::from(*byte))
        };
        let detail = format!(
            "{count} of {} bytes are wrong; the word at byte {first} is {:#x}, not {:#x}",
            right.len(),
            word(&seen),
            word(&right)
        );
        Err(Stop::mismatch(function, "the right data", Mismatch::WRONG_DATA).trying(detail))
    }

    /// Holds `result`, that of the latest call, to one of `codes`, or to any error if there are
    /// none. That call was of `function`.
    pub fn expect_refusal<T>(
        &self,
        function: &str,
        result: Result<T, UrError>,
        codes: &[ResultCode],
    ) -> Result<(), Stop> {
        let got = match result {
            Ok(_) => ResultCode::SUCCESS,
            Err(UrError::Returned(call, code)) if call == function => code,
            Err(fault) => return Err(fault.into()),
        };
        let holds = got != ResultCode::SUCCESS && (codes.is_empty() || codes.contains(&got));
        log::record(|| Step::Expect(Expectation::Result(codes.into()), holds));
        let names = Vec::from_iter(codes.iter().map(ToString::to_string)).join(" or ");
        let expected = if codes.is_empty() { "a refusal" } else { &names };
        if holds { Ok(()) } else { Err(Stop::mismatch(function, expected, got)) }
    }

    /// Holds `address`, which the latest call gave, to a multiple of `alignment`. That call was of
    /// `function`.
    pub fn expect_aligned(
        &self,
        function: &str,
        address: Handle,
        alignment: usize,
    ) -> Result<(), Stop> {
        let holds = address.0.is_multiple_of(alignment);
        log::record(|| Step::Expect(Expectation::Aligned(alignment), holds));
        let misaligned =
            || Stop::mismatch(function, format!("a multiple of {alignment}"), "MISALIGNED");
        if holds { Ok(()) } else { Err(misaligned()) }
    }

    /// Holds `value`, which the latest call wrote, to `range`. That call was of `function`.
    pub fn expect_output(
        &self,
        function: &str,
        value: u64,
        range: RangeInclusive<u64>,
    ) -> Result<(), Stop> {
        within(function, value, &range, Expectation::Output([*range.start(), *range.end()]))
    }

    /// The unsigned number of `size` bytes at `address`.
    pub fn number_at(&self, address: Handle, size: usize) -> u64 {
        self.load(address, size).iter().rfold(0, |number, byte| number << 8 | u64::from(*byte))
    }

    /// Holds the number of `size` bytes at `address`, which `function` was to set, to `range`.
    pub fn expect_number(
        &self,
        function: &str,
        address: Handle,
        size: usize,
        range: RangeInclusive<u64>,
    ) -> Result<(), Stop> {
        within(
            function,
            self.number_at(address, size),
            &range,
            Expectation::Number(address, size, [*range.start(), *range.end()]),
        )
    }
}

/// Sleeps. The test's time limit then starts anew.
pub(super) fn pause(duration: Duration) {
    log::record(|| Step::Pause(duration));
    std::thread::sleep(duration);
}

fn within(
    function: &str,
    value: u64,
    range: &RangeInclusive<u64>,
    expectation: Expectation,
) -> Result<(), Stop> {
    let holds = range.contains(&value);
    log::record(|| Step::Expect(expectation, holds));
    let expected = || match (*range.start(), *range.end()) {
        (least, most) if least == most => least.to_string(),
        (least, u64::MAX) => format!("at least {least}"),
        (least, most) => format!("{least} to {most}"),
    };
    if holds { Ok(()) } else { Err(Stop::mismatch(function, expected(), value)) }
}

impl<'a> Deref for Trial<'a> {
    type Target = ObjectScope<'a>;

    fn deref(&self) -> &ObjectScope<'a> {
        &self.scope
    }
}

impl Stop {
    /// The test does not apply to the device, in these words.
    pub fn unsupported(why: impl Into<String>) -> Self {
        Missing::Unsupported(why.into()).into()
    }

    /// `call` gave `got`, against the test's statement. `got` is a token that exemptions pin, and
    /// so is the same in every run.
    pub fn mismatch(call: &str, expected: impl ToString, got: impl ToString) -> Self {
        let (expected, got) = (expected.to_string(), got.to_string());
        Self::Mismatch(Box::new(Mismatch {
            call: call.into(),
            expected,
            got,
            tried: None,
            basis: Basis::Statement,
        }))
    }

    /// The same, where a correct driver could do so too. It serves a failed call as well.
    pub fn doubtful(self) -> Self {
        self.resting_on(Basis::Plausibility)
    }

    /// The same, with what was being tried, ahead of any detail that it has.
    pub fn trying(mut self, what: String) -> Self {
        let tried = match &mut self {
            Self::Mismatch(mismatch) => &mut mismatch.tried,
            Self::Missing(_, tried) => tried,
        };
        *tried = Some(tried.iter().fold(what, |what, detail| format!("{what}: {detail}")));
        self
    }

    pub fn resting_on(self, basis: Basis) -> Self {
        match self {
            Self::Mismatch(mismatch) => Self::Mismatch(Box::new(Mismatch { basis, ..*mismatch })),
            Self::Missing(Missing::Failed(error), tried) if error.got != "NOT_EXPORTED" => {
                let expected = "SUCCESS".into();
                Self::Mismatch(Box::new(Mismatch {
                    call: error.call,
                    expected,
                    got: error.got,
                    tried,
                    basis,
                }))
            }
            other => other,
        }
    }
}

impl From<Missing> for Stop {
    fn from(missing: Missing) -> Self {
        Self::Missing(missing, None)
    }
}

impl From<UrError> for Stop {
    fn from(fault: UrError) -> Self {
        Missing::from(fault).into()
    }
}
