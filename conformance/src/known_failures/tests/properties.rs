//! Seeded property tests of the ranges, the matcher and the edits.

use super::editing::{added, pruned};
use super::{entry, judged, read};
use crate::known_failures::range::Range;
use crate::model::{Report, Verdict};
use crate::report::tests::{query, run};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use rstest::rstest;

const NAMES: &[&str] = &["NAME", "TYPE", "UUID"];
const CHECKS: &[&str] = &["size", "domain"];
const DEVICES: &[&str] = &["ur_opencl::0", "ur_opencl::0.0", "ur_opencl::1", "cpu::0"];

#[rstest]
#[case(">=1.3, <1.4", "1.3.24595+35", true)]
#[case(">1.3.24595+34", "1.3.24595+35", true)]
#[case("<1.10", "1.9", true)]
#[case("580.178.4", "580.178.04", true)]
#[case("<=1.3", "1.3.24595", true)]
#[case(">1.3", "1.3.24595", false)]
#[case("1.3.*", "1.30", false)]
#[case("=3.1+debian", "3.1+debian", true)]
#[case(">= v12.2", "CUDA 12.4", true)]
#[case(">=2024.18.7.0.11_160000", "2024.18.7.0.11_160000", true)]
#[case("!=2", "unknown", false)]
fn versions_as_drivers_number_them(
    #[case] range: &str,
    #[case] version: &str,
    #[case] holds: bool,
) {
    assert_eq!(Range::parse(range).unwrap().contains(Some(version)), holds);
}

fn dotted(numbers: &[u8]) -> String {
    numbers.iter().map(u8::to_string).collect::<Vec<_>>().join(".")
}

fn range() -> impl Strategy<Value = Range> {
    let bound = (select(&["<", "<=", "=", "!=", ">=", ">"][..]), vec(0..3u8, 1..=2));
    vec(bound.prop_map(|(operator, numbers)| format!("{operator}{}", dotted(&numbers))), 1..=2)
        .prop_map(|bounds| Range::parse(&bounds.join(", ")).unwrap())
}

/// Each device has each query, with up to one finding of each check.
fn report() -> impl Strategy<Value = Report> {
    vec(vec(option::weighted(0.3, 1..3u8), CHECKS.len()), DEVICES.len() * NAMES.len()).prop_map(
        |all| {
            let places =
                DEVICES.iter().flat_map(|device| NAMES.iter().map(move |name| (device, name)));
            run(places.zip(all).map(|((device, name), gots)| {
                let found =
                    CHECKS.iter().zip(gots).filter_map(|(c, got)| Some(format!("{c}={} ", got?)));
                query(device, name, &found.collect::<String>())
            }))
        },
    )
}

#[derive(Clone, Debug)]
struct Listed {
    names: Vec<&'static str>,
    checks: Vec<&'static str>,
    got: Option<u8>,
    sub_device: Option<bool>,
    flaky: bool,
}

fn listed() -> impl Strategy<Value = Vec<Listed>> {
    let lists = (subsequence(NAMES, 1..=3), subsequence(CHECKS, 1..=2));
    let keys = (option::of(1..3u8), option::of(any::<bool>()), proptest::bool::weighted(0.2));
    let one = (lists, keys).prop_map(|((names, checks), (got, sub_device, flaky))| Listed {
        names,
        checks,
        got,
        sub_device,
        flaky,
    });
    vec(one, 0..5)
}

fn file(entries: &[Listed]) -> String {
    let text = |Listed { names, checks, got, sub_device, flaky }: &Listed| {
        let got = got.map(|got| format!("; got = {got}")).unwrap_or_default();
        let sub = sub_device.map(|sub| format!("; sub_device = {sub}")).unwrap_or_default();
        entry(&format!("query = {names:?}; check = {checks:?}; flaky = {flaky}{got}{sub}"))
    };
    entries.iter().map(text).collect()
}

