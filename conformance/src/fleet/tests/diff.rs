use crate::fleet::Diff;
use crate::model::{Report, Test, Verdict};
use crate::report::tests::{answering, query, race, run, unraced};
use rstest::rstest;

const GPU: &str = "ur_opencl::0";

/// Devices with these UUIDs, `-` for none, each of which answers with its own digit.
fn machine(host: &str, devices: &[(&str, &str, &str)]) -> Report {
    let mut report = run(devices.iter().map(|(id, _, hex)| answering(id, "TYPE", hex)));
    for (device, (_, uuid, _)) in report.devices.iter_mut().zip(devices) {
        device.uuid = (*uuid != "-").then(|| uuid.to_string());
    }
    Report { host: host.into(), ..report }
}

fn is_same(old: &Report, new: &Report) -> bool {
    Diff::between(old, new).to_string().contains("No differences")
}

#[test]
fn every_kind_of_change() {
    let unanswered =
        |name, verdict| Test { answer: None, verdict, checked: vec![], ..query(GPU, name, "") };
    let old = run([
        query(GPU, "BREAKS", ""),
        query(GPU, "BREAKS_OTHERWISE", "domain=4"),
        query(GPU, "IS_FIXED", "size=8"),
        query(GPU, "IS_HIDDEN", "size=8"),
        query(GPU, "STAYS_BROKEN", "size=8"),
        query(GPU, "IMAGE_SUPPORTED", ""),
        query(GPU, "IS_DROPPED", ""),
        answering(GPU, "CHANGES", "01"),
        answering(GPU, "GLOBAL_MEM_FREE", "01"),
        unanswered("APPEARS", Verdict::Unsupported),
        query("cuda::0", "NAME", ""),
    ]);
    let mut new = run([
        query(GPU, "BREAKS", "bounds=4"),
        query(GPU, "BREAKS_OTHERWISE", "domain=5"),
        query(GPU, "IS_FIXED", ""),
        unanswered("IS_HIDDEN", Verdict::Blocked),
        query(GPU, "STAYS_BROKEN", "size=8"),
        query(GPU, "IMAGE_SUPPORT", ""),
        answering(GPU, "CHANGES", "02"),
        answering(GPU, "GLOBAL_MEM_FREE", "02"),
        query(GPU, "APPEARS", ""),
        query(GPU, "IS_NEW", "size=8"),
        query("cpu::0", "NAME", ""),
    ]);
    new.devices[0].driver_version = Some("1.4".into());
    insta::assert_snapshot!(anstream::adapter::strip_str(&Diff::between(&old, &new).to_string()));
}

#[rstest]
#[case::a_new_finding(query(GPU, "NAME", "size=8 string~1"), true)]
#[case::a_lost_answer(Test { answer: None, ..query(GPU, "NAME", "size=8") }, true)]
#[case::a_fix(query(GPU, "NAME", ""), false)]
#[case::a_milder_finding(query(GPU, "NAME", "size~8"), false)]
#[case::a_milder_finding_of_another_value(query(GPU, "NAME", "size~4"), false)]
#[case::another_value(answering(GPU, "NAME", "02"), false)]
fn only_findings_and_losses_are_worse(#[case] now: Test, #[case] worse: bool) {
    assert_eq!(Diff::between(&run([query(GPU, "NAME", "size=8")]), &run([now])).is_worse(), worse);
}

#[rstest]
#[case::a_race("claim~0", false)]
#[case::an_error("claim=0", true)]
#[case::a_steady_warning("rule~0", true)]
fn a_warning_that_depends_on_timing_breaks_nothing(#[case] found: &str, #[case] worse: bool) {
    let [old, new] = ["", found].map(|found| run([query(GPU, "idle_queue_is_empty", found)]));
    assert_eq!(Diff::between(&old, &new).is_worse(), worse);
}

#[test]
fn an_error_that_became_a_warning_is_fixed() {
    let [error, warning] = ["rule=8", "rule~4"].map(|found| run([query(GPU, "NAME", found)]));
    assert!(Diff::between(&error, &warning).to_string().contains("1 fixed."));
    assert!(Diff::between(&warning, &error).to_string().contains("1 broke."));
}

