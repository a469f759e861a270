//! A test that used the device.

use super::Judgement;
use crate::device_tests::DeviceTest;
use crate::model::{Basis, Gap, Mismatch, Outcome};
use ur_conform_adapters::Missing;
use ur_conform_expectations::{Check, Got, Severity, Violation, family};

/// The check of what the device test `name` finds.
pub(super) fn check_of(name: &str) -> Option<Check> {
    let test = DeviceTest::named(name)?;
    Some(match test.sequences {
        Some(_) => Check::Command,
        None if test.family == family::ERRORS => Check::Arguments,
        None => Check::Claim,
    })
}

/// Judges the `outcome` of the test `name`.
pub(super) fn outcome(judgement: &mut Judgement, name: &str, outcome: &Outcome) {
    let (test, check) =
        DeviceTest::named(name).zip(check_of(name)).expect("only a device test has an outcome");
    let (statement, mut mismatches) = (&test.statement, outcome.mismatches.clone());
    if let Some(Missing::Failed(failure)) = &outcome.missing {
        mismatches.push(failure.clone().into());
    }
    let finding = |Mismatch { function, required, got, tried, basis }| {
        let own = if got == Got::OVERRUN { Check::Bounds } else { check };
        let finding =
            Violation { detail: tried.clone(), ..Violation::error(own, function, required, got) };
        match basis {
            Basis::Statement if check == Check::Command => {
                finding.citing(format!("UR: {statement}"))
            }
            Basis::Statement => finding.citing(format!("Contradiction: {statement}")),
            Basis::Clause(clause) => finding.citing(clause),
            Basis::Plausibility => {
                finding.at(Severity::Warning).because(tried.unwrap_or_else(|| statement.into()))
            }
        }
    };
    judgement.check(check, mismatches.into_iter().map(finding));
    judgement.gap = outcome.unraced.then_some(Gap::Unraced);
    if let Some(missing) = &outcome.missing {
        // It did not come to its end, so it is no pass, and has shown no other fault to be gone.
        judgement
            .checked
            .retain(|checked| *checked != check || matches!(missing, Missing::Failed(_)));
        if !judgement.has_error() {
            judgement.excuse_for(missing);
        }
    }
}