fn failing(text: &str, report: &Report, verdict: Verdict) -> Vec<String> {
    let tests = judged(text, report.clone()).tests.into_iter();
    tests.filter(|test| test.verdict == verdict).map(|test| test.id).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn versions_of_one_length_compare_as_their_numbers(a in vec(0..12u8, 3), b in vec(0..12u8, 3)) {
        let results = [("<", a < b), ("<=", a <= b), ("=", a == b), ("!=", a != b), (">=", a >= b), (">", a > b)];
        for (operator, holds) in results {
            let range = Range::parse(&format!("{operator}{}", dotted(&b))).unwrap();
            prop_assert_eq!(range.contains(Some(&dotted(&a))), holds);
        }
    }

    #[test]
    fn ranges_meet_if_and_only_if_a_version_is_in_both(a in range(), b in range()) {
        let mut versions = (0..5).flat_map(|major| (0..5).map(move |minor| dotted(&[major, minor])));
        let shared = versions.any(|v| a.contains(Some(&v)) && b.contains(Some(&v)));
        prop_assert_eq!(a.meets(&b), shared);
    }

    #[test]
    fn any_text_is_a_range_or_is_refused(text in "[<>=!, .+*v0-9é-]{0,24}", version in "\\PC{0,12}") {
        if let Ok(range) = Range::parse(&text) {
            prop_assert!(!range.contains(Some(&version)) || range.meets(&range));
        }
    }

    #[test]
    fn the_matcher_agrees_with_a_plain_search(entries in listed(), report in report()) {
        let once = judged(&file(&entries), report);
        for test in &once.tests {
            let own: Vec<_> = entries.iter().filter(|entry| {
                test.backend() == "ur_opencl"
                    && entry.names.contains(&test.name())
                    && entry.sub_device.is_none_or(|sub| sub == test.id.contains('.'))
            }).collect();
            let unlisted = test.findings.iter().any(|finding| !own.iter().any(|entry| {
                entry.checks.contains(&finding.check.name())
                    && entry.got.is_none_or(|got| got.to_string() == finding.got)
            }));
            let gone = own.iter().any(|entry| {
                !entry.flaky && test.findings.iter().all(|f| !entry.checks.contains(&f.check.name()))
            });
            let expected = match (unlisted, gone, test.findings.is_empty()) {
                (true, ..) => Verdict::Fail,
                (_, true, _) => Verdict::UnexpectedPass,
                (.., true) => Verdict::Pass,
                _ => Verdict::KnownFailure,
            };
            prop_assert_eq!(test.verdict, expected);
        }
        prop_assert_eq!(&judged(&file(&entries), once.clone()), &once);
    }

    #[test]
    fn add_turns_any_runs_green_and_then_has_nothing_to_do(reports in vec(report(), 1..=2)) {
        let text = added("", &reports);
        for report in &reports {
            prop_assert!(judged(&text, report.clone()).tests.iter().all(|test| !test.verdict.fails()));
        }
        prop_assert_eq!(&added(&text, &reports), &text);
        prop_assert_eq!(&pruned(&text, &reports), &text);
    }

    #[test]
    fn prune_uncovers_no_failure_and_then_has_nothing_to_do(entries in listed(), report in report()) {
        let (before, reports) = (file(&entries), [report]);
        let after = pruned(&before, &reports);
        prop_assert_eq!(failing(&after, &reports[0], Verdict::Fail), failing(&before, &reports[0], Verdict::Fail));
        prop_assert_eq!(&pruned(&after, &reports), &after);
    }

    #[test]
    fn any_wrong_answer_can_be_filed(got in "(?s).{0,12}") {
        let mut report = run([query(DEVICES[0], "NAME", "rule=0")]);
        report.tests[0].findings[0].got = got;
        let text = added("", std::slice::from_ref(&report));
        prop_assert_eq!(read(&text).unwrap().count(), 1);
        prop_assert_eq!(judged(&text, report).tests[0].verdict, Verdict::KnownFailure);
    }
}
