use crate::fleet::{Fleet, Overview};
use crate::model::{Report, Test, Verdict};
use crate::report::json;
use crate::report::tests::schema::Schema;
use crate::report::tests::{answering, query, run};

const GPU: &str = "cuda::0";

/// A machine whose two devices have their own UUIDs and free memory, and `units` compute units.
fn machine(number: u8, units: [&str; 2]) -> Report {
    let tests = [GPU, "cuda::1"].into_iter().zip(units).flat_map(|(id, units)| {
        let own = format!("{number:02x}0{}", &id[6..]);
        [("UUID", &*own), ("GLOBAL_MEM_FREE", &own), ("MAX_COMPUTE_UNITS", units)]
            .map(|(name, hex)| answering(id, name, hex))
    });
    Report { host: format!("node{number}"), ..run(tests) }
}

/// The merged report, as it would be read back, and the overview.
fn merge(reports: &[Report]) -> (Report, String) {
    let mut fleet = Fleet::default();
    reports.iter().for_each(|report| fleet.add(&format!("{}.json", report.host), report));
    let (matrix, outliers) = fleet.finish();
    let mut bytes = Vec::new();
    json::write(&matrix, &mut bytes).unwrap();
    assert!(Schema::open("report").accepts(&serde_json::from_slice(&bytes).unwrap()));
    let overview = Overview { matrix: &matrix, outliers: &outliers }.to_string();
    (serde_json::from_slice(&bytes).unwrap(), overview)
}

/// Each column's id, number of devices, and the tests in which it stands out.
fn columns(report: &Report) -> Vec<(&str, usize, String)> {
    report.devices.iter().map(|d| (&*d.id, d.members.len(), d.differs.join(" "))).collect()
}

#[test]
fn identical_devices_fold_and_the_odd_one_stands_out() {
    let (merged, overview) =
        merge(&[machine(1, ["84", "84"]), machine(2, ["84", "72"]), machine(3, ["84", "84"])]);
    assert_eq!(columns(&merged), [(GPU, 5, "".into()), ("cuda::1", 1, "MAX_COMPUTE_UNITS".into())]);
    assert_eq!(merged.devices[1].members[0].host, "node2");
    assert_eq!(merged.tests[3].id, "cuda::1::memory::UUID");
    assert_eq!(merged.tests[3].answer.as_ref().unwrap().hex, "");
    insta::assert_snapshot!(overview);
}

#[test]
fn in_an_even_vote_both_sides_stand_out() {
    let (merged, _) = merge(&[machine(1, ["84", "84"]), machine(2, ["72", "72"])]);
    assert!(merged.devices.iter().all(|device| device.differs == ["MAX_COMPUTE_UNITS"]));
}

#[test]
fn another_driver_exemption_or_selection_is_a_column_but_no_outlier() {
    let broken = || run([query(GPU, "NAME", "size=8"), query(GPU, "TYPE", "")]);
    let mut updated = run([query(GPU, "NAME", ""), query(GPU, "TYPE", "")]);
    updated.devices[0].driver_version = Some("2.0".into());
    let mut exempted = broken();
    exempted.tests[0].verdict = Verdict::KnownFailure;
    let (merged, _) =
        merge(&[broken(), broken(), updated, exempted, run([query(GPU, "TYPE", "")])]);
    assert_eq!(merged.devices.len(), 4);
    assert!(merged.devices.iter().all(|device| device.differs.is_empty()));
}

#[test]
fn merged_reports_can_be_merged_again() {
    let (first, _) = merge(&[machine(1, ["84", "84"]), machine(2, ["72", "72"])]);
    let (merged, _) = merge(&[first, machine(3, ["84", "84"])]);
    assert_eq!(merged.host, "3 machines");
    assert_eq!(columns(&merged), [(GPU, 4, "".into()), ("cuda::1", 2, "MAX_COMPUTE_UNITS".into())]);
}

#[test]
fn sub_devices_fold_under_their_parents() {
    let ids = ["cuda::3", "cuda::3.0", "cuda::3.1", "cuda::4", "cuda::4.0"];
    let (merged, _) = merge(&[run(ids.map(|id| query(id, "NAME", "")))]);
    assert_eq!(columns(&merged), [(GPU, 2, "".into()), ("cuda::0.0", 3, "".into())]);
    assert_eq!(merged.devices[1].parent.as_deref(), Some(GPU));
}

#[test]
fn a_machine_with_no_device_and_an_incomplete_run_are_named() {
    let startup =
        Test { id: "ur::startup".into(), device: None, ..query(GPU, "", "crash=SIGSEGV") };
    let crashed = Report { host: "node2".into(), ..run([startup]) };
    let cut = Report { complete: false, ..machine(3, ["84", "84"]) };
    let (merged, overview) = merge(&[machine(1, ["84", "84"]), crashed, cut]);
    assert!(overview.contains("ur  the library\n  on node2\n  1 fail"), "{overview}");
    assert_eq!(merged.errors, ["node3.json (from node3): the run is incomplete"]);
    assert!(!merged.complete && merged.tests.iter().any(|test| test.id == "ur::startup"));
}
