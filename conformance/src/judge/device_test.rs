//! A test that used the device.

use super::Judgement;
use crate::device_tests::DeviceTest;
use crate::model::{Basis, Mismatch, OVERRUN, Outcome};
use ur_conform_adapters::{CallError, Missing};
use ur_conform_expectations::{Check, Severity, Violation};

/// Judges the `outcome` of `test`.
pub(super) fn outcome(judgement: &mut Judgement, test: &DeviceTest, outcome: &Outcome) {
    let (check, statement) =
        (if test.sequences().is_some() { Check::Command } else { Check::Claim }, test.statement);
    let failed = |error: &CallError, tried: &Option<String>, basis| Mismatch {
        call: error.call.clone(),
        expected: "SUCCESS".into(),
        got: error.got.clone(),
        tried: tried.clone(),
        basis,
    };
    let mut mismatches = outcome.mismatches.clone();
    if let Some((Missing::Failed(error), tried)) = &outcome.missing {
        mismatches.push(failed(error, tried, Basis::Statement));
    }
    let releasable = || Basis::Clause("UR: an object that is live can be released".into());
    mismatches
        .extend(outcome.failed_releases.iter().map(|error| failed(error, &None, releasable())));
    let finding = |Mismatch { call, expected, got, tried, basis }| {
        let check = if got == OVERRUN { Check::Bounds } else { check };
        let finding =
            Violation { detail: tried.clone(), ..Violation::error(check, call, expected, got) };
        match basis {
            Basis::Statement if test.sequences().is_some() => {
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
}
