//! The tests that are neither a query's nor a rule's.

use super::{Judgement, protocol, refusal};
use crate::device_tests::DeviceTest;
use crate::model::{Found, GetterCall, Record, Reply, Verdict};
use std::cmp::Reverse;
use ur_conform_adapters::LoadError;
use ur_conform_adapters::log::Step;
use ur_conform_expectations::{Check, Getter, Got, Severity, Violation};

/// What tells one fault from another in the same test.
#[derive(Clone, PartialEq)]
pub(crate) struct Symptom {
    pub severity: Severity,
    pub check: Check,
    pub got: String,
    /// The function of UR that is at fault. Wrong bytes are one fault whichever command left them.
    function: Option<String>,
}

impl Symptom {
    pub fn of(Violation { severity, check, got, call, .. }: &Violation) -> Self {
        let is_own = call.starts_with("ur") && !Got::is_of_memory(got);
        Self {
            severity: *severity,
            check: *check,
            got: got.clone(),
            function: is_own.then(|| call.clone()),
        }
    }
}

/// The symptoms in the `record` of the test `name`, the gravest first.
pub(crate) fn symptoms(record: &Record, name: &str) -> Vec<Symptom> {
    let mut symptoms = Vec::from_iter(task(record, name).violations.iter().map(Symptom::of));
    symptoms.sort_by_key(|symptom| Reverse(symptom.severity));
    symptoms
}

/// A test that is one task, which `what` names: a start, a device test, making an object.
pub(crate) fn task(record: &Record, what: &str) -> Judgement {
    let mut judgement = ending(record, what);
    // Whatever the test made of that result, it is never a refusal.
    if let Some((function, code)) = record.lost_device()
        && let Some(check) = super::device_test::check_of(what)
        && !judgement.violations.iter().any(|found| found.got == code.to_string())
    {
        let lost = Violation::error(check, function, "a device that stays usable", code);
        judgement.check(check, [lost.citing("UR: the device hung, was reset or was removed")]);
        judgement.excuse = None;
    }
    if let Some(function) = DeviceTest::named(what).and_then(DeviceTest::inputs_of)
        && record.steps.iter().any(|step| matches!(step, Step::Call(call) if call.is_strict))
    {
        // How an adapter treats its own objects is for the tests of the function's effect.
        judgement
            .violations
            .retain(|it| (it.check, it.severity) != (Check::Usage, Severity::Warning));
        for crash in judgement.violations.iter_mut().filter(|found| found.check == Check::Crash) {
            crash.detail.get_or_insert(format!(
                "each input of {function} ends at a guard page, and is unmapped once it returns"
            ));
        }
    }
    if DeviceTest::named(what).is_some_and(|test| !test.is_promised()) {
        let stacks = judgement.backtraces.iter_mut().map(|(violation, _)| violation);
        judgement
            .violations
            .iter_mut()
            .chain(stacks)
            .for_each(|it| it.severity = Severity::Warning);
    }
    if let Some(Found { sequence, others, is_alone }) = record.found.as_deref() {
        for violation in &mut judgement.violations {
            let seen = violation.detail.take().map(|seen| seen + "\n").unwrap_or_default();
            violation.detail = Some(format!("{seen}{sequence}"));
        }
        for other in others.iter().map(|other| task(other, what)) {
            // The test is unsupported only if all its sequences are.
            let is_lacking = |of: &Judgement| matches!(of.excuse, Some((Verdict::Unsupported, _)));
            // A warning does not make up for the sequences that were not run.
            let is_cut_short = judgement.excuse.is_none()
                && !judgement.has_error()
                && matches!(other.excuse, Some((Verdict::Blocked, _)));
            if is_cut_short || is_lacking(&judgement) && !is_lacking(&other) {
                (judgement.excuse, judgement.gap) = (other.excuse, other.gap);
                judgement.checked.extend(other.checked);
            }
            judgement.backtraces.extend(other.backtraces);
            for violation in other.violations {
                judgement.check(violation.check, [violation]);
            }
        }
        // One sequence does not show that a listed fault is gone.
        if *is_alone {
            judgement.checked.clear();
        }
    }
    judgement
}

/// A test that several workers have done, each with one of `records`. It has all their findings.
pub(crate) fn repeated(records: &[Record], what: &str) -> Option<Judgement> {
    records.iter().map(|record| task(record, what)).reduce(|mut all, other| {
        let mut checked = std::mem::take(&mut all.checked);
        checked.retain(|check| other.checked.contains(check));
        if all.violations.is_empty() {
            all.output = other.output;
        }
        other.violations.into_iter().for_each(|found| all.check(found.check, [found]));
        all.backtraces.extend(other.backtraces);
        Judgement { checked, died: all.died || other.died, ..all }
    })
}

