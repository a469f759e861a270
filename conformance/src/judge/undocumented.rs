//! Results that a function's description does not list, in any test that uses the device.

use super::Judgement;
use crate::model::DOCUMENTED;
use ur_conform_adapters::log::{Expectation, Step};
use ur_conform_expectations::{Check, Getter, Severity, Table, Violation};

/// A warning for each such result among `steps`. A getter's results are left to its queries' tests.
pub(crate) fn undocumented(steps: &[Step], table: &Table) -> impl Iterator<Item = Violation> {
    steps.iter().enumerate().filter_map(|(position, step)| {
        let Step::Return(function, code, _) = step else { return None };
        let is_getter = || Getter::ALL.iter().any(|getter| getter.function() == function);
        if code.0 == 0 || table.function(function)?.results.contains(code) || is_getter() {
            return None;
        }
        // A test that asks for this very result has found it in the description's prose.
        if matches!(steps.get(position + 1), Some(Step::Expect(Expectation::Result(codes), _)) if codes.contains(code)) {
            return None;
        }
        let warning = Violation::error(Check::Claim, &**function, DOCUMENTED, code);
        let clause = format!("UR: {code} is not among the results of {function}");
        Some(warning.at(Severity::Warning).citing(clause))
    })
}

/// Adds those warnings to `judgement`, but for the results that it already finds fault with.
pub(super) fn warn(judgement: &mut Judgement, steps: &[Step], table: &Table) {
    for warning in undocumented(steps, table) {
        let repeats = |old: &Violation| (&old.call, &old.got) == (&warning.call, &warning.got);
        if !judgement.violations.iter().any(repeats) {
            judgement.check(Check::Claim, [warning]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use ur_conform_expectations::{Release, ResultCode};

    #[rstest]
    #[case::success("urKernelCreate", ResultCode::SUCCESS, 0)]
    #[case::listed("urKernelCreate", ResultCode::INVALID_KERNEL_NAME, 0)]
    #[case::unlisted("urKernelCreate", ResultCode::UNKNOWN, 1)]
    #[case::getter("urDeviceGetInfo", ResultCode::UNKNOWN, 0)]
    #[case::native("clCreateBuffer", ResultCode::UNKNOWN, 0)]
    fn only_an_unlisted_result_is_a_warning_and_only_once(
        #[case] function: &'static str,
        #[case] code: ResultCode,
        #[case] warnings: usize,
    ) {
        let (step, mut judgement) =
            (Step::Return(function.into(), code, Vec::new()), Judgement::default());
        warn(&mut judgement, &[step.clone(), step], &Table::builtin(Release::LATEST));
        assert_eq!((judgement.violations.len(), judgement.has_error()), (warnings, false));
    }
}
