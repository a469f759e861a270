use super::{fixture, query, run};
use crate::model::{Gap, Report, Test, Verdict};
use crate::report::untested::{self, Kind, Untested};
use crate::report::{Matrix, terminal};
use rstest::rstest;

/// `count` tests of `device` that have `verdict` for `reason`.
fn tests(device: &str, count: usize, verdict: Verdict, reason: &str) -> Vec<Test> {
    let test = |number| Test {
        verdict,
        reason: Some(reason.into()),
        ..query(device, &format!("T{number}_{}", reason.len()), "")
    };
    (0..count).map(test).collect()
}

fn lines(report: &Report) -> Vec<String> {
    let matrix = Matrix::of(report);
    let untested = Untested::across(&matrix, &matrix.columns);
    untested.kinds().map(|kind| untested.line(kind, 100)).collect()
}

fn printed(report: &Report) -> String {
    let text = terminal::result(&Matrix::of(report), false, None);
    anstream::adapter::strip_str(&text).to_string()
}

#[test]
fn the_four_kinds_are_told_apart() {
    let with = |gap, verdict| Test { gap: Some(gap), verdict, ..query("cpu::0", "A", "") };
    let untried =
        Test { reason: Some("no kernel".into()), ..with(Gap::Untried, Verdict::Unsupported) };
    let all = [
        tests("cpu::0", 3, Verdict::Blocked, "create_queue failed"),
        tests("cpu::0", 2, Verdict::Unsupported, "the device has no sub-devices"),
        vec![untried, with(Gap::Unraced, Verdict::Pass), query("cpu::0", "B", "")],
        vec![with(Gap::Unraced, Verdict::Fail)],
    ];
    let report = run(all.concat());
    let expected = [
        "3 blocked: create_queue failed (3)",
        "1 not tried by the suite: no kernel (1)",
        "1 not raced: the slow command was over too soon (1)",
        "2 lacking in the device: the device has no sub-devices (2)",
    ];
    assert_eq!(lines(&report), expected);
    assert!(expected.iter().all(|line| printed(&report).contains(line)));
    let headline = "Not tested: 3 blocked, 1 not tried by the suite, 1 not raced.";
    assert_eq!(untested::headline(&Matrix::of(&report)).unwrap(), headline);
}

#[test]
fn what_a_device_lacks_casts_no_doubt_on_the_result() {
    let report = run(tests("cpu::0", 2, Verdict::Unsupported, "the device has no sub-devices"));
    assert_eq!(untested::headline(&Matrix::of(&report)), None);
}

#[test]
fn reasons_that_differ_in_a_name_or_number_fold_and_a_main_one_stands_alone() {
    let blocked = |count, reason: &str| tests("cpu::0", count, Verdict::Blocked, reason);
    let mut all =
        [blocked(249, "kernel_result failed"), blocked(2, "create_queue failed")].concat();
    for number in 0..40 {
        all.extend(blocked(1, &format!("QUERY_{number} gave no sound value")));
        all.extend(blocked(1, &format!("skipped by a.toml:{number}: {}", "z".repeat(number + 1))));
    }
    all.extend(blocked(2, "UUID gave no sound value"));
    let line = "333 blocked: kernel_result failed (249); \
                UUID gave no sound value, or the like (42); other reasons (42)";
    let report = run(all);
    let matrix = Matrix::of(&report);
    let untested = Untested::of(&matrix, &matrix.columns[0]);
    assert_eq!(untested.line(Kind::Blocked, 80), line);
    assert_eq!(Vec::from_iter(untested.reasons().iter().map(|it| it.count)), [249, 42, 40, 2]);
}

#[rstest]
#[case("the device's IL_VERSION names no SPIR-V", Kind::Untried)]
#[case("it is tried only under --exclusive", Kind::Untried)]
#[case("the suite has no add_half for ur_cuda", Kind::Untried)]
#[case("the device says that IMAGE_SUPPORT is 0", Kind::Lacking)]
fn a_report_from_before_gap_is_told_by_its_words(#[case] reason: &str, #[case] kind: Kind) {
    assert_eq!(Kind::of(&tests("cpu::0", 1, Verdict::Unsupported, reason)[0]), Some(kind));
}

#[test]
fn a_stored_report_has_its_reasons() {
    let lines = lines(&Report::open(&fixture("full.json")).unwrap());
    assert!(lines[0].starts_with("1 blocked: ") && lines[1].starts_with("1 lacking"), "{lines:?}");
}

#[rstest]
fn a_green_run_takes_at_most_45_lines_and_keeps_its_worst_device(
    #[values(1, 5, 11, 16, 200)] devices: usize,
    #[values(0, 3, 60)] notes: usize,
) {
    let of_device = |number: usize| {
        let id = format!("cpu::{number}");
        let blocked = if number == devices / 2 { 287 } else { 1 + number % 50 };
        let warning = |n| query(&id, &format!("W{n}"), &format!("size~{n}"));
        [
            tests(&id, blocked, Verdict::Blocked, "kernel_result failed"),
            tests(&id, 1, Verdict::Unsupported, "it is tried only under --exclusive"),
            tests(&id, 2, Verdict::Unsupported, "the device has no sub-devices"),
            (0..9).map(warning).collect(),
        ]
        .concat()
    };
    let mut report = run((0..devices).flat_map(of_device));
    report.notes = (0..notes).map(|number| format!("note {number}")).collect();
    let text = printed(&report);
    assert!(text.lines().count() <= 45, "{text}");
    assert!(text.contains("287 blocked: kernel_result failed (287)"), "{text}");
    assert!(text.lines().last().unwrap().starts_with("Not tested: "), "{text}");
    let named = (0..devices).filter(|number| text.contains(&format!("cpu::{number}   "))).count();
    assert!(named == devices || devices > 11 || notes > 3, "{text}");
    assert!(named == devices || text.contains(" more devices   "), "{text}");
}

#[test]
fn a_blocked_test_is_traced_to_its_own_device_or_the_parent() {
    let blocked = |device, reason| tests(device, 1, Verdict::Blocked, reason).remove(0);
    let all = [
        query("cpu::0", "UUID", "size=4"),
        query("cpu::0.0", "UUID", "size=4"),
        blocked("cpu::0.0", "UUID gave no sound value"),
        blocked("cpu::0.0", "the parent's UUID gave no sound value"),
        blocked("cpu::0.0", "skipped by a.toml:1: UUID hangs"),
        blocked("cpu::1", "UUID gave no sound value"),
    ];
    let mut report = run(all.clone());
    report.devices[1].parent = Some("cpu::0".into());
    let blockers = untested::blockers(&Matrix::of(&report));
    let found = Vec::from_iter(all[2..].iter().map(|test| blockers.get(&test.id)));
    assert_eq!(found, [Some(&all[1].id), Some(&all[0].id), None, None]);
}