fn ending(record: &Record, what: &str) -> Judgement {
    let mut judgement = Judgement::default();
    if !judgement.endings([record], what) {
        return judgement;
    }
    match record.reply() {
        Some(Reply::Started(started)) => match &**started {
            Ok(listing) => judgement.check(Check::Supported, listing.failures.iter().map(refusal)),
            Err(LoadError::Failed(error)) => judgement.check(Check::Supported, [refusal(error)]),
            Err(absent) => judgement.excuse = Some((Verdict::Unsupported, absent.to_string())),
        },
        Some(Reply::SubDevices(Err(error))) => judgement.check(Check::Supported, [refusal(error)]),
        Some(Reply::Released(failed)) => {
            judgement.check(Check::Supported, failed.iter().map(refusal))
        }
        Some(Reply::Tested(outcome)) => super::device_test::outcome(&mut judgement, what, outcome),
        Some(Reply::NativeAnswers(native_answers)) => {
            judgement.check(Check::Supported, None);
            judgement.check(Check::Native, super::native::unavailable(native_answers));
        }
        _ => judgement.check(Check::Supported, None),
    }
    judgement
}

/// A new worker did not find the driver as the first one had.
pub(crate) fn restart(record: &Record) -> Judgement {
    let mut judgement = task(record, "restart");
    if judgement.violations.is_empty() {
        let detail = judgement
            .excuse
            .take()
            .map_or_else(|| "the driver listed other devices".into(), |(_, reason)| reason);
        let violation = Violation::error(Check::Stable, "restart", "1 list of devices", 2);
        judgement.check(
            Check::Stable,
            [violation
                .because(format!("after a restart: {detail}"))
                .citing("Contradiction: two processes on one machine are given different devices")],
        );
    }
    judgement
}

/// What is wrong with the arguments of a misuse.
fn condition(call: GetterCall) -> &'static str {
    match call {
        GetterCall::NullHandle => "its handle is null",
        GetterCall::UnknownQuery => "propName is beyond the enum's last value",
        GetterCall::ZeroSize => "it has a buffer and propSize is 0",
        GetterCall::NoBuffer => "it has a propSize and no buffer",
        _ => "it has neither a buffer nor a size pointer",
    }
}

/// The argument errors of some getters. Each record is one bad call of the getter given with it.
pub(crate) fn arguments(misuses: &[(Getter, Record)]) -> Judgement {
    let mut judgement = Judgement::default();
    let whole = judgement.endings(misuses.iter().map(|(_, record)| record), "make_object");
    let seen = || {
        misuses.iter().flat_map(|(getter, record)| {
            record.seen.iter().map(move |observation| (getter, observation))
        })
    };
    for (getter, observation) in seen() {
        let (call, got) = (observation.call, observation.result);
        if let Some(expected) = call.specified(*getter).filter(|expected| *expected != got) {
            let violation = Violation::error(Check::Arguments, call.name(), expected, got);
            judgement.violations.push(violation.because(getter.function()).citing(format!(
                "UR: {} returns {expected} when {}",
                getter.function(),
                condition(call)
            )));
        }
    }
    judgement.violations.extend(protocol::overrun(seen().map(|(_, observation)| observation)));
    if whole {
        judgement.checked.extend([Check::Arguments, Check::Bounds]);
    }
    judgement
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Basis, Ending, Mismatch, Outcome, Required};
    use rstest::rstest;

    #[rstest]
    #[case(Basis::Plausibility, Some(Verdict::Blocked))]
    #[case(Basis::Statement, None)]
    fn only_an_error_outweighs_the_sequences_that_were_not_run(
        #[case] basis: Basis,
        #[case] verdict: Option<Verdict>,
    ) {
        let test = &ur_conform_expectations::commands::tests()[0];
        let (sequence, others) = (test.sequences(0).next().unwrap(), vec![Record::not_run("why")]);
        let mismatch = Mismatch { basis, ..Mismatch::new("urQueueFinish", Required::Success, 1) };
        let outcome = Outcome { mismatches: vec![mismatch], ..Outcome::default() };
        let record = Record {
            found: Some(Box::new(Found { sequence, others, is_alone: false })),
            ..Record::of(Ending::Replied(Reply::Tested(outcome)))
        };
        assert_eq!(task(&record, &test.name).excuse.map(|(verdict, _)| verdict), verdict);
    }
}
