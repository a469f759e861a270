//! Whichever UR function fails, the run fails or loses no check.
//!
//! The functions are those in the journal of a clean run, so a new test is covered unasked.

use crate::functions::families_of_effects;
use crate::support::{Outcome, Suite};
use rstest::rstest;
use std::collections::BTreeSet;

/// Each function fails with a result of its own, from here on, so that a finding tells its cause.
const FIRST_RESULT: usize = 700_000;

struct Injection<'a> {
    suite: &'a dyn Fn(&str) -> Suite,
    arguments: &'a [&'a str],
    /// What is added to each fault.
    condition: &'a str,
    /// Each test of the clean run, with each check that ran in it.
    checks: BTreeSet<(String, String)>,
}

fn checks(run: &Outcome) -> BTreeSet<(String, String)> {
    let of = |test: crate::support::Test<'_>| {
        let checked = test["checked"].as_array().into_iter().flatten();
        checked.map(|check| (test.id().to_owned(), check.to_string())).collect::<Vec<_>>()
    };
    // A test of inputs counts a refusal as not tried, and leaves it to the others.
    let tests = run.tests().filter(|test| !test.name().ends_with("_inputs"));
    // Its fault comes and goes, which changes the checks that it reaches.
    tests.filter(|test| test.name() != "timestamp_goes_with_its_queue").flat_map(of).collect()
}

impl Injection<'_> {
    /// Fails all of `functions` at once, and then again without those whose result failed a
    /// test. So the number of runs follows how deeply calls rest on each other, not their number.
    fn verify(&self, functions: &[(usize, &str)]) {
        if functions.is_empty() {
            return;
        }
        let fault = |(code, function): &(usize, &str)| {
            format!("{function} code={code} {};", self.condition)
        };
        let run =
            (self.suite)(&functions.iter().map(fault).collect::<String>()).run(self.arguments);
        let failed = run.tests().filter(|test| test.verdict() == "fail");
        let errors = failed.flat_map(|test| test.findings()).filter(|f| f["severity"] == "error");
        let found: BTreeSet<usize> =
            errors.filter_map(|f| f["got"].as_str()?.parse().ok()).collect();
        let mut rest = functions.to_vec();
        rest.retain(|(code, _)| !found.contains(code));
        if rest.len() < functions.len() {
            assert!(!run.status.success(), "{run}");
            return self.verify(&rest);
        }
        let lost: Vec<_> = self.checks.difference(&checks(&run)).take(5).cloned().collect();
        match functions {
            _ if run.status.success() && lost.is_empty() => {}
            [(_, function)] => {
                assert!(!run.status.success(), "{function} fails, and {lost:?} vanish\n{run}")
            }
            _ => functions.chunks(functions.len().div_ceil(2)).for_each(|half| self.verify(half)),
        }
    }
}

fn fail_each(suite: &dyn Fn(&str) -> Suite, arguments: &[&str], condition: &str, least: usize) {
    let clean = suite("").run(arguments);
    let called = clean.exits(0).events("call").into_iter();
    let called: BTreeSet<&str> = called.filter_map(|call| call.split(' ').next()).collect();
    assert!(called.len() >= least, "{called:?}");
    let injection = Injection { suite, arguments, condition, checks: checks(&clean) };
    // A library that cannot name its queries is not recognised, which no finding tells of.
    let (printers, others): (Vec<_>, Vec<_>) =
        (FIRST_RESULT..).zip(called).partition(|(_, function)| function.starts_with("urPrint"));
    injection.verify(&printers);
    injection.verify(&others);
}

#[rstest]
fn of_the_library_alone(#[values("", "after=1")] condition: &str) {
    let suite = |faults: &str| Suite::faulty(faults).env("FAULTY_UR_SUB_DEVICES", "2");
    fail_each(&suite, &["--family", "device,loader,adapter,platform"], condition, 15);
}

#[rstest]
// The simulator runs no command, so these families are left to PoCL.
#[case::level_zero(&[], "ur_level_zero::0", &["limits", "transfers", "ordering"])]
#[case::opencl(&["--pocl", "--gpu", "none"], "ur_opencl::0", &[])]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn of_a_real_driver(#[case] drivers: &[&str], #[case] device: &str, #[case] left_out: &[&str]) {
    let suite = |faults: &str| Suite::wrapping(faults).drivers(drivers);
    let families = families_of_effects();
    let families =
        Vec::from_iter(families.split(',').filter(|it| !left_out.contains(it))).join(",");
    let arguments = ["--device", device, "--known-failures", "builtin", "--family", &families];
    fail_each(&suite, &arguments, "", 60);
}
