//! Each release is recognised by its behaviour, and asked exactly its own queries.

use crate::functions::families_of_effects;
use crate::support::{Outcome, SHIPPED_FILE, Suite, header};
use crate::virtual_gpu::{assert_each_family_has_a_pass, first_card, on};
use rstest::rstest;
use std::collections::BTreeSet;
use ur_conform_expectations::family::{ERRORS, USES, WORKLOADS};

/// The number of device queries in each release's `ur_api.h`.
const RELEASES: [(&str, usize); 7] = [
    ("2025.0", 149),
    ("2025.1", 153),
    ("2025.2", 167),
    ("2025.3", 170),
    ("2026.0", 179),
    ("2026.1", 185),
    ("2026.2", 193),
];

/// Asserts that each device has a test for each query, and that the library saw no other.
#[track_caller]
fn assert_is_asked_its_own_queries(run: &Outcome, (release, count): (&str, usize)) {
    assert!(!run.devices().is_empty(), "{run}");
    for device in run.report["devices"].as_array().unwrap() {
        let queries = run.tests().filter(|test| test["device"] == device["id"]);
        let queries = queries.filter_map(|test| test.0["query"].as_str());
        let found = queries.filter(|query| query.starts_with("UR_DEVICE_INFO_")).count();
        assert_eq!((device["spec"].as_str(), found), (Some(release), count), "{device}");
    }
    if !run.journal.is_empty() {
        let mut asked: BTreeSet<&str> = run.events("call urDeviceGetInfo").into_iter().collect();
        asked.remove("2147483647");
        assert_eq!(asked.len(), count, "{asked:?}");
        assert!(asked.iter().all(|query| query.parse::<u32>().is_err()), "{asked:?}");
    }
}

#[rstest]
fn a_stand_in_for_each_release(#[values(0, 1, 2, 3, 4, 5, 6)] index: usize) {
    let run = Suite::faulty("").env("FAULTY_UR_RELEASE", RELEASES[index].0).run(&["--strict"]);
    assert_is_asked_its_own_queries(run.exits(0), RELEASES[index]);
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_older_release_passes_on_the_simulator(#[values(0, 1, 2, 3, 4, 5)] index: usize) {
    let mut suite = Suite::real(&["--ur", RELEASES[index].0]);
    // To save time the workloads are left out. The two oldest lack some families, which must not be
    // named.
    if RELEASES[index].0 >= "2025.2" {
        suite = suite.env("UR_CONFORM_FAMILY", format!("{},{ERRORS}", families_of_effects()));
    }
    // Of the OpenCL adapter, the other releases have only their device queries run.
    let has_opencl = ["2025.0", "2026.0"].contains(&RELEASES[index].0);
    let backend = if has_opencl { "ur" } else { "ur_level_zero" };
    let run = suite.run(&["--backend", backend, "--known-failures", SHIPPED_FILE]);
    assert_is_asked_its_own_queries(&run, RELEASES[index]);
    run.exits(0);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_latest_release_passes_on_the_simulator() {
    let run = crate::whole_runs::green_on_simulator();
    assert_is_asked_its_own_queries(run.exits(0), RELEASES[RELEASES.len() - 1]);
}

/// To save time, these run neither the workloads nor the queries of objects.
#[rstest]
#[case("dg2", "2025.0")]
#[case("lnl", "2026.1")]
#[case("pvc", "2026.0")]
#[case("tgllp", "2025.1")]
#[case("bmg", "2025.3")]
#[case("dg2", "2025.2")]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_older_release_passes_on_the_virtual_gpu(#[case] profile: &str, #[case] release: &str) {
    let families = Vec::from_iter(USES.iter().copied().filter(|family| *family != WORKLOADS));
    let suite = on(profile, release).env("UR_CONFORM_FAMILY", families.join(",") + ",device");
    let run = suite.run(&["--device", first_card(profile), "--known-failures", SHIPPED_FILE]);
    assert_each_family_has_a_pass(&run, first_card(profile), &families);
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_real_release_through_a_renamed_wrapper(#[values(0, 1, 2, 3, 4, 5, 6)] index: usize) {
    let suite = Suite::wrapping("").drivers(&["--ur", RELEASES[index].0]);
    let run = suite.run(&["--family", "device", "--known-failures", SHIPPED_FILE]);
    assert_is_asked_its_own_queries(&run, RELEASES[index]);
    run.exits(0);
}

#[test]
fn either_spelling_of_a_renamed_query_selects_and_exempts_it() {
    let suite = Suite::faulty("IMAGE_SUPPORT set=2").env("FAULTY_UR_RELEASE", "2025.1");
    let entry =
        "format = 1\n[[ur_native_cpu]]\nquery = 'IMAGE_SUPPORT'\ncheck = 'domain'\nreason = 'r'";
    let run = suite.write("known_failures.toml", entry).run(&["::IMAGE_SUPPORT"]);
    assert_eq!(run.exits(0).test("IMAGE_SUPPORTED").verdict(), "known_failure");
}

#[test]
fn an_unknown_release_is_exit_3_and_is_not_started() {
    let suite = Suite::faulty("ESIMD_SUPPORT rename=UR_DEVICE_INFO_NEWER");
    let run = suite.env("FAULTY_UR_RELEASE", "2026.0").run(&[]);
    run.exits(3).says("2026.0").says("--spec");
    assert!(!run.events("call").contains(&"urPlatformGet"), "{}", run.journal);
}

#[test]
fn a_table_that_does_not_match_the_library_is_said_so() {
    Suite::faulty("").run(&["--spec", "2026.1", "::identity::"]).says("2026.2");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_edited_header_gives_a_new_test_and_a_size_failure() {
    let mut edited = std::fs::read_to_string(header("2026.2")).unwrap();
    let end = edited.find("  /// @cond\n  UR_DEVICE_INFO_FORCE_UINT32").unwrap();
    edited.insert_str(
        end,
        "  /// [uint64_t] Bytes of scratch memory.\n  UR_DEVICE_INFO_SCRATCH_MEM_SIZE = 0x7700,\n",
    );
    let edited = edited.replacen("[uint32_t] address bits", "[uint64_t] address bits", 1);

    let suite = Suite::real(&[]);
    let arguments = ["--backend", "cpu,ur_level_zero", "--family", "device", "--spec", "ur_api.h"];
    let run = suite.write("ur_api.h", edited).run(&arguments);
    assert!(run.exits(1).report["notes"].to_string().contains("SCRATCH_MEM_SIZE"), "{run}");
    for device in ["cpu::0", "ur_level_zero::0"] {
        assert_eq!(run.test_on(device, "ADDRESS_BITS").found(), ["size 4"]);
        let added = run.test_on(device, "SCRATCH_MEM_SIZE");
        assert_eq!((added["family"].as_str(), added.checks()), (Some("memory"), vec!["supported"]));
    }

    // The vendor's own library, which has the query.
    let vendor = Suite::faulty("SCRATCH_MEM_SIZE set=4096; ADDRESS_BITS set=64");
    let header = suite.path("ur_api.h");
    let vendor = vendor.env("FAULTY_UR_RELEASE", &header);
    vendor.run(&[]).exits(3).says("--spec");
    let run = vendor.run(&["--spec", header.to_str().unwrap()]);
    assert_eq!(run.exits(0).test("SCRATCH_MEM_SIZE").number(), 4096);
}