#[test]
fn devices_and_their_parts_are_paired_by_uuid() {
    let old = [
        ("cpu::0", "a", "01"),
        ("cpu::0.0", "-", "02"),
        ("cpu::1", "b", "03"),
        ("cpu::1.0", "-", "04"),
    ];
    let new = [
        ("cpu::0", "b", "03"),
        ("cpu::0.0", "-", "04"),
        ("cpu::1", "a", "01"),
        ("cpu::1.0", "-", "02"),
    ];
    assert!(is_same(&machine("node1", &old), &machine("node1", &new)));
}

#[test]
fn devices_without_a_uuid_are_paired_by_model() {
    let mut old = machine("node1", &[("cpu::0", "-", "01"), ("cpu::1", "-", "02")]);
    let mut new = machine("node1", &[("cpu::0", "a", "02"), ("cpu::1", "-", "01")]);
    old.devices[1].device_id = Some(7);
    new.devices[0].device_id = Some(7);
    assert!(is_same(&old, &new));
}

#[test]
fn another_uuid_is_a_lost_device_on_one_machine_only() {
    let old = machine("node1", &[("cpu::0", "a", "01")]);
    assert!(Diff::between(&old, &machine("node1", &[("cpu::0", "b", "01")])).is_worse());
    assert!(is_same(&old, &machine("node2", &[("cpu::0", "b", "01")])));
}

#[test]
fn what_a_filter_left_out_is_not_lost() {
    let old = run([query(GPU, "NAME", ""), query(GPU, "TYPE", "")]);
    let mut new = run([query(GPU, "NAME", "")]);
    assert!(Diff::between(&old, &new).is_worse());
    new.selection.filters.push("::NAME".into());
    let diff = Diff::between(&old, &new);
    assert!(!diff.is_worse() && diff.to_string().contains("Not compared: 1 test"));
}

#[test]
fn a_change_late_in_a_long_value_is_shown() {
    let long = |end| run([answering(GPU, "EXTENSIONS", &("00".repeat(500) + end))]);
    let text = Diff::between(&long("aa"), &long("bb")).to_string();
    assert!(text.contains("00aa -> …00") && text.contains("00bb\n"), "{text}");
}

#[rstest]
#[case::a_shims_default("opencl::0", "00", false)]
#[case::a_shims_value("opencl::0", "01", true)]
#[case::the_host("cpu::0", "01", false)]
#[case::an_adapters_no("ur_opencl::0", "00", true)]
fn another_version_may_withdraw_its_own_answers(
    #[case] device: &str,
    #[case] hex: &str,
    #[case] lost: bool,
) {
    let old = run([answering(device, "IMAGE_SRGB", hex)]);
    let mut new = run([Test { answer: None, ..query(device, "IMAGE_SRGB", "") }]);
    assert!(Diff::between(&old, &new).is_worse());
    new.version = "9.0.0".into();
    assert_eq!(Diff::between(&old, &new).is_worse(), lost);
}

#[rstest]
fn a_race_that_was_not_provoked_is_neither_a_loss_nor_a_fix(#[values("", "command=1")] was: &str) {
    let missed = Test { checked: Vec::new(), ..unraced(GPU) };
    for now in [unraced(GPU), missed] {
        assert!(is_same(&run([race(GPU, was)]), &run([now])));
    }
}

#[rstest]
#[case::it_ran("", true)]
#[case::it_was_refused_then_too("command~UNSUPPORTED_FEATURE", false)]
fn a_test_that_became_unsupported_is_lost_in_any_version(#[case] was: &str, #[case] lost: bool) {
    let new = Report {
        version: "9.0.0".into(),
        ..run([Test { verdict: Verdict::Unsupported, ..race(GPU, "") }])
    };
    let diff = Diff::between(&run([race(GPU, was)]), &new);
    assert_eq!((diff.is_worse(), diff.losses().count()), (lost, usize::from(lost)));
}

#[test]
fn a_warning_that_another_version_may_not_have_looked_for_breaks_nothing() {
    let new = Report { version: "9.0.0".into(), ..run([query(GPU, "NAME", "rule~0")]) };
    assert!(!Diff::between(&run([query(GPU, "NAME", "")]), &new).is_worse());
}
